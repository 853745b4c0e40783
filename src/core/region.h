/* Ranges of rows and columns, borders, and the part of an image that a warp reads. */
#ifndef CORE_REGION_H
#define CORE_REGION_H

#include "core/memory.h"

#include <phorus/types.h>

/* [begin, end) along one axis. */
typedef struct {
    int64_t begin, end;
} Range;

static inline bool range_empty(Range range)
{
    return range.end <= range.begin;
}

static inline int64_t range_length(Range range)
{
    return max64(range.end - range.begin, 0);
}

static inline Range range_meet(Range a, Range b)
{
    return (Range){max64(a.begin, b.begin), min64(a.end, b.end)};
}

static inline Range range_grow(Range range, int64_t by)
{
    return range_empty(range) ? range : (Range){range.begin - by, range.end + by};
}

static inline bool range_covers(Range outer, Range inner)
{
    return range_empty(inner) || (outer.begin <= inner.begin && inner.end <= outer.end);
}

typedef struct {
    Range columns, rows;
} Area;

/* The smallest range that covers both. */
Range range_hull(Range a, Range b);

/* Share `index` of `count` even shares of [0, length), cut at multiples of `granule`. */
Range range_share(int64_t length, int64_t granule, int64_t index, int64_t count);

/* The pixel that stands at any coordinate of an axis, or -1 where the border's constant does. */
static inline int64_t border_fold(int64_t at, int64_t length, ph_border border)
{
    if (at >= 0 && at < length)
        return at;
    if (border == PH_BORDER_CONSTANT || length < 1)
        return -1;
    if (border == PH_BORDER_CLAMP)
        return at < 0 ? 0 : length - 1;
    int64_t period = border == PH_BORDER_WRAP ? length : 2 * length;
    if (at < -period || at >= period)
        at %= period;
    if (at < 0)
        at += period;
    return at < length ? at : period - 1 - at;
}

/* A range of pixels that covers border_fold of every coordinate in `range`. */
Range border_fold_range(Range range, int64_t length, ph_border border);

/* Maps (x, y) to (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]). */
typedef struct {
    double m[6];
} Affine;

Affine affine_inverse(const Affine *affine);

/* Whether it only shifts by whole pixels, flips and transposes. */
bool affine_moves_whole_pixels(const Affine *affine);

/* Whether a 3 x 3 matrix maps a rectangle of pixel centres, grown by `margin`, to within 2^30 of the origin,
 * and so far from its horizon that rounding moves no point by half a pixel. */
bool projection_is_tame(const double m[9], Range columns, Range rows, double margin);

/* Interpolation reads up to one pixel away; the second allows for rounding. */
enum { WARP_SLACK = 2 };

/* Along axis 0 (x) or 1 (y), the coordinates that interpolation reads for a rectangle of results. */
Range affine_reach(const Affine *to_source, int axis, Range columns, Range rows);

/* Whether those results read nothing that a border would fetch from elsewhere in the source. */
bool affine_stays_inside(const Affine *to_source, Area result, Area source);

/* The pixels of an image that a warp reads for one rectangle of its result: a parallelogram. */
typedef struct {
    Affine to_result;
    Range columns, rows;
} Footprint;

#endif
