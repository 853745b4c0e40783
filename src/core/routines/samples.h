/* Putting samples in order, and multiplying them without overflow.
 *
 * A sample's key is an unsigned integer of its own size that orders as it does. -0 and +0 have one key. */
#ifndef CORE_ROUTINES_SAMPLES_H
#define CORE_ROUTINES_SAMPLES_H

#include "core/routines/common.h"

typedef union {
    double real;
    unsigned long long bits;
} DoubleBits;

/* For reductions that both back ends must number as ph_reduction does. */
#ifdef __CUDACC__
enum { PH_SUM, PH_MINIMUM, PH_MAXIMUM, PH_MEAN, PH_COUNT_VALID, PH_COUNT_NONZERO };
enum { PH_VARIANCE = 6, PH_DEVIATION, PH_PRODUCT, PH_MEDIAN };
#else
#include <phorus/reduce.h>
#endif

SHARED unsigned long long bits_of_double(double value)
{
    DoubleBits both = {value};
    return both.bits;
}

SHARED double double_of_bits(unsigned long long bits)
{
    DoubleBits both;
    both.bits = bits;
    return both.real;
}

SHARED bool double_is_finite(double value)
{
    return (bits_of_double(value) >> 52 & 0x7ff) != 0x7ff;
}

/* The point that lies `share` of the way from one sample to another. */
SHARED double between_samples(double from, double to, double share)
{
    double step = to - from;
    double point = step - step == 0 ? from + share * step : (1 - share) * from + share * to;
    return share == 0 ? from : point;
}

/* Gives a magnitude in [1, 2), and adds the rest to the exponent. 0, infinities and NaN stay as they are. */
SHARED double take_exponent(double value, long long *exponent)
{
    const unsigned long long field = 0x7ffULL << 52;
    bool subnormal = fabs(value) < 0x1p-1022;
    unsigned long long bits = bits_of_double(value * (subnormal ? 0x1p64 : 1));
    bool ordinary = (value != 0) & ((bits & field) != field);
    *exponent += ordinary ? (long long)((bits & field) >> 52) - (subnormal ? 1023 + 64 : 1023) : 0;
    return ordinary ? double_of_bits((bits & ~field) | 1023ULL << 52) : value;
}

SHARED double restore_exponent(double mantissa, long long exponent)
{
    return ldexp(mantissa, (int)(exponent < -4096 ? -4096 : exponent > 4096 ? 4096 : exponent));
}

#endif
