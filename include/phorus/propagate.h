/* Iterative and recursive operations, in which a pixel can affect any other. Each band is treated alone. */
#ifndef PHORUS_PROPAGATE_H
#define PHORUS_PROPAGATE_H

#include <phorus/filter.h>

typedef struct ph_reconstruct_options {
    size_t size;
    int connectivity; /* 8, the default, or 4 */
    bool by_erosion;  /* the marker shrinks towards a limit below it */
} ph_reconstruct_options;

/* Morphological reconstruction: min(marker, limit) is dilated, but never above `limit`, until nothing
 * changes. Nodata in either image stays nodata, and is a barrier. The work is done at the call. */
PH_API ph_image ph_reconstruct(ph_image marker, ph_image limit);
PH_API ph_image ph_reconstruct_with(ph_image marker, ph_image limit, const ph_reconstruct_options *options);

typedef struct ph_components_options {
    size_t size;
    int connectivity; /* 8, the default, or 4 */
} ph_components_options;

/* Numbers the connected regions of pixels that are not 0, from 1, in the row order of their first pixels.
 * Pixels that are 0 stay 0, and nodata stays nodata. The result is u32, or u64 if a band has 2^32 pixels or
 * more, and its maximum is the number of regions. Most of the work is done at the call. */
PH_API ph_image ph_components(ph_image image);
PH_API ph_image ph_components_with(ph_image image, const ph_components_options *options);

/* The exact Euclidean distance, in pixels, from each pixel to the nearest that is 0, as f32. It is infinite
 * if there is none. Nodata stays nodata, and is no 0. */
PH_API ph_image ph_distance_transform(ph_image image);

/* At (x, y), the sum of the pixels up to column x and row y, both included. Nodata adds nothing. Reals give
 * f64, and integers the narrowest of u32, i32, u64 and i64 that holds any such sum. */
PH_API ph_image ph_summed_area(ph_image image);

/* Close to ph_gauss, with the same window, at a cost that hardly grows with sigma, which is from 1 to 10000.
 * The options' `method` and `correlate` do not apply. */
PH_API ph_image ph_gauss_recursive(ph_image image, double sigma);
PH_API ph_image ph_gauss_recursive_with(ph_image image, double sigma, const ph_filter_options *options);

#endif
