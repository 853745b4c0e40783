/* ph_register. */
#include "search.h"
#include "sharpness.h"

#include <string.h>

enum { SMALLEST_SIDE = 8, MOST_CANDIDATES = 4096, LEAST_SAMPLES = 1 << 14 };

static const double LEAST_SCORE = 0.015;
static const double LEAST_SHARPNESS = 1.5;

static bool is_amount(double value)
{
    return value >= 0 && isfinite(value);
}

static bool read_options(ph_register_options *options, const ph_register_options *given)
{
    const char *problem = ph_read_options(options, sizeof *options, given);
    options->rotation_range = options->rotation_range ? options->rotation_range : 20 * PH_PI / 180;
    options->coarsest_side = options->coarsest_side ? options->coarsest_side : 32;
    options->candidates = options->candidates ? options->candidates : 32;
    options->samples = options->samples ? options->samples : 1 << 18;
    return REQUIRE(!problem, "%s", problem) &&
           REQUIRE((unsigned)options->model <= PH_MOTION_TRANSLATION, "%d is not a model",
                   (int)options->model) &&
           REQUIRE(is_amount(options->shift_range) && is_amount(options->least_score),
                   "the range of shifts and the least score must be finite, and must not be negative") &&
           REQUIRE(options->rotation_range > 0 && options->rotation_range <= PH_PI,
                   "the range of rotation is %g degrees, but must be 0 to 180",
                   options->rotation_range * 180 / PH_PI) &&
           REQUIRE(options->coarsest_side >= SMALLEST_SIDE, "the coarsest side must be at least %d",
                   SMALLEST_SIDE) &&
           REQUIRE(options->candidates >= 1 && options->candidates <= MOST_CANDIDATES,
                   "there must be 1 to %d candidates", MOST_CANDIDATES) &&
           REQUIRE(options->samples >= LEAST_SAMPLES, "there must be at least %d samples", LEAST_SAMPLES);
}

static ph_image chosen(ph_image image, int64_t band, ph_image mask)
{
    ph_image one = ph_band(image, band);
    if (!mask.id || ph_failed(one))
        return one;
    if (!ph_failed(mask) && (ph_width(mask) != ph_width(one) || ph_height(mask) != ph_height(one)))
        return ph_fail("ph_register",
                       "a mask is %" PRId64 " x %" PRId64 ", but its image is %" PRId64 " x %" PRId64,
                       ph_width(mask), ph_height(mask), ph_width(one), ph_height(one));
    return ph_mask(one, ph_band(mask, 0));
}

/* Few pairs show some information by chance, in proportion to the histogram's degrees of freedom. */
static double default_least_score(const Match *match, int64_t bins)
{
    return fmax(LEAST_SCORE, (double)((bins - 1) * (bins - 1)) / fmax((double)match->pairs, 1));
}

static bool run(ph_image reference, ph_image moving, const ph_register_options *options,
                ph_registration *result)
{
    Matrix start;
    Framing framing;
    Pyramid pyramid = {0};
    Match match;
    reference = chosen(reference, options->reference_band, options->reference_mask);
    if (ph_failed(reference))
        return false;
    moving = chosen(moving, options->moving_band, options->moving_mask);
    if (ph_failed(moving) || !find_start(reference, moving, options, &start) ||
        !frame_pair(reference, moving, start, options, &framing) ||
        !build_pyramid(&framing, options, &pyramid) || !find_match(&framing, &pyramid, options, &match) ||
        !measure_sharpness(pyramid.levels, match.matrix, &result->sharpness))
        return false;
    Matrix matrix = after(framing.moving.to_given, after(match.matrix, inverse(framing.reference.to_given)));
    for (int i = 0; i < 6; i++) { /* adding 0 leaves no -0 */
        result->matrix[i] = matrix.m[i] + 0.0;
        result->start[i] = start.m[i] + 0.0;
    }
    result->score = match.score;
    result->least_score =
        options->least_score ? options->least_score : default_least_score(&match, pyramid.levels->bins);
    result->overlap = overlap_under(reference, moving, matrix);
    result->levels = pyramid.count;
    result->trusted = result->score >= result->least_score && result->sharpness >= LEAST_SHARPNESS;
    return true;
}

int ph_register_with(ph_image reference, ph_image moving, ph_registration *result,
                     const ph_register_options *options)
{
    ph_scope scope = ph_scope_begin();
    ph_register_options own = {0};
    ph_registration found = {0};
    const char *problem = result ? ph_write_report(result, NULL, 0) : "the result is NULL";
    bool ok = REQUIRE(!problem, "%s", problem) && read_options(&own, options) &&
              run(reference, moving, &own, &found);
    if (ok)
        ph_write_report(result, &found, sizeof found);
    ph_scope_end(scope);
    return !ok;
}

int ph_register(ph_image reference, ph_image moving, ph_registration *result)
{
    return ph_register_with(reference, moving, result, NULL);
}
