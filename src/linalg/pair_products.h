/* Measuring a block of A against a block of B on the GPU: see core/algebra/pairs.h. */
#ifndef LINALG_PAIR_PRODUCTS_H
#define LINALG_PAIR_PRODUCTS_H

#include "core/algebra/pairs.h"
#include "linalg/accelerator.h"

#include <phorus/kernel_matrix.h>

typedef struct {
    Accelerator *accelerator;
    ph_type type;
    ph_strassen strassen;
    PairWork work;
    PairSurvey surveys[2]; /* of A and B */
} DevicePairs;

/* The most that device_pairs_measure takes of the device. */
int64_t device_pairs_bytes_a_row(Shape shape);
int64_t device_pairs_bytes_a_pair(ph_type type);

void device_pairs_find_centre(const DevicePairs *pairs);

/* Finds the side's norms, and waits for its survey. */
void device_pairs_survey(DevicePairs *pairs, const PairSide *side);

/* Only starts the work. */
void device_pairs_measure(DevicePairs *pairs);

#endif
