/* Filters that choose among the values in a window. Each band is filtered alone, and the type is kept. */
#ifndef PHORUS_MORPHOLOGY_H
#define PHORUS_MORPHOLOGY_H

#include <phorus/types.h>

typedef enum ph_element {
    PH_ELEMENT_BOX = 0,
    PH_ELEMENT_DISC = 1, /* the ellipse through the middle pixels of the four sides */
    PH_ELEMENT_CROSS = 2 /* the row and the column of the origin */
} ph_element;

/* The window is `size` pixels wide, and its origin is at (width / 2, height / 2). */
typedef struct ph_window_options {
    size_t size;
    ph_border border;
    double border_value; /* for PH_BORDER_CONSTANT */
    bool skip_nodata;    /* use the valid pixels alone; by default nodata in the element gives nodata */
    int64_t height;      /* of the window; by default it is square */
    ph_element element;
    const uint8_t *mask; /* any element instead, row by row: not 0 where a pixel belongs to it */

    /* For max-plus and min-plus forms: a height for each pixel of the window, row by row, which dilation adds
     * and erosion subtracts. The result is then real. Not for medians and ranks. */
    const double *heights;
} ph_window_options;

/* The minimum of image(p + q), and the maximum of image(p - q), over the offsets q of the element. */
PH_API ph_image ph_erode(ph_image image, int64_t size);
PH_API ph_image ph_erode_with(ph_image image, int64_t size, const ph_window_options *options);
PH_API ph_image ph_dilate(ph_image image, int64_t size);
PH_API ph_image ph_dilate_with(ph_image image, int64_t size, const ph_window_options *options);

/* Opening erodes and then dilates. Closing does the reverse. */
PH_API ph_image ph_opening(ph_image image, int64_t size);
PH_API ph_image ph_opening_with(ph_image image, int64_t size, const ph_window_options *options);
PH_API ph_image ph_closing(ph_image image, int64_t size);
PH_API ph_image ph_closing_with(ph_image image, int64_t size, const ph_window_options *options);

/* Of the n values image(p + q) in rising order, the one at position floor(percent (n - 1) / 100 + 0.5), from
 * 0. The median is at 50 percent, so of an even number it is the higher middle one. */
PH_API ph_image ph_rank_filter(ph_image image, int64_t size, double percent);
PH_API ph_image ph_rank_filter_with(ph_image image, int64_t size, double percent,
                                    const ph_window_options *options);
PH_API ph_image ph_median_filter(ph_image image, int64_t size);
PH_API ph_image ph_median_filter_with(ph_image image, int64_t size, const ph_window_options *options);

#endif
