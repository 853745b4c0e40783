/* phorus/geometry.h, but for ph_take and ph_lookup. */
#include "api/call.h"
#include "api/operands.h"
#include "api/promotion.h"
#include "api/resampling.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Starts a call that takes options. NULL if it has failed. */
static const Value *begin(const char *name, ph_image image, const ph_warp_options *given,
                          ph_warp_options *options)
{
    call_begin(name);
    const Value *value = call_operand(image);
    bool ok = value && call_options(options, sizeof *options, given) && call_border(options->border) &&
              call_check((unsigned)options->interpolation <= PH_AREA, "%d is not a kind of interpolation",
                         (int)options->interpolation);
    return ok ? value : NULL;
}

static bool has_no_size(const ph_warp_options *options, const char *giver)
{
    return call_check(!options->width && !options->height,
                      "the options' width and height must be 0, since %s give the size", giver);
}

static ph_image finish(const Value *value, const Resampling *resampling, Georeference *place)
{
    Value result = resampled(value, resampling);
    result.metadata =
        (Metadata){place, value->metadata.bands,
                   value->metadata.original_values && resampling->options.interpolation == PH_NEAREST};
    return call_result(result);
}

/* `matrix` has 6 or 9 entries. A size of 0 in the options stands for the source's. */
static ph_image warp(const Value *value, Resampling resampling, const double *matrix, int entries)
{
    ph_warp_options *options = &resampling.options;
    Shape shape = value->pixels->shape;
    shape.width = options->width = options->width ? options->width : shape.width;
    shape.height = options->height = options->height ? options->height : shape.height;
    if (!call_try(shape_check(shape, &call_fault)) || !call_check(matrix, "the matrix is NULL"))
        return call_failure();
    double *m = resampling.to_source;
    m[8] = 1;
    memcpy(m, matrix, (size_t)entries * sizeof *m);
    for (int i = 0; i < entries; i++)
        if (!call_check(isfinite(m[i]), "entry %d of the matrix is %g", i, m[i]))
            return call_failure();
    bool affine = m[6] == 0 && m[7] == 0;
    if (!call_check(!affine || m[8] != 0, "the matrix's last row is all 0"))
        return call_failure();
    for (int i = 0; affine && i < 9; i++)
        m[i] /= m[8];
    Georeference *place =
        affine ? georeference_warp(value->metadata.place, &(Affine){{m[0], m[1], m[2], m[3], m[4], m[5]}})
               : georeference_project(value->metadata.place, m, shape);
    call_release_after((Metadata){.place = place});
    return finish(value, &resampling, place);
}

/* So that quarter turns move pixels exactly, though pi is not exact. */
static double snapped(double value)
{
    return fabs(value) < 1e-14 ? 0 : value;
}

ph_image ph_rotate_with(ph_image image, double angle, const ph_warp_options *options)
{
    Resampling rotation = {0};
    ph_warp_options *chosen = &rotation.options;
    const Value *value = begin("ph_rotate", image, options, chosen);
    if (!value || !call_check(isfinite(angle), "the angle is %g", angle))
        return call_failure();
    double cosine = snapped(cos(angle));
    double sine = snapped(sin(angle));
    double width = (double)value->pixels->shape.width;
    double height = (double)value->pixels->shape.height;
    if (!chosen->width)
        chosen->width = (int64_t)ceil(width * fabs(cosine) + height * fabs(sine) - 1e-6);
    if (!chosen->height)
        chosen->height = (int64_t)ceil(width * fabs(sine) + height * fabs(cosine) - 1e-6);
    double centre_x = ((double)chosen->width - 1) / 2;
    double centre_y = ((double)chosen->height - 1) / 2;
    const double matrix[] = {cosine, sine,   (width - 1) / 2 - cosine * centre_x - sine * centre_y,
                             -sine,  cosine, (height - 1) / 2 + sine * centre_x - cosine * centre_y};
    return warp(value, rotation, matrix, 6);
}

ph_image ph_rotate(ph_image image, double angle)
{
    return ph_rotate_with(image, angle, NULL);
}

ph_image ph_translate_with(ph_image image, double dx, double dy, const ph_warp_options *options)
{
    Resampling move = {0};
    const Value *value = begin("ph_translate", image, options, &move.options);
    if (!value || !call_check(isfinite(dx) && isfinite(dy), "the shift is (%g, %g)", dx, dy))
        return call_failure();
    return warp(value, move, (double[]){1, 0, -dx, 0, 1, -dy}, 6);
}

ph_image ph_translate(ph_image image, double dx, double dy)
{
    return ph_translate_with(image, dx, dy, NULL);
}

static ph_image stretch(const Value *value, ph_warp_options options, int64_t width, int64_t height)
{
    Shape source = value->pixels->shape;
    if (!call_try(shape_check((Shape){width, height, source.bands, source.type}, &call_fault)))
        return call_failure();
    options.width = width;
    options.height = height;
    double x = (double)source.width / (double)width;
    double y = (double)source.height / (double)height;
    return warp(value, (Resampling){options, .stretches = true},
                (double[]){x, 0, (x - 1) / 2, 0, y, (y - 1) / 2}, 6);
}

ph_image ph_resize_with(ph_image image, int64_t width, int64_t height, const ph_warp_options *options)
{
    ph_warp_options chosen = {0};
    const Value *value = begin("ph_resize", image, options, &chosen);
    return value && has_no_size(&chosen, "the arguments") ? stretch(value, chosen, width, height)
                                                          : call_failure();
}

ph_image ph_resize(ph_image image, int64_t width, int64_t height)
{
    return ph_resize_with(image, width, height, NULL);
}

ph_image ph_scale_with(ph_image image, double factor_x, double factor_y, const ph_warp_options *options)
{
    ph_warp_options chosen = {0};
    const Value *value = begin("ph_scale", image, options, &chosen);
    if (!value || !has_no_size(&chosen, "the factors") ||
        !call_check(factor_x > 0 && factor_y > 0, "the factors are %g and %g, but must be above 0", factor_x,
                    factor_y))
        return call_failure();
    double width = fmax(round((double)value->pixels->shape.width * factor_x), 1);
    double height = fmax(round((double)value->pixels->shape.height * factor_y), 1);
    if (!call_check(width <= MAX_SIDE && height <= MAX_SIDE,
                    "the result would be %g x %g, but a side may be at most 2^30", width, height))
        return call_failure();
    return stretch(value, chosen, (int64_t)width, (int64_t)height);
}

ph_image ph_scale(ph_image image, double factor_x, double factor_y)
{
    return ph_scale_with(image, factor_x, factor_y, NULL);
}

ph_image ph_affine_with(ph_image image, const double to_source[6], const ph_warp_options *options)
{
    Resampling resampling = {0};
    const Value *value = begin("ph_affine", image, options, &resampling.options);
    return value ? warp(value, resampling, to_source, 6) : call_failure();
}

ph_image ph_affine(ph_image image, const double to_source[6])
{
    return ph_affine_with(image, to_source, NULL);
}

ph_image ph_perspective_with(ph_image image, const double to_source[9], const ph_warp_options *options)
{
    Resampling resampling = {0};
    const Value *value = begin("ph_perspective", image, options, &resampling.options);
    return value ? warp(value, resampling, to_source, 9) : call_failure();
}

ph_image ph_perspective(ph_image image, const double to_source[9])
{
    return ph_perspective_with(image, to_source, NULL);
}

ph_image ph_remap_with(ph_image image, ph_image x, ph_image y, const ph_warp_options *options)
{
    Resampling remap = {0};
    const Value *value = begin("ph_remap", image, options, &remap.options);
    const Value *maps[2] = {call_operand(x)};
    maps[1] = call_operand(y);
    Metadata metadata;
    if (!value || !maps[0] || !maps[1] || !has_no_size(&remap.options, "x and y") ||
        !call_check(remap.options.interpolation != PH_AREA, "PH_AREA needs a matrix, so it cannot remap") ||
        !call_check(maps[0]->pixels->shape.bands == 1 && maps[1]->pixels->shape.bands == 1,
                    "x and y must have one band each, but have %" PRId64 " and %" PRId64,
                    maps[0]->pixels->shape.bands, maps[1]->pixels->shape.bands) ||
        !operands_agree(maps, 2, 2, &metadata))
        return call_failure();
    Shape grid = maps[maps[0]->pixels->uniform]->pixels->shape;
    ph_type type = type_common(real_type_of(maps[0]), real_type_of(maps[1]));
    remap.options.width = grid.width;
    remap.options.height = grid.height;
    remap.map_x = record_spread(value_as_real(maps[0], type), grid);
    remap.map_y = record_spread(value_as_real(maps[1], type), grid);
    return finish(value, &remap, metadata.place);
}

ph_image ph_remap(ph_image image, ph_image x, ph_image y)
{
    return ph_remap_with(image, x, y, NULL);
}

static Resampling copying(int64_t width, int64_t height)
{
    return (Resampling){.options = {.interpolation = PH_NEAREST, .width = width, .height = height}};
}

ph_image ph_crop(ph_image image, int64_t x, int64_t y, int64_t width, int64_t height)
{
    call_begin("ph_crop");
    const Value *value = call_operand(image);
    if (!value)
        return call_failure();
    Shape shape = value->pixels->shape;
    if (!call_check(x >= 0 && y >= 0 && width > 0 && height > 0 && width <= shape.width - x &&
                        height <= shape.height - y,
                    "%" PRId64 " x %" PRId64 " pixels at (%" PRId64 ", %" PRId64
                    ") are not a rectangle within the %" PRId64 " x %" PRId64 " image",
                    width, height, x, y, shape.width, shape.height))
        return call_failure();
    return warp(value, copying(width, height), (double[]){1, 0, (double)x, 0, 1, (double)y}, 6);
}

ph_image ph_pad_with(ph_image image, int64_t left, int64_t top, int64_t right, int64_t bottom,
                     const ph_warp_options *options)
{
    ph_warp_options chosen = {0};
    const Value *value = begin("ph_pad", image, options, &chosen);
    if (!value)
        return call_failure();
    const int64_t margins[] = {left, top, right, bottom};
    for (int i = 0; i < COUNT_OF(margins); i++)
        if (!call_check(margins[i] >= 0 && margins[i] <= MAX_SIDE,
                        "a margin is %" PRId64 ", but must be 0 to 2^30", margins[i]))
            return call_failure();
    Resampling pad =
        copying(left + value->pixels->shape.width + right, top + value->pixels->shape.height + bottom);
    pad.options.border = chosen.border;
    pad.options.border_value = chosen.border_value;
    return warp(value, pad, (double[]){1, 0, (double)-left, 0, 1, (double)-top}, 6);
}

ph_image ph_pad(ph_image image, int64_t left, int64_t top, int64_t right, int64_t bottom)
{
    return ph_pad_with(image, left, top, right, bottom, NULL);
}

ph_image ph_flip_x(ph_image image)
{
    call_begin("ph_flip_x");
    const Value *value = call_operand(image);
    if (!value)
        return call_failure();
    return warp(value, copying(0, 0), (double[]){-1, 0, (double)value->pixels->shape.width - 1, 0, 1, 0}, 6);
}

ph_image ph_flip_y(ph_image image)
{
    call_begin("ph_flip_y");
    const Value *value = call_operand(image);
    if (!value)
        return call_failure();
    return warp(value, copying(0, 0), (double[]){1, 0, 0, 0, -1, (double)value->pixels->shape.height - 1}, 6);
}

ph_image ph_transpose(ph_image image)
{
    call_begin("ph_transpose");
    const Value *value = call_operand(image);
    if (!value)
        return call_failure();
    Shape shape = value->pixels->shape;
    return warp(value, copying(shape.height, shape.width), (double[]){0, 1, 0, 1, 0, 0}, 6);
}
