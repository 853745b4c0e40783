// Reading a plane between its pixels. It needs common.cuh.
#pragma once
#include "core/routines/interpolation.h"

struct Affine {
    double m[6];
};

// A coordinate, as the pixel at or before it, or the nearest, and the way from there.
template <class T> struct Split {
    int whole;
    T share;
    bool sound; // it is not negative, nor too large for `whole`
};

// Adding 1.5 x 2^52 leaves the whole part in the low word, and is several times faster than a conversion.
template <int INTERPOLATION, class T> INLINE Split<T> split(double at)
{
    const double shift = 6755399441055744.0;
    double shifted = __dadd_rd(INTERPOLATION == NEAREST ? at + 0.5 : at, shift);
    return {__double2loint(shifted), T(at - (shifted - shift)), __double2hiint(shifted) == 0x43380000};
}

template <int INTERPOLATION, class T> INLINE Split<T> split(float at)
{
    const float shift = 12582912.0f;
    float shifted = __fadd_rd(at, shift), share = at - (shifted - shift);
    unsigned whole = __float_as_uint(shifted) - 0x4b400000;
    return {int(whole + (INTERPOLATION == NEAREST && share >= 0.5f)), T(share), whole < 1 << 22};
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

template <int INTERPOLATION>
constexpr int taps_of = INTERPOLATION == CUBIC     ? 4
                        : INTERPOLATION == NEAREST ? 1
                                                   : 2;

// read(i, j) is a pixel of the window.
template <int TAPS, class Stored, class T, class Read> INLINE T blend_window(T share_x, T share_y, Read read)
{
    if constexpr (TAPS == 1) {
        return read(0, 0);
    } else {
        T window[TAPS][TAPS], rows[TAPS];
        UNROLL
        for (int k = 0; k < TAPS * TAPS; k++)
            window[k / TAPS][k % TAPS] = as_real<T>(read(k % TAPS, k / TAPS));
        UNROLL
        for (int j = 0; j < TAPS; j++)
            rows[j] = blend<Stored>(window[j], share_x);
        return blend<Stored>(rows, share_y);
    }
}

// Here and below, (x, y) is the pixel from which the shares lead to the point.
template <int TAPS> INLINE bool window_is_held(const Plane &plane, int x, int y)
{
    constexpr unsigned before = TAPS == 4;
    return (x - before < unsigned(max(plane.width - (TAPS - 1), 0))) &
           (y - before - plane.first_row < unsigned(max(plane.end_row - plane.first_row - (TAPS - 1), 0)));
}

template <int TAPS, class Stored, class T>
INLINE T read_held(const Plane &plane, int x, int y, T share_x, T share_y)
{
    const char *corner = (const char *)pixel<Stored>(plane, x - (TAPS == 4), y - (TAPS == 4));
    return blend_window<TAPS, Stored>(share_x, share_y, [&](int i, int j) {
        return __ldg((const Stored *)(corner + j * plane.pitch) + i);
    });
}

template <int TAPS, class T, class Stored>
__device__ __noinline__ T read_bordered(const Plane plane, int x, int y, T share_x, T share_y, int border,
                                        Stored border_value)
{
    int columns[TAPS], rows[TAPS];
    UNROLL
    for (int k = 0; k < TAPS; k++) {
        columns[k] = fold(x + k - (TAPS == 4), plane.width, border);
        rows[k] = fold(y + k - (TAPS == 4), plane.height, border);
    }
    return blend_window<TAPS, Stored>(share_x, share_y, [&](int i, int j) {
        bool held = columns[i] >= 0 && rows[j] >= plane.first_row && rows[j] < plane.end_row;
        return held ? __ldg(pixel<Stored>(plane, columns[i], rows[j])) : border_value;
    });
}

// The coordinates must fit an int.
template <int INTERPOLATION, class T, class Stored>
INLINE T read_near(const Plane &plane, double at_x, double at_y, int border, Stored border_value)
{
    Split<T> x = split<INTERPOLATION, T>(at_x), y = split<INTERPOLATION, T>(at_y);
    return read_bordered<taps_of<INTERPOLATION>>(plane, x.whole, y.whole, x.share, y.share, border,
                                                 border_value);
}

// Returns false, having read nothing, if any point needs the border. With no branch between them, all the
// loads are in flight together.
template <int INTERPOLATION, class Stored, class T, class Coordinate, int N>
INLINE bool read_all_held(T (&out)[N], const Plane &plane, const Coordinate (&at_x)[N],
                          const Coordinate (&at_y)[N])
{
    constexpr int TAPS = taps_of<INTERPOLATION>;
    Split<T> x[N], y[N];
    bool held = true;
    EACH
    {
        x[i] = split<INTERPOLATION, T>(at_x[i]);
        y[i] = split<INTERPOLATION, T>(at_y[i]);
        held &= x[i].sound & y[i].sound & window_is_held<TAPS>(plane, x[i].whole, y[i].whole);
    }
    if (held)
        EACH out[i] = read_held<TAPS, Stored>(plane, x[i].whole, y[i].whole, x[i].share, y[i].share);
    return held;
}

template <int INTERPOLATION, class T, class Stored, int N>
INLINE void warp(T (&out)[N], const Plane &plane, const Affine &to_source, const int (&x)[N],
                 const int (&y)[N], int border, Stored border_value)
{
    const double *m = to_source.m;
    double at_x[N], at_y[N];
    EACH
    {
        at_x[i] = m[0] * x[i] + (m[1] * y[i] + m[2]);
        at_y[i] = m[3] * x[i] + (m[4] * y[i] + m[5]);
    }
    if (!read_all_held<INTERPOLATION, Stored>(out, plane, at_x, at_y))
        EACH out[i] = read_near<INTERPOLATION, T>(plane, at_x[i], at_y[i], border, border_value);
}

// A warp that keeps rows as rows, and moves whole pixels.
struct Shift {
    int step_x, x, step_y, y;
};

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
