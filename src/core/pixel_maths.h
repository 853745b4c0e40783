/* Arithmetic that must give the same bits on every back end. Both C and CUDA C++ read this file. */
#ifndef CORE_PIXEL_MATHS_H
#define CORE_PIXEL_MATHS_H

#ifdef __CUDACC__
#define EVERYWHERE __device__ __forceinline__
#else
#define EVERYWHERE static inline
#endif

#define TOP_BIT(a) (8 * (short)sizeof(a) - 1)

/* A hypotenuse is sqrt(a a + b b). Where that sum overflows, or is so small that underflow could matter,
 * the sides are first divided or multiplied by the scale. */
#define HYPOT_SMALL_F32 0x1p-96F
#define HYPOT_SCALE_F32 0x1p100F
#define HYPOT_SMALL_F64 0x1p-960
#define HYPOT_SCALE_F64 0x1p600

/* Among `count` values in rising order, from 0. */
EVERYWHERE int rank_position(double percent, int count)
{
    return (int)(percent * (count - 1) / 100 + 0.5);
}

EVERYWHERE unsigned long long noise_stir(unsigned long long bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return bits ^ bits >> 31;
}

EVERYWHERE unsigned long long noise_row_key(unsigned long long seed, int band, int y)
{
    return noise_stir(noise_stir(seed + 0x9e3779b97f4a7c15ULL) +
                      ((unsigned long long)band << 32 | (unsigned)y));
}

/* Uniform in [0, 1). It takes 32-bit arithmetic alone, so that a row vectorises. */
EVERYWHERE float noise_at(unsigned long long row_key, int x)
{
    unsigned bits = (unsigned)x * 0x9e3779b9U + (unsigned)row_key;
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13 ^ (unsigned)(row_key >> 32)) * 0xc2b2ae35U;
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    return (float)(int)(bits >> 8) * 0x1p-24F;
}

#endif
