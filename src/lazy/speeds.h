/* What the driver has learnt from the plans so far: the rate of each kind of work, and the ranks' speeds. */
#ifndef LAZY_SPEEDS_H
#define LAZY_SPEEDS_H

#include "lazy/cost.h"

/* One rank's seconds in one plan. */
typedef struct {
    double by_kind[WORK_KINDS];
    double exchanging; /* in transfers, from when all ranks were ready */
} Timing;

/* `presumed` is by rank, and holds until a rank is clearly faster or slower; for ever if `stated`. `rate` is
 * that of work which has not been timed yet. */
void speeds_start(const double *presumed, int64_t ranks, bool stated, double rate);
void speeds_stop(void);

/* `timings` is by rank. */
void speeds_learn(const Bytes *plan, const Timing *timings);

/* Then, from how long the whole plan took. */
void speeds_learn_messages(const Bytes *plan, double seconds);

const Machine *speeds_machine(void);

/* By kind: each from the last plan that had such work, alone. */
const double *speeds_latest_rates(void);

/* The seconds of work on which the speeds rest. */
double speeds_evidence(void);

#endif
