/* The summary of a row of one type. */

#if IS_REAL

/* Without `nodata` it is quicker, but adds nothing and returns false if the sum is NaN. */
INLINE bool NAMED(try_segment)(Summary *summary, const T *restrict in, const bool nodata)
{
    double sums[SUM_LANES];
    T lowest[SUM_LANES];
    T highest[SUM_LANES];
    int32_t count = 0;
    for (int lane = 0; lane < SUM_LANES; lane++) {
        double sum = 0;
        T low = INFINITY;
        T high = -INFINITY;
        UNROLL
        for (int x = 0; x < SUM_SEGMENT; x += SUM_LANES) {
            T value = in[x + lane];
            sum += !nodata || value == value ? value : 0;
            count += !nodata || value == value;
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        sums[lane] = sum;
        lowest[lane] = low;
        highest[lane] = high;
    }
    UNROLL
    for (int half = SUM_LANES / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++) {
            sums[lane] += sums[lane + half];
            lowest[lane] = lowest[lane + half] < lowest[lane] ? lowest[lane + half] : lowest[lane];
            highest[lane] = highest[lane + half] > highest[lane] ? highest[lane + half] : highest[lane];
        }
    if (!nodata && isnan(sums[0]))
        return false;
    summary_add_segment(summary, sums[0], count, lowest[0], highest[0]);
    return true;
}

static void NAMED(summarise_segment)(Summary *summary, const T *restrict in)
{
    if (sizeof(T) == 4 && !isnan(*in) && add_unbroken_floats(summary, (const float *)in))
        return;
    for (size_t line = 0; line < SUM_SEGMENT * sizeof(T); line += 64)
        __builtin_prefetch((const char *)in + PREFETCH_BYTES + line);
    if (isnan(*in) || (sizeof(T) == 4 && VECTOR_BYTES == 32) || !NAMED(try_segment)(summary, in, false))
        NAMED(try_segment)(summary, in, true);
}

static void NAMED(summarise)(Summary *summary, const void *row, const uint8_t *mask, int64_t count)
{
    (void)mask;
    const T *in = row;
    for (; count >= SUM_SEGMENT; count -= SUM_SEGMENT, in += SUM_SEGMENT)
        NAMED(summarise_segment)(summary, in);
    if (count == 0)
        return;
    T padded[SUM_SEGMENT];
    for (int64_t x = 0; x < SUM_SEGMENT; x++)
        padded[x] = NAN;
    memcpy(padded, in, (size_t)count * sizeof(T));
    NAMED(summarise_segment)(summary, padded);
}

#else

INLINE void NAMED(add_part)(Summary *summary, const T *in, const uint8_t *mask, const bool masked, int length)
{
    uint8_t zero = 0;
    __asm__("" : "+r"(zero)); /* the sum of distances from it is one instruction for bytes */
    int32_t count = masked ? 0 : length;
    int32_t narrow_sum = 0;
    int64_t wide_sum = 0;
    T low = HIGHEST;
    T high = LOWEST;
    for (int x = 0; x < length; x++) {
        const T keep = (T)(!masked || mask[x] ? -1 : 0);
        const T value = (T)(in[x] & keep);
        const T for_low = (T)(value | (HIGHEST & ~keep));
        const T for_high = (T)(value | (LOWEST & ~keep));
        if (masked)
            count += abs((uint8_t)(mask[x] > 1 ? 1 : mask[x]) - zero);
        if (sizeof(T) > 2)
            wide_sum += (int64_t)value;
        else
            narrow_sum += sizeof(T) == 1 && LOWEST == 0 ? abs((uint8_t)value - zero) : (int32_t)value;
        low = (T)(for_low < low ? for_low : low);
        high = (T)(for_high > high ? for_high : high);
    }
    summary_add_segment(summary, (double)(wide_sum + narrow_sum), count, (double)low, (double)high);
}

/* In parts whose sums fit f64, and for the narrow types 32 bits. */
static void NAMED(summarise)(Summary *summary, const void *in, const uint8_t *mask, int64_t count)
{
    enum { PART = 1 << 14 };
    int64_t x = sizeof(T) == 1 && LOWEST == 0 && !mask ? summarise_bytes(summary, in, count) : 0;
    for (; x < count; x += PART)
        if (mask)
            NAMED(add_part)(summary, (const T *)in + x, mask + x, true, (int)min64(count - x, PART));
        else
            NAMED(add_part)(summary, (const T *)in + x, NULL, false, (int)min64(count - x, PART));
}

#endif
