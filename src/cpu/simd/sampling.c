/* The pixels round each point are copied side by side, and are then blended in vectors. */
#include "cpu/simd/sampling.h"

/* For each row of a window, every point's pixels in it. */
typedef struct {
    _Alignas(64) char row[4][sizeof(double) * 4 * RUN];
} Windows;

/* The bytes that a point has in a row of Windows: at least a word, unless it is the nearest pixel alone. */
INLINE int64_t window_slot(const int taps, const int64_t size)
{
    return taps > 1 && taps * size < 4 ? 4 : taps * size;
}

/* The pixels along one axis that windows of `taps` cover. */
INLINE Range window_extent(const int32_t *at, const int taps)
{
    int32_t low = INT32_MAX;
    int32_t high = INT32_MIN;
    for (int i = 0; i < RUN; i++) {
        low = at[i] < low ? at[i] : low;
        high = at[i] > high ? at[i] : high;
    }
    return (Range){low - (taps == 4), high + taps / 2 + 1};
}

/* border_fold of each coordinate plus `offset`. `extent` covers those sums. */
static void fold_run(int32_t *restrict out, const int32_t *restrict at, int32_t offset, Range extent,
                     int32_t length, ph_border border)
{
    bool folds_once = range_covers((Range){-length, 2 * (int64_t)length}, extent);
    if (border == PH_BORDER_CONSTANT)
        for (int i = 0; i < RUN; i++)
            out[i] = (uint32_t)(at[i] + offset) < (uint32_t)length ? at[i] + offset : -1;
    else if (border == PH_BORDER_CLAMP)
        for (int i = 0; i < RUN; i++)
            out[i] = at[i] + offset < 0 ? 0 : at[i] + offset < length ? at[i] + offset : length - 1;
    else if (!folds_once)
        for (int i = 0; i < RUN; i++)
            out[i] = (int32_t)border_fold(at[i] + offset, length, border);
    else
        for (int i = 0; i < RUN; i++) {
            int32_t own = at[i] + offset;
            int32_t wrapped = own < 0 ? own + length : own < length ? own : own - length;
            out[i] = border == PH_BORDER_WRAP || wrapped == own ? wrapped : length - 1 - wrapped;
        }
}

INLINE void copy_bordered(char *restrict out, const Source *source, const Points *points, Range columns,
                          Range rows, const int taps, const int64_t size)
{
    const Source from = *source;
    int32_t x[4][RUN];
    int32_t y[RUN];
    for (int k = 0; k < taps; k++)
        fold_run(x[k], points->x, k - (taps == 4), columns, from.width, from.border);
    for (int j = 0; j < taps; j++, out += sizeof((Windows *)0)->row[0]) {
        fold_run(y, points->y, j - (taps == 4), rows, from.height, from.border);
        for (int64_t i = 0; i < RUN; i++) {
            int64_t row = y[i] - from.rows.begin;
            bool held = (uint64_t)row < (uint64_t)range_length(from.rows);
            UNROLL
            for (int k = 0; k < taps; k++)
                memcpy(out + i * window_slot(taps, size) + k * size,
                       held && x[k][i] >= 0 ? from.first_row + row * from.pitch + x[k][i] * size
                                            : (const char *)&source->border_value,
                       (size_t)size);
        }
    }
}

/* How coordinates along an axis run through the source: the lowest is at `first`, and `step` is 1 or -1. */
typedef struct {
    int64_t first, step;
} Course;

/* The step is 0 unless the whole extent lies within one copy of the image, and there within `held`. */
static Course course_of(Range extent, int64_t length, Range held, ph_border border)
{
    const int64_t span = range_length(extent) - 1;
    const int64_t first = border_fold(extent.begin, length, border);
    const int64_t last = border_fold(extent.end - 1, length, border);
    bool straight = (border == PH_BORDER_MIRROR || border == PH_BORDER_WRAP)
                        ? last - first == span || (border == PH_BORDER_MIRROR && first - last == span)
                        : first == extent.begin && last == extent.end - 1;
    if (!straight || !range_covers(held, (Range){min64(first, last), max64(first, last) + 1}))
        return (Course){0};
    return (Course){first, last < first ? -1 : 1};
}

INLINE void copy_reversed(char *restrict slot, const char *pixels, const int taps, const int64_t size)
{
    UNROLL
    for (int64_t k = 0; k < taps; k++)
        memcpy(slot + k * size, pixels + (taps - 1 - k) * size, (size_t)size);
}

/* The windows' lowest column and row are at `corner`. From there `pitch` and `step` may lead backwards. */
INLINE void copy_straight(char *restrict out, const char *corner, const Points *points, Range columns,
                          Range rows, int64_t pitch, int64_t later, const int64_t step, const int taps,
                          const int64_t size)
{
    const int32_t left = (int32_t)columns.begin + (taps == 4);
    const int32_t top = (int32_t)rows.begin + (taps == 4);
    int32_t offsets[RUN];
    for (int i = 0; i < RUN; i++)
        offsets[i] = (points->y[i] - top) * (int32_t)pitch + (points->x[i] - left) * (int32_t)(step * size);
    for (int i = points->turn & 7; i < RUN; i += 8)
        __builtin_prefetch(corner + later + offsets[i], 0, 2);
    const char *starts[4];
    UNROLL
    for (int j = 0; j < taps; j++) {
        starts[j] = corner + j * pitch;
        NO_GATHER(starts[j]);
    }
    _Pragma("GCC unroll 16") for (int64_t i = 0; i < RUN; i++)
    {
        int64_t offset = offsets[i];
        NO_GATHER(offset);
        UNROLL
        for (int64_t j = 0; j < taps; j++) {
            char *slot = out + j * (int64_t)sizeof((Windows *)0)->row[0] + i * window_slot(taps, size);
            if (step > 0)
                memcpy(slot, starts[j] + offset, (size_t)window_slot(taps, size));
            else
                copy_reversed(slot, starts[j] + offset - (taps - 1) * size, taps, size);
        }
    }
}

/* Returns false unless all the windows lie in one copy of the image, which may be a reflection. */
INLINE bool copy_from_one_image(char *out, const Source *source, const Points *points, Range columns,
                                Range rows, const int taps, const int64_t size)
{
    const int64_t pitch = source->pitch;
    const Range whole_row = {0, source->width};
    const Range copied = {columns.begin, columns.end + window_slot(taps, size) / size - taps};
    Course across = {columns.begin, 1};
    Course down = {rows.begin, 1};
    int64_t later = points->later;
    if (!range_covers(whole_row, copied) || !range_covers(source->rows, rows)) {
        across = course_of(copied, source->width, whole_row, source->border);
        down = course_of(rows, source->height, source->rows, source->border);
        const int64_t whole_rows = (later + (later < 0 ? -pitch : pitch) / 2) / pitch * pitch;
        later = down.step * whole_rows + across.step * (later - whole_rows);
    }
    if (!across.step || !down.step || range_length(rows) * pitch > INT32_MAX)
        return false;
    const char *corner = source->first_row + (down.first - source->rows.begin) * pitch + across.first * size;
    if (across.step > 0)
        copy_straight(out, corner, points, columns, rows, down.step * pitch, later, 1, taps, size);
    else
        copy_straight(out, corner, points, columns, rows, down.step * pitch, later, -1, taps, size);
    return true;
}

/* Fills the first `taps` rows of Windows. Returns false instead if all is the border's constant. */
INLINE bool copy_windows(char *out, const Source *source, const Points *points, const int taps,
                         const int64_t size)
{
    Range columns = window_extent(points->x, taps);
    Range rows = window_extent(points->y, taps);
    if (source->border == PH_BORDER_CONSTANT &&
        (range_empty(range_meet(columns, (Range){0, source->width})) ||
         range_empty(range_meet(rows, source->rows))))
        return false;
    if (!copy_from_one_image(out, source, points, columns, rows, taps, size))
        copy_bordered(out, source, points, columns, rows, taps, size);
    return true;
}

#define T float
#define SHARES f32
#define BLEND blend_f32
#define WINDOW_PIXEL window_pixel_f32
#define BLEND_WINDOW blend_window_f32
#define INTERPOLATE interpolate_f32
#include "cpu/simd/sampling_loops.inc"

#define T double
#define SHARES f64
#define BLEND blend_f64
#define WINDOW_PIXEL window_pixel_f64
#define BLEND_WINDOW blend_window_f64
#define INTERPOLATE interpolate_f64
#include "cpu/simd/sampling_loops.inc"

INLINE void copy_nearest(char *out, const Source *source, const Points *points, const int64_t size)
{
    if (!copy_windows(out, source, points, 1, size))
        for (int64_t i = 0; i < RUN; i++)
            memcpy(out + i * size, &source->border_value, (size_t)size);
}

INLINE void interpolate_points(void *out, const Source *source, const Points *points, const int taps)
{
    if (source->type == PH_U8)
        interpolate_f32(out, source, points, taps, PH_U8);
    else if (source->type == PH_U16)
        interpolate_f32(out, source, points, taps, PH_U16);
    else if (source->type == PH_I16)
        interpolate_f32(out, source, points, taps, PH_I16);
    else if (source->type == PH_F32)
        interpolate_f32(out, source, points, taps, PH_F32);
    else
        interpolate_f64(out, source, points, taps, PH_F64);
}

void AT_LEVEL(sample_points)(void *out, const Source *source, const Points *points, int interpolation)
{
    if (interpolation == NEAREST)
        WITH_SIZE(type_size(source->type), copy_nearest(out, source, points, size))
    else if (interpolation == CUBIC)
        interpolate_points(out, source, points, 4);
    else
        interpolate_points(out, source, points, 2);
}
