/* Count, sum, minimum and maximum, in a form that gives the same bits in whatever order parts are merged.
 *
 * Each row is cut into segments of SUM_SEGMENT pixels from x = 0. Within one, pixel x goes to lane
 * x % SUM_LANES, in f64, and the lanes are added by halving. Segment sums are then added exactly.
 * Integers of up to 32 bits are added exactly throughout, in any order. */
#ifndef CORE_SUMMARY_H
#define CORE_SUMMARY_H

#include <phorus/reduce.h>

enum { SUM_SEGMENT = 256, SUM_LANES = 32, SUM_LIMBS = 68 };

/* All zeros is empty. gpu/device/summary.cuh has the same layout. */
typedef struct {
    int64_t limbs[SUM_LIMBS]; /* the sum, in base 2^32 from 2^-1074, with carries not yet passed on */
    int64_t count;
    uint64_t infinities; /* bit 0: +infinity was added; bit 1: -infinity */
    uint64_t highest;    /* order-preserving keys, which also put -0 below +0 */
    uint64_t lowest_inverted;
} Summary;

void summary_add_segment(Summary *summary, double sum, int64_t count, double lowest, double highest);

/* Also passes on the carries, which must happen at least every 2^31 segments. */
void summary_merge(Summary *into, const Summary *from);
double summary_result(const Summary *summary, ph_reduction reduction);

#endif
