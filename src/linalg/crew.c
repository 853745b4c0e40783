/* Both go along a binomial tree, in which places count from the root. */
#include "linalg/crew.h"

#include "comm/comm.h"
#include "core/memory.h"

int64_t crew_hops(int64_t ranks)
{
    int64_t hops = 0;
    while ((int64_t)1 << hops < ranks)
        hops++;
    return hops;
}

void crew_sum_at(int64_t ranks, int64_t root, double *values, int64_t count, double *room)
{
    int64_t place = (comm_rank() - root + ranks) % ranks;
    size_t bytes = (size_t)count * sizeof *values;
    for (int64_t gap = 1; gap < ranks; gap *= 2) {
        if (place & gap) {
            comm_send((root + place - gap) % ranks, values, bytes);
            return;
        }
        if (place + gap >= ranks)
            continue;
        comm_receive((root + place + gap) % ranks, room, bytes);
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            values[i] += room[i];
    }
}

void crew_broadcast(int64_t ranks, int64_t root, double *values, int64_t count)
{
    int64_t place = (comm_rank() - root + ranks) % ranks;
    size_t bytes = (size_t)count * sizeof *values;
    int64_t gap = place ? place & -place : (int64_t)1 << crew_hops(ranks);
    if (place)
        comm_receive((root + place - gap) % ranks, values, bytes);
    Message onward[64];
    int64_t children = 0;
    for (gap /= 2; gap; gap /= 2)
        if (place + gap < ranks)
            onward[children++] = (Message){(root + place + gap) % ranks, true, values, bytes, 0};
    if (children)
        comm_exchange(onward, children);
}

void crew_sum(int64_t ranks, double *values, int64_t count, double *room)
{
    crew_sum_at(ranks, 0, values, count, room);
    crew_broadcast(ranks, 0, values, count);
}

int64_t crew_least(int64_t own)
{
    int64_t *all = NEW(int64_t, comm_size());
    comm_gather_to_all(&own, all, sizeof own);
    for (int64_t rank = 0; rank < comm_size(); rank++)
        own = min64(own, all[rank]);
    free(all);
    return own;
}
