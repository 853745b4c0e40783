/* The summary of a row of one type. */

#if IS_REAL

static void NAMED(summarise_segment)(Summary *summary, const T *restrict in)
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
            sum += value == value ? value : 0;
            count += value == value;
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
    summary_add_segment(summary, sums[0], count, lowest[0], highest[0]);
}

static void NAMED(summarise)(Summary *summary, const void *row, int64_t count)
{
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

/* In parts whose sums fit 32 bits, for the narrow types, and f64. */
static void NAMED(summarise)(Summary *summary, const void *row, int64_t count)
{
    enum { PART = 1 << 14 };
    T zero = 0;
    __asm__("" : "+r"(zero)); /* the sum of distances from it is one instruction for bytes */
    for (const T *in = row; count > 0; in += PART, count -= PART) {
        const int length = (int)min64(count, PART);
        int32_t narrow_sum = 0;
        int64_t wide_sum = 0;
        T low = in[0];
        T high = in[0];
        for (int x = 0; x < length; x++) {
            if (sizeof(T) > 2)
                wide_sum += (int64_t)in[x];
            else
                narrow_sum += sizeof(T) == 1 && (T)-1 > 0 ? abs((int)in[x] - (int)zero) : (int)in[x];
            low = in[x] < low ? in[x] : low;
            high = in[x] > high ? in[x] : high;
        }
        summary_add_segment(summary, (double)(wide_sum + narrow_sum), length, (double)low, (double)high);
    }
}

#endif
