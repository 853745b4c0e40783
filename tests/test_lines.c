/* Line detection, on drawn lines and on the photograph that comes with the project. */
#include "reference.h"

static ph_image retina(void)
{
    ph_warp_options part = {.size = sizeof part, .width = 1411, .height = 300}; /* with black at both ends */
    return ph_rotate_with(ph_band(ph_load(RETINA), 1), 0, &part);
}

/* A line of Gaussian profile through the centre of a grey 161 x 121 image. */
static Grid drawn_line(double angle, double width, double depth)
{
    Grid grid = grid_new(161, 121, 1);
    for (int64_t y = 0; y < grid.height; y++)
        for (int64_t x = 0; x < grid.width; x++) {
            double across = (double)(y - 60) * cos(angle) - (double)(x - 80) * sin(angle);
            *grid_at(grid, x, y, 0) = (float)(100 + depth * exp(-0.5 * pow(across / width, 2)));
        }
    return grid;
}

static double at_centre(ph_image image)
{
    return *grid_at(grid_of(image), 80, 60, 0);
}

START_TEST(conv2d_equals_the_reference_on_a_photograph)
{
    assert_lines_match_reference(retina(), 300);
}
END_TEST

START_TEST(convrot_correlates_with_conv2d)
{
    ph_lines_options options = {.size = sizeof options, .method = PH_LINES_CONVROT};
    ck_assert_double_gt(correlation(grid_of(ph_lines_with(retina(), &options)), grid_of(ph_lines(retina()))),
                        0.95);
}
END_TEST

START_TEST(the_options_and_the_winners_follow_the_definition)
{
    static const ph_line_scale scales[] = {{4, 1}, {2, 1.5}, {8, 2.5}};
    Grid input = grid_random(120, 100, 1, PH_U8, 0, 3);
    ph_image results[3];
    ph_lines_options options = {.size = sizeof options,
                                .polarity = (ph_polarity)_i,
                                .orientations = 5,
                                .scales = scales,
                                .scale_count = 3,
                                .floor = 0.4,
                                .orientation = &results[1],
                                .scale = &results[2]};
    results[0] = ph_lines_with(image_of(input, PH_U8), &options);
    ck_assert_int_eq(ph_compute(results, 3), 0);
    Grid response = grid_of(results[0]);
    Grid orientation = grid_of(results[1]);
    Grid scale = grid_of(results[2]);
    LineFilters filters = reference_line_filters(input, &options);
    for (int64_t i = 0; i < grid_size(input); i += 37) {
        double best = reference_lines_at(input, &filters, i % 120, i / 120);
        double winner =
            reference_line_response(input, &filters, i % 120, i / 120,
                                    lround(orientation.values[i] * 5 / PH_PI), (size_t)scale.values[i]);
        ck_assert_double_eq_tol(response.values[i], best, 1e-4);
        ck_assert_double_eq_tol(winner, best, 1e-4);
    }
}
END_TEST

START_TEST(both_methods_find_a_drawn_line)
{
    static const ph_line_scale scales[] = {{5, 1}, {5, 4}};
    ph_image orientation = {0};
    ph_image scale = {0};
    ph_lines_options options = {.size = sizeof options,
                                .method = (ph_lines_method)_i,
                                .polarity = PH_POLARITY_DARK,
                                .orientations = 12,
                                .scales = scales,
                                .scale_count = 2,
                                .orientation = &orientation,
                                .scale = &scale};
    for (int wide = 0; wide < 2; wide++) {
        double angle = (wide ? 8 : 2) * PH_PI / 12;
        ck_assert_double_gt(
            at_centre(ph_lines_with(image_of(drawn_line(angle, wide ? 6 : 1, -50), PH_F32), &options)), 0.1);
        ck_assert_double_eq_tol(at_centre(orientation), angle, 1e-6);
        ck_assert(at_centre(scale) == wide);
    }
    ph_image bright = image_of(drawn_line(1, 1, 50), PH_F32);
    ck_assert_double_lt(at_centre(ph_lines_with(bright, &options)), 0.01);
    options.polarity = PH_POLARITY_BRIGHT;
    ck_assert_double_gt(at_centre(ph_lines_with(bright, &options)), 0.1);
}
END_TEST

START_TEST(a_mask_makes_nodata_and_changes_nothing_else)
{
    ph_image image = image_of(drawn_line(1, 2, -50), PH_F32);
    ph_image orientation = {0};
    ph_lines_options options = {.size = sizeof options, .orientations = 2};
    ph_image whole = ph_lines_with(image, &options);
    options.mask = ph_lt(image, 99);
    options.orientation = &orientation;
    assert_same_bits(ph_lines_with(image, &options), ph_mask(whole, options.mask));
    ck_assert(ph_count_valid(orientation) == ph_sum(options.mask));
}
END_TEST

START_TEST(a_black_image_has_no_lines)
{
    ph_lines_options options = {.size = sizeof options, .method = (ph_lines_method)_i, .orientations = 2};
    ph_image response = ph_lines_with(ph_constant(200, 100, 1, PH_U8, 0), &options);
    ck_assert(ph_maximum(response) == 0 && ph_count_valid(response) == 20000);
}
END_TEST

START_TEST(bad_options_are_refused)
{
    ph_image image = ph_constant(20, 10, 1, PH_U8, 1);
    ph_image scale = {0};
    const struct {
        ph_lines_options options;
        const char *part;
    } cases[] = {
        {{.orientations = -1}, "-1 orientations"},
        {{.orientations = INT64_MAX}, "65536"},
        {{.floor = NAN}, "floor is nan"},
        {{.method = 2}, "not a method"},
        {{.polarity = 3}, "not a polarity"},
        {{.scale_count = 1}, "NULL"},
        {{.scales = &(ph_line_scale){3, -1}, .scale_count = 1}, "3x-1"},
        {{.scales = &(ph_line_scale){3, 1e6}, .scale_count = 1}, "limit"},
        {{.mask = ph_constant(10, 20, 1, PH_U8, 1)}, "10 x 20 and 20 x 10"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        ph_lines_options options = cases[i].options;
        options.size = sizeof options;
        options.scale = &scale;
        assert_error(ph_image_error(ph_lines_with(image, &options)), cases[i].part);
        assert_error(ph_image_error(scale), cases[i].part);
    }
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, conv2d_equals_the_reference_on_a_photograph);
    tcase_add_test(tests, convrot_correlates_with_conv2d);
    tcase_add_loop_test(tests, the_options_and_the_winners_follow_the_definition, 0, 3);
    tcase_add_loop_test(tests, both_methods_find_a_drawn_line, 0, 2);
    tcase_add_test(tests, a_mask_makes_nodata_and_changes_nothing_else);
    tcase_add_loop_test(tests, a_black_image_has_no_lines, 0, 2);
    tcase_add_test(tests, bad_options_are_refused);
}

int main(void)
{
    return run_tests("lines", add_tests);
}
