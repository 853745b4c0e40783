/* The collective that measures every pair of a row of A and a row of B. Its inputs are A and B, in one real
 * type. Its output is K, or for PAIR_NEAREST a column of i32. */
#ifndef LINALG_PAIR_RING_H
#define LINALG_PAIR_RING_H

#include "linalg/pair_loops.h"

#include <phorus/kernel_matrix.h>

#define PAIR_RING_NAME "pair_ring"

typedef struct {
    PairMeasure measure;
    ph_strassen strassen;
    double gamma;
} PairRequest;

/* What a GPU takes for even the smallest blocks of such vectors, which are padded to whole tiles. */
int64_t pair_least_device_bytes(Shape shape);

/* How messages call input 0 or 1. */
const char *pair_input_name(PairMeasure measure, int64_t input);

#endif
