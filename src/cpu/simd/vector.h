/* The widest vectors of the instruction set being compiled for. */
#ifndef CPU_SIMD_VECTOR_H
#define CPU_SIMD_VECTOR_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#if VECTOR_BYTES > 16
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

typedef float Floats __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
typedef double Doubles __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));
enum { LANES = VECTOR_BYTES / 4 };

/* a * b + c, fused wherever the instruction set can. The compiler is never left to choose. */
INLINE Floats floats_fma(Floats a, Floats b, Floats c)
{
#if VECTOR_BYTES == 64
    return _mm512_fmadd_ps(a, b, c);
#elif VECTOR_BYTES == 32
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f32(c, a, b);
#else
    return a * b + c;
#endif
}

INLINE Doubles doubles_fma(Doubles a, Doubles b, Doubles c)
{
#if VECTOR_BYTES == 64
    return _mm512_fmadd_pd(a, b, c);
#elif VECTOR_BYTES == 32
    return _mm256_fmadd_pd(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f64(c, a, b);
#else
    return a * b + c;
#endif
}

/* Keeps a loaded vector from being loaded again for each use. */
#if defined(__x86_64__)
#define IN_REGISTER(vector) __asm__("" : "+v"(vector))
#else
#define IN_REGISTER(vector) (void)(vector)
#endif

#define SPLAT(Vector, value) ((value) - (Vector){0})

/* out[i * out_step] becomes column i of the LANES x LANES block whose rows are in[i * in_step]. */
INLINE void transpose(Floats *restrict out, int64_t out_step, const Floats *restrict in, int64_t in_step)
{
#if VECTOR_BYTES == 64
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    __m512 rows[2][16];
    UNROLL
    for (int64_t i = 0; i < 16; i++)
        rows[0][i] = in[i * in_step];
    UNROLL
    for (int round = 0; round < 4; round++) {
        UNROLL
        for (int64_t i = 0; i < 8; i++) {
            const __m512 *from = rows[round % 2];
            rows[1 - round % 2][2 * i] = _mm512_permutex2var_ps(from[i], low, from[i + 8]);
            rows[1 - round % 2][2 * i + 1] = _mm512_permutex2var_ps(from[i], high, from[i + 8]);
        }
    }
    UNROLL
    for (int64_t i = 0; i < 16; i++)
        out[i * out_step] = rows[0][i];
#elif VECTOR_BYTES == 32
    /* The loads do the exchange between halves, which is the slow shuffle. */
    UNROLL
    for (int64_t half = 0; half < 2; half++) {
        __m256 rows[4];
        UNROLL
        for (int64_t i = 0; i < 4; i++)
            rows[i] = _mm256_loadu2_m128((const float *)&in[(i + 4) * in_step] + 4 * half,
                                         (const float *)&in[i * in_step] + 4 * half);
        __m256 low01 = _mm256_unpacklo_ps(rows[0], rows[1]);
        __m256 high01 = _mm256_unpackhi_ps(rows[0], rows[1]);
        __m256 low23 = _mm256_unpacklo_ps(rows[2], rows[3]);
        __m256 high23 = _mm256_unpackhi_ps(rows[2], rows[3]);
        out[(4 * half + 0) * out_step] = _mm256_shuffle_ps(low01, low23, 0x44);
        out[(4 * half + 1) * out_step] = _mm256_shuffle_ps(low01, low23, 0xee);
        out[(4 * half + 2) * out_step] = _mm256_shuffle_ps(high01, high23, 0x44);
        out[(4 * half + 3) * out_step] = _mm256_shuffle_ps(high01, high23, 0xee);
    }
#else
    UNROLL
    for (int i = 0; i < 4; i++)
        out[i * out_step] = (Floats){in[0][i], in[in_step][i], in[2 * in_step][i], in[3 * in_step][i]};
#endif
}

#endif
