/* Variance in one pass.
 *
 * Rows are cut into segments. In each, the differences from its first valid sample and their squares are
 * added in f64: pixel x goes to lane x % MOMENT_LANES, and the lanes are added by halving. From there on,
 * sums of the samples and of their squares are exact, so no order matters and nothing is lost when they
 * cancel. */
#include "core/routines/samples.h"

enum { MOMENT_SEGMENT = 2048, MOMENT_LANES = 32 };

/* A long number has limbs in base 2^LIMB_BITS, of which UNIT_LIMB counts ones. Their spare bits hold carries.
 */
enum { LIMB_BITS = 28, LIMB_MASK = (1 << LIMB_BITS) - 1, UNIT_LIMB = 78, LONG_LIMBS = 160 };

/* The columns of the i64 totals. */
enum {
    TOTAL_SUM = 0,
    TOTAL_SQUARES = LONG_LIMBS,
    TOTAL_COUNT = 2 * LONG_LIMBS,
    TOTAL_OVERFLOWS,
    TOTAL_INFINITIES,
    TOTAL_COLUMNS
};

typedef struct {
    double shift, sum, squares; /* the sums are of sample - shift */
    long long count;            /* at most MOMENT_SEGMENT, unless the shift is 0 */
} Moments;

#ifdef __CUDACC__
#define ADD_TO_LIMB(limb, value) atomicAdd((u64 *)(limb), u64(value))
#define HIGH_PRODUCT __umul64hi
#else
#define ADD_TO_LIMB(limb, value) (*(limb) += (value))
#define HIGH_PRODUCT(a, b) (unsigned long long)((unsigned __int128)(a) * (b) >> 64)
#endif

SHARED unsigned long long whole_mantissa(double value, int *position)
{
    unsigned long long bits = bits_of_double(value);
    int exponent = (int)(bits >> 52 & 0x7ff);
    *position += (exponent ? exponent : 1) - 1075;
    return (bits & ((1ULL << 52) - 1)) | (exponent ? 1ULL << 52 : 0);
}

SHARED void add_exact_product(long long *limbs, long long times, double a, double b)
{
    int position = UNIT_LIMB * LIMB_BITS;
    unsigned long long first = whole_mantissa(a, &position) * (unsigned long long)times;
    unsigned long long second = whole_mantissa(b, &position);
    unsigned long long low = first * second;
    unsigned long long high = HIGH_PRODUCT(first, second);
    limbs += position / LIMB_BITS;
    for (int shift = position % LIMB_BITS; low | high; shift = 0, limbs++) {
        long long digit = (long long)(low << shift & LIMB_MASK);
        ADD_TO_LIMB(limbs, (a < 0) != (b < 0) ? -digit : digit);
        low = low >> (LIMB_BITS - shift) | high << (64 - LIMB_BITS + shift);
        high >>= LIMB_BITS - shift;
    }
}

/* With shift s, differences d and count n, the sum is n s + sum d, and that of the squares is
 * n s s + 2 s sum d + sum d d. The terms are apart so that threads can take one each. */
enum { MOMENT_TERMS = 5 };

SHARED void add_moment_term(long long *totals, Moments part, int term)
{
    bool finite = double_is_finite(part.squares);
    if (term == 0)
        ADD_TO_LIMB(totals + (finite                       ? TOTAL_COUNT
                              : double_is_finite(part.sum) ? TOTAL_OVERFLOWS
                                                           : TOTAL_INFINITIES),
                    part.count);
    double a = term == 1 ? part.sum : term == 4 ? part.squares : part.shift;
    double b = term == 2 ? part.shift : term == 3 ? part.sum : 1;
    long long times = term == 0 || term == 2 ? part.count : term == 3 ? 2 : 1;
    if (finite)
        add_exact_product(totals + (term < 2 ? TOTAL_SUM : TOTAL_SQUARES), times, a, b);
}

/* Leaves every limb in [0, 2^LIMB_BITS) but the last, and says whether the number is negative. */
SHARED bool pass_on_carries(long long *limbs)
{
    for (int i = 0; i + 1 < LONG_LIMBS; i++) {
        limbs[i + 1] += limbs[i] >> LIMB_BITS;
        limbs[i] &= LIMB_MASK;
    }
    return limbs[LONG_LIMBS - 1] < 0;
}

/* (count x squares - sum x sum) / (count x count) */
SHARED double variance_of_totals(const long long *totals)
{
    long long count = totals[TOTAL_COUNT];
    if (totals[TOTAL_INFINITIES] || totals[TOTAL_OVERFLOWS] || !count)
        return double_of_bits(totals[TOTAL_OVERFLOWS] && !totals[TOTAL_INFINITIES] ? 0x7ffULL << 52
                                                                                   : 0xfffULL << 51);
    long long sum[LONG_LIMBS];
    long long spread[LONG_LIMBS];
    for (int i = 0; i < LONG_LIMBS; i++) {
        sum[i] = totals[TOTAL_SUM + i];
        spread[i] = totals[TOTAL_SQUARES + i];
    }
    if (pass_on_carries(sum)) {
        for (int i = 0; i < LONG_LIMBS; i++)
            sum[i] = -sum[i];
        pass_on_carries(sum);
    }
    if (pass_on_carries(spread))
        return 0;
    for (int i = LONG_LIMBS - 1; i >= 0; i--)
        spread[i] = spread[i] * (count & LIMB_MASK) + (i ? spread[i - 1] * (count >> LIMB_BITS) : 0);
    for (int i = 0; i < LONG_LIMBS; i++)
        for (int j = 0; sum[i] && j < LONG_LIMBS; j++)
            if (sum[j])
                spread[i + j - UNIT_LIMB] -= sum[i] * sum[j];
    if (pass_on_carries(spread)) /* squares that underflowed */
        return 0;
    int top = LONG_LIMBS - 1;
    while (top > 2 && !spread[top])
        top--;
    double leading =
        (double)(spread[top] << LIMB_BITS | spread[top - 1]) * (1 << LIMB_BITS) + (double)spread[top - 2];
    return ldexp(leading / ((double)count * (double)count), (top - 2 - UNIT_LIMB) * LIMB_BITS);
}
