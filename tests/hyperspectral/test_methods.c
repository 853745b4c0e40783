/* Each hyperspectral method against its definition, on made-up cubes. */
#include "oracle.h"

enum { WIDTH = 37, HEIGHT = 29, PIXELS = WIDTH * HEIGHT, ZEROS = 40, NODATA = 41, MOST = 128 };

/* Smooth and alike, as real spectra are, which makes the equations ill-conditioned. */
static Grid materials(int64_t count, int64_t bands, double scale)
{
    Grid table = grid_new(bands, count, 1);
    uint64_t state = 7;
    for (int64_t i = 0; i < grid_size(table); i++)
        table.values[i] =
            (i % bands ? table.values[i - 1] : scale) + scale * 0.1 * (random_next(&state) - 0.5);
    return table;
}

/* Pixel 100 + k is pure material k. One pixel is all zeros, and one lacks a band. */
static Grid mixture(Grid table, double noise, bool whole)
{
    Grid cube = grid_new(WIDTH, HEIGHT, table.width);
    uint64_t state = 11;
    for (int64_t pixel = 0; pixel < PIXELS; pixel++) {
        double weights[MOST];
        double sum = 0;
        bool pure = pixel >= 100 && pixel < 100 + table.height;
        for (int64_t k = 0; k < table.height; k++)
            sum += weights[k] = pure ? pixel == 100 + k : 0.01 + pow(random_next(&state), 4);
        for (int64_t k = 0; k < table.height; k++)
            weights[k] = pixel == ZEROS ? 0 : weights[k] / sum;
        mix_pixel(cube, pixel, table, weights, pixel == ZEROS ? 0 : noise, &state);
    }
    for (int64_t i = 0; whole && i < grid_size(cube); i++)
        cube.values[i] = rint(cube.values[i]);
    grid_at(cube, 0, 0, 0)[NODATA] = 30000;
    grid_at(cube, 0, 0, 2)[NODATA] = NAN;
    return cube;
}

static bool takes_part(int64_t pixel)
{
    return pixel != ZEROS && pixel != NODATA;
}

static ph_spectra *spectra_of(Grid table)
{
    return ph_spectra_new(table.values, table.height, table.width);
}

static const ph_type types[] = {PH_I16, PH_F32, PH_U16, PH_F64};

START_TEST(atdca_takes_the_longest_residuals)
{
    Grid cube = mixture(materials(6, 40, 5000), _i % 2 ? 1 : 100, true);
    for (int64_t band = 0; band < cube.bands; band++) /* twins of two targets, before and after them */
        for (int k = 0; k < 2; k++)
            grid_at(cube, 0, 0, band)[k ? 900 : 3] = grid_at(cube, 0, 0, band)[100 + k];
    ph_spectra *targets = ph_atdca(image_of(cube, types[_i]), _i == 3 ? 40 : 30);
    assert_targets(cube, targets);
    ph_spectra_free(targets);
}
END_TEST

/* Noise lowers scores slowly, so most pixels lag, and then catch up. Equal scores overflow the pool. */
START_TEST(atdca_is_right_when_it_skips_passes)
{
    Grid cube = grid_random(90, 600, 20, PH_I8, 0, 3);
    for (int64_t i = 0, pixels = cube.width * cube.height; i < grid_size(cube); i++)
        cube.values[i] =
            _i ? cube.values[i - i % pixels + i % pixels % 13] : cube.values[i] * (i % pixels % 97 ? 0.5 : 1);
    ph_spectra *targets = ph_atdca(image_of(cube, PH_F64), _i ? 11 : 20);
    assert_targets(cube, targets);
    ph_spectra_free(targets);
}
END_TEST

static const struct {
    int64_t radius, iterations, count;
    double share, angle;
} amees[] = {{1, 5, 4, 0.3, 0.1}, {2, 3, 6, 0.1, 0.02}, {4, 1, 3, 1, 0}, {1, 2, 5, 0.001, 0.05}};

START_TEST(amee_follows_its_definition)
{
    Grid cube = mixture(materials(5, 19, 5000), 30, true);
    ph_image mei;
    ph_amee_options options = {sizeof options,   amees[_i].count,
                               amees[_i].radius, amees[_i].iterations,
                               amees[_i].share,  true,
                               amees[_i].angle,  &mei};
    ph_spectra *found = ph_amee_with(image_of(cube, types[_i]), &options);
    Grid expected = oracle_mei(cube, options.radius, options.iterations);
    assert_close(table_of_spectra(found),
                 oracle_endmembers(cube, expected, options.count, options.share, options.angle), 1e-6, 0,
                 "endmembers");
    assert_close(grid_of(mei), expected, 1e-6, 0, "MEI");
    ck_assert(found->positions->value == ph_get_pixel(mei, found->positions->x, found->positions->y, 0));
    ph_spectra_free(found);
}
END_TEST

/* A scene that repeats has equal MEIs, and a window may be larger than the image. */
START_TEST(amee_breaks_ties_and_takes_any_radius)
{
    Grid cube = mixture(materials(5, 9, 5000), 30, true);
    Grid tiled = grid_new(_i ? 5 : 36, _i ? 4 : 24, 9);
    for (int64_t i = 0, pixels = tiled.width * tiled.height; i < grid_size(tiled); i++)
        tiled.values[i] = *grid_at(cube, i % tiled.width % 6, 5 + i % pixels / tiled.width % 6, i / pixels);
    ph_amee_options options = {sizeof options, 2, _i ? 1000 : 1, 1, 0.05, true, 1};
    ph_image image = image_of(tiled, PH_I16);
    Grid expected = oracle_mei(tiled, _i ? 5 : 1, 1);
    assert_close(grid_of(ph_mei_with(image, &options)), expected, 1e-6, 0, "MEI");
    ph_spectra *found = ph_amee_with(image, &options);
    assert_close(table_of_spectra(found), oracle_endmembers(tiled, expected, _i ? 1 : 2, 0.05, 1), 1e-6, 0,
                 "means");
    ph_spectra_free(found);
}
END_TEST

START_TEST(amee_exchanges_no_halo_between_iterations)
{
    ph_image cube = image_of(grid_random(9, 150, 4, PH_U8, 0, 1), PH_U8);
    ph_image mei = ph_mei(cube);
    double before = ph_counter("halo_exchanges");
    ck_assert_int_eq(ph_compute(&mei, 1), 0);
    /* Only the cube needs one, and the image that says which pixels take part. */
    ck_assert_double_le(ph_counter("halo_exchanges") - before, 2);
    assert_close(grid_of(mei), oracle_mei(grid_of(cube), 1, 5), 1e-6, 0, "MEI");
}
END_TEST

/* The problem is convex, so these conditions hold at its minimum and nowhere else. */
static void assert_optimal(const double *pixel, Grid table, const double *a, ph_unmix_method method,
                           double residual)
{
    Grid error = grid_new(table.width, 1, 1);
    double gradient[MOST];
    double sum = 0;
    double multiplier = 0;
    for (int64_t b = 0; b < table.width; b++) {
        error.values[b] = pixel[b];
        for (int64_t k = 0; k < table.height; k++)
            error.values[b] -= a[k] * row_of(table, k)[b];
    }
    double power = dot(pixel, pixel, table.width);
    for (int64_t k = 0; k < table.height; k++) {
        gradient[k] = dot(error.values, row_of(table, k), table.width) / power;
        multiplier += method == PH_UNMIX_FULLY_CONSTRAINED ? a[k] * gradient[k] : 0;
        sum += a[k];
    }
    bool optimal = method != PH_UNMIX_FULLY_CONSTRAINED || fabs(sum - 1) < 1e-6;
    for (int64_t k = 0; k < table.height; k++) {
        bool is_free = method == PH_UNMIX_UNCONSTRAINED || a[k] > 0;
        optimal = optimal && (is_free ? fabs(gradient[k] - multiplier) : gradient[k] - multiplier) < 3e-7 &&
                  (is_free || a[k] == 0);
    }
    double root_mean_square = sqrt(dot(error.values, error.values, table.width) / (double)table.width);
    if (!optimal || !(fabs(residual / root_mean_square - 1) < 1e-4))
        ck_abort_msg("method %d: optimal %d, residual %g for %g", method, optimal, residual,
                     root_mean_square);
}

static void assert_unmixes(int64_t count, int64_t bands, double scale, ph_unmix_method method)
{
    Grid table = materials(count, bands, scale);
    Grid cube = mixture(table, 0.02 * scale, false);
    Grid pixels = table_of_cube(cube);
    ph_spectra *spectra = spectra_of(table);
    ph_image residual;
    ph_unmix_options options = {sizeof options, method, &residual};
    ph_image result = ph_unmix_with(image_of(cube, PH_F64), spectra, &options);
    Grid abundances = grid_of(result);
    Grid residuals = grid_of(residual);
    Grid by_pixel = table_of_cube(abundances);
    for (int64_t i = 0; i < PIXELS; i++)
        if (takes_part(i))
            assert_optimal(row_of(pixels, i), table, row_of(by_pixel, i), options.method,
                           residuals.values[i]);
        else
            ck_assert(isnan(abundances.values[i]) && isnan(residuals.values[i]));
    ck_assert_str_eq(ph_band_name(result, 0), "spectrum_1");
    ph_spectra_free(spectra);
}

static const struct {
    int64_t count;
    double scale;
} mixtures[] = {{1, 1}, {3, 1e-12}, {7, 1}, {19, 1e4}, {20, 1e15}, {40, 1}};

START_TEST(abundances_are_the_optimum)
{
    assert_unmixes(mixtures[_i / 3].count, 60, mixtures[_i / 3].scale, (ph_unmix_method)(_i % 3));
}
END_TEST

START_TEST(the_largest_solvers_find_the_optimum)
{
    assert_unmixes(_i ? MOST : 95, 150, 1, PH_UNMIX_FULLY_CONSTRAINED);
}
END_TEST

START_TEST(shade_is_an_endmember_when_the_sum_is_one)
{
    ph_spectra *spectra = ph_spectra_new((double[]){0, 0, 4, 0, 0, 8}, 3, 2);
    ph_image cube = ph_from_memory((float[]){1, 2}, 1, 1, 2, PH_F32);
    assert_close(grid_of(ph_unmix(cube, spectra)), (Grid){1, 1, 3, (double[]){0.5, 0.25, 0.25}}, 1e-7, 0,
                 "shade");
    ck_assert_double_eq_tol(ph_scale_against_spectra(cube, spectra), sqrt(5 / (80 / 3.0)), 1e-12);
    ph_spectra_free(spectra);
}
END_TEST

START_TEST(vca_and_osp_find_the_pure_pixels)
{
    Grid table = materials(5, 50, 1);
    ph_image cube = image_of(mixture(table, _i ? 1e-4 : 0, false), PH_F32);
    ph_spectra *found = ph_vca(cube, _i ? 0 : 5);
    Grid endmembers = table_of_spectra(found);
    Grid classes = grid_of(ph_classify_osp(cube, found));
    int seen = 0;
    ck_assert_int_eq(found->count, 5);
    for (int64_t k = 0; k < 5; k++) {
        int64_t pixel = found->positions[k].y * WIDTH + found->positions[k].x;
        ck_assert(pixel >= 100 && pixel < 105 && classes.values[pixel] == (double)k);
        ck_assert_double_lt(angle(row_of(endmembers, k), row_of(table, pixel - 100), 50), 6e-5);
        seen |= 1 << (pixel - 100);
    }
    ck_assert(seen == 31 && isnan(classes.values[ZEROS]));
    ph_spectra_free(found);
}
END_TEST

/* Takes the mean from each pixel that takes part. */
static Grid centre(Grid pixels, Grid mean)
{
    int64_t n = pixels.width;
    Grid covariance = grid_new(n, n, 1);
    for (int64_t i = 0; i < grid_size(pixels); i++)
        mean.values[i % n] += pixels.values[i] / (PIXELS - 2);
    for (int64_t i = 0; i < grid_size(pixels); i++)
        pixels.values[i] -= takes_part(i / n) ? mean.values[i % n] : 0;
    for (int64_t p = 0; p < PIXELS; p++)
        for (int64_t i = 0; i < n * n; i++)
            covariance.values[i] += row_of(pixels, p)[i / n] * row_of(pixels, p)[i % n] / (PIXELS - 2);
    return covariance;
}

START_TEST(pca_diagonalises_the_covariance_and_can_be_undone)
{
    enum { BANDS = 24 };
    Grid cube = mixture(materials(4, BANDS, 5000), 20, true);
    for (int64_t i = 0; i < PIXELS; i++)
        grid_at(cube, 0, 0, 5)[i] = i == ZEROS ? 0 : 77;
    Grid pixels = table_of_cube(cube);
    Grid covariance = centre(pixels, grid_new(BANDS, 1, 1));
    ph_image image = image_of(cube, types[_i]);
    ph_pca *pca = ph_fit_pca(image, 0);
    ck_assert_msg(pca, "%s", ph_error());
    Grid axes = table_of_spectra(pca->components);
    ph_image scores = ph_pca_transform(image, pca);
    double total = 0;
    for (int64_t k = 0; k < BANDS; k++) {
        for (int64_t b = 0; b < BANDS; b++) {
            ck_assert_double_eq_tol(dot(row_of(covariance, b), row_of(axes, k), BANDS),
                                    pca->variances[k] * row_of(axes, k)[b], 1e-12 * pca->variances[0]);
            ck_assert_double_eq_tol(dot(row_of(axes, b), row_of(axes, k), BANDS), b == k, 1e-13);
        }
        ck_assert(k == 0 || pca->variances[k] <= pca->variances[k - 1]);
        ck_assert_double_eq_tol(ph_get_pixel(scores, 7, 0, k), dot(row_of(pixels, 7), row_of(axes, k), BANDS),
                                0.01);
        total += pca->variances[k];
    }
    ck_assert_double_eq_tol(total / pca->total_variance, 1, 1e-12);
    for (int64_t b = 0; b < BANDS; b++)
        grid_at(cube, 0, 0, b)[ZEROS] = grid_at(cube, 0, 0, b)[NODATA] = NAN;
    assert_close(grid_of(ph_pca_inverse(scores, pca)), cube, 0.02, 0, "restored");
    assert_close(grid_of(ph_pca_inverse(ph_pick_bands(scores, (int64_t[]){0, 1, 2}, 3), pca)), cube, 120, 0,
                 "denoised");
    ph_pca_free(pca);
}
END_TEST

START_TEST(detectors_follow_their_formulas)
{
    enum { BANDS = 52 };
    Grid table = materials(2, BANDS, 5000);
    Grid cube = mixture(table, 20, true);
    Grid pixels = table_of_cube(cube);
    Grid raw = table_of_cube(cube);
    Grid mean = grid_new(BANDS, 1, 1);
    Grid covariance = centre(pixels, mean);
    ph_spectra *targets = spectra_of(table);
    ph_image image = image_of(cube, PH_I16);
    Grid rx = grid_of(ph_rx(image));
    Grid matched = grid_of(ph_matched_filter(image, targets));
    Grid ace = grid_of(ph_ace(image, targets));
    Grid angles = grid_of(ph_spectral_angle(image, targets));
    double target[BANDS], filter[BANDS], solved[BANDS];
    for (int b = 0; b < BANDS; b++)
        filter[b] = target[b] = row_of(table, 1)[b] - mean.values[b];
    solve(covariance, filter);
    for (int64_t i = 90; i < 110; i++) {
        solve(covariance, memcpy(solved, row_of(pixels, i), sizeof solved));
        double distance = dot(solved, row_of(pixels, i), BANDS);
        double response = dot(filter, row_of(pixels, i), BANDS) / dot(filter, target, BANDS);
        ck_assert_double_eq_tol(rx.values[i] / distance, 1, 1e-6);
        ck_assert_double_eq_tol(matched.values[PIXELS + i], response, 1e-6);
        ck_assert_double_eq_tol(ace.values[PIXELS + i],
                                response * response * dot(filter, target, BANDS) / distance, 1e-6);
        ck_assert_double_eq_tol(angles.values[PIXELS + i], angle(row_of(raw, i), row_of(table, 1), BANDS),
                                1e-7);
    }
    for (int64_t i = 0; i < PIXELS; i++)
        ck_assert_int_eq(isnan(rx.values[i]) + isnan(matched.values[i]) + isnan(ace.values[i]) +
                                 isnan(angles.values[i]) !=
                             0,
                         !takes_part(i));
    ph_image with_constant = ph_stack((ph_image[]){image, ph_integer(0)}, 2);
    assert_close(grid_of(ph_rx(with_constant)), rx, 0, 1e-6, "RX with a constant band");
    ph_spectra_free(targets);
}
END_TEST

static void assert_refused(bool succeeded, const char *cause)
{
    ck_assert_msg(!succeeded, "no refusal: %s", cause);
    assert_error(ph_error(), cause);
}

START_TEST(bad_cubes_are_refused)
{
    ph_image cube = image_of(mixture(materials(3, 12, 1), 0, false), PH_F32);
    ph_image nothing = ph_constant(5, 4, 12, PH_I16, _i ? 0 : NAN);
    ph_image uniform = ph_constant(5, 4, 12, PH_U8, 3);
    assert_refused(ph_atdca(cube, 4), "rank is only 3");
    assert_refused(ph_vca(cube, 5), "rank allows only 3");
    assert_refused(ph_atdca(cube, 13), "12 bands");
    assert_refused(ph_atdca(nothing, 2), "no pixel to work on");
    assert_refused(ph_fit_pca(nothing, 2), "no pixel to work on");
    assert_refused(ph_hysime(uniform) >= 0, "the same spectrum");
    assert_refused(ph_amee_with(uniform, &(ph_amee_options){sizeof(ph_amee_options), 2}), "no endmembers");
    assert_refused(ph_amee_with(cube, &(ph_amee_options){sizeof(ph_amee_options), .share = 2}), "share");
    assert_refused(ph_amee(ph_load("absent.bsq")), "absent.bsq");
    assert_error(ph_image_error(ph_rx(uniform)), "the same spectrum");
    ck_assert_int_eq(ph_save(uniform, scratch_path("gone.tif")), 0);
    ph_image gone = ph_load(scratch_path("gone.tif"));
    ck_assert_int_eq(remove(scratch_path("gone.tif")), 0);
    ck_assert_int_eq(ph_hysime(gone), -1);
    const char *cause = ph_error();
    assert_error(cause, "gone.tif");
    ck_assert_msg(!strstr(cause, "ph_compute"), "%s names an inner call", cause);
    assert_error(ph_image_error(ph_mei(ph_load("absent.bsq"))), "absent.bsq");
}
END_TEST

START_TEST(bad_spectra_are_refused)
{
    ph_image cube = ph_constant(2, 2, 3, PH_F32, 1);
    ph_spectra *spectra = ph_spectra_new((double[]){1, 2, 3, 3, 2, 5, 2, 2, 4}, 3, 3);
    ck_assert_int_eq(ph_name_spectrum(spectra, 2, "blend"), 0);
    assert_error(ph_image_error(ph_unmix(cube, spectra)), "dependent: blend");
    assert_error(ph_image_error(ph_classify_osp(cube, spectra)), "dependent: blend");
    assert_error(ph_image_error(ph_ace(ph_band(cube, 0), spectra)), "have 3 bands, but the cube has 1");
    assert_error(ph_image_error(ph_unmix(cube, NULL)), "no spectra");
    memset(spectra->values, 0, 3 * sizeof(double));
    assert_error(ph_image_error(ph_spectral_angle(cube, spectra)), "spectrum_1 is all zeros");
    spectra->values[7] = NAN;
    assert_error(ph_image_error(ph_unmix(cube, spectra)), "blend is nan in band 2");
    assert_refused(ph_spectra_at(cube, &(ph_position){2, 0}, 1), "outside the cube");
    ph_spectra_free(spectra);
}
END_TEST

START_TEST(labels_and_places_reach_the_results)
{
    ph_image cube = ph_georeference(image_of(mixture(materials(2, 3, 1), 0.01, false), PH_F32),
                                    (double[]){5, 1, 0, 9, 0, -1}, NULL);
    cube = ph_name_bands(ph_set_wavelengths(cube, (double[]){0.4, 0.5, 0.6}, "um"),
                         (const char *[]){"b", "g", "r"});
    ph_spectra *found = ph_amee_with(cube, &(ph_amee_options){sizeof(ph_amee_options), 2});
    ph_pca *pca = ph_fit_pca(cube, 2);
    ck_assert(found && found->wavelengths[2] == 0.6 && !strcmp(found->wavelength_units, "um"));
    ck_assert(!strcmp(ph_band_name(cube, 1), "g") && !strcmp(found->names[1], "endmember_2"));
    const ph_image results[] = {ph_pca_inverse(ph_pca_transform(cube, pca), pca),
                                ph_mei(cube),
                                ph_unmix(cube, found),
                                ph_rx(cube),
                                ph_classify_osp(cube, found),
                                ph_spectral_angle(cube, found)};
    double transform[6];
    for (int i = 0; i < LENGTH(results); i++)
        ck_assert_msg(ph_geotransform(results[i], transform) && transform[3] == 9, "result %d", i);
    ck_assert(ph_wavelength(results[0], 1) == 0.5 && isnan(ph_wavelength(results[1], 0)));
    ph_pca_free(pca);
    ph_spectra_free(found);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, atdca_takes_the_longest_residuals, 0, LENGTH(types));
    tcase_add_loop_test(tests, atdca_is_right_when_it_skips_passes, 0, 2);
    tcase_add_loop_test(tests, amee_follows_its_definition, 0, LENGTH(amees));
    tcase_add_loop_test(tests, amee_breaks_ties_and_takes_any_radius, 0, 2);
    tcase_add_test(tests, amee_exchanges_no_halo_between_iterations);
    tcase_add_loop_test(tests, abundances_are_the_optimum, 0, 3 * LENGTH(mixtures));
    if (strcmp(ph_device(), "cpu") == 0) /* each rank would take up to half of a GPU's memory */
        tcase_add_loop_test(tests, the_largest_solvers_find_the_optimum, 0, 2);
    tcase_add_test(tests, shade_is_an_endmember_when_the_sum_is_one);
    tcase_add_loop_test(tests, vca_and_osp_find_the_pure_pixels, 0, 2);
    tcase_add_loop_test(tests, pca_diagonalises_the_covariance_and_can_be_undone, 0, 2);
    tcase_add_test(tests, detectors_follow_their_formulas);
    tcase_add_loop_test(tests, bad_cubes_are_refused, 0, 2);
    tcase_add_test(tests, bad_spectra_are_refused);
    tcase_add_test(tests, labels_and_places_reach_the_results);
}

int main(void)
{
    return run_tests("hyperspectral methods", add_tests);
}
