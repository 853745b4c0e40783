/* phorus/geometry.h */
#include "api/call.h"
#include "api/promotion.h"

#include <math.h>
#include <phorus/geometry.h>

typedef struct {
    Affine to_source;
    ph_warp_options options; /* with the result's size filled in */
} Resampling;

static Node *resample(Node *image, double border_value, const void *context)
{
    const Resampling *resampling = context;
    const ph_warp_options *options = &resampling->options;
    Warp warp = {border_of(options->border, image->shape.type, border_value), resampling->to_source,
                 options->interpolation};
    return record_warp(image, &warp, options->width, options->height);
}

static Value resample_nearest(const Value *value, const Resampling *resampling)
{
    const ph_warp_options *options = &resampling->options;
    Shape shape = value->pixels->shape;
    bool nodata_border = options->border == PH_BORDER_CONSTANT && isnan(options->border_value);
    Node *valid = value->valid;
    if (!valid && nodata_border && !type_is_real(shape.type))
        valid = record_number(PH_U8, 1);
    if (valid) {
        shape.bands = valid->shape.bands;
        valid = resample(record_spread(valid, shape), !nodata_border, resampling);
    }
    return (Value){.pixels = resample(value->pixels, options->border_value, resampling), .valid = valid};
}

static ph_image warp(const Value *value, const Resampling *resampling)
{
    const ph_warp_options *options = &resampling->options;
    Shape shape = {options->width, options->height, value->pixels->shape.bands, value->pixels->shape.type};
    if (!call_border(options->border) || !call_try(shape_check(shape, &call_fault)) ||
        !call_check((unsigned)options->interpolation <= PH_NEAREST, "%d is not a kind of interpolation",
                    (int)options->interpolation))
        return call_failure();
    Value result = {0};
    if (options->interpolation == PH_NEAREST) {
        result = resample_nearest(value, resampling);
    } else {
        Node *real = value_as_real(value, real_type_of(value));
        result.pixels = options->skip_nodata
                            ? skipping_nodata(real, options->border_value, resample, resampling)
                            : resample(real, options->border_value, resampling);
    }
    result.metadata =
        (Metadata){georeference_warp(value->metadata.place, &resampling->to_source), value->metadata.bands,
                   value->metadata.original_values && options->interpolation == PH_NEAREST};
    call_release_after((Metadata){.place = result.metadata.place});
    return call_result(result);
}

/* So that quarter turns move pixels exactly, though pi is not exact. */
static double snapped(double value)
{
    return fabs(value) < 1e-14 ? 0 : value;
}

ph_image ph_rotate_with(ph_image image, double angle, const ph_warp_options *options)
{
    call_begin("ph_rotate");
    const Value *value = call_operand(image);
    Resampling rotation = {0};
    ph_warp_options *chosen = &rotation.options;
    if (!value || !call_options(chosen, sizeof *chosen, options) ||
        !call_check(isfinite(angle), "the angle is %g", angle))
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
    rotation.to_source = (Affine){{cosine, sine, (width - 1) / 2 - cosine * centre_x - sine * centre_y, -sine,
                                   cosine, (height - 1) / 2 + sine * centre_x - cosine * centre_y}};
    return warp(value, &rotation);
}

ph_image ph_rotate(ph_image image, double angle)
{
    return ph_rotate_with(image, angle, NULL);
}
