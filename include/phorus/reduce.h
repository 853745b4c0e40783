/* Reductions. They skip nodata: of no valid pixel, the sum and count are 0 and the others NaN. */
#ifndef PHORUS_REDUCE_H
#define PHORUS_REDUCE_H

#include <phorus/types.h>

typedef enum ph_reduction {
    PH_SUM = 0,
    PH_MINIMUM = 1,
    PH_MAXIMUM = 2,
    PH_MEAN = 3,
    PH_COUNT_VALID = 4
} ph_reduction;

/* Lazy forms: a 1 x 1 f64 image that acts as a number does. ph_reduce covers all bands together, and
 * ph_reduce_per_band keeps them apart. All reductions of one image share one pass over it. */
PH_API ph_image ph_reduce(ph_image image, ph_reduction reduction);
PH_API ph_image ph_reduce_per_band(ph_image image, ph_reduction reduction);

/* These compute now, over all bands, and return NaN on failure. */
PH_API double ph_sum(ph_image image);
PH_API double ph_minimum(ph_image image);
PH_API double ph_maximum(ph_image image);
PH_API double ph_mean(ph_image image);
PH_API double ph_count_valid(ph_image image);

#endif
