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

/* `type` is the result's, and is PH_NO_TYPE for the nearest pixel. */
INLINE void place_point(Points *points, int i, double x, double y, const ph_type type)
{
    double column = floor(type == PH_NO_TYPE ? x + 0.5 : x);
    double row = floor(type == PH_NO_TYPE ? y + 0.5 : y);
    points->x[i] = (int32_t)column;
    points->y[i] = (int32_t)row;
    if (type == PH_F32) {
        points->share_x.f32[i] = (float)(x - column);
        points->share_y.f32[i] = (float)(y - row);
    } else if (type == PH_F64) {
        points->share_x.f64[i] = x - column;
        points->share_y.f64[i] = y - row;
    }
}

/* Runs `...` with `type` as the constant that place_point takes. */
#define WITH_SHARE_TYPE(source, interpolation, ...) \
    if ((interpolation) == NEAREST) {               \
        const ph_type type = PH_NO_TYPE;            \
        __VA_ARGS__;                                \
    } else if ((source)->type == PH_F64) {          \
        const ph_type type = PH_F64;                \
        __VA_ARGS__;                                \
    } else {                                        \
        const ph_type type = PH_F32;                \
        __VA_ARGS__;                                \
    }

/* Writes RUN results. Interpolation gives f64 from f64, and f32 from u8, u16, i16 and f32. */
void AT_LEVEL(sample_points)(void *out, const Source *source, const Points *points, int interpolation);

#endif
