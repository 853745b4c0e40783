// Affine warps of a plane. It needs common.cuh.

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

template <class T> INLINE T blend(T from, T to, T share)
{
    return share == 0 ? from : from + share * (to - from);
}

template <bool NEAREST, class T>
INLINE T warp(const Plane &plane, const Affine &to_source, int x, int y, int border, T border_value)
{
    const double *m = to_source.m;
    double at_x = m[0] * x + (m[1] * y + m[2]), at_y = m[3] * x + (m[4] * y + m[5]);
    double share_x, share_y;
    x = whole_part(NEAREST ? at_x + 0.5 : at_x, share_x);
    y = whole_part(NEAREST ? at_y + 0.5 : at_y, share_y);
    if constexpr (NEAREST) {
        return sample(plane, x, y, border, border_value);
    } else {
        T corner[4];
        if (x >= 0 && x + 1 < plane.width && y >= plane.first_row && y + 1 < plane.end_row) {
            UNROLL
            for (int k = 0; k < 4; k++)
                corner[k] = __ldg(pixel<T>(plane, x, y + k / 2) + k % 2);
        } else {
            UNROLL
            for (int k = 0; k < 4; k++)
                corner[k] = sample(plane, x + k % 2, y + k / 2, border, border_value);
        }
        return blend(blend(corner[0], corner[1], T(share_x)), blend(corner[2], corner[3], T(share_x)),
                     T(share_y));
    }
}
