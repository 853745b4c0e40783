/* More than 2^31 pixels. It takes minutes and up to 40 GB of memory or disk, so CTest leaves it out. */
#include "support.h"

enum { WIDTH = 51200, HEIGHT = 45000, LAST_X = WIDTH - 2, LAST_Y = HEIGHT - 2 };
static const double pixels = (double)WIDTH * HEIGHT;

/* Each row holds 0 to 127 equally often, but for one pixel of 200. */
static ph_image ramps(void)
{
    ph_image blank = ph_constant(WIDTH, HEIGHT, 1, PH_U8, 0);
    ph_image image =
        ph_cast(ph_bit_and(ph_add(ph_x_coordinates(blank), ph_y_coordinates(blank)), 127), PH_U8);
    return ph_cache(ph_set_pixel(image, LAST_X, LAST_Y, 0, 200));
}

static const double total = 63.5 * WIDTH * HEIGHT + 200 - (LAST_X + LAST_Y) % 128;

START_TEST(reductions)
{
    ph_image image = ramps();
    ph_position found;
    ck_assert(ph_count_valid(image) == pixels && ph_sum(image) == total);
    ck_assert_int_eq(ph_argmax(image, &found), 0);
    ck_assert(found.x == LAST_X && found.y == LAST_Y);
    ck_assert(ph_sum(ph_histogram(image, (ph_bins){1, 0, 255})) == pixels);
    ck_assert(ph_percentile(image, 99.9) == 127);
}
END_TEST

START_TEST(neighbourhoods_and_geometry)
{
    ph_image image = ramps();
    ck_assert(ph_sum(ph_eq(ph_dilate(image, 3), 200)) == 9);
    ck_assert(ph_get_pixel(ph_transpose(image), LAST_Y, LAST_X, 0) == 200);
    ck_assert(ph_sum(ph_take(image, ph_constant(1, 1, 1, PH_I64, (double)LAST_Y * WIDTH + LAST_X))) == 200);
}
END_TEST

START_TEST(propagation)
{
    ph_image image = ramps();
    ck_assert(ph_maximum(ph_summed_area(image)) == total);
    ck_assert(ph_maximum(ph_distance_transform(ph_lt(image, 200))) == (float)hypot(LAST_X, LAST_Y));
    int64_t diagonals = (WIDTH + HEIGHT - 2) / 128;
    ck_assert(ph_maximum(ph_components(ph_eq(image, 127))) == (double)diagonals);
}
END_TEST

START_TEST(a_file_beyond_4_gigabytes)
{
    const char *path = scratch_path("large.tif");
    ck_assert_int_eq(ph_save(ph_cast(ramps(), PH_U16), path), 0);
    ck_assert(ph_sum(ph_load(path)) == total);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, reductions);
    tcase_add_test(tests, neighbourhoods_and_geometry);
    tcase_add_test(tests, propagation);
    tcase_add_test(tests, a_file_beyond_4_gigabytes);
}

int main(void)
{
    return run_tests("large", add_tests);
}
