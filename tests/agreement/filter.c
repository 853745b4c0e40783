#include "agreement.h"

typedef enum { ANY, SEPARABLE, GAUSS, ORIENTED } Form;
typedef enum { PLAIN, WITH_NODATA, WITH_OUTLIER, WITH_INFINITY } Content;

typedef struct {
    Form form;
    ph_type type;
    int64_t width, height, bands;
    double size_x, size_y; /* the kernel's, or the sigmas */
    int order_x, order_y;
    ph_filter_method method;
    Content content;
    bool correlate, skip_nodata;
} Case;

/* Each runs with every border, on a stored input and on one that is computed in the same stage. */
static const Case cases[] = {
    {ANY, PH_F32, 300, 23, 2, 3, 3},
    {ANY, PH_U8, 70, 70, 1, 4, 6, .content = WITH_NODATA},
    {ANY, PH_I16, 33, 19, 1, 6, 1, .correlate = true},
    {ANY, PH_F64, 41, 30, 1, 15, 13, .content = WITH_NODATA},
    {ANY, PH_F32, 1, 1, 1, 5, 5},
    {ANY, PH_F32, 3, 2, 1, 21, 17},
    {ANY, PH_F32, 9, 12, 1, 1, 901},
    {ANY, PH_F32, 50, 40, 1, 5, 3, .content = WITH_NODATA, .skip_nodata = true},
    {ANY, PH_F32, 190, 100, 2, 8, 5, .method = PH_FILTER_FFT},
    {ANY, PH_F32, 190, 100, 1, 6, 9, .method = PH_FILTER_FFT, .content = WITH_NODATA, .correlate = true},
    {ANY, PH_F32, 180, 95, 1, 7, 5, .method = PH_FILTER_FFT, .content = WITH_OUTLIER},
    {ANY, PH_F32, 180, 95, 1, 5, 7, .method = PH_FILTER_FFT, .content = WITH_INFINITY},
    {ANY, PH_U16, 140, 70, 1, 61, 2, .method = PH_FILTER_FFT, .content = WITH_NODATA},
    {ANY, PH_F32, 70, 40, 1, 3, 96, .method = PH_FILTER_FFT},
    {ANY, PH_F32, 35, 20, 1, 113, 3, .method = PH_FILTER_FFT},
    {ANY, PH_F32, 2, 3, 1, 19, 19, .method = PH_FILTER_FFT},
    {SEPARABLE, PH_F32, 530, 45, 1, 5, 8},
    {SEPARABLE, PH_I64, 20, 9, 2, 2, 31, .correlate = true},
    {GAUSS, PH_U8, 270, 50, 1, 1.5, 1.5},
    {GAUSS, PH_F32, 60, 75, 1, 0.7, 2, 1, 2, .content = WITH_NODATA},
    {GAUSS, PH_F64, 30, 14, 1, 2, 12, 2, 1},
    {GAUSS, PH_I32, 45, 31, 1, 1, 1, .content = WITH_NODATA, .skip_nodata = true},
    {ORIENTED, PH_F32, 40, 33, 1, 1.2, 0.6, 1, 1},
    {ORIENTED, PH_U8, 100, 90, 1, 3, 1, 0, 2},
    {ORIENTED, PH_F32, 90, 88, 1, 1.5, 3, 1, 0},
};

static const struct {
    ph_border border;
    double value;
} borders[] = {{PH_BORDER_MIRROR, 0},
               {PH_BORDER_CLAMP, 0},
               {PH_BORDER_WRAP, 0},
               {PH_BORDER_CONSTANT, 40},
               {PH_BORDER_CONSTANT, NAN}};

static const double angle = 0.6;

static Grid random_weights(int64_t width, int64_t height, uint64_t seed, bool positive)
{
    Grid weights = grid_new(width, height, 1);
    for (int64_t i = 0; i < grid_size(weights); i++)
        weights.values[i] = random_next(&seed) - (positive ? -0.1 : 0.4);
    return weights;
}

static Grid kernel_for(const Case *c, Grid *along_x, Grid *along_y)
{
    int64_t radius_x = (int64_t)ceil(3 * c->size_x);
    int64_t radius_y = (int64_t)ceil(3 * c->size_y);
    if (c->form == GAUSS)
        return reference_gaussian(radius_x, radius_y, c->size_x, c->size_y, 0, c->order_x, c->order_y);
    if (c->form == ORIENTED) {
        int64_t radius = radius_x > radius_y ? radius_x : radius_y;
        return reference_gaussian(radius, radius, c->size_x, c->size_y, angle, c->order_x, c->order_y);
    }
    Grid kernel = random_weights((int64_t)c->size_x, (int64_t)c->size_y, 1, c->skip_nodata);
    *along_x = random_weights(kernel.width, 1, 2, false);
    *along_y = random_weights(1, kernel.height, 3, false);
    for (int64_t i = 0; c->form == SEPARABLE && i < grid_size(kernel); i++)
        kernel.values[i] = along_x->values[i % kernel.width] * along_y->values[i / kernel.width];
    return kernel;
}

static ph_image apply(const Case *c, ph_image image, Grid kernel, Grid along_x, Grid along_y,
                      const ph_filter_options *options)
{
    if (c->form == ANY)
        return ph_convolve_with(image, kernel.values, kernel.width, kernel.height, options);
    if (c->form == SEPARABLE)
        return ph_convolve_separable_with(image, along_x.values, kernel.width, along_y.values, kernel.height,
                                          options);
    if (c->form == ORIENTED)
        return ph_gauss_oriented_with(image, c->size_x, c->size_y, angle, c->order_x, c->order_y, options);
    if (c->size_x == c->size_y)
        return ph_gauss_with(image, c->size_x, options);
    return ph_gauss_derivative_with(image, c->size_x, c->size_y, c->order_x, c->order_y, options);
}

START_TEST(filters)
{
    const Case *c = &cases[_i];
    Grid input =
        grid_random(c->width, c->height, c->bands, c->type, c->content == WITH_NODATA ? 0.002 : 0, 11);
    double largest = 40;
    for (int64_t i = 0; i < grid_size(input); i++)
        largest = fmax(largest, fabs(input.values[i]));
    if (c->content != PLAIN) /* the tolerance does not grow for it */
        *grid_at(input, 20, 10, 0) = c->content == WITH_NODATA    ? NAN
                                     : c->content == WITH_OUTLIER ? 0x1p70
                                                                  : INFINITY;
    for (int64_t i = 0; c->skip_nodata && i < 12 * input.width; i++)
        input.values[i] = NAN;
    Grid along_x = {0};
    Grid along_y = {0};
    Grid kernel = kernel_for(c, &along_x, &along_y);
    double gain = 0;
    for (int64_t i = 0; i < grid_size(kernel); i++)
        gain += fabs(kernel.values[i]);
    double rounding = ph_type_size(c->type) >= 4 && c->type != PH_F32 ? 1e-14 : 1e-6;
    for (int b = 0; b < LENGTH(borders); b++) {
        ph_filter_options options = {sizeof options, borders[b].border, borders[b].value,
                                     c->method,      c->correlate,      c->skip_nodata};
        ph_image image = image_of(input, c->type);
        ph_image result = apply(c, image, kernel, along_x, along_y, &options);
        char what[64];
        snprintf(what, sizeof what, "filter %d, border %d", _i, b);
        assert_close(agreed(result, what), reference_convolve(input, kernel, &options),
                     rounding * gain * largest, rounding, what);
        assert_same_bits(apply(c, ph_max(image, image), kernel, along_x, along_y, &options), result);
    }
}
END_TEST

void add_filter_tests(TCase *tests)
{
    add_table(tests, filters, 0, LENGTH(cases));
}
