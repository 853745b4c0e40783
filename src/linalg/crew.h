/* Sums and broadcasts among the first `ranks` ranks, while the others are elsewhere. */
#ifndef LINALG_CREW_H
#define LINALG_CREW_H

#include <stdint.h>

/* Only the root's `values` end as the sums. `room` holds as many. */
void crew_sum_at(int64_t ranks, int64_t root, double *values, int64_t count, double *room);
void crew_broadcast(int64_t ranks, int64_t root, double *values, int64_t count);

/* Every rank gets the same bits. */
void crew_sum(int64_t ranks, double *values, int64_t count, double *room);

/* Among all ranks. */
int64_t crew_least(int64_t own);

/* How many messages follow one another in a sum at a root, or in a broadcast. */
int64_t crew_hops(int64_t ranks);

#endif
