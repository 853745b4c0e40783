/* Plain double-precision loops that share no code with the library. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "support.h"

double reference_sample(Grid image, int64_t x, int64_t y, int64_t band, ph_border border,
                        double border_value);

double reference_convolve_at(Grid image, Grid kernel, int64_t x, int64_t y, int64_t band,
                             const ph_filter_options *options);
Grid reference_convolve(Grid image, Grid kernel, const ph_filter_options *options);

/* An oriented Gaussian on a grid of the given radii. */
Grid reference_gaussian(int64_t radius_x, int64_t radius_y, double sigma_u, double sigma_v, double angle,
                        int order_u, int order_v);

/* At one point, so PH_AREA counts as bilinear. */
double reference_interpolate(Grid image, double x, double y, int64_t band, const ph_warp_options *options);
Grid reference_rotate(Grid image, double angle, const ph_warp_options *options);

/* The kernels of line detection: for each orientation and scale, curvature and then brightness. */
typedef struct {
    const ph_lines_options *options; /* with no field left to its default */
    Grid *kernels;
    double darkest;
} LineFilters;

LineFilters reference_line_filters(Grid image, const ph_lines_options *options);
double reference_line_response(Grid image, const LineFilters *filters, int64_t x, int64_t y,
                               int64_t orientation, size_t scale);
double reference_lines_at(Grid image, const LineFilters *filters, int64_t x, int64_t y);

/* Asserts that Conv2D is within 1e-3 of its peak at `samples` pixels, the corners among them. */
void assert_lines_match_reference(ph_image image, int samples);

extern const ph_line_scale published_scales[8];

double correlation(Grid a, Grid b);

#endif
