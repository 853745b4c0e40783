/* The cost model: how long a plan takes, from each rank's work and the bytes between ranks. */
#ifndef LAZY_COST_H
#define LAZY_COST_H

#include "comm/topology.h"
#include "lazy/work.h"

/* How many times longer than the topology presumes a message within a host takes to start, and for its bytes.
 */
typedef struct {
    double latency, bytes;
} HostRates;

typedef struct {
    int64_t ranks;
    const double *speeds; /* by rank */
    const double *rates;  /* by kind of work: seconds for a nominal second of it, at a speed of 1 */
    const Link *link;     /* between any two ranks; NULL for the links of this job */
    HostRates host;
} Machine;

/* In seconds. Ranks meet at each transfer, so `work` adds up the slowest rank's from one to the next. */
typedef struct {
    double work, messages;
    double exchanging; /* the part of `messages` in which rows are under way */
} Cost;

static inline double cost_total(Cost cost)
{
    return cost.work + cost.messages;
}

Link machine_farthest_link(const Machine *machine);
double machine_speed(const Machine *machine); /* of all ranks together */

/* `bytes_left_out` is what a sketch lacks of the plan that would be broadcast. */
Cost cost_of_plan(const Bytes *plan, int64_t bytes_left_out, const Machine *machine);

/* If it were cut into strips for all ranks, whose `speed` together is given. */
double cost_of_node(const Node *node, const Machine *machine, double speed);

#endif
