/* Where a stage's values live in a thread's scratch memory.
 *
 * A thread works down a strip of columns a row at a time. Most values need just one row, and reuse it, so
 * they stay in the first cache. A value that later rows read keeps a ring of its latest rows. */
#ifndef CPU_LAYOUT_H
#define CPU_LAYOUT_H

#include "core/stage.h"

typedef struct {
    int64_t offset; /* of the strip's first column in row 0 of the ring; NONE for a value with no rows here */
    int64_t pitch;
    int64_t rows;   /* a power of two; 1 for a value that is read at once */
    bool runs_next; /* a convolution that does the next one too, since both read the same pixels */
} Ring;

typedef struct {
    Ring *rings; /* by instruction */
    int64_t bytes;
    int64_t margin_y;       /* the largest of any instruction */
    int64_t tallest_filter; /* in rows */
} Layout;

/* A bank runs `bank_rows` rows from one filter up to the next, and then starts again at row 0. */
Layout layout_plan(const Stage *stage, int64_t strip_width, int64_t bank_rows);
void layout_free(Layout *layout);

#endif
