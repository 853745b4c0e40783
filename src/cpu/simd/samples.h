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
