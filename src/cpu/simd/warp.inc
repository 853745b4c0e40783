/* Affine warps. */

enum { WARP_RUN = 128, PREFETCH_ROWS = 12 };

/* Up to WARP_RUN results side by side. */
typedef struct {
    const View *source;
    const char *pixels; /* the band's first row in `source` */
    const Border *border;
    double step_x, step_y, origin_x, origin_y; /* where x = 0 of this row maps to */
    int64_t y, later_row; /* the bytes from a point to the one that a later row will read */
    int32_t first, count;
} WarpRun;

/* From the pixel's own coordinates, not by stepping, so that it does not matter where a run starts. */
INLINE double warp_x(const WarpRun *run, int i)
{
    return run->step_x * (run->first + i) + run->origin_x;
}

INLINE double warp_y(const WarpRun *run, int i)
{
    return run->step_y * (run->first + i) + run->origin_y;
}

INLINE bool warp_point_inside(const WarpRun *run, int i)
{
    double x = warp_x(run, i);
    double y = warp_y(run, i);
    return x >= 0 && y >= 0 && x < (double)(run->source->shape.width - 1) &&
           y < (double)(run->source->shape.height - 1);
}

/* The points whose four neighbours are all in the image. They lie on a line, so they come together. None
 * are, where their distances in memory would not fit 32 bits. */
INLINE Range warp_inside(const WarpRun *run)
{
    int first = 0;
    int end = (fabs(run->step_y) + 1) * (double)run->source->pitch * (WARP_RUN + 1) < 0x1p30 ? run->count : 0;
    while (first < end && !warp_point_inside(run, first))
        first++;
    while (first < end && !warp_point_inside(run, end - 1))
        end--;
    return (Range){first, end};
}

INLINE const void *warp_sample(const WarpRun *run, int64_t x, int64_t y, int64_t size)
{
    x = border_fold(x, run->source->shape.width, (ph_border)run->border->mode);
    y = border_fold(y, run->source->shape.height, (ph_border)run->border->mode);
    if (x < 0 || y < 0)
        return &run->border->value;
    return run->pixels + (y - run->source->rows.begin) * run->source->pitch + x * size;
}

INLINE void nearest_row(char *out, const WarpRun *run, const int64_t size)
{
    for (int i = 0; i < run->count; i++) {
        int64_t x = (int64_t)floor(warp_x(run, i) + 0.5);
        int64_t y = (int64_t)floor(warp_y(run, i) + 0.5);
        memcpy(out + i * size, warp_sample(run, x, y, size), (size_t)size);
    }
}

#define T float
#define BLEND blend_f32
#define BILINEAR_ROW bilinear_row_f32
#include "cpu/simd/warp_loops.inc"

#define T double
#define BLEND blend_f64
#define BILINEAR_ROW bilinear_row_f64
#include "cpu/simd/warp_loops.inc"

static void warp_row(void *out, const View *source, int64_t band, const Warp *warp, Range columns, int64_t y)
{
    const double *m = warp->to_source.m;
    const int64_t size = type_size(source->shape.type);
    WarpRun run = {.source = source,
                   .pixels = view_row(source, band, source->rows.begin),
                   .border = &warp->border,
                   .y = y,
                   .later_row = (int64_t)(PREFETCH_ROWS * m[4]) * source->pitch +
                                (int64_t)(PREFETCH_ROWS * m[1]) * size,
                   .step_x = m[0],
                   .step_y = m[3],
                   .origin_x = m[1] * (double)y + m[2],
                   .origin_y = m[4] * (double)y + m[5]};
    for (int64_t x = columns.begin; x < columns.end; x += WARP_RUN) {
        void *to = (char *)out + (x - columns.begin) * size;
        run.first = (int32_t)x;
        run.count = (int32_t)min64(WARP_RUN, columns.end - x);
        if (warp->interpolation == PH_BILINEAR && size == 4)
            bilinear_row_f32(to, &run);
        else if (warp->interpolation == PH_BILINEAR)
            bilinear_row_f64(to, &run);
        else if (size == 4)
            nearest_row(to, &run, 4);
        else
            nearest_row(to, &run, size);
    }
}
