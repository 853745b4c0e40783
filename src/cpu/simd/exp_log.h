/* The f32 exponential and logarithm of ordinary numbers, within 1 unit in the last place if multiply-adds are
 * fused. Inlined and free of special cases, they keep up with memory. The polynomials are minimax fits. */
#ifndef CPU_SIMD_EXP_LOG_H
#define CPU_SIMD_EXP_LOG_H

#include "cpu/simd/vector.h"

typedef int32_t Ints __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES)));

/* ln 2 in two parts. The first is so short that its multiples are exact. */
#define LN2_HIGH 0x1.62e4p-1F
#define LN2_LOW 0x1.7f7d1cp-20F

/* Of an odd number of terms. Odd and even powers are summed apart, which halves the wait. */
INLINE Floats polynomial(Floats x, const float *highest_first, const int terms)
{
    Floats even = SPLAT(Floats, highest_first[0]);
    Floats odd = SPLAT(Floats, highest_first[1]);
    UNROLL
    for (int k = 2; k + 1 < terms; k += 2) {
        even = floats_fma(even, x * x, SPLAT(Floats, highest_first[k]));
        odd = floats_fma(odd, x * x, SPLAT(Floats, highest_first[k + 1]));
    }
    return floats_fma(floats_fma(even, x, odd), x, SPLAT(Floats, highest_first[terms - 1]));
}

/* All ones where the result might not be a normal number. */
INLINE Ints beyond_ordinary_exp(Floats x)
{
    return ((Ints)x & INT32_MAX) > (Ints)SPLAT(Floats, 87.0F);
}

/* x = n ln 2 + r, and exp r = 1 + r + r r P(r). */
INLINE Floats ordinary_exp(Floats x)
{
    static const float terms[] = {0.00138212286F, 0.00836868025F, 0.0416682623F, 0.166665211F, 0.49999994F};
    const Floats rounder = SPLAT(Floats, 0x1.8p23F); /* leaves n in the low bits */
    const Floats shifted = floats_fma(x, SPLAT(Floats, 1.44269504F), rounder);
    const Floats n = shifted - rounder;
    const Floats exact = floats_fma(n, SPLAT(Floats, -LN2_HIGH), x);
    const Floats correction = n * -LN2_LOW;
    const Floats r = exact + correction;
    const Floats power = exact + floats_fma(r * r, polynomial(r, terms, 5), correction) + 1;
    return (Floats)((Words)power + ((Words)shifted << 23));
}

/* All ones unless x is positive, normal and finite. */
INLINE Ints beyond_ordinary_log(Floats x)
{
    return (Ints)((Words)x + 0x00800000) < 0x01000000;
}

/* x = 2^n (1 + f), with 1 + f between the roots of 1/2 and 2, and log (1 + f) = f + f f P(f). */
INLINE Floats ordinary_log(Floats x)
{
    static const float terms[] = {-0.0762317032F, 0.129147291F,  -0.132475004F, 0.141805962F, -0.166084304F,
                                  0.200020134F,   -0.250016093F, 0.333333254F,  -0.499999881F};
    const Ints exponent = (Ints)((Words)x - (Words)SPLAT(Floats, 0.70710678F)) >> 23;
    const Floats n = __builtin_convertvector(exponent, Floats);
    const Floats f = (Floats)((Words)x - ((Words)exponent << 23)) - 1;
    const Floats rest = floats_fma(f * f, polynomial(f, terms, 9), n * LN2_LOW);
    return floats_fma(n, SPLAT(Floats, LN2_HIGH), f + rest);
}

#endif
