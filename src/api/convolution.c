#include "api/convolution.h"

#include "api/call.h"
#include "api/promotion.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { MAX_TAPS = 1 << 22 };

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

/* Whether integers, which are below 2^24 in f32, could not overflow in it. */
static bool is_tame(const Convolution *convolution)
{
    for (const Kernel *pass = convolution->passes; pass < convolution->passes + convolution->count; pass++)
        for (int64_t i = 0; i < pass->width * pass->height; i++)
            if (fabs(pass->weights[i]) > 0x1p20)
                return false;
    return !convolution->options.skip_nodata;
}

Value convolution_apply(const Value *value, Convolution convolution, const ph_filter_options *given)
{
    const ph_filter_options *options = &convolution.options;
    if (!call_options(&convolution.options, sizeof *options, given) || !call_border(options->border) ||
        !call_check((unsigned)options->method <= PH_FILTER_FFT, "%d is not a filter method",
                    (int)options->method))
        return (Value){0};
    ph_type type = real_type_of(value);
    for (int i = 0; i < convolution.count; i++)
        if (!check_kernel(&convolution.passes[i], type, options))
            return (Value){0};
    Node *image = value_as_real(value, type);
    if (options->skip_nodata) {
        double total = total_weight(&convolution.passes[0]) *
                       (convolution.count == 2 ? total_weight(&convolution.passes[1]) : 1);
        image = skipping_nodata(image, options->border_value, apply_passes, &convolution);
        image = record_pixel(OP_MUL, image, record_number(type, total), NULL);
    } else {
        image = apply_passes(image, options->border_value, &convolution);
    }
    bool whole = value_is_whole(value, options->border, options->border_value) && is_tame(&convolution);
    return (Value){.pixels = image,
                   .metadata = metadata_of_new_values(value->metadata),
                   .free_of_nodata = whole ? image->serial : 0};
}
