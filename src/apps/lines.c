/* Line detection, as sequential code on the public API. */
#include <phorus/phorus.h>

#include <inttypes.h>
#include <math.h>

enum { MOST_FILTERS = 1 << 16 };

static const ph_line_scale default_scales[] = {{3, 1}, {3, 2}, {5, 1}, {5, 2},
                                               {5, 3}, {7, 1}, {7, 2}, {7, 3}};

/* The strongest response so far, and which filter gave it. Labels that nobody asks for are never computed. */
typedef struct {
    ph_image response, orientation, scale;
} Strongest;

static Strongest nothing_yet(ph_image like)
{
    ph_image zeros = ph_zeros_like(like, PH_F32);
    return (Strongest){zeros, zeros, zeros};
}

static void keep_stronger(Strongest *best, Strongest candidate, const ph_lines_options *options)
{
    if (options->orientation || options->scale) {
        ph_image stronger = ph_fill_nodata(ph_gt(candidate.response, best->response), 0);
        ph_assign(&best->orientation, ph_select(stronger, candidate.orientation, best->orientation));
        ph_assign(&best->scale, ph_select(stronger, candidate.scale, best->scale));
    }
    ph_assign(&best->response, ph_max(best->response, candidate.response));
}

/* Across a dark line the image curves upwards. */
static ph_image contrast(ph_image curvature, ph_image brightness, ph_image darkest, ph_line_scale scale,
                         ph_polarity polarity)
{
    ph_image divisor = ph_max(brightness, darkest);
    ph_image ratio = polarity == PH_POLARITY_DARK     ? ph_posdiv(curvature, divisor)
                     : polarity == PH_POLARITY_BRIGHT ? ph_negdiv(curvature, divisor)
                                                      : ph_absdiv(curvature, divisor);
    return ph_mul(ratio, scale.along * scale.across);
}

static void rotate_filters(Strongest *best, ph_image image, double angle, ph_image darkest,
                           const ph_lines_options *options)
{
    for (size_t s = 0; s < options->scale_count; s++) {
        ph_line_scale scale = options->scales[s];
        ph_image curvature = ph_gauss_oriented(image, scale.along, scale.across, angle, 0, 2);
        ph_image brightness = ph_gauss_oriented(image, scale.along, scale.across, angle, 0, 0);
        ph_image response = contrast(curvature, brightness, darkest, scale, options->polarity);
        keep_stronger(best, (Strongest){response, ph_number(angle), ph_unsigned(s)}, options);
    }
}

static void rotate_image(Strongest *best, ph_image image, double angle, ph_image darkest,
                         const ph_lines_options *options)
{
    ph_image level = ph_rotate(image, -angle); /* lines at this angle now run along x */
    Strongest turned = nothing_yet(level);
    for (size_t s = 0; s < options->scale_count; s++) {
        ph_line_scale scale = options->scales[s];
        ph_image curvature = ph_gauss_derivative(level, scale.along, scale.across, 0, 2);
        ph_image brightness = ph_gauss_derivative(level, scale.along, scale.across, 0, 0);
        ph_image response = contrast(curvature, brightness, darkest, scale, options->polarity);
        keep_stronger(&turned, (Strongest){response, ph_number(angle), ph_unsigned(s)}, options);
    }
    ph_warp_options back = {.size = sizeof back, .width = ph_width(image), .height = ph_height(image)};
    ph_image response = ph_rotate_with(turned.response, angle, &back);
    back.interpolation = PH_NEAREST;
    keep_stronger(best, (Strongest){response, ph_number(angle), ph_rotate_with(turned.scale, angle, &back)},
                  options);
}

/* Fills in the defaults. Returns the image, or an error. */
static ph_image check_options(ph_image image, ph_lines_options *options)
{
    static const char name[] = "ph_lines";
    if (!options->scales && options->scale_count)
        return ph_fail(name, "the list of scales is NULL");
    if (!options->scale_count) {
        options->scales = default_scales;
        options->scale_count = sizeof default_scales / sizeof *default_scales;
    }
    options->orientations = options->orientations ? options->orientations : 36;
    options->floor = options->floor != 0 ? options->floor : 0.01;
    if ((unsigned)options->method > PH_LINES_CONVROT)
        return ph_fail(name, "%d is not a method", (int)options->method);
    if ((unsigned)options->polarity > PH_POLARITY_BRIGHT)
        return ph_fail(name, "%d is not a polarity", (int)options->polarity);
    if (options->orientations < 1 || (uint64_t)options->orientations > MOST_FILTERS / options->scale_count)
        return ph_fail(
            name, "there are %" PRId64 " orientations and %zu scales, but their product must be from 1 to %d",
            options->orientations, options->scale_count, MOST_FILTERS);
    if (!(options->floor > 0 && isfinite(options->floor)))
        return ph_fail(name, "the floor is %g, but must be above 0", options->floor);
    for (const ph_line_scale *scale = options->scales; scale < options->scales + options->scale_count;
         scale++)
        if (!(scale->along > 0 && scale->across > 0))
            return ph_fail(name, "a scale is %gx%g, but each sigma must be above 0", scale->along,
                           scale->across);
    if (!options->mask.id || ph_failed(image) || ph_failed(options->mask))
        return image;
    if (ph_width(options->mask) != ph_width(image) || ph_height(options->mask) != ph_height(image))
        return ph_fail(name,
                       "the mask and the image differ in size: %" PRId64 " x %" PRId64 " and %" PRId64
                       " x %" PRId64,
                       ph_width(options->mask), ph_height(options->mask), ph_width(image), ph_height(image));
    return image;
}

static Strongest detect(ph_image image, const ph_lines_options *options)
{
    if (ph_failed(image))
        return (Strongest){ph_abs(image), ph_abs(image), ph_abs(image)};
    ph_image darkest = ph_mul(ph_reduce_per_band(ph_abs(image), PH_MAXIMUM), options->floor);
    image = ph_cast(image, PH_F32);
    Strongest best = nothing_yet(image);
    for (int64_t k = 0; k < options->orientations && !ph_failed(best.response); k++) {
        ph_scope scope = ph_scope_begin();
        double angle = (double)k * PH_PI / (double)options->orientations;
        if (options->method == PH_LINES_CONV2D)
            rotate_filters(&best, image, angle, darkest, options);
        else
            rotate_image(&best, image, angle, darkest, options);
        ph_scope_end(scope);
    }
    ph_image response = options->mask.id ? ph_mask(best.response, options->mask) : best.response;
    ph_image known = ph_is_valid(response);
    return (Strongest){response, ph_mask(best.orientation, known), ph_mask(best.scale, known)};
}

ph_image ph_lines_with(ph_image image, const ph_lines_options *options)
{
    ph_lines_options chosen = {0};
    const char *problem = ph_read_options(&chosen, sizeof chosen, options);
    if (problem)
        return ph_fail("ph_lines", "%s", problem);
    ph_image *const labels[] = {chosen.orientation, chosen.scale};
    for (int i = 0; i < 2; i++)
        if (labels[i]) { /* a handle in the caller's scope, for ph_assign to replace */
            *labels[i] = (ph_image){0};
            ph_assign(labels[i], image);
        }
    ph_scope scope = ph_scope_begin();
    Strongest best = detect(check_options(image, &chosen), &chosen);
    if (chosen.orientation)
        ph_assign(chosen.orientation, best.orientation);
    if (chosen.scale)
        ph_assign(chosen.scale, best.scale);
    return ph_scope_return(scope, best.response);
}

ph_image ph_lines(ph_image image)
{
    return ph_lines_with(image, NULL);
}
