/* Interpolation in one real type. The includer defines T, the member SHARES, and the functions' names. */

/* A neighbour with no weight has no say, even if it is nodata. Integers need no such care. */
INLINE T BLEND(const T *pixels, T share, const int taps, const ph_type type)
{
    T base = pixels[taps == 4];
    T sum = MULTIPLY_ADD(taps == 4 ? CUBIC_BEFORE(share) : share, pixels[taps == 2] - base, base);
    if (taps == 4) {
        sum = MULTIPLY_ADD(CUBIC_NEXT(share), pixels[2] - base, sum);
        sum = MULTIPLY_ADD(CUBIC_LAST(share), pixels[3] - base, sum);
    }
    return (type == PH_F32 || type == PH_F64) && share == 0 ? base : sum;
}

/* Narrow pixels are shifted out of one word, which takes no shuffles. */
INLINE T BLEND_ROW(const char *row, int64_t i, T share, const int taps, const ph_type type)
{
    const int bits = 8 * (int)sample_size(type);
    T pixels[4];
    UNROLL
    for (int k = 0; k < taps; k++) {
        if (bits >= 32) {
            pixels[k] = SAMPLE_AS(T, row, i * taps + k, type);
            continue;
        }
        uint32_t word = bits * taps == 16 ? ((const uint16_t *)row)[i]
                                          : ((const uint32_t *)row)[i * (bits * taps / 32) + k * bits / 32];
        word <<= 32 - bits - k * bits % 32;
        pixels[k] = (T)(type == PH_I16 ? (int32_t)word >> 16 : (int32_t)(word >> (32 - bits)));
    }
    return BLEND(pixels, share, taps, type);
}

INLINE void INTERPOLATE(T *restrict out, const Source *source, const Points *points, const int taps,
                        const ph_type type)
{
    Windows windows;
    if (!copy_windows((char *)&windows, source, points, taps, sample_size(type))) {
        T value = SAMPLE_AS(T, &source->border_value, 0, type);
        for (int i = 0; i < RUN; i++)
            out[i] = value;
        return;
    }
    for (int64_t i = 0; i < RUN; i++) {
        T rows[4];
        UNROLL
        for (int j = 0; j < taps; j++)
            rows[j] = BLEND_ROW(windows.row[j], i, points->share_x.SHARES[i], taps, type);
        T value = BLEND(rows, points->share_y.SHARES[i], taps, type);
        out[i] = (type != PH_F32 && type != PH_F64) || value == value ? value : NAN;
    }
}

#undef T
#undef SHARES
#undef BLEND
#undef BLEND_ROW
#undef INTERPOLATE
