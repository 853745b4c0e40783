/* phorus/filter.h */
#include "api/call.h"
#include "api/kernels.h"
#include "api/promotion.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <phorus/filter.h>

enum { MAX_TAPS = 1 << 22 };

typedef struct {
    Kernel passes[2];
    int count;
    ph_filter_options options;
} Convolution;

/* Filters with the same margin share a bank, so there are only a few margins. The first leaves two thirds
 * of a tile's side for results. 0 if the kernel is too large. */
static int32_t fft_margin_for(const Kernel *kernel)
{
    static const int32_t margins[] = {21, 32, 48, 56};
    for (int i = 0; i < COUNT_OF(margins); i++)
        if (max64(kernel->width, kernel->height) / 2 <= margins[i])
            return margins[i];
    return 0;
}

/* The choice depends on nothing but the kernel and the whole image, or it would change the bits. */
static int32_t choose_fft_margin(const Kernel *kernel, Shape shape, const ph_filter_options *options)
{
    const double taps_worth_a_pair = 2.5e6; /* the multiply-adds that take as long as a pair of tiles */
    int32_t margin = shape.type == PH_F32 ? fft_margin_for(kernel) : 0;
    if (options->method != PH_FILTER_AUTO)
        return options->method == PH_FILTER_FFT ? margin : 0;
    int64_t pairs = divide_up(shape.width, 2 * fft_step(margin)) * divide_up(shape.height, fft_step(margin));
    double taps = (double)(shape.width * shape.height) * (double)(kernel->width * kernel->height);
    /* Renormalising would blow up the FFT's noise where there are no valid pixels. */
    return taps > taps_worth_a_pair * (double)pairs && !options->skip_nodata ? margin : 0;
}

static void set_taps(Filter *filter, const Kernel *kernel, ph_type type, bool correlate)
{
    const int64_t count = kernel->width * kernel->height;
    const double *weights = correlate ? kernel->weights : kernel->weights + count - 1;
    const int64_t step = correlate ? 1 : -1;
    for (int64_t i = 0; i < count / 2 && filter->symmetric; i++)
        if (kernel->weights[i] != kernel->weights[count - 1 - i])
            filter->symmetric = false;
    filter->nonnegative = true;
    for (int64_t i = 0; i < count && filter->nonnegative; i++)
        if (kernel->weights[i] < 0)
            filter->nonnegative = false;
    for (int64_t i = 0; type == PH_F64 && i < count; i++)
        ((double *)(filter + 1))[i] = weights[i * step];
    for (int64_t i = 0; type == PH_F32 && i < count; i++)
        ((float *)(filter + 1))[i] = (float)weights[i * step];
}

static Node *apply_pass(Node *image, const Kernel *kernel, double border_value,
                        const ph_filter_options *options)
{
    ph_type type = image->shape.type;
    int64_t count = kernel->width * kernel->height;
    if (count == 1 && kernel->weights[0] == 1)
        return image;
    Filter *filter = memory_resize(NULL, (int64_t)sizeof *filter + count * type_size(type), 1);
    *filter = (Filter){.border = border_of(options->border, type, border_value),
                       .width = (int32_t)kernel->width,
                       .height = (int32_t)kernel->height,
                       .left = (int32_t)(options->correlate ? kernel->width / 2 : (kernel->width - 1) / 2),
                       .top = (int32_t)(options->correlate ? kernel->height / 2 : (kernel->height - 1) / 2),
                       .fft_margin = choose_fft_margin(kernel, image->shape, options),
                       .symmetric = (int16_t)(kernel->width & kernel->height & 1)};
    set_taps(filter, kernel, type, options->correlate);
    Node *result = record_filter(image, filter);
    free(filter);
    return result;
}

static double total_weight(const Kernel *kernel)
{
    double total = 0;
    for (int64_t i = 0; i < kernel->width * kernel->height; i++)
        total += kernel->weights[i];
    return total;
}

static Node *apply_passes(Node *image, double border_value, const void *context)
{
    const Convolution *convolution = context;
    image = apply_pass(image, &convolution->passes[0], border_value, &convolution->options);
    if (convolution->count == 1)
        return image;
    /* The rows beyond a constant border have been through the first pass too. */
    return apply_pass(image, &convolution->passes[1], border_value * total_weight(&convolution->passes[0]),
                      &convolution->options);
}

static bool check_kernel(const Kernel *kernel, ph_type type, const ph_filter_options *options)
{
    if (!call_check(kernel->weights, "the weights are NULL") ||
        !call_check(kernel->width >= 1 && kernel->height >= 1 && kernel->width <= MAX_TAPS / kernel->height,
                    "a kernel cannot be %" PRId64 " x %" PRId64 ": it has from 1 to %d weights",
                    kernel->width, kernel->height, MAX_TAPS))
        return false;
    double limit = type == PH_F32 ? FLT_MAX : DBL_MAX;
    for (int64_t i = 0; i < kernel->width * kernel->height; i++)
        if (!call_check(fabs(kernel->weights[i]) <= limit, "weight %" PRId64 " of the kernel is %g", i,
                        kernel->weights[i]) ||
            !call_check(!options->skip_nodata || kernel->weights[i] >= 0,
                        "skip_nodata cannot renormalise a kernel with negative weights"))
            return false;
    return call_check(options->method != PH_FILTER_FFT ||
                          (type == PH_F32 && fft_margin_for(kernel) && !options->skip_nodata),
                      "the FFT method takes f32 results and kernels of up to 113 x 113, without skip_nodata");
}

static ph_image convolve(const Value *value, Convolution convolution, const ph_filter_options *given)
{
    const ph_filter_options *options = &convolution.options;
    if (!value || !call_options(&convolution.options, sizeof *options, given) ||
        !call_border(options->border) ||
        !call_check((unsigned)options->method <= PH_FILTER_FFT, "%d is not a filter method",
                    (int)options->method))
        return call_failure();
    ph_type type = real_type_of(value);
    for (int i = 0; i < convolution.count; i++)
        if (!check_kernel(&convolution.passes[i], type, options))
            return call_failure();
    Node *image = value_as_real(value, type);
    if (options->skip_nodata) {
        double total = total_weight(&convolution.passes[0]) *
                       (convolution.count == 2 ? total_weight(&convolution.passes[1]) : 1);
        image = skipping_nodata(image, options->border_value, apply_passes, &convolution);
        image = record_pixel(OP_MUL, image, record_number(type, total), NULL);
    } else {
        image = apply_passes(image, options->border_value, &convolution);
    }
    return call_result(
        (Value){.pixels = image, .metadata = {value->metadata.place, value->metadata.bands, false}});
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
