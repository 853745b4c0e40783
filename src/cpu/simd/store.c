/* Copying finished rows to their buffers. */
#include "cpu/simd/level.h"
#include "cpu/simd/vector.h"

void AT_LEVEL(store_row)(ph_type type, void *restrict out, const void *restrict in, int64_t count)
{
    const float *floats = in;
    const double *doubles = in;
    for (int64_t x = 0; type == PH_F32 && x < count; x++)
        ((float *)out)[x] = floats[x] == floats[x] ? floats[x] : NAN;
    for (int64_t x = 0; type == PH_F64 && x < count; x++)
        ((double *)out)[x] = doubles[x] == doubles[x] ? doubles[x] : NAN;
    if (type != PH_F32 && type != PH_F64)
        memcpy(out, in, (size_t)(count * type_size(type)));
}

#if VECTOR_BYTES > 16

typedef long long Bits __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

INLINE void stream_vectors(const ph_type type, Bits *out, const Bits *in, int64_t count)
{
    const Bits nan = type == PH_F32 ? (Bits)SPLAT(Floats, NAN) : (Bits)SPLAT(Doubles, (double)NAN);
    _Pragma("GCC unroll 2") for (int64_t i = 0; i < count; i++)
    {
        Bits bits = in[i];
        if (type == PH_F32 || type == PH_F64) {
            const Bits same = bits; /* only NaN differs from itself */
            Bits valid = type == PH_F32 ? (Bits)((Floats)bits == (Floats)same)
                                        : (Bits)((Doubles)bits == (Doubles)same);
            bits = (bits & valid) | (nan & ~valid);
        }
#if VECTOR_BYTES == 64
        _mm512_stream_si512((void *)&out[i], bits);
#else
        _mm256_stream_si256((void *)&out[i], bits);
#endif
    }
}

/* Whole cache lines need not be read before they are written. */
void AT_LEVEL(stream_row)(ph_type type, void *out, const void *in, int64_t count)
{
    const int64_t size = type_size(type);
    const int64_t bytes = (uintptr_t)out % 64 ? 0 : count * size & -64;
    if (type == PH_F32)
        stream_vectors(PH_F32, out, in, bytes / VECTOR_BYTES);
    else if (type == PH_F64)
        stream_vectors(PH_F64, out, in, bytes / VECTOR_BYTES);
    else
        stream_vectors(PH_U8, out, in, bytes / VECTOR_BYTES);
    if (bytes < count * size)
        AT_LEVEL(store_row)(type, (char *)out + bytes, (const char *)in + bytes, count - bytes / size);
}

void AT_LEVEL(end_streams)(void)
{
    _mm_sfence();
}

#else

void AT_LEVEL(stream_row)(ph_type type, void *out, const void *in, int64_t count)
{
    AT_LEVEL(store_row)(type, out, in, count);
}

void AT_LEVEL(end_streams)(void)
{
}

#endif
