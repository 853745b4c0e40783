/* Reading an image at a run of points. */
#ifndef CPU_SIMD_SAMPLING_H
#define CPU_SIMD_SAMPLING_H

#include "core/routines/interpolation.h"
#include "cpu/simd/level.h"
#include "cpu/simd/samples.h"

/* Loops always do this many points, so that they need no tails. */
enum { RUN = 64 };

/* One band. Rows that are not held read as the border's value: no point that counts gives them weight. */
typedef struct {
    const char *first_row;
    int64_t pitch;
    int32_t width, height;
    Range rows;
    ph_type type;
    ph_border border;
    Scalar border_value;
} Source;

typedef struct {
    _Alignas(64) int32_t x[RUN], y[RUN]; /* the pixel at or before each point, or the nearest */
    union {
        float f32[RUN];
        double f64[RUN];
    } share_x, share_y; /* from there to the point, in the result's type */
    int64_t later;      /* the bytes from a point to one that will soon be read */
    int32_t turn;       /* counts rows, which take turns to prefetch */
} Points;

/* Point x of a row lies at step * x + origin, in the first two entries. If it `divides`, that is over the
 * third. */
typedef struct {
    double step[3], origin[3];
    bool divides;
} Line;

/* The type in which points need their shares: none for the nearest pixel. */
INLINE ph_type share_type(const Source *source, int interpolation)
{
    return interpolation == NEAREST ? PH_NO_TYPE : source->type == PH_F64 ? PH_F64 : PH_F32;
}

/* For both, the coordinates must fit 32 bits. A point's bits do not depend on where its run starts. */
void AT_LEVEL(place_on_line)(Points *points, const Line *line, double first, ph_type shares);
void AT_LEVEL(place_positions)(Points *points, const double *x, const double *y, ph_type shares);

/* Writes RUN results. Interpolation gives f64 from f64, and f32 from u8, u16, i16 and f32. */
void AT_LEVEL(sample_points)(void *out, const Source *source, const Points *points, int interpolation);

#endif
