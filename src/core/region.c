#include "core/region.h"

#include <math.h>

Range range_hull(Range a, Range b)
{
    if (range_empty(a) || range_empty(b))
        return range_empty(a) ? b : a;
    return (Range){min64(a.begin, b.begin), max64(a.end, b.end)};
}

Range range_share(int64_t length, int64_t granule, int64_t index, int64_t count)
{
    int64_t granules = divide_up(length, granule);
    return (Range){min64(divide_up(granules * index, count) * granule, length),
                   min64(divide_up(granules * (index + 1), count) * granule, length)};
}

Range border_fold_range(Range range, int64_t length, ph_border border)
{
    Range whole = {0, length};
    if (range_covers(whole, range))
        return range;
    if (border == PH_BORDER_CONSTANT || length < 1)
        return range_meet(range, whole);
    if (border != PH_BORDER_CLAMP) { /* to start within one length of 0 */
        int64_t period = border == PH_BORDER_WRAP ? length : 2 * length;
        int64_t begin = ((range.begin + length) % period + period) % period - (period - length);
        range = (Range){begin, begin + range_length(range)};
        if (range.end > period)
            return whole;
    }
    int64_t first = border_fold(range.begin, length, border);
    int64_t last = border_fold(range.end - 1, length, border);
    return range_hull(range_meet(range, whole), (Range){min64(first, last), max64(first, last) + 1});
}

Range affine_reach(const Affine *to_source, int axis, Range columns, Range rows)
{
    if (range_empty(columns) || range_empty(rows))
        return (Range){0, 0};
    const double *m = axis ? &to_source->m[3] : to_source->m;
    double left = m[0] * (double)columns.begin;
    double right = m[0] * (double)(columns.end - 1);
    double top = m[1] * (double)rows.begin;
    double bottom = m[1] * (double)(rows.end - 1);
    return (Range){(int64_t)ceil(fmin(left, right) + fmin(top, bottom) + m[2]) - WARP_SLACK,
                   (int64_t)floor(fmax(left, right) + fmax(top, bottom) + m[2]) + WARP_SLACK + 1};
}

bool affine_stays_inside(const Affine *to_source, Area result, Area source)
{
    return range_covers(range_grow(source.columns, WARP_SLACK),
                        affine_reach(to_source, 0, result.columns, result.rows)) &&
           range_covers(range_grow(source.rows, WARP_SLACK),
                        affine_reach(to_source, 1, result.columns, result.rows));
}

Affine affine_inverse(const Affine *affine)
{
    const double *m = affine->m;
    double det = m[0] * m[4] - m[1] * m[3];
    return (Affine){{m[4] / det, -m[1] / det, (m[1] * m[5] - m[4] * m[2]) / det, -m[3] / det, m[0] / det,
                     (m[3] * m[2] - m[0] * m[5]) / det}};
}

bool affine_moves_whole_pixels(const Affine *affine)
{
    const double *m = affine->m;
    bool straight = fabs(m[0]) == 1 && m[1] == 0 && m[3] == 0 && fabs(m[4]) == 1;
    bool turned = m[0] == 0 && fabs(m[1]) == 1 && fabs(m[3]) == 1 && m[4] == 0;
    return (straight || turned) && m[2] == floor(m[2]) && m[5] == floor(m[5]);
}

bool projection_is_tame(const double m[9], Range columns, Range rows, double margin)
{
    const double xs[] = {(double)columns.begin - margin, (double)columns.end - 1 + margin};
    const double ys[] = {(double)rows.begin - margin, (double)rows.end - 1 + margin};
    double terms[3]; /* which bound each row's rounding */
    for (int64_t k = 0; k < 3; k++)
        terms[k] = fabs(m[3 * k]) * (xs[1] + 1) + fabs(m[3 * k + 1]) * (ys[1] + 1) + fabs(m[3 * k + 2]);
    double side = m[6] * xs[0] + m[7] * ys[0] + m[8] < 0 ? -1 : 1;
    for (int corner = 0; corner < 4; corner++) {
        double x = xs[corner % 2];
        double y = ys[corner / 2];
        double w = side * (m[6] * x + m[7] * y + m[8]);
        double farthest = fmax(fabs(m[0] * x + m[1] * y + m[2]), fabs(m[3] * x + m[4] * y + m[5]));
        if (!(w > 0x1p-500 && w < 0x1p500 && w > 0x1p-18 * terms[2] && w > 0x1p-48 * (terms[0] + terms[1]) &&
              farthest <= 0x1p30 * w))
            return false;
    }
    return true;
}
