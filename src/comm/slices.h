/* Combining within one host, where all pairs of ranks can copy at once. A tree would have its root do most of
 * the work. */
#ifndef COMM_SLICES_H
#define COMM_SLICES_H

#include "comm/comm.h"

typedef struct {
    Combine combine;
    ph_type type;
    int64_t count;
} Samples;

bool combines_in_slices(int64_t count);

/* Collective. Each rank combines one slice of every rank's samples, and hands it round. The room holds a
 * slice for each rank. */
void combine_in_slices(char *data, const Samples *all, char *room);

#endif
