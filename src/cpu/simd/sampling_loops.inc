/* Interpolation in one real type. The includer defines T, the member SHARES, and the functions' names. */

/* With `care`, a neighbour that has no weight has no say, even if it is nodata. */
INLINE T BLEND(const T *pixels, T share, const int taps, const bool care)
{
    T base = pixels[taps == 4];
    T sum = MULTIPLY_ADD(taps == 4 ? CUBIC_BEFORE(share) : share, pixels[taps == 2] - base, base);
    if (taps == 4) {
        sum = MULTIPLY_ADD(CUBIC_NEXT(share), pixels[2] - base, sum);
        sum = MULTIPLY_ADD(CUBIC_LAST(share), pixels[3] - base, sum);
    }
    return care && share == 0 ? base : sum;
}

/* Narrow pixels are shifted out of one word, which takes no shuffles. */
INLINE T WINDOW_PIXEL(const char *row, int64_t i, int k, const int taps, const ph_type type)
{
    const int bits = 8 * (int)sample_size(type);
    if (bits >= 32)
        return SAMPLE_AS(T, row, i * taps + k, type);
    uint32_t word = ((const uint32_t *)row)[i * (window_slot(taps, bits / 8) / 4) + k * bits / 32];
    word <<= 32 - bits - k * bits % 32;
    return (T)(type == PH_I16 ? (int32_t)word >> 16 : (int32_t)(word >> (32 - bits)));
}

INLINE T BLEND_WINDOW(const Windows *windows, const Points *points, int64_t i, const int taps,
                      const ph_type type, const bool care)
{
    T rows[4];
    UNROLL
    for (int j = 0; j < taps; j++) {
        T pixels[4];
        UNROLL
        for (int k = 0; k < taps; k++)
            pixels[k] = WINDOW_PIXEL(windows->row[j], i, k, taps, type);
        rows[j] = BLEND(pixels, points->share_x.SHARES[i], taps, care);
    }
    return BLEND(rows, points->share_y.SHARES[i], taps, care);
}

INLINE void INTERPOLATE(T *restrict out, const Source *source, const Points *points, const int taps,
                        const ph_type type)
{
    Windows windows;
    if (!copy_windows((char *)&windows, source, points, taps, sample_size(type))) {
        T value = SAMPLE_AS(T, &source->border_value, 0, type);
        for (int i = 0; i < RUN; i++)
            out[i] = value == value ? value : NAN;
        return;
    }
    int32_t doubtful = 0;
    for (int64_t i = 0; i < RUN; i++) {
        out[i] = BLEND_WINDOW(&windows, points, i, taps, type, false);
        doubtful |= (type == PH_F32 || type == PH_F64) & (out[i] != out[i]);
    }
    for (int64_t i = 0; doubtful && i < RUN; i++) {
        if (out[i] == out[i])
            continue;
        bool weightless = points->share_x.SHARES[i] == 0 || points->share_y.SHARES[i] == 0;
        T value = weightless ? BLEND_WINDOW(&windows, points, i, taps, type, true) : NAN;
        out[i] = value == value ? value : NAN;
    }
}

#undef T
#undef SHARES
#undef BLEND
#undef WINDOW_PIXEL
#undef BLEND_WINDOW
#undef INTERPOLATE
