/* How an image's values are distributed. Nodata is skipped. */
#ifndef PHORUS_DISTRIBUTION_H
#define PHORUS_DISTRIBUTION_H

#include <phorus/types.h>

/* `count` bins of equal width from `low` to `high`. Each holds its lower edge, and the last its upper edge
 * too. Values outside are not counted. */
typedef struct ph_bins {
    int64_t count;
    double low, high;
} ph_bins;

/* A u64 image of one row, with a pixel for each bin: over all bands, or with a band for each. */
PH_API ph_image ph_histogram(ph_image image, ph_bins bins);
PH_API ph_image ph_histogram_per_band(ph_image image, ph_bins bins);

/* Pixel (i, j) counts the samples at which `a` is in its bin i and `b` in its bin j. */
PH_API ph_image ph_joint_histogram(ph_image a, ph_image b, ph_bins bins_a, ph_bins bins_b);
PH_API ph_image ph_joint_histogram_per_band(ph_image a, ph_image b, ph_bins bins_a, ph_bins bins_b);

/* Exact percentiles, from 0 to 100. With n values in rising order, that is the one at position
 * percent (n - 1) / 100, interpolated linearly; NaN if there is none. These compute now. */
PH_API double ph_percentile(ph_image image, double percent);
PH_API int ph_percentiles(ph_image image, const double *percents, size_t count, double *results);

/* `results` takes `count` values for the first band, then for the second, and so on. */
PH_API int ph_percentiles_per_band(ph_image image, const double *percents, size_t count, double *results);

/* An f64 image with a row and a column for each band, computed at the call. It covers the n pixels that are
 * valid in every band, and divides by n, as PH_VARIANCE does. */
PH_API ph_image ph_covariance(ph_image image);

#endif
