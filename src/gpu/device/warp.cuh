// Reading a plane between its pixels. It needs common.cuh.
#pragma once
#include "core/routines/interpolation.h"

struct Affine {
    double m[6];
};

// Adding 1.5 x 2^52 leaves the whole part in the low word, and is several times faster than a conversion.
INLINE int whole_part(double value, double &fraction)
{
    const double shift = 6755399441055744.0;
    double shifted = __dadd_rd(value, shift);
    fraction = value - (shifted - shift);
    return __double2loint(shifted);
}

// Likewise for narrow integers.
template <class T, class Stored> INLINE T as_real(Stored value)
{
    if constexpr (sizeof(Stored) <= 2 && sizeof(T) == 4)
        return __int_as_float(0x4b400000 + value) - 12582912.0f;
    else
        return T(value);
}

// A neighbour with no weight has no say, even if it is nodata. Integers need no such care.
template <class Stored, class T, int TAPS> INLINE T blend(const T (&pixels)[TAPS], T share)
{
    T base = pixels[TAPS == 4];
    T sum = fma(TAPS == 4 ? CUBIC_BEFORE(share) : share, pixels[TAPS == 2] - base, base);
    if constexpr (TAPS == 4)
        sum = fma(CUBIC_LAST(share), pixels[3] - base, fma(CUBIC_NEXT(share), pixels[2] - base, sum));
    return is_real<Stored> && share == 0 ? base : sum;
}

// (x, y) is the pixel at or before the point, and the shares lead from there to it.
template <int TAPS, class T, class Stored>
INLINE T interpolate(const Plane &plane, int x, int y, T share_x, T share_y, int border, Stored border_value)
{
    T window[TAPS][TAPS], rows[TAPS];
    x -= TAPS == 4;
    y -= TAPS == 4;
    if (x >= 0 && x + TAPS <= plane.width && y >= plane.first_row && y + TAPS <= plane.end_row) {
        UNROLL
        for (int k = 0; k < TAPS * TAPS; k++)
            window[k / TAPS][k % TAPS] = as_real<T>(__ldg(pixel<Stored>(plane, x, y + k / TAPS) + k % TAPS));
    } else {
        int columns[TAPS];
        UNROLL
        for (int i = 0; i < TAPS; i++)
            columns[i] = fold(x + i, plane.width, border);
        UNROLL
        for (int j = 0; j < TAPS; j++) {
            int row = fold(y + j, plane.height, border);
            bool held = row >= plane.first_row && row < plane.end_row;
            UNROLL
            for (int i = 0; i < TAPS; i++)
                window[j][i] = as_real<T>(
                    held && columns[i] >= 0 ? __ldg(pixel<Stored>(plane, columns[i], row)) : border_value);
        }
    }
    UNROLL
    for (int j = 0; j < TAPS; j++)
        rows[j] = blend<Stored>(window[j], share_x);
    return blend<Stored>(rows, share_y);
}

// The coordinates must fit an int.
template <int INTERPOLATION, class T, class Stored>
INLINE T read_at(const Plane &plane, double at_x, double at_y, int border, Stored border_value)
{
    double share_x, share_y;
    int x = whole_part(INTERPOLATION == NEAREST ? at_x + 0.5 : at_x, share_x);
    int y = whole_part(INTERPOLATION == NEAREST ? at_y + 0.5 : at_y, share_y);
    if constexpr (INTERPOLATION == NEAREST)
        return sample(plane, x, y, border, border_value);
    else
        return interpolate < INTERPOLATION == CUBIC
                   ? 4
                   : 2 > (plane, x, y, T(share_x), T(share_y), border, border_value);
}

template <int INTERPOLATION, class T, class Stored, int N>
INLINE void warp(T (&out)[N], const Plane &plane, const Affine &to_source, const int (&x)[N],
                 const int (&y)[N], int border, Stored border_value)
{
    const double *m = to_source.m;
    EACH out[i] = read_at<INTERPOLATION, T>(plane, m[0] * x[i] + (m[1] * y[i] + m[2]),
                                            m[3] * x[i] + (m[4] * y[i] + m[5]), border, border_value);
}

// A warp that keeps rows as rows, and moves whole pixels.
struct Shift {
    int step_x, x, step_y, y;
};

// With no branch between them, the loads are all in flight together.
template <class T, int N>
INLINE void shift_pixels(Wide<T> (&out)[N], const Plane &plane, const Shift &by, const int (&x)[N],
                         const int (&y)[N], int border, T border_value)
{
    int column[N], row[N];
    bool inside = true;
    EACH
    {
        column[i] = by.step_x * x[i] + by.x;
        row[i] = by.step_y * y[i] + by.y;
        inside &= unsigned(column[i]) < unsigned(plane.width) && row[i] >= plane.first_row &&
                  row[i] < plane.end_row;
    }
    if (inside)
        EACH out[i] = __ldg(pixel<T>(plane, column[i], row[i]));
    else
        EACH out[i] = sample(plane, column[i], row[i], border, border_value);
}
