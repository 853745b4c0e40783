/* The steps that follow extraction. */
#include "common.h"
#include "kernels/swath_bands.h"

#define SAME(a, b) ((int)(a) == (int)(b))
_Static_assert(SAME(AT_212, PH_MODIS_212) && SAME(AT_SOLAR, PH_MODIS_SOLAR_ZENITH) &&
                   SAME(AT_FLAGS, PH_MODIS_FLAGS) && SAME(AT_138, PH_MODIS_138) &&
                   SAME(AT_LATITUDE, PH_MODIS_LATITUDE) && SAME(AT_END, PH_MODIS_SWATH_BANDS) &&
                   SAME(IS_CLOUD, PH_MODIS_CLOUD) && SAME(IS_NOT_LAND, PH_MODIS_NOT_LAND),
               "the kernels' bands and flags are the public ones");

ph_image name_swath(ph_image swath)
{
    static const char *const names[] = {
        "reflectance_047", "reflectance_055", "reflectance_066", "reflectance_212", "solar_zenith",
        "sensor_zenith",   "flags",           "reflectance_138", "latitude",        "longitude"};
    return ph_name_bands(swath, names);
}

/* A new handle to the image, or an error if it has other bands. */
static ph_image checked(const char *operation, ph_image image, int64_t bands)
{
    if (ph_failed(image) || ph_bands(image) == bands)
        return ph_cast(image, PH_F32);
    return ph_fail(operation, "the image has %" PRId64 " bands, but a MODIS %s has %" PRId64, ph_bands(image),
                   bands == PH_MODIS_GRID_BANDS ? "scene on a grid" : "swath", bands);
}

static void split_swath(const char *operation, ph_image swath, ph_image bands[PH_MODIS_SWATH_BANDS])
{
    swath = checked(operation, swath, PH_MODIS_SWATH_BANDS);
    for (int band = 0; band < PH_MODIS_SWATH_BANDS; band++)
        bands[band] = ph_band(swath, band);
}

static float or_default(double value, double usual)
{
    return (float)(value == 0 ? usual : value);
}

ph_image ph_modis_mask_clouds(ph_image swath, const ph_modis_cloud_options *options)
{
    ph_modis_cloud_options chosen = {0};
    const char *problem = ph_read_options(&chosen, sizeof chosen, options);
    if (!problem && !(chosen.deviation_047 >= 0 && chosen.deviation_138 >= 0 && chosen.reflectance_047 >= 0 &&
                      chosen.reflectance_138 >= 0 && chosen.fewest_samples >= 0))
        problem = "a limit is negative, or not a number";
    if (problem)
        return ph_fail(__func__, "%s", problem);
    const float blue = or_default(chosen.deviation_047, 0.0025),
                cirrus = or_default(chosen.deviation_138, 0.003);
    const CloudLimits limits = {
        {blue * blue, cirrus * cirrus},
        {or_default(chosen.reflectance_047, 0.4), or_default(chosen.reflectance_138, 0.025)},
        or_default((double)chosen.fewest_samples, 4)};
    const ph_kernel_options use = {.size = sizeof use,
                                   .parameters = &limits,
                                   .parameter_bytes = sizeof limits,
                                   .border = PH_BORDER_CONSTANT,
                                   .border_value = NAN};
    ph_scope scope = ph_scope_begin();
    ph_image bands[PH_MODIS_SWATH_BANDS];
    split_swath(__func__, swath, bands);
    const ph_image inputs[] = {bands[PH_MODIS_047], bands[PH_MODIS_138], bands[PH_MODIS_FLAGS]};
    bands[PH_MODIS_FLAGS] = ph_kernel("phorus-modis-clouds", inputs, 3, &use);
    return ph_scope_return(scope, name_swath(ph_stack(bands, PH_MODIS_SWATH_BANDS)));
}

ph_image ph_modis_correct_gases(ph_image swath, ph_image weather)
{
    ph_scope scope = ph_scope_begin();
    ph_image bands[PH_MODIS_SWATH_BANDS];
    split_swath(__func__, swath, bands);
    Gases gases = gases_along(bands[PH_MODIS_SOLAR_ZENITH], bands[PH_MODIS_SENSOR_ZENITH],
                              bands[PH_MODIS_LATITUDE], bands[PH_MODIS_LONGITUDE], weather);
    for (int band = 0; band <= PH_MODIS_212; band++)
        bands[band] = ph_cast(ph_mul(bands[band], gases.factors[band]), PH_F32);
    ph_image flags = ph_cast(ph_fill_nodata(bands[PH_MODIS_FLAGS], 0), PH_U16);
    bands[PH_MODIS_FLAGS] =
        ph_cast(ph_select(gases.climatology, ph_bit_or(flags, PH_MODIS_GAS_CLIMATOLOGY), flags), PH_F32);
    return ph_scope_return(scope, name_swath(ph_stack(bands, PH_MODIS_SWATH_BANDS)));
}

int ph_modis_cut_box(ph_image swath, ph_geo_box region, ph_pixel_box *box)
{
    enum { MARGIN = 2 };
    ph_scope scope = ph_scope_begin();
    ph_image bands[PH_MODIS_SWATH_BANDS];
    split_swath(__func__, swath, bands);
    int status = ph_swath_box(bands[PH_MODIS_LATITUDE], bands[PH_MODIS_LONGITUDE], region, box);
    ph_scope_end(scope);
    if (status || !box->width)
        return status;
    int64_t left = box->x > MARGIN ? box->x - MARGIN : 0, right = box->x + box->width + MARGIN;
    int64_t top = box->y / SCAN_ROWS * SCAN_ROWS;
    int64_t bottom = (box->y + box->height + SCAN_ROWS - 1) / SCAN_ROWS * SCAN_ROWS;
    right = right < ph_width(swath) ? right : ph_width(swath);
    bottom = bottom < ph_height(swath) ? bottom : ph_height(swath);
    *box = (ph_pixel_box){left, top, right - left, bottom - top};
    return 0;
}

static ph_image cut(ph_image swath, ph_geo_box region, ph_granule_problem *problem)
{
    ph_pixel_box box;
    if (ph_modis_cut_box(swath, region, &box))
        return fail_again("ph_modis_cut");
    if (box.width)
        return ph_crop(swath, box.x, box.y, box.width, box.height);
    *problem = PH_GRANULE_OUTSIDE;
    return ph_fail("ph_modis_cut", "the swath lies outside the region %g,%g,%g,%g", region.west, region.south,
                   region.east, region.north);
}

ph_image ph_modis_cut(ph_image swath, ph_geo_box region, ph_granule_problem *problem)
{
    ph_granule_problem unwanted;
    problem = problem ? problem : &unwanted;
    *problem = PH_GRANULE_FINE;
    ph_scope scope = ph_scope_begin();
    swath = checked(__func__, swath, PH_MODIS_SWATH_BANDS);
    return ph_scope_return(scope, ph_failed(swath) ? swath : cut(swath, region, problem));
}

ph_image ph_modis_warp(ph_image swath, const ph_geo_grid *grid, const ph_swath_options *options)
{
    static const int64_t kept[PH_MODIS_GRID_BANDS] = {0, 1, 2, 3, 4, 5, 6};
    ph_swath_options chosen = {0};
    const char *problem = ph_read_options(&chosen, sizeof chosen, options);
    if (problem)
        return ph_fail(__func__, "%s", problem);
    chosen.crop = true;
    ph_scope scope = ph_scope_begin();
    swath = checked(__func__, swath, PH_MODIS_SWATH_BANDS);
    ph_image scene =
        ph_warp_swath(ph_pick_bands(swath, kept, PH_MODIS_GRID_BANDS), ph_band(swath, PH_MODIS_LATITUDE),
                      ph_band(swath, PH_MODIS_LONGITUDE), grid, &chosen);
    return ph_scope_return(scope, name_swath(scene));
}

ph_image ph_modis_mosaic(const ph_image *scenes, size_t count, const ph_geo_grid *grid)
{
    ph_scope scope = ph_scope_begin();
    ph_image first = scenes && count ? checked(__func__, scenes[0], PH_MODIS_GRID_BANDS)
                                     : ph_fail(__func__, "there are no scenes");
    return ph_scope_return(
        scope, ph_failed(first) ? first : name_swath(ph_mosaic(scenes, count, PH_MODIS_SENSOR_ZENITH, grid)));
}

double ph_modis_day_start(ph_geo_box region, double time)
{
    double centre = remainder(region.west + region_span(region) / 2, 360);
    return floor(time / SECONDS_A_DAY) * SECONDS_A_DAY - 3600 * rint((centre == -180 ? 180 : centre) / 15);
}
