/* Extraction from small granules that are built here, and from the simulator's. */
#include "reference.h"

#include <glob.h>
#include <unistd.h>

enum { WIDTH = 34, HEIGHT = 20, PIXELS = WIDTH * HEIGHT };
#define NUMBERS(name, ...)                                                                            \
    {                                                                                                 \
        name, NULL, PH_F32, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double) \
    }

static ph_hdf4_array array(const char *name, ph_type type, int64_t bands, const void *const *planes,
                           const ph_hdf4_attribute *attributes)
{
    return (ph_hdf4_array){sizeof(ph_hdf4_array),   name, type, WIDTH, HEIGHT, bands, planes,
                           .attributes = attributes};
}

/* The bands lie in an unusual order, and each has its own count and scale. */
static const char *write_granule(const char *name, const char *band_names, bool compress)
{
    static uint16_t counts[3][PIXELS];
    static uint8_t indexes[PIXELS], sure[PIXELS];
    for (int i = 0; i < 3 * PIXELS; i++)
        counts[i / PIXELS][i % PIXELS] = (uint16_t)(1000 + 500 * (i / PIXELS));
    memcpy(counts[0] + 1, (uint16_t[]){32767, 32768, 65500, 65533, 65535}, 5 * sizeof(uint16_t));
    counts[1][5] = counts[2][5] = 65535;
    indexes[6] = 14;
    indexes[7] = 15;
    const void *planes[] = {counts[0], counts[1], counts[2]};
    const char *const names[] = {"2,1,0", band_names, "26,13lo,6"};
    ph_hdf4_attribute attributes[3][4] = {0};
    const ph_hdf4_attribute scales = NUMBERS("reflectance_scales", 2.8163e-5, 4e-5, 5e-5);
    const ph_hdf4_attribute offsets = NUMBERS("reflectance_offsets", 316.9722, 0, 100);
    for (int i = 0; i < 3; i++)
        memcpy(attributes[i],
               (ph_hdf4_attribute[]){{.name = "band_names", .text = names[i]}, scales, offsets},
               3 * sizeof scales);
    const ph_hdf4_array arrays[] = {
        array("EV_250_Aggr1km_RefSB", PH_U16, 3, planes, attributes[0]),
        array("EV_500_Aggr1km_RefSB_Uncert_Indexes", PH_U8, 3, (const void *[]){indexes, sure, sure}, NULL),
        array("EV_500_Aggr1km_RefSB", PH_U16, 3, planes, attributes[1]),
        array("EV_1KM_RefSB", PH_U16, 3, planes, attributes[2])};
    const char *path = scratch_path(name);
    ck_assert_msg(!ph_save_hdf4(arrays, 4, path, &(ph_hdf4_options){sizeof(ph_hdf4_options), NULL, compress}),
                  "%s", ph_error());
    return path;
}

static const char *write_geolocation(const char *name, int16_t solar_zenith, int64_t height)
{
    float north[PIXELS], east[PIXELS];
    int16_t solar[PIXELS], sensor[PIXELS];
    uint8_t land[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        north[i] = i == 8 ? -999 : 45;
        east[i] = 7;
        solar[i] = (int16_t)(i == 9 ? -32767 : solar_zenith);
        sensor[i] = 1234;
        land[i] = i == 10 ? 7 : 1;
    }
    const ph_hdf4_attribute scale[] = {NUMBERS("scale_factor", 0.01), {0}};
    ph_hdf4_array arrays[] = {array("Latitude", PH_F32, 1, (const void *[]){north}, NULL),
                              array("Longitude", PH_F32, 1, (const void *[]){east}, NULL),
                              array("SensorZenith", PH_I16, 1, (const void *[]){sensor}, scale),
                              array("SolarZenith", PH_I16, 1, (const void *[]){solar}, scale),
                              array("Land/SeaMask", PH_U8, 1, (const void *[]){land}, NULL)};
    arrays[3].height = height;
    const char *path = scratch_path(name);
    ck_assert(!ph_save_hdf4(arrays, 5, path, NULL));
    return path;
}

START_TEST(counts_become_reflectances)
{
    const char *granule = write_granule("MOD021KM.A2020001.1000.061.1.hdf", "3,7,4", _i);
    write_geolocation("MOD03.A2020001.1000.061.2.hdf", 4000, HEIGHT);
    write_geolocation("MOD03.A2020001.1005.061.2.hdf", 1000, HEIGHT);
    write_geolocation("MYD03.A2020001.1000.061.2.hdf", 1000, HEIGHT);
    fclose(fopen(scratch_path("MOD03.A2020001.1000.061.2.hdf.xml"), "w"));
    const double cosine = cos(40 * RADIANS);
    const double usual[] = {
        0.025111, 0.095 / cosine, 0.06 / cosine, 0.06 / cosine, 40, 12.34, 0, 0.025111, 45, 7};
    Grid expected = grid_new(WIDTH, HEIGHT, PH_MODIS_SWATH_BANDS);
    for (int64_t i = 0; i < grid_size(expected); i++) {
        int64_t x = i % PIXELS, band = i / PIXELS;
        bool first = band == PH_MODIS_047 || band == PH_MODIS_138;
        bool lost =
            (first && x >= 2 && x <= 4) || (x == 7 && band == PH_MODIS_047) ||
            ((x == 5 || x == 9) && (first || band <= PH_MODIS_212 || band == PH_MODIS_SENSOR_ZENITH)) ||
            (x == 9 && band == PH_MODIS_SOLAR_ZENITH) || (x == 8 && band >= PH_MODIS_LATITUDE);
        expected.values[i] = lost              ? NAN
                             : first && x == 1 ? 2.8163e-5 * (32767 - 316.9722) / cosine
                                               : usual[band];
    }
    *grid_at(expected, 10, 0, PH_MODIS_FLAGS) = PH_MODIS_NOT_LAND;
    ph_granule_problem problem = PH_GRANULE_NIGHT;
    assert_close(grid_of(ph_modis_extract(granule, NULL, &problem)), expected, 6e-7, 1e-6, "swath");
    ck_assert_int_eq(problem, PH_GRANULE_FINE);
}
END_TEST

static void assert_refused(const char *granule, const char *geolocation, ph_granule_problem expected,
                           const char *text)
{
    ph_modis_extract_options options = {.size = sizeof options, .geolocation = geolocation};
    ph_granule_problem problem;
    const char *error = ph_image_error(ph_modis_extract(granule, &options, &problem));
    assert_error(error, text);
    ck_assert_int_eq(problem, expected);
    ck_assert(strstr(error, granule) || (geolocation && strstr(error, geolocation)));
}

START_TEST(bad_granules_are_refused_by_name)
{
    const char *granule = write_granule("MYD021KM.A2020002.1000.061.1.hdf", "3,7,4", true);
    const char *day = write_geolocation("day.hdf", 4000, HEIGHT);
    assert_refused(granule, NULL, PH_GRANULE_NO_GEOLOCATION, "no geolocation file");
    assert_refused(granule, "absent.hdf", PH_GRANULE_NO_GEOLOCATION, "absent.hdf does not exist");
    assert_refused(granule, write_geolocation("night.hdf", 9900, HEIGHT), PH_GRANULE_NIGHT, "night pass");
    assert_refused(granule, write_geolocation("fill.hdf", -32767, HEIGHT), PH_GRANULE_DAMAGED, "no pixel");
    assert_refused(granule, write_geolocation("short.hdf", 4000, 10), PH_GRANULE_DAMAGED, "34 x 10");
    assert_refused(write_granule("bands.hdf", "3,7,5", false), day, PH_GRANULE_DAMAGED, "band 4");
    assert_refused(write_granule("more.hdf", "3,7,5,4", false), day, PH_GRANULE_DAMAGED, "band 4");
    assert_refused(day, day, PH_GRANULE_DAMAGED, "no array EV_500");
    ck_assert(!truncate(day, 3000));
    assert_refused(granule, day, PH_GRANULE_DAMAGED, "day.hdf is damaged");
    ck_assert(!truncate(granule, 0));
    assert_refused(granule, day, PH_GRANULE_DAMAGED, "empty");
    ph_granule_problem problem;
    ph_modis_extract_options wrong = {.size = sizeof wrong, .night_zenith = 100};
    assert_error(ph_image_error(ph_modis_extract(granule, &wrong, &problem)), "zenith");
    ck_assert_int_eq(problem, PH_GRANULE_FINE);
    const ph_hdf4_array wide = array("a", PH_I64, 1, (const void *[]){NULL}, NULL);
    ck_assert(ph_save_hdf4(&wide, 1, day, NULL));
    assert_error(ph_error(), "32 bits");
}
END_TEST

static glob_t files_like(const char *pattern)
{
    glob_t found = {0};
    ck_assert_msg(glob(scratch_path(pattern), 0, NULL, &found) == 0, "nothing is called %s", pattern);
    return found;
}

/* With a file between each step and the next. */
static ph_image kept(ph_image image, int step, size_t scene)
{
    char name[32];
    snprintf(name, sizeof name, "step%d.%zu.tif", step, scene);
    ck_assert_msg(!ph_save(image, scratch_path(name)), "%s", ph_error());
    return ph_load(scratch_path(name));
}

static ph_image mosaic_of(const char *pattern, ph_geo_box region, const ph_geo_grid *grid)
{
    glob_t found = files_like(pattern);
    ph_image scenes[4];
    ck_assert_uint_le(found.gl_pathc, 4);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        ph_image swath = kept(ph_modis_extract(found.gl_pathv[i], NULL, NULL), 1, i);
        swath =
            kept(ph_modis_correct_gases(kept(ph_modis_mask_clouds(swath, NULL), 2, i), (ph_image){0}), 3, i);
        scenes[i] = kept(ph_modis_warp(kept(ph_modis_cut(swath, region, NULL), 4, i), grid, NULL), 5, i);
    }
    globfree(&found);
    return kept(ph_modis_mosaic(scenes, count, grid), 6, 0);
}

/* Undoing the true aerosol must give the same ground from both satellites. */
static ph_image check_pass(ph_image mosaic, ph_image truth, int satellite)
{
    ck_assert(ph_count_valid(ph_band(mosaic, PH_MODIS_047)) >
              0.98 * (double)(ph_width(truth) * ph_height(truth)));
    ph_image flags = ph_cast(ph_band(mosaic, PH_MODIS_FLAGS), PH_U16);
    ph_image cloudy = ph_ne(ph_bit_and(flags, PH_MODIS_CLOUD), 0), cloud = ph_band(truth, 2 + satellite);
    ck_assert(ph_mean(cloud) > 0.03);
    ck_assert(ph_mean(ph_mask(cloudy, cloud)) > 0.995);
    ph_image strays =
        ph_mask(cloudy, ph_not(ph_dilate(cloud, 15))); /* clouds beyond the region show in its rim */
    ck_assert(ph_maximum(ph_crop(strays, 7, 7, ph_width(truth) - 14, ph_height(truth) - 14)) == 0);
    ck_assert(ph_mean(ph_eq(ph_eq(ph_bit_and(flags, PH_MODIS_NOT_LAND), 0), ph_band(truth, 4))) > 0.995);
    ph_image beta = ph_mul(ph_band(truth, satellite), pow(0.55, 1.2));
    ph_image surface =
        ph_aod_surface(ph_pick_bands(mosaic, (int64_t[]){0, 1, 2, 3, 4, 5}, 6), beta, ph_number(1.2), NULL);
    return ph_mask(ph_div(surface, ph_band(mosaic, PH_MODIS_212)), ph_eq(flags, PH_MODIS_GAS_CLIMATOLOGY));
}

static void check_tie_points(const char *granule)
{
    ph_image exact = ph_modis_extract(granule, NULL, NULL);
    ph_modis_extract_options options = {.size = sizeof options, .geolocation = "absent", .tie_points = true};
    ph_image error = ph_abs(ph_sub(ph_modis_extract(granule, &options, NULL), exact));
    ck_assert(ph_maximum(ph_band(error, PH_MODIS_LATITUDE)) < 0.001);
    ph_image turn = ph_band(error, PH_MODIS_LONGITUDE);
    ck_assert(ph_maximum(ph_min(turn, ph_sub(360, turn))) < 0.001);
    ck_assert(ph_maximum(ph_band(error, PH_MODIS_SOLAR_ZENITH)) < 0.05);
    ck_assert(ph_maximum(ph_band(error, PH_MODIS_SENSOR_ZENITH)) < 0.5);
}

/* The figures of real scans: pixels grow from 1 km to 2 x 4.9 km, and scans overlap by 8.5 km at the edge. */
static void check_geometry(const char *granule)
{
    Grid swath = grid_of(ph_crop(ph_modis_extract(granule, NULL, NULL), 0, 0, 1354, 20));
    const double *north = grid_at(swath, 0, 0, PH_MODIS_LATITUDE),
                 *east = grid_at(swath, 0, 0, PH_MODIS_LONGITUDE);
    static const struct {
        int from, to;
        double km;
    } steps[] = {{677, 678, 1}, {677, 2031, 1}, {0, 1, 4.9}, {0, 1354, 2}, {9 * 1354, 10 * 1354, 8.5}};
    for (int i = 0; i < LENGTH(steps); i++)
        ck_assert_double_eq_tol(
            km_between(north[steps[i].from], east[steps[i].from], north[steps[i].to], east[steps[i].to]),
            steps[i].km, 0.06 * steps[i].km);
    ck_assert_double_eq_tol(*grid_at(swath, 0, 4, PH_MODIS_SENSOR_ZENITH), 65.5, 0.2);
}

START_TEST(a_simulated_day_lands_in_the_right_cells)
{
    const ph_geo_box region = {179.4, 36, -179.4, 36.6};
    ph_modis_simulation_options options = {.size = sizeof options, .night = true};
    ck_assert_msg(!ph_modis_simulate(scratch_path("a/b"), region, 1333324800, 1, &options), "%s", ph_error());
    glob_t dark = files_like("a/b/M?D021KM.A2012???.1*");
    for (size_t i = 0; i < dark.gl_pathc; i++) {
        assert_refused(dark.gl_pathv[i], NULL, PH_GRANULE_NIGHT, "night pass");
        unlink(dark.gl_pathv[i]);
    }
    glob_t terra = files_like("a/b/MOD021KM.A2012???.2*"), aqua = files_like("a/b/MYD03.A2012???.0*");
    check_tie_points(terra.gl_pathv[0]);
    check_geometry(terra.gl_pathv[0]);
    assert_refused(terra.gl_pathv[0], aqua.gl_pathv[0], PH_GRANULE_NO_GEOLOCATION, "is of");
    globfree(&dark);
    globfree(&terra);
    globfree(&aqua);

    ph_geo_grid grid;
    ck_assert(!ph_geo_grid_over(region, 0.01, &grid));
    ph_image truth = ph_load(scratch_path("a/b/truth.2012-04-02.tif"));
    ph_image morning = check_pass(mosaic_of("a/b/MOD021KM.A2012???.2*", region, &grid), truth, 0);
    ph_image afternoon = check_pass(mosaic_of("a/b/MYD021KM.A2012???.0*", region, &grid), truth, 1);
    ph_image error = ph_abs(ph_sub(ph_div(morning, afternoon), 1));
    ck_assert(ph_count_valid(error) > 3 * 2000);
    /* A cell takes a pixel up to 3 km away, where the plume differs a little. */
    ck_assert_double_lt(ph_mean(error), 0.005);
    ck_assert_double_lt(ph_maximum(error), 0.06);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, counts_become_reflectances, 0, 2);
    tcase_add_test(tests, bad_granules_are_refused_by_name);
    tcase_add_test(tests, a_simulated_day_lands_in_the_right_cells);
}

int main(void)
{
    return run_tests("granules", add_tests);
}
