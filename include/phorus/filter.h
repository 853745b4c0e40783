/* Linear filters. Each band is filtered alone. The result is f32, or f64 if f32 cannot hold the input. */
#ifndef PHORUS_FILTER_H
#define PHORUS_FILTER_H

#include <phorus/types.h>

typedef enum ph_filter_method {
    PH_FILTER_AUTO = 0, /* by the size of the kernel and of the image */
    PH_FILTER_DIRECT = 1,
    PH_FILTER_FFT = 2 /* f32 results, and kernels of up to 113 x 113 */
} ph_filter_method;

typedef struct ph_filter_options {
    size_t size;
    ph_border border;
    double border_value; /* for PH_BORDER_CONSTANT */
    ph_filter_method method;
    bool correlate;   /* do not flip the kernel */
    bool skip_nodata; /* leave nodata out and renormalise, not spread it; no weight may be negative */
} ph_filter_options;

/* `weights` holds `height` rows of `width`. The kernel's origin is at (width / 2, height / 2). */
PH_API ph_image ph_convolve(ph_image image, const double *weights, int64_t width, int64_t height);
PH_API ph_image ph_convolve_with(ph_image image, const double *weights, int64_t width, int64_t height,
                                 const ph_filter_options *options);

/* One pass along x and then one along y. */
PH_API ph_image ph_convolve_separable(ph_image image, const double *along_x, int64_t width,
                                      const double *along_y, int64_t height);
PH_API ph_image ph_convolve_separable_with(ph_image image, const double *along_x, int64_t width,
                                           const double *along_y, int64_t height,
                                           const ph_filter_options *options);

/* A Gaussian of radius ceil(3 sigma) whose weights sum to 1. A sigma of 0 leaves the values as they are. */
PH_API ph_image ph_gauss(ph_image image, double sigma);
PH_API ph_image ph_gauss_with(ph_image image, double sigma, const ph_filter_options *options);

/* Its derivatives along x and y, each of order 0, 1 or 2. */
PH_API ph_image ph_gauss_derivative(ph_image image, double sigma_x, double sigma_y, int order_x, int order_y);
PH_API ph_image ph_gauss_derivative_with(ph_image image, double sigma_x, double sigma_y, int order_x,
                                         int order_y, const ph_filter_options *options);

/* The same along axes u and v, where u points `angle` radians from +x towards +y. The kernel is square,
 * with the radius of the larger sigma. */
PH_API ph_image ph_gauss_oriented(ph_image image, double sigma_u, double sigma_v, double angle, int order_u,
                                  int order_v);
PH_API ph_image ph_gauss_oriented_with(ph_image image, double sigma_u, double sigma_v, double angle,
                                       int order_u, int order_v, const ph_filter_options *options);

/* The sum, the mean and the standard deviation of a square of `size` pixels on a side, whose origin is at
 * size / 2, or of a rectangle. An integer image's sums are exact, in an integer type that holds them. */
PH_API ph_image ph_box_sum(ph_image image, int64_t size);
PH_API ph_image ph_box_sum_with(ph_image image, int64_t width, int64_t height,
                                const ph_filter_options *options);
PH_API ph_image ph_box_mean(ph_image image, int64_t size);
PH_API ph_image ph_box_mean_with(ph_image image, int64_t width, int64_t height,
                                 const ph_filter_options *options);
PH_API ph_image ph_box_deviation(ph_image image, int64_t size);
PH_API ph_image ph_box_deviation_with(ph_image image, int64_t width, int64_t height,
                                      const ph_filter_options *options);

/* Sobel's 3 x 3 differences, which are 8 on a slope of 1 towards +x or +y, and their hypotenuse. */
PH_API ph_image ph_sobel_x(ph_image image);
PH_API ph_image ph_sobel_x_with(ph_image image, const ph_filter_options *options);
PH_API ph_image ph_sobel_y(ph_image image);
PH_API ph_image ph_sobel_y_with(ph_image image, const ph_filter_options *options);
PH_API ph_image ph_sobel(ph_image image);
PH_API ph_image ph_sobel_with(ph_image image, const ph_filter_options *options);

/* The four nearest neighbours, less four times the pixel. */
PH_API ph_image ph_laplacian(ph_image image);
PH_API ph_image ph_laplacian_with(ph_image image, const ph_filter_options *options);

#endif
