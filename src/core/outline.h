/* The pixels of a culled stage that a rank computes: those within some margins of a footprint. */
#ifndef CORE_OUTLINE_H
#define CORE_OUTLINE_H

#include "core/region.h"

/* A row starts early, on a multiple of this many pixels, so that its vectors lie within cache lines. */
enum { OUTLINE_ALIGNMENT = 16 };

/* For each pair of sides, row y runs from `first` to `last`, both moved by y times `slope`. */
typedef struct {
    double first[2], last[2], slope[2];
} Outline;

Outline outline_of(const Footprint *footprint, int64_t margin_x, int64_t margin_y);

/* The part of `columns` that row y has. */
static inline Range outline_columns(const Outline *outline, Range columns, int64_t y)
{
    double first = (double)columns.begin;
    double last = (double)columns.end - 1;
    for (int sides = 0; sides < 2; sides++) {
        double from = outline->first[sides] + outline->slope[sides] * (double)y;
        double to = outline->last[sides] + outline->slope[sides] * (double)y;
        first = from > first ? from : first;
        last = to < last ? to : last;
    }
    if (!(first <= last))
        return (Range){0, 0};
    int64_t begin = columns.begin + (int64_t)(first - (double)columns.begin);
    return (Range){max64(begin & -OUTLINE_ALIGNMENT, columns.begin),
                   columns.begin + (int64_t)(last - (double)columns.begin) + 1};
}

/* The area's rows, without those at either end that have nothing. */
Range outline_rows(const Outline *outline, Area area);

/* The fewest pixels from the start of one row to that of the next at which no two rows of the footprint
 * overlap. It is at least 1. */
int64_t outline_least_pitch(const Footprint *footprint, Area area);

/* Of `rows` of a warp's source, those that it reads for the pixels of outline_of. */
Range outline_source_rows(const Footprint *footprint, int64_t margin_x, int64_t margin_y,
                          const Affine *to_source, Range rows);

#endif
