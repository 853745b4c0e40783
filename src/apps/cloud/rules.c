/* Only pixel operations and small windows, so that it all fuses with the reading of the bands. */
#include "rules.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LARGEST_RADIUS = 1000 };

const char *const role_names[ROLES] = {"blue", "green", "red", "nir", "swir1", "swir2", "thermal"};

const uint8_t class_colours[PH_CLASS_SNOW + 1][4] = {[PH_CLASS_CLEAR] = {40, 90, 60, 255},
                                                     [PH_CLASS_CLOUD] = {255, 220, 0, 255},
                                                     [PH_CLASS_AMBIGUOUS] = {200, 80, 200, 255},
                                                     [PH_CLASS_SNOW] = {0, 200, 255, 255}};

typedef struct {
#define THRESHOLD(name, value) double name;
#include "thresholds.def"
} Limits;

const ph_cloud_threshold *ph_cloud_thresholds(void)
{
    static const ph_cloud_threshold defaults[] = {
#define THRESHOLD(name, value) {#name, value},
#include "thresholds.def"
        {NULL, 0}};
    return defaults;
}

static double threshold_or(const ph_cloud_options *options, const char *name, double value)
{
    for (size_t i = 0; i < options->threshold_count; i++)
        value = strcmp(options->thresholds[i].name, name) == 0 ? options->thresholds[i].value : value;
    return value;
}

static Limits limits_of(const ph_cloud_options *options)
{
    return (Limits){
#define THRESHOLD(name, value) threshold_or(options, #name, value),
#include "thresholds.def"
    };
}

bool profile_uses(ph_cloud_profile profile, Role role)
{
    return role == TEMPERATURE             ? profile == PH_CLOUD_THERMAL
           : role == BLUE || role == SWIR2 ? profile == PH_CLOUD_ACCA6
                                           : true;
}

static bool check_threshold(ph_cloud_threshold given)
{
    const ph_cloud_threshold *known = ph_cloud_thresholds();
    while (known->name && (!given.name || strcmp(known->name, given.name) != 0))
        known++;
    if (!known->name)
        return REFUSE("there is no threshold called \"%s\"", given.name ? given.name : "");
    if (strcmp(given.name, "reflectance_floor") == 0 && !((float)given.value > 0))
        return REFUSE("reflectance_floor is %g, but must be above 0", given.value);
    return !isnan(given.value) || REFUSE("the threshold %s is not a number", given.name);
}

bool read_cloud_options(const ph_cloud_options *given, ph_cloud_options *options)
{
    *options = (ph_cloud_options){0};
    const char *wrong = ph_read_options(options, sizeof *options, given);
    wrong = wrong ? wrong : ph_write_report(options->cover, NULL, 0);
    if (wrong)
        return REFUSE("%s", wrong);
    if ((unsigned)options->profile > PH_CLOUD_THERMAL)
        return REFUSE("%d is not a profile", (int)options->profile);
    if (options->dilate < 0 || options->dilate > LARGEST_RADIUS)
        return REFUSE("the radius to dilate by is %" PRId64 ", but must be 0 to %d", options->dilate,
                      LARGEST_RADIUS);
    if (!isfinite(options->offset) || !isfinite(options->quantification) || options->quantification < 0)
        return REFUSE("the offset must be finite, and the quantification above 0");
    if (options->threshold_count && !options->thresholds)
        return REFUSE("the list of thresholds is NULL");
    for (size_t i = 0; i < options->threshold_count; i++)
        if (!check_threshold(options->thresholds[i]))
            return false;
    return true;
}

/* Nodata is dealt with once, by the caller, and not at each test. */
static ph_image below(ph_image value, double limit)
{
    return ph_fill_nodata(ph_lt(value, limit), 0);
}

static ph_image above(ph_image value, double limit)
{
    return ph_fill_nodata(ph_gt(value, limit), 0);
}

static ph_image normalised_difference(ph_image a, ph_image b)
{
    return ph_div(ph_sub(a, b), ph_add(a, b));
}

/* The reflective tests of Fmask's first pass (Zhu and Woodcock, 2012). */
static ph_image passes_fmask(const ph_image *band, ph_image ndsi, const Limits *limit)
{
    ph_image mean = ph_div(ph_add(ph_add(band[BLUE], band[GREEN]), band[RED]), 3.0);
    ph_image spread = ph_add(ph_abs(ph_sub(band[BLUE], mean)), ph_abs(ph_sub(band[GREEN], mean)));
    spread = ph_add(spread, ph_abs(ph_sub(band[RED], mean)));
    ph_image passes = below(ph_div(spread, mean), limit->whiteness_max);
    passes = ph_and(passes, above(band[SWIR2], limit->swir2_min));
    passes = ph_and(passes, below(ndsi, limit->fmask_ndsi_max));
    passes = ph_and(passes, below(normalised_difference(band[NIR], band[RED]), limit->ndvi_max));
    passes = ph_and(passes, above(ph_sub(band[BLUE], ph_mul(band[RED], limit->haze_slope)), limit->haze_min));
    return ph_and(passes, above(ph_div(band[NIR], band[SWIR1]), limit->fmask_nir_swir1_min));
}

/* The first test that fails decides, so this goes from the last to the first. */
ph_image apply_rules(const ph_image bands[ROLES], const ph_cloud_options *options)
{
    ph_scope scope = ph_scope_begin();
    Limits limit = limits_of(options);
    ph_image band[ROLES] = {{0}};
    for (Role role = BLUE; role < ROLES; role++)
        if (profile_uses(options->profile, role))
            band[role] = ph_max(ph_cast(bands[role], PH_F32), limit.reflectance_floor);
    ph_image ndsi = normalised_difference(band[GREEN], band[SWIR1]);
    ph_image no_ground = ph_and(below(ph_div(band[NIR], band[RED]), limit.nir_red_max),
                                below(ph_div(band[NIR], band[GREEN]), limit.nir_green_max));
    no_ground = ph_and(no_ground, above(ph_div(band[NIR], band[SWIR1]), limit.nir_swir1_min));
    ph_image dark = below(band[SWIR1], limit.swir1_clear);
    ph_image code;
    if (options->profile == PH_CLOUD_THERMAL) {
        ph_image composite = ph_mul(ph_sub(1.0, band[SWIR1]), band[TEMPERATURE]);
        code = ph_select(below(composite, limit.composite_cold), PH_CLASS_CLOUD | FLAG_COLD, PH_CLASS_CLOUD);
        code = ph_select(no_ground, code, PH_CLASS_AMBIGUOUS);
        code = ph_select(below(composite, limit.composite_max), code,
                         ph_select(dark, PH_CLASS_CLEAR, PH_CLASS_AMBIGUOUS));
        code = ph_select(below(band[TEMPERATURE], limit.temperature_max), code, PH_CLASS_CLEAR);
    } else {
        code = ph_select(dark, PH_CLASS_CLEAR, ph_select(no_ground, PH_CLASS_CLOUD, PH_CLASS_AMBIGUOUS));
    }
    code = ph_select(ph_and(above(ndsi, limit.ndsi_min), below(ndsi, limit.ndsi_max)), code,
                     ph_select(above(ndsi, limit.ndsi_snow), PH_CLASS_SNOW, PH_CLASS_CLEAR));
    code = ph_select(above(band[RED], limit.red_min), code,
                     ph_select(below(band[RED], limit.red_clear), PH_CLASS_CLEAR, PH_CLASS_AMBIGUOUS));
    if (options->profile == PH_CLOUD_ACCA6)
        code = ph_select(ph_or(passes_fmask(band, ndsi, &limit), ph_eq(code, PH_CLASS_SNOW)), code,
                         PH_CLASS_CLEAR);
    return ph_scope_return(scope, code);
}

bool wants_cleaning(const ph_cloud_options *options)
{
    return options->fill_holes || options->dilate;
}

ph_image clean_up(ph_image codes, const ph_cloud_options *options)
{
    ph_scope scope = ph_scope_begin();
    ph_image valid = ph_ne(codes, NO_DATA);
    ph_image classes = ph_bit_and(codes, PH_CLASS_SNOW);
    ph_image cloud = ph_eq(classes, PH_CLASS_CLOUD);
    if (options->fill_holes) {
        ph_filter_options outside = {.size = sizeof outside, .border = PH_BORDER_CONSTANT};
        ph_image neighbours = ph_box_sum_with(cloud, 3, 3, &outside); /* a hole adds nothing itself */
        cloud = ph_or(cloud, ph_and(valid, ph_ge(neighbours, limits_of(options).hole_neighbours)));
    }
    ph_window_options disc = {.size = sizeof disc, .border = PH_BORDER_CONSTANT, .element = PH_ELEMENT_DISC};
    if (options->dilate)
        cloud = ph_dilate_with(cloud, 2 * options->dilate + 1, &disc);
    return ph_scope_return(scope, ph_select(valid, ph_select(cloud, PH_CLASS_CLOUD, classes), NO_DATA));
}

/* Choosing among the four numbers bounds the result, so that saving need not search it for a 255. */
ph_image mask_of_codes(ph_image codes)
{
    ph_scope scope = ph_scope_begin();
    ph_image odd = ph_bit_and(codes, 1);
    ph_image classes = ph_select(ph_bit_and(codes, 2), ph_select(odd, PH_CLASS_SNOW, PH_CLASS_AMBIGUOUS),
                                 ph_select(odd, PH_CLASS_CLOUD, PH_CLASS_CLEAR));
    return ph_scope_return(scope, ph_set_palette(ph_mask(classes, ph_ne(codes, NO_DATA)),
                                                 (const uint8_t *)class_colours, LENGTH(class_colours)));
}

ph_image ph_cloud_classify(const ph_cloud_bands *bands, const ph_cloud_options *options)
{
    ph_cloud_options chosen;
    if (!read_cloud_options(options, &chosen))
        return ph_fail(__func__, "%s", last_cause());
    ph_cloud_bands own = {0};
    const char *wrong = bands ? ph_read_options(&own, sizeof own, bands) : "the bands are NULL";
    if (wrong)
        return ph_fail(__func__, "%s", wrong);
    const ph_image given[ROLES] = {own.blue,  own.green, own.red,        own.nir,
                                   own.swir1, own.swir2, own.temperature};
    ph_scope scope = ph_scope_begin();
    ph_image valid = ph_integer(1);
    for (Role role = BLUE; role < ROLES && !ph_failed(valid); role++) {
        if (!profile_uses(chosen.profile, role))
            continue;
        if (!given[role].id)
            valid = ph_fail(__func__, "the %s band is missing", role_names[role]);
        else if (ph_bands(given[role]) > 1)
            valid = ph_fail(__func__, "the %s image must have one band", role_names[role]);
        else
            valid = ph_and(valid, ph_is_valid(given[role]));
    }
    if (ph_failed(valid))
        return ph_scope_return(scope, valid);
    ph_image codes = ph_fill_nodata(ph_mask(apply_rules(given, &chosen), valid), NO_DATA);
    return ph_scope_return(scope, mask_of_codes(wants_cleaning(&chosen) ? clean_up(codes, &chosen) : codes));
}
