/* One thread's state as it runs a stage's instructions over a rectangle of one band, row by row. */
#ifndef CPU_STRIP_H
#define CPU_STRIP_H

#include "cpu/layout.h"
#include "cpu/primitives.h"

typedef struct {
    const Primitives *primitives;
    int64_t threads;
} Cpu;

/* Pixel (x, y) of a value lies at base + ((y - first_row) & row_mask) * pitch + (x - strip's first) * size.
 */
typedef struct {
    char *base;
    int64_t first_row, row_mask, pitch, size;
} Place;

typedef struct {
    const Primitives *primitives;
    const Stage *stage;
    const Layout *layout;
    const View *buffers;
    char *scratch;
    Place *places;
    const void **filter_rows;
    char *border_row; /* stands for the rows beyond a constant border */

    int64_t band;
    Range columns;
    Summary summary;
} Strip;

/* `count` strips, and `extra` further bytes of scratch memory for each. Free them with strips_free. */
Strip *strips_new(const Cpu *cpu, const Stage *stage, const Layout *layout, const View *buffers,
                  int64_t count, int64_t strip_width, int64_t extra, Fault *fault);
void strips_free(Strip *strips, int64_t count);
void *strip_extra(const Strip *strip);

void strip_begin(Strip *strip, int64_t band, Range columns, int64_t first_row);

static inline char *strip_at(const Strip *strip, int64_t value, int64_t x, int64_t y)
{
    const Place *place = &strip->places[value];
    return place->base + ((y - place->first_row) & place->row_mask) * place->pitch +
           (x - strip->columns.begin) * place->size;
}

/* Runs one instruction on part of a row. Only an OP_EXTEND may be given pixels outside the image. */
void strip_step(Strip *strip, int64_t index, Range columns, int64_t y);

/* Copies `columns` of row y of a buffer, continued beyond its edges by the border. */
void read_bordered(char *out, const View *buffer, int64_t band, const Border *border, Range columns,
                   int64_t y);

#endif
