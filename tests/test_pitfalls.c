/* Faults that are common in tools of this kind. Those of files are in test_files.c, and that of recompiling
 * in test_gpu_compiler.c. */
#include "reference.h"

#include <sys/resource.h>

static Grid box_of(int64_t side)
{
    Grid kernel = grid_new(side, side, 1);
    for (int64_t i = 0; i < grid_size(kernel); i++)
        kernel.values[i] = 1;
    return kernel;
}

/* The input is computed, so that it lies in strips and not at the driver. */
static void assert_box_sum(int64_t height, int64_t side, ph_border border)
{
    Grid input = grid_random(6, height, 1, PH_U8, 0, 1);
    ph_image strips = ph_max(image_of(input, PH_U8), 0);
    ck_assert_int_eq(ph_compute(&strips, 1), 0);
    ph_filter_options options = {.size = sizeof options, .border = border};
    assert_close(grid_of(ph_box_sum_with(strips, side, side, &options)),
                 reference_convolve(input, box_of(side), &options), 0, 0, "box sum");
}

START_TEST(a_halo_deeper_than_a_strip_or_than_the_image)
{
    assert_box_sum(20, 15, (ph_border)_i);
    assert_box_sum(20, 101, (ph_border)_i);
}
END_TEST

START_TEST(a_wrap_border_across_ranks)
{
    assert_box_sum(700, 3, PH_BORDER_WRAP);
}
END_TEST

START_TEST(more_ranks_than_rows)
{
    assert_box_sum(1, 3, PH_BORDER_MIRROR);
    ph_image row = ph_from_memory((uint8_t[]){0, 5, 3, 0, 9}, 5, 1, 1, PH_U8);
    ck_assert(ph_maximum(ph_components(row)) == 2 && ph_sum(ph_distance_transform(row)) == 3);
    ck_assert(ph_median(row) == 3 && ph_maximum(ph_summed_area(ph_transpose(row))) == 17);
    ck_assert(ph_sum(ph_histogram(row, (ph_bins){2, 1, 9})) == 3);
    ck_assert_int_eq(ph_save(ph_dilate(row, 3), scratch_path("row.tif")), 0);
    ck_assert(ph_sum(ph_load(scratch_path("row.tif"))) == 5 + 5 + 5 + 9 + 9);
}
END_TEST

START_TEST(coordinates_past_32767)
{
    enum { LONG = 70000, FAR = 66001 };
    int64_t x = _i ? FAR : 1;
    int64_t y = _i ? 1 : FAR;
    ph_image blank = ph_constant(_i ? LONG : 3, _i ? 3 : LONG, 1, PH_U8, 0);
    ph_image dot = ph_set_pixel(blank, x, y, 0, 1);
    ph_image columns = ph_x_coordinates(blank);
    ph_image rows = ph_y_coordinates(blank);
    ph_position found;
    ck_assert_int_eq(ph_argmax(ph_gauss(dot, 0.5), &found), 0);
    ck_assert(found.x == x && found.y == y);
    ck_assert(ph_get_pixel(ph_transpose(dot), y, x, 0) == 1);
    ck_assert(ph_get_pixel(ph_translate(dot, _i * 0.25, !_i * 0.25), x, y, 0) == 0.75);
    ck_assert(ph_get_pixel(ph_remap(dot, ph_add(columns, _i * 0.25), ph_add(rows, !_i * 0.25)), x, y, 0) ==
              0.75);
    ck_assert(ph_maximum(ph_distance_transform(ph_not(dot))) == (float)hypot(FAR, 1));
}
END_TEST

START_TEST(an_iteration_that_uses_its_input_twice)
{
    Grid expected = grid_random(9, 30, 1, PH_F64, 0, 2);
    ph_image image = image_of(expected, PH_F64);
    double before = ph_counter("operations");
    for (int step = 0; step < 60; step++) {
        image = ph_mul(ph_add(image, ph_box_mean(image, 3)), 0.5);
        Grid sums = reference_convolve(expected, box_of(3), &(ph_filter_options){0});
        for (int64_t i = 0; i < grid_size(sums); i++)
            sums.values[i] = (expected.values[i] + sums.values[i] / 9) / 2;
        expected = sums;
    }
    assert_close(grid_of(image), expected, 1e-8, 0, "60 steps");
    ck_assert_double_lt(ph_counter("operations") - before, 60 * 10);
}
END_TEST

/* With fewer descriptors than files. */
START_TEST(six_hundred_files_in_one_expression)
{
    enum { COUNT = 600 };
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, before.rlim_max}), 0);
    static char names[COUNT][8];
    static char formula[COUNT * 8];
    const char *name_list[COUNT];
    ph_image images[COUNT];
    const char *paths[] = {scratch_path("one.tif"), scratch_path("two.tif")};
    for (int k = 0; k < 2; k++)
        ck_assert_int_eq(ph_save(ph_constant(9, 8, 1, PH_U8, k + 1), paths[k]), 0);
    for (int i = 0, length = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "in%d", i);
        length += sprintf(formula + length, "%s%s", i ? "+" : "", name_list[i] = names[i]);
        images[i] = ph_load(paths[i % 2]);
    }
    ph_image total = ph_expr(formula, name_list, images, COUNT);
    ck_assert_int_eq(ph_save_all((ph_image[]){total, images[0]},
                                 (const char *[]){scratch_path("total.tif"), paths[0]}, 2, NULL),
                     0);
    setrlimit(RLIMIT_NOFILE, &before);
    ck_assert(ph_mean(ph_load(scratch_path("total.tif"))) == 1.5 * COUNT);
}
END_TEST

START_TEST(an_integer_box_mean_of_ones_is_exactly_1)
{
    static const int64_t sides[] = {3, 7, 10, 49};
    ph_image ones = ph_max(image_of(grid_new(60, 50, 1), PH_U8), 1);
    ph_image mean = ph_box_mean(ones, sides[_i]);
    ck_assert(ph_minimum(mean) == 1 && ph_maximum(mean) == 1);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_halo_deeper_than_a_strip_or_than_the_image, PH_BORDER_MIRROR,
                        PH_BORDER_CONSTANT + 1);
    tcase_add_test(tests, a_wrap_border_across_ranks);
    tcase_add_test(tests, more_ranks_than_rows);
    tcase_add_loop_test(tests, coordinates_past_32767, 0, 2);
    tcase_add_test(tests, an_iteration_that_uses_its_input_twice);
    tcase_add_test(tests, six_hundred_files_in_one_expression);
    tcase_add_loop_test(tests, an_integer_box_mean_of_ones_is_exactly_1, 0, 4);
}

int main(void)
{
    return run_tests("pitfalls", add_tests);
}
