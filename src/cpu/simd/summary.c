/* Summaries of rows. See core/summary.h for the order of a real sum. */
#include "cpu/simd/level.h"
#include "cpu/simd/vector.h"

#if VECTOR_BYTES > 16
INLINE int lowest_byte(__m256i bytes)
{
    __m128i half = _mm_min_epu8(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1));
    return _mm_extract_epi16(_mm_minpos_epu16(_mm_min_epu8(half, _mm_srli_epi16(half, 8))), 0);
}

INLINE float lowest_float(__m256 values)
{
    __m128 half = _mm_min_ps(_mm256_castps256_ps128(values), _mm256_extractf128_ps(values, 1));
    half = _mm_min_ps(half, _mm_movehl_ps(half, half));
    return half[0] < half[1] ? half[0] : half[1];
}
#endif

/* Takes whole cache lines, each with a prefetch, and returns how many pixels it did. */
INLINE int64_t summarise_bytes(Summary *summary, const uint8_t *in, int64_t count)
{
    int64_t x = 0;
#if VECTOR_BYTES > 16
    __m256i sums = _mm256_setzero_si256();
    __m256i lows = _mm256_set1_epi8(-1);
    __m256i highs = sums;
    for (; x + 64 <= count; x += 64) {
        __builtin_prefetch(in + x + PREFETCH_BYTES);
        const __m256i a = _mm256_loadu_si256((const void *)(in + x));
        const __m256i b = _mm256_loadu_si256((const void *)(in + x + 32));
        sums += _mm256_sad_epu8(a, _mm256_setzero_si256()) + _mm256_sad_epu8(b, _mm256_setzero_si256());
        lows = _mm256_min_epu8(lows, _mm256_min_epu8(a, b));
        highs = _mm256_max_epu8(highs, _mm256_max_epu8(a, b));
    }
    summary_add_segment(summary, (double)(sums[0] + sums[1] + sums[2] + sums[3]), x, lowest_byte(lows),
                        UINT8_MAX - lowest_byte(~highs));
#else
    (void)summary, (void)in, (void)count;
#endif
    return x;
}

/* A segment, with its prefetches spread among the work. Adds nothing and returns false if the sum is NaN. */
INLINE bool add_unbroken_floats(Summary *summary, const float *in)
{
#if VECTOR_BYTES == 32
    Doubles sums[SUM_LANES / 4] = {0};
    Floats low = SPLAT(Floats, INFINITY);
    Floats high = -low;
    for (const float *end = in + SUM_SEGMENT; in < end; in += SUM_LANES) {
        __builtin_prefetch((const char *)in + PREFETCH_BYTES);
        __builtin_prefetch((const char *)in + PREFETCH_BYTES + 64);
        UNROLL
        for (int64_t k = 0; k < SUM_LANES / 4; k++)
            sums[k] += _mm256_cvtps_pd(_mm_loadu_ps(in + 4 * k));
        const Floats *v = (const Floats *)in;
        low = _mm256_min_ps(low, _mm256_min_ps(_mm256_min_ps(v[0], v[1]), _mm256_min_ps(v[2], v[3])));
        high = _mm256_max_ps(high, _mm256_max_ps(_mm256_max_ps(v[0], v[1]), _mm256_max_ps(v[2], v[3])));
    }
    const Doubles four =
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    const double sum = (four[0] + four[2]) + (four[1] + four[3]);
    if (isnan(sum))
        return false;
    summary_add_segment(summary, sum, SUM_SEGMENT, lowest_float(low), -lowest_float(-high));
    return true;
#else
    (void)summary, (void)in;
    return false;
#endif
}

#define LOOPS_FILE "cpu/simd/summary_loops.inc"
#include "cpu/simd/each_type.inc"

void AT_LEVEL(summarise_row)(ph_type type, Summary *summary, const void *in, const uint8_t *mask,
                             int64_t count)
{
    static void (*const loops[])(Summary * summary, const void *in, const uint8_t *mask, int64_t count) =
        BY_TYPE(summarise);
    loops[type](summary, in, mask, count);
}
