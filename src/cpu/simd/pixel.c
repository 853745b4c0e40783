/* The pixel operations, for each type. */
#include "core/pixel_maths.h"
#include "cpu/simd/level.h"
#include "cpu/simd/vector.h"

/* Returns how many it did. Compilers do not find the packs that saturate. NaN becomes the lowest i32, and so
 * 0. */
INLINE int64_t floats_to_bytes(uint8_t *out, const float *in, int64_t count)
{
    int64_t x = 0;
#if VECTOR_BYTES > 16
    for (; x + 32 <= count; x += 32) {
        __m256i whole[4];
        __builtin_prefetch((const char *)(in + x) + PREFETCH_BYTES);
        __builtin_prefetch((const char *)(in + x) + PREFETCH_BYTES + 64);
        UNROLL
        for (int k = 0; k < 4; k++)
            whole[k] =
                _mm256_cvtps_epi32(_mm256_min_ps(_mm256_set1_ps(UINT8_MAX), _mm256_loadu_ps(in + x + 8 * k)));
        __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(whole[0], whole[1]),
                                            _mm256_packs_epi32(whole[2], whole[3]));
        _mm256_storeu_si256((void *)(out + x),
                            _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
#else
    (void)out, (void)in, (void)count;
#endif
    return x;
}

/* Likewise: compilers widen in two steps. */
INLINE int64_t bytes_to_floats(float *out, const uint8_t *in, int64_t count)
{
    int64_t x = 0;
#if VECTOR_BYTES == 32
    _Pragma("GCC unroll 4") for (; x + 8 <= count; x += 8) _mm256_storeu_ps(
        out + x, _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(in + x)))));
#else
    (void)out, (void)in, (void)count;
#endif
    return x;
}

#if VECTOR_BYTES == 32
INLINE int64_t compare_all(const PixelRow *row, const Op op, const bool scalar)
{
    const PixelRow own = *row;
    const float *first = own.operand[0];
    const float *second = own.operand[1];
    const Floats number = SPLAT(Floats, (scalar ? *second : 0));
    int64_t x = 0;
    for (; x + 32 <= own.count; x += 32) {
        __m256i holds[4];
        __builtin_prefetch((const char *)(first + x) + PREFETCH_BYTES);
        __builtin_prefetch((const char *)(first + x) + PREFETCH_BYTES + 64);
        UNROLL
        for (int64_t k = 0; k < 4; k++) {
            const Floats a = *(const Floats *)&first[x + 8 * k];
            const Floats b = scalar ? number : *(const Floats *)&second[x + 8 * k];
            holds[k] = (__m256i)(op == OP_EQ   ? a == b
                                 : op == OP_NE ? a != b
                                 : op == OP_LT ? a < b
                                 : op == OP_LE ? a <= b
                                 : op == OP_GT ? a > b
                                               : a >= b);
        }
        __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(holds[0], holds[1]),
                                           _mm256_packs_epi32(holds[2], holds[3]));
        _mm256_storeu_si256(
            (void *)((char *)own.out + x),
            _mm256_permutevar8x32_epi32(_mm256_abs_epi8(bytes), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
    return x;
}
#endif

/* Likewise for comparisons of f32, whose results compilers narrow with many shuffles. */
INLINE int64_t compare_floats(const PixelRow *row, const Op op)
{
#if VECTOR_BYTES == 32
    if (op >= OP_EQ && op <= OP_GE)
        return row->b_is_scalar ? compare_all(row, op, true) : compare_all(row, op, false);
#endif
    (void)row, (void)op;
    return 0;
}

#define LOOPS_FILE "cpu/simd/pixel_loops.inc"
#include "cpu/simd/each_type.inc"
