/* phorus/image.h: coordinates, noise, and single samples. */
#include "api/call.h"
#include "api/operands.h"
#include "api/promotion.h"
#include "lazy/evaluate.h"

#include <inttypes.h>
#include <math.h>
#include <phorus/geometry.h>
#include <phorus/image.h>

static Node *generate(Generator generator, Shape shape, ph_type type)
{
    shape.type = type;
    return record_generated(&generator, shape);
}

static ph_image coordinates(const char *name, ph_image like, Generated kind)
{
    call_begin(name);
    const Value *model = call_operand(like);
    if (!model)
        return call_failure();
    Shape shape = model->pixels->shape;
    shape.bands = 1;
    return call_result((Value){.pixels = generate((Generator){.kind = kind}, shape, PH_I32),
                               .metadata.place = model->metadata.place,
                               .bounds = {0, (kind == GENERATE_X ? shape.width : shape.height) - 1, true}});
}

ph_image ph_x_coordinates(ph_image like)
{
    return coordinates(__func__, like, GENERATE_X);
}

ph_image ph_y_coordinates(ph_image like)
{
    return coordinates(__func__, like, GENERATE_Y);
}

static Node *uniform_noise(Shape shape, uint64_t seed)
{
    return generate((Generator){.kind = GENERATE_NOISE, .seed = seed}, shape, PH_F32);
}

static Node *times(Node *node, double factor)
{
    return record_pixel(OP_MUL, node, record_number(PH_F32, factor), NULL);
}

/* Box and Muller's method. Its two streams are unrelated to the uniform noise of nearby seeds. */
static Node *normal_noise(Shape shape, uint64_t seed)
{
    Node *below_zero = record_pixel(OP_SUB, uniform_noise(shape, seed ^ 0x6a09e667f3bcc908U),
                                    record_number(PH_F32, 1), NULL);
    Node *logarithm = record_pixel(OP_LOG, times(below_zero, -1), NULL, NULL);
    Node *radius = record_pixel(OP_SQRT, times(logarithm, -2), NULL, NULL);
    Node *angle = times(uniform_noise(shape, seed ^ 0xbb67ae8584caa73bU), 2 * PH_PI);
    return record_pixel(OP_MUL, radius, record_pixel(OP_COS, angle, NULL, NULL), NULL);
}

static ph_image noise(const char *name, ph_image like, uint64_t seed,
                      Node *(*make)(Shape shape, uint64_t seed))
{
    call_begin(name);
    const Value *model = call_operand(like);
    if (!model)
        return call_failure();
    return call_result(
        (Value){.pixels = make(model->pixels->shape, seed), .metadata.place = model->metadata.place});
}

ph_image ph_noise_uniform(ph_image like, uint64_t seed)
{
    return noise(__func__, like, seed, uniform_noise);
}

ph_image ph_noise_normal(ph_image like, uint64_t seed)
{
    return noise(__func__, like, seed, normal_noise);
}

static bool check_sample(const Value *value, int64_t x, int64_t y, int64_t band)
{
    Shape shape = value->pixels->shape;
    return call_check(x >= 0 && x < shape.width && y >= 0 && y < shape.height,
                      "pixel (%" PRId64 ", %" PRId64 ") is outside the image, which is %" PRId64
                      " x %" PRId64,
                      x, y, shape.width, shape.height) &&
           check_band(value, band);
}

/* A warp fetches only what it reads, so a large image stays where it is. */
static Node *pixel_of(Node *node, int64_t x, int64_t y)
{
    if (!node || node->uniform)
        return node;
    Warp warp = {.border = border_of(PH_BORDER_CLAMP, node->shape.type, 0),
                 .to_source = {{1, 0, (double)x, 0, 1, (double)y}},
                 .interpolation = PH_NEAREST};
    return record_warp(node, &warp, 1, 1);
}

double ph_get_pixel(ph_image image, int64_t x, int64_t y, int64_t band)
{
    call_begin(__func__);
    const Value *value = call_operand(image);
    if (!value || !check_sample(value, x, y, band) ||
        !call_try(evaluate((Node *[]){value->pixels, value->valid}, value->valid ? 2 : 1, &call_fault)))
        return call_number(NAN);
    Value pixel = {.pixels = pixel_of(value->pixels, x, y), .valid = pixel_of(value->valid, x, y)};
    View view;
    if (!call_try(evaluate_to_view(value_as_real(&pixel, PH_F64), &view, &call_fault)))
        return call_number(NAN);
    return call_number(*(const double *)view_row(&view, band, 0));
}

ph_image ph_set_pixel(ph_image image, int64_t x, int64_t y, int64_t band, double value)
{
    call_begin(__func__);
    const Value *old = call_operand(image);
    if (!old || !check_sample(old, x, y, band))
        return call_failure();
    Shape shape = old->pixels->shape;
    Node *here = generate((Generator){.kind = GENERATE_POINT, .x = x, .y = y, .band = band}, shape, PH_U8);
    Value result = {.pixels = record_pixel(OP_SELECT, here, record_number(shape.type, value), old->pixels),
                    .metadata = old->metadata};
    if (type_is_real(shape.type))
        return call_result(result);
    if (old->valid || isnan(value))
        result.valid =
            record_pixel(OP_SELECT, here, record_number(PH_U8, !isnan(value)), or_all_valid(old->valid));
    result.bounds = bounds_with(old, value);
    return call_result(result);
}
