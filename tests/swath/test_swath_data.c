/* Real swaths from NASA, and real weather from NCEP. */
#include "reference.h"

#define AEROSOL "modis/MOD04_L2.A2015021.0020.051.NRT.hdf"
#define SCANS "modis/geolocation_two_scans.tif"
#define WEATHER "ancillary/ncep_gfs_2011011012_f120.grib2"

START_TEST(real_swaths_warp_as_plain_loops_do)
{
    ph_load_options options = {.size = sizeof options, .subdataset = _i ? "Solar_Zenith" : NULL};
    ph_image both[2];
    ph_image values = ph_load_swath(data_path(_i ? AEROSOL : SCANS), &options, &both[0], &both[1]);
    ph_geo_box region;
    ph_geo_grid grid;
    double spacing = 0;
    ck_assert(!ph_swath_extent(both[0], both[1], &region, &spacing) &&
              !ph_geo_grid_over(region, spacing, &grid));
    ck_assert(_i ? fabs(region.west - 144.5) < 0.5 && fabs(region.east + 178.5) < 0.5
                 : region.west < region.east);
    ph_swath_options edges = {.size = sizeof edges, .longest_edge = _i ? 80 : 25};
    assert_close(grid_of(ph_warp_swath(numbered_pixels(values), both[0], both[1], &grid, &edges)),
                 reference_warp(grid_of(ph_stack(both, 2)), &grid, edges.longest_edge), 0, 0, "warp");
}
END_TEST

START_TEST(tie_points_give_back_real_scans)
{
    Grid real = grid_of(ph_load(data_path(SCANS)));
    static float ties[2][4][271];
    for (int i = 0; i < 2 * 4 * 271; i++)
        ties[i / 1084][i / 271 % 4][i % 271] =
            (float)*grid_at(real, 2 + i % 271 * 5, 2 + i / 271 % 4 * 5, i / 1084);
    const ph_hdf4_array arrays[] = {
        {sizeof *arrays, "Latitude", PH_F32, 271, 4, 1, .planes = (const void *[]){ties[0]}},
        {sizeof *arrays, "Longitude", PH_F32, 271, 4, 1, .planes = (const void *[]){ties[1]}},
        {sizeof *arrays, "Counts", PH_U8, 1354, 20, 2, .planes = (const void *[]){NULL, NULL}}};
    ck_assert(!ph_save_hdf4(arrays, 3, scratch_path("ties.hdf"), NULL));
    ph_image both[2];
    ph_load_swath(scratch_path("ties.hdf"),
                  &(ph_load_options){sizeof(ph_load_options), .subdataset = "Counts"}, &both[0], &both[1]);
    Grid found = grid_of(ph_stack(both, 2));
    double worst = 0;
    for (int i = 0, count = 1354 * 20; i < count; i++) {
        double km =
            km_between(found.values[i], found.values[count + i], real.values[i], real.values[count + i]);
        worst = km <= worst ? worst : km;
    }
    ck_assert_double_lt(worst, 0.015);
}
END_TEST

START_TEST(hdf_eos_shows_its_plain_arrays)
{
    ph_field *fields = ph_read_attributes(data_path(AEROSOL), NULL);
    ck_assert_str_eq(ph_find_field(fields, "DAYNIGHTFLAG"), "Day");
    ck_assert_int_eq(ph_width(ph_load(ph_find_field(fields, "SUBDATASETS/Latitude"))), 135);
    ph_field *own = ph_read_attributes(ph_find_field(fields, "SUBDATASETS/Solar_Zenith"), NULL);
    ck_assert_double_eq_tol(strtod(ph_find_field(own, "scale_factor"), NULL), 0.01, 1e-8);
    free(own);
    free(fields);
}
END_TEST

START_TEST(grib_gives_water_and_ozone_near_its_time)
{
    const double valid = 1295092800;
    ph_image file = ph_load(data_path(WEATHER));
    ph_image weather = ph_load_weather(data_path(_i ? "ancillary" : WEATHER), valid + 7200);
    ph_image expected[] = {ph_div(ph_band(file, 1), 10), ph_band(file, 2)};
    assert_close(grid_of(weather), grid_of(ph_stack(expected, 2)), 0, 1e-6, "weather");
    ph_image stale = ph_load_weather(data_path(WEATHER), valid - 3 * 86400);
    ck_assert(ph_count_valid(stale) == 0);

    /* 40 N, 100 E is column 112 and row 20. */
    ph_image swath = ph_from_memory((float[]){1, 1, 1, 1, 30, 20, 0, 1, 40, 100}, 1, 1, 10, PH_F32);
    ph_image corrected = ph_modis_correct_gases(swath, weather);
    ck_assert_double_eq_tol(
        ph_get_pixel(corrected, 0, 0, PH_MODIS_066),
        reference_gas_factor(2, 30, 20, ph_get_pixel(file, 112, 20, 1) / 10, ph_get_pixel(file, 112, 20, 2)),
        1e-6);
    ck_assert(ph_get_pixel(ph_modis_correct_gases(swath, stale), 0, 0, PH_MODIS_FLAGS) ==
              PH_MODIS_GAS_CLIMATOLOGY);
    assert_error(ph_image_error(ph_load_weather(data_path(SCANS), valid)), "no GRIB field");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, real_swaths_warp_as_plain_loops_do, 0, 2);
    tcase_add_test(tests, tie_points_give_back_real_scans);
    tcase_add_test(tests, hdf_eos_shows_its_plain_arrays);
    tcase_add_loop_test(tests, grib_gives_water_and_ozone_near_its_time, 0, 2);
}

int main(void)
{
    return data_path(AEROSOL) && data_path(SCANS) && data_path(WEATHER) ? run_tests("swath data", add_tests)
                                                                        : EXIT_SKIPPED;
}
