#include "core/outline.h"

#include <math.h>

typedef struct {
    double low, high;
} Span;

/* Along one axis of the reader's result. */
static Span grown_span(const Footprint *footprint, int axis, int64_t margin_x, int64_t margin_y)
{
    const double *m = axis ? &footprint->to_result.m[3] : footprint->to_result.m;
    Range wanted = axis ? footprint->rows : footprint->columns;
    double slack =
        fabs(m[0]) * (double)(margin_x + WARP_SLACK) + fabs(m[1]) * (double)(margin_y + WARP_SLACK);
    return (Span){(double)wanted.begin - slack, (double)(wanted.end - 1) + slack};
}

Outline outline_of(const Footprint *footprint, int64_t margin_x, int64_t margin_y)
{
    Outline outline;
    for (int axis = 0; axis < 2; axis++) {
        const double *m = axis ? &footprint->to_result.m[3] : footprint->to_result.m;
        Span span = grown_span(footprint, axis, margin_x, margin_y);
        double least = 1e-30 * fabs(m[1]); /* sides that run along the rows lean by next to nothing */
        double across = fabs(m[0]) > least ? m[0] : least;
        outline.first[axis] = ((across > 0 ? span.low : span.high) - m[2]) / across;
        outline.last[axis] = ((across > 0 ? span.high : span.low) - m[2]) / across;
        outline.slope[axis] = -m[1] / across;
    }
    return outline;
}

Range outline_rows(const Outline *outline, Area area)
{
    Range rows = area.rows;
    while (!range_empty(rows) && range_empty(outline_columns(outline, area.columns, rows.begin)))
        rows.begin++;
    while (!range_empty(rows) && range_empty(outline_columns(outline, area.columns, rows.end - 1)))
        rows.end--;
    return rows;
}

int64_t outline_least_pitch(const Footprint *footprint, Area area)
{
    const Outline outline = outline_of(footprint, 0, 0);
    int64_t pitch = 1;
    int64_t end_before = 0;
    for (int64_t y = area.rows.begin; y < area.rows.end; y++) {
        Range columns = outline_columns(&outline, area.columns, y);
        if (range_empty(columns))
            continue;
        pitch = max64(pitch, end_before - columns.begin);
        end_before = columns.end;
    }
    return pitch;
}

Range outline_source_rows(const Footprint *footprint, int64_t margin_x, int64_t margin_y,
                          const Affine *to_source, Range rows)
{
    const Affine from_result = affine_inverse(&footprint->to_result);
    const double *back = from_result.m;
    const double *m = &to_source->m[3];
    double low = m[0] * back[2] + m[1] * back[5] + m[2];
    double high = low;
    for (int axis = 0; axis < 2; axis++) {
        Span span = grown_span(footprint, axis, margin_x + OUTLINE_ALIGNMENT, margin_y);
        double step = m[0] * back[axis] + m[1] * back[3 + axis];
        low += fmin(step * span.low, step * span.high);
        high += fmax(step * span.low, step * span.high);
    }
    low = fmin(fmax(ceil(low) - WARP_SLACK, (double)rows.begin), (double)rows.end);
    high = fmax(fmin(floor(high) + WARP_SLACK + 1, (double)rows.end), low);
    return (Range){(int64_t)low, (int64_t)high};
}
