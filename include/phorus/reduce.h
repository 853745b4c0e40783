/* Reductions. They skip nodata: of no valid pixel, the sum and count are 0 and the others NaN. */
#ifndef PHORUS_REDUCE_H
#define PHORUS_REDUCE_H

#include <phorus/types.h>

typedef enum ph_reduction {
    PH_SUM = 0,
    PH_MINIMUM = 1,
    PH_MAXIMUM = 2,
    PH_MEAN = 3,
    PH_COUNT_VALID = 4,
    PH_COUNT_NONZERO = 5,
    PH_VARIANCE = 6, /* divided by the count, not by one less */
    PH_DEVIATION = 7,
    PH_PRODUCT = 8, /* 1 of no valid pixel */
    PH_MEDIAN = 9   /* of an even count, the mean of the middle two */
} ph_reduction;

/* Lazy forms: a 1 x 1 f64 image that acts as a number does. ph_reduce covers all bands together, and
 * ph_reduce_per_band keeps them apart. The first five reductions of one image share one pass over it. The
 * product and the median are computed at the call. */
PH_API ph_image ph_reduce(ph_image image, ph_reduction reduction);
PH_API ph_image ph_reduce_per_band(ph_image image, ph_reduction reduction);

/* These compute now, over all bands, and return NaN on failure. */
PH_API double ph_sum(ph_image image);
PH_API double ph_minimum(ph_image image);
PH_API double ph_maximum(ph_image image);
PH_API double ph_mean(ph_image image);
PH_API double ph_count_valid(ph_image image);
PH_API double ph_count_nonzero(ph_image image);
PH_API double ph_variance(ph_image image);
PH_API double ph_deviation(ph_image image);
PH_API double ph_product(ph_image image);
PH_API double ph_median(ph_image image);

/* With no valid pixel, the coordinates are -1 and the value is NaN. */
typedef struct ph_position {
    int64_t x, y, band;
    double value;
} ph_position;

/* Where the minimum or the maximum lies. Ties go to the first pixel in row order, and then to the first band.
 */
PH_API int ph_argmin(ph_image image, ph_position *position);
PH_API int ph_argmax(ph_image image, ph_position *position);

/* `positions` takes one for each band. */
PH_API int ph_argmin_per_band(ph_image image, ph_position *positions);
PH_API int ph_argmax_per_band(ph_image image, ph_position *positions);

#endif
