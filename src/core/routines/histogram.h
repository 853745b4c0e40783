/* Counting samples into the cells of a u64 image: by bins, by pairs of bins, or by a digit of their keys. */
#include "core/routines/samples.h"

/* A tile counts up to this many cells privately. On the GPU, VARIANT says whether it does. */
enum { CPU_PRIVATE_CELLS = 1 << 17, GPU_PRIVATE_CELLS = 11 << 10 };

typedef struct {
    double low, high, count, range, inverse_range;
    double rounder; /* 2^52; and the last bin more, if the range is 0 */
} Bins;

/* The bin i with i x range <= (value - low) x count < (i + 1) x range, or -1. No quotient decides it, so
 * whole numbers fall on the right side of every edge. */
SHARED int bin_of(double value, Bins bins)
{
    double scaled = (value - bins.low) * bins.count;
    double nearest = scaled * bins.inverse_range + bins.rounder - 0x1p52;
    double bin = nearest - (nearest * bins.range > scaled ? 1 : 0);
    bin = bin < bins.count - 1 ? bin : bins.count - 1;
    return (int)((value >= bins.low) & (value <= bins.high) ? bin : -1);
}

/* A row of cells counts the digits that follow one prefix. Each band of the output has `prefixes` of them, in
 * rising order, as u64 after this struct. Where one is repeated, the first counts. */
typedef struct {
    int shift, bits; /* of the digit */
    long long prefixes;
} Digits;

SHARED const unsigned long long *band_prefixes(const Call *call, int band)
{
    const Digits *digits = (const Digits *)call->parameters;
    return (const unsigned long long *)(digits + 1) +
           (call->outputs->bands == 1 ? 0 : band) * digits->prefixes;
}

/* -1 if it is not there. */
SHARED int find_prefix(const unsigned long long *prefixes, int count, unsigned long long prefix)
{
    int first = 0;
    for (; count > 1; count -= count / 2)
        first += prefixes[first + count / 2 - 1] < prefix ? count / 2 : 0;
    return prefixes[first] == prefix ? first : -1;
}
