/* Reading samples whose type is a constant where the code is inlined. */
#ifndef CPU_SIMD_SAMPLES_H
#define CPU_SIMD_SAMPLES_H

#include "cpu/simd/vector.h"

#include <phorus/types.h>

/* Interpolation reads these types as they are stored. */
INLINE int64_t sample_size(const ph_type type)
{
    return type == PH_U8 ? 1 : type == PH_F32 ? 4 : type == PH_F64 ? 8 : 2;
}

#define SAMPLE_AS(T, samples, i, type)                        \
    ((type) == PH_U8    ? (T)((const uint8_t *)(samples))[i]  \
     : (type) == PH_U16 ? (T)((const uint16_t *)(samples))[i] \
     : (type) == PH_I16 ? (T)((const int16_t *)(samples))[i]  \
     : (type) == PH_F32 ? (T)((const float *)(samples))[i]    \
                        : (T)((const double *)(samples))[i])

/* A vector of u8, u16 or f32 samples. Compilers widen in two steps. */
INLINE Floats load_floats(const char *samples, const ph_type type)
{
#if VECTOR_BYTES == 64
    if (type != PH_F32)
        return _mm512_cvtepi32_ps(type == PH_U8
                                      ? _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)samples))
                                      : _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)samples)));
#elif VECTOR_BYTES == 32
    if (type != PH_F32)
        return _mm256_cvtepi32_ps(type == PH_U8
                                      ? _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)samples))
                                      : _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)samples)));
#else
    if (type != PH_F32)
        return (Floats){SAMPLE_AS(float, samples, 0, type), SAMPLE_AS(float, samples, 1, type),
                        SAMPLE_AS(float, samples, 2, type), SAMPLE_AS(float, samples, 3, type)};
#endif
    return *(const Floats *)samples;
}

#define ROUND_ALL(Type, lowest, highest)                                  \
    for (int64_t i = done; i < count; i++) {                              \
        int32_t whole = (int32_t)rintf(in[i]);                            \
        whole = whole < (lowest) ? (lowest) : whole;                      \
        ((Type *)out)[i] = (Type)(whole > (highest) ? (highest) : whole); \
    }

/* As a cast to u8, u16 or i16, for numbers that fit 32 bits. */
INLINE void round_samples(void *restrict out, const float *restrict in, int64_t count, ph_type type)
{
    int64_t done = 0;
#if VECTOR_BYTES == 32
    for (; type == PH_U8 && done + 32 <= count; done += 32) {
        __m256i whole[4];
        UNROLL
        for (int64_t k = 0; k < 4; k++)
            whole[k] = _mm256_cvtps_epi32(_mm256_loadu_ps(in + done + 8 * k));
        __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(whole[0], whole[1]),
                                            _mm256_packs_epi32(whole[2], whole[3]));
        _mm256_storeu_si256((void *)((char *)out + done),
                            _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
#endif
    if (type == PH_U8)
        ROUND_ALL(uint8_t, 0, UINT8_MAX)
    else if (type == PH_U16)
        ROUND_ALL(uint16_t, 0, UINT16_MAX)
    else
        ROUND_ALL(int16_t, INT16_MIN, INT16_MAX)
}

/* Runs `...` with `size` as a constant: the bytes in a sample. */
#define WITH_SIZE(bytes, ...)     \
    switch (bytes) {              \
        SIZE_CASE(1, __VA_ARGS__) \
        SIZE_CASE(2, __VA_ARGS__) \
        SIZE_CASE(4, __VA_ARGS__) \
        SIZE_CASE(8, __VA_ARGS__) \
    default:                      \
        break;                    \
    }

#define SIZE_CASE(bytes, ...)       \
    case bytes: {                   \
        const int64_t size = bytes; \
        __VA_ARGS__;                \
        break;                      \
    }

/* As floats_fma, for loops that the compiler vectorises. */
#if VECTOR_BYTES > 16 || defined(__aarch64__)
#define MULTIPLY_ADD(a, b, c) _Generic((c), float : fmaf, double : fma)(a, b, c)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

/* Keeps the compiler from gathering by this index, which is slower than plain loads. */
#define NO_GATHER(index) __asm__("" : "+r"(index))

#endif
