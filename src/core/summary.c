#include "core/summary.h"

#include "core/types.h"

#include <math.h>

#define SIGN_BIT (UINT64_C(1) << 63)
#define LIMB_MASK UINT64_C(0xffffffff)

static uint64_t order_key(double value)
{
    uint64_t bits = (Scalar){.f64 = value}.bits;
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static double from_order_key(uint64_t key)
{
    return (Scalar){.bits = key & SIGN_BIT ? key & ~SIGN_BIT : ~key}.f64;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

void summary_add_segment(Summary *summary, double sum, int64_t count, double lowest, double highest)
{
    if (count == 0)
        return;
    summary->count += count;
    summary->highest = larger(summary->highest, order_key(highest + 0.0)); /* adding 0 turns -0 into +0 */
    summary->lowest_inverted = larger(summary->lowest_inverted, ~order_key(lowest + 0.0));
    if (!isfinite(sum)) {
        summary->infinities |= isnan(sum) ? 3U : sum > 0 ? 1U : 2U;
        return;
    }
    uint64_t bits = (Scalar){.f64 = sum}.bits;
    uint64_t exponent = bits >> 52 & 0x7ff;
    uint64_t mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | (exponent ? UINT64_C(1) << 52 : 0);
    uint64_t position = exponent ? exponent - 1 : 0;
    unsigned __int128 shifted = (unsigned __int128)mantissa << position % 32;
    for (uint64_t i = 0; i < 3; i++, shifted >>= 32) {
        int64_t digit = (int64_t)(shifted & LIMB_MASK);
        summary->limbs[position / 32 + i] += bits & SIGN_BIT ? -digit : digit;
    }
}

/* Leaves every limb in [0, 2^32) but the last, which takes the sign. */
static void carry(int64_t *limbs)
{
    for (int i = 0; i + 1 < SUM_LIMBS; i++) {
        limbs[i + 1] += limbs[i] >> 32;
        limbs[i] &= (int64_t)LIMB_MASK;
    }
}

void summary_merge(Summary *into, const Summary *from)
{
    for (int i = 0; i < SUM_LIMBS; i++)
        into->limbs[i] += from->limbs[i];
    carry(into->limbs);
    into->count += from->count;
    into->infinities |= from->infinities;
    into->highest = larger(into->highest, from->highest);
    into->lowest_inverted = larger(into->lowest_inverted, from->lowest_inverted);
}

static double rounded_sum(Summary summary)
{
    if (summary.infinities)
        return summary.infinities == 3 ? NAN : summary.infinities == 1 ? INFINITY : -INFINITY;
    int64_t *limbs = summary.limbs;
    carry(limbs);
    bool negative = limbs[SUM_LIMBS - 1] < 0;
    for (int i = 0; negative && i < SUM_LIMBS; i++)
        limbs[i] = -limbs[i];
    carry(limbs);
    int top = SUM_LIMBS - 1;
    while (top > 2 && limbs[top] == 0)
        top--;
    unsigned __int128 digits = 0;
    for (int i = top; i >= top - 2; i--)
        digits = digits << 32 | (uint64_t)limbs[i];
    for (int i = 0; i < top - 2; i++)
        digits |= limbs[i] != 0; /* a sticky bit, so that the conversion rounds correctly */
    double magnitude = ldexp((double)digits, 32 * (top - 2) - 1074);
    return negative ? -magnitude : magnitude;
}

double summary_result(const Summary *summary, ph_reduction reduction)
{
    if (reduction == PH_COUNT_VALID)
        return (double)summary->count;
    if (reduction == PH_SUM)
        return rounded_sum(*summary);
    if (summary->count == 0)
        return NAN;
    if (reduction == PH_MEAN)
        return rounded_sum(*summary) / (double)summary->count;
    return from_order_key(reduction == PH_MAXIMUM ? summary->highest : ~summary->lowest_inverted);
}
