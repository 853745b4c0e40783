/* phorus/filter.h: convolutions. */
#include "api/call.h"
#include "api/convolution.h"

#include <math.h>
#include <phorus/filter.h>

static ph_image convolve(const Value *value, Convolution convolution, const ph_filter_options *options)
{
    return value ? call_result(convolution_apply(value, convolution, options)) : call_failure();
}

ph_image ph_convolve_with(ph_image image, const double *weights, int64_t width, int64_t height,
                          const ph_filter_options *options)
{
    call_begin("ph_convolve");
    return convolve(call_operand(image), (Convolution){.passes = {{weights, width, height}}, .count = 1},
                    options);
}

ph_image ph_convolve(ph_image image, const double *weights, int64_t width, int64_t height)
{
    return ph_convolve_with(image, weights, width, height, NULL);
}

ph_image ph_convolve_separable_with(ph_image image, const double *along_x, int64_t width,
                                    const double *along_y, int64_t height, const ph_filter_options *options)
{
    call_begin("ph_convolve_separable");
    return convolve(call_operand(image),
                    (Convolution){.passes = {{along_x, width, 1}, {along_y, 1, height}}, .count = 2},
                    options);
}

ph_image ph_convolve_separable(ph_image image, const double *along_x, int64_t width, const double *along_y,
                               int64_t height)
{
    return ph_convolve_separable_with(image, along_x, width, along_y, height, NULL);
}

static bool check_gaussian(double sigma, int order, bool oriented)
{
    double largest = oriented ? 340 : 1e4;
    bool may_be_zero = !oriented && order == 0;
    return call_check(order >= 0 && order <= 2, "the order of a derivative is %d, but must be 0, 1 or 2",
                      order) &&
           call_check(sigma > 0 || (sigma == 0 && may_be_zero), "sigma is %g, but must be %s", sigma,
                      may_be_zero ? "0 or more" : "above 0") &&
           call_check(sigma <= largest, "sigma is %g, but the limit is %g", sigma, largest);
}

static ph_image convolve_and_free(const Value *value, Convolution convolution,
                                  const ph_filter_options *options)
{
    ph_image result = convolve(value, convolution, options);
    for (int i = 0; i < convolution.count; i++)
        free((void *)convolution.passes[i].weights);
    return result;
}

static ph_image gauss_separable(const char *name, ph_image image, double sigma_x, double sigma_y, int order_x,
                                int order_y, const ph_filter_options *options)
{
    call_begin(name);
    const Value *value = call_operand(image);
    if (!value || !check_gaussian(sigma_x, order_x, false) || !check_gaussian(sigma_y, order_y, false))
        return call_failure();
    Kernel along_x = gaussian_kernel(sigma_x, 0, 0, order_x, 0);
    Kernel along_y = gaussian_kernel(sigma_y, 0, 0, order_y, 0);
    return convolve_and_free(
        value, (Convolution){.passes = {along_x, {along_y.weights, 1, along_y.width}}, .count = 2}, options);
}

ph_image ph_gauss_with(ph_image image, double sigma, const ph_filter_options *options)
{
    return gauss_separable("ph_gauss", image, sigma, sigma, 0, 0, options);
}

ph_image ph_gauss(ph_image image, double sigma)
{
    return ph_gauss_with(image, sigma, NULL);
}

ph_image ph_gauss_derivative_with(ph_image image, double sigma_x, double sigma_y, int order_x, int order_y,
                                  const ph_filter_options *options)
{
    return gauss_separable("ph_gauss_derivative", image, sigma_x, sigma_y, order_x, order_y, options);
}

ph_image ph_gauss_derivative(ph_image image, double sigma_x, double sigma_y, int order_x, int order_y)
{
    return ph_gauss_derivative_with(image, sigma_x, sigma_y, order_x, order_y, NULL);
}

ph_image ph_gauss_oriented_with(ph_image image, double sigma_u, double sigma_v, double angle, int order_u,
                                int order_v, const ph_filter_options *options)
{
    call_begin("ph_gauss_oriented");
    const Value *value = call_operand(image);
    if (!value || !check_gaussian(sigma_u, order_u, true) || !check_gaussian(sigma_v, order_v, true) ||
        !call_check(isfinite(angle), "the angle is %g", angle))
        return call_failure();
    Kernel kernel = gaussian_kernel(sigma_u, sigma_v, angle, order_u, order_v);
    return convolve_and_free(value, (Convolution){.passes = {kernel}, .count = 1}, options);
}

ph_image ph_gauss_oriented(ph_image image, double sigma_u, double sigma_v, double angle, int order_u,
                           int order_v)
{
    return ph_gauss_oriented_with(image, sigma_u, sigma_v, angle, order_u, order_v, NULL);
}

static const double sobel_x[] = {-1, 0, 1, -2, 0, 2, -1, 0, 1};
static const double sobel_y[] = {-1, -2, -1, 0, 0, 0, 1, 2, 1};
static const double laplacian[] = {0, 1, 0, 1, -4, 1, 0, 1, 0};

/* With `second`, the hypotenuse of the two. Their signs are fixed, whatever the options say of flipping. */
static ph_image differences(const char *name, ph_image image, const double *first, const double *second,
                            const ph_filter_options *given)
{
    call_begin(name);
    const Value *value = call_operand(image);
    ph_filter_options options = {0};
    if (!value || !call_options(&options, sizeof options, given))
        return call_failure();
    options.correlate = true;
    Value result = convolution_apply(value, (Convolution){.passes = {{first, 3, 3}}, .count = 1}, &options);
    if (result.pixels && second) {
        Value other =
            convolution_apply(value, (Convolution){.passes = {{second, 3, 3}}, .count = 1}, &options);
        result.pixels = record_pixel(OP_HYPOT, result.pixels, other.pixels, NULL);
        result.free_of_nodata = result.free_of_nodata ? result.pixels->serial : 0;
    }
    return call_result(result);
}

ph_image ph_sobel_x_with(ph_image image, const ph_filter_options *options)
{
    return differences("ph_sobel_x", image, sobel_x, NULL, options);
}

ph_image ph_sobel_x(ph_image image)
{
    return ph_sobel_x_with(image, NULL);
}

ph_image ph_sobel_y_with(ph_image image, const ph_filter_options *options)
{
    return differences("ph_sobel_y", image, sobel_y, NULL, options);
}

ph_image ph_sobel_y(ph_image image)
{
    return ph_sobel_y_with(image, NULL);
}

ph_image ph_sobel_with(ph_image image, const ph_filter_options *options)
{
    return differences("ph_sobel", image, sobel_x, sobel_y, options);
}

ph_image ph_sobel(ph_image image)
{
    return ph_sobel_with(image, NULL);
}

ph_image ph_laplacian_with(ph_image image, const ph_filter_options *options)
{
    return differences("ph_laplacian", image, laplacian, NULL, options);
}

ph_image ph_laplacian(ph_image image)
{
    return ph_laplacian_with(image, NULL);
}
