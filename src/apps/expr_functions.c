#define PH_NO_GENERIC
#include "expr_functions.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

static const char operation[] = "ph_expr";

static bool is_real(ph_image image)
{
    return ph_type_of(image) == PH_F32 || ph_type_of(image) == PH_F64;
}

static int64_t whole(const Call *call, size_t argument)
{
    return (int64_t)call->numbers[argument];
}

static int order(const Call *call, size_t argument)
{
    return (int)fmax(INT_MIN, fmin(INT_MAX, call->numbers[argument]));
}

static double radians(double degrees)
{
    return degrees / 180 * PH_PI;
}

static ph_image same(ph_image image)
{
    return image;
}

static ph_image exclusive_or(ph_image a, ph_image b)
{
    if (is_real(a) || is_real(b))
        return ph_fail(operation, "^ is the exclusive or of integers; for a power, write **");
    return ph_bit_xor(a, b);
}

static ph_image pick_bands(const Call *call)
{
    int64_t bands = ph_bands(call->images[0]);
    for (size_t i = 1; i < call->count; i++)
        if (whole(call, i) < 1 || whole(call, i) > bands)
            return ph_fail(operation,
                           "there is no band %" PRId64 ": bands count from 1, and there %s %" PRId64,
                           whole(call, i), bands == 1 ? "is" : "are", bands);
    if (call->count == 2)
        return ph_band(call->images[0], whole(call, 1) - 1);
    int64_t *list = calloc(call->count, sizeof *list);
    if (!list)
        return ph_fail(operation, "out of memory");
    for (size_t i = 1; i < call->count; i++)
        list[i - 1] = whole(call, i) - 1;
    ph_image picked = ph_pick_bands(call->images[0], list, call->count - 1);
    free(list);
    return picked;
}

static ph_image extreme(const Call *call)
{
    ph_image result = call->images[0];
    for (size_t i = 1; i < call->count; i++)
        result = (call->variant == PH_MINIMUM ? ph_min : ph_max)(result, call->images[i]);
    return result;
}

static ph_image cast(const Call *call)
{
    return ph_cast(call->images[0], (ph_type)call->variant);
}

static ph_image reduce(const Call *call)
{
    return ph_reduce(call->images[0], (ph_reduction)call->variant);
}

static ph_image reduce_per_band(const Call *call)
{
    return ph_reduce_per_band(call->images[0], (ph_reduction)call->variant);
}

static ph_image reduce_across_bands(const Call *call)
{
    return ph_reduce_across_bands(call->images[0], (ph_reduction)call->variant);
}

/* For a call that has just returned a status of 1. */
static ph_image latest_error(void)
{
    return ph_fail(operation, "%s", ph_error());
}

static ph_image percentile(ph_image image, double percent)
{
    double value = NAN;
    return ph_percentiles(image, &percent, 1, &value) ? latest_error() : ph_number(value);
}

static ph_image percentile_per_band(ph_image image, double percent)
{
    double *values = calloc((size_t)ph_bands(image), sizeof *values);
    ph_image result = ph_percentiles_per_band(image, &percent, 1, values)
                          ? latest_error()
                          : ph_numbers(values, ph_bands(image));
    free(values);
    return result;
}

static ph_image histogram(const Call *call)
{
    return ph_histogram(call->images[0], (ph_bins){whole(call, 1), call->numbers[2], call->numbers[3]});
}

enum { WIDTH, HEIGHT, BANDS };

static ph_image extent(const Call *call)
{
    static int64_t (*const measures[])(ph_image) = {ph_width, ph_height, ph_bands};
    return ph_integer(measures[call->variant](call->images[0]));
}

static ph_image pixel(const Call *call)
{
    return ph_reduce_per_band(ph_crop(call->images[0], whole(call, 1), whole(call, 2), 1, 1), PH_MAXIMUM);
}

static ph_image noise_uniform(ph_image like, int64_t seed)
{
    return ph_noise_uniform(like, (uint64_t)seed);
}

static ph_image noise_normal(ph_image like, int64_t seed)
{
    return ph_noise_normal(like, (uint64_t)seed);
}

static ph_image lookup(const Call *call)
{
    return ph_lookup(call->images[0], call->numbers + 1, (int64_t)call->count - 1, PH_F64);
}

static ph_image stack(const Call *call)
{
    return ph_stack(call->images, call->count);
}

static ph_image convolve(const Call *call)
{
    int64_t weights = (int64_t)call->count - 1;
    int64_t side = llround(sqrt((double)weights));
    if (side * side != weights)
        return ph_fail(operation, "%" PRId64 " weights do not make a square", weights);
    return ph_convolve(call->images[0], call->numbers + 1, side, side);
}

static ph_image gauss_derivative(const Call *call)
{
    return ph_gauss_derivative(call->images[0], call->numbers[1], call->numbers[2], order(call, 3),
                               order(call, 4));
}

static ph_image gauss_oriented(const Call *call)
{
    return ph_gauss_oriented(call->images[0], call->numbers[1], call->numbers[2], radians(call->numbers[3]),
                             order(call, 4), order(call, 5));
}

static ph_image rank(const Call *call)
{
    return ph_rank_filter(call->images[0], whole(call, 1), call->numbers[2]);
}

static ph_image rotate(ph_image image, double degrees)
{
    return ph_rotate(image, radians(degrees));
}

static ph_image translate(const Call *call)
{
    return ph_translate(call->images[0], call->numbers[1], call->numbers[2]);
}

static ph_image scale(const Call *call)
{
    return ph_scale(call->images[0], call->numbers[1], call->numbers[call->count - 1]);
}

static ph_image resize(const Call *call)
{
    return ph_resize(call->images[0], whole(call, 1), whole(call, 2));
}

static ph_image affine(const Call *call)
{
    return ph_affine(call->images[0], call->numbers + 1);
}

static ph_image perspective(const Call *call)
{
    return ph_perspective(call->images[0], call->numbers + 1);
}

static ph_image crop(const Call *call)
{
    return ph_crop(call->images[0], whole(call, 1), whole(call, 2), whole(call, 3), whole(call, 4));
}

static ph_image pad(const Call *call)
{
    return ph_pad(call->images[0], whole(call, 1), whole(call, 2), whole(call, 3), whole(call, 4));
}

#define UNARY(name, function) {name, "a", "i", .unary = (function)},
#define BINARY(name, function) {name, "a, b", "ii", .binary = (function)},
#define WINDOW(name, function) {name, "a, size", "iw", .by_size = (function)},
#define CAST(name, type) {name, "a", "i", .general = cast, .variant = (type)},
#define REDUCTION(name, reduction)                                                        \
    {name, "a", "i", .general = reduce, .variant = (reduction)},                          \
        {name "_per_band", "a", "i", .general = reduce_per_band, .variant = (reduction)}, \
        {name "_across_bands", "a", "i", .general = reduce_across_bands, .variant = (reduction)},

const Function expr_functions[] = {
#include "expr_functions.def"
    {0}};
