/* Memory that holds no image, under a PHORUS_MEMORY of 64M and with 128 threads. */
#include "support.h"

static long peak_mebibytes(void)
{
    return peak_kibibytes() >> 10;
}

static void store_images(int count, int64_t rows)
{
    static uint8_t pixels[1 << 20];
    for (int i = 0; i < count; i++)
        ck_assert(!ph_failed(ph_from_memory(pixels, 1024, rows, 1, PH_U8)));
}

START_TEST(freed_blocks_give_way_to_small_images)
{
    long before = peak_mebibytes();
    ph_image large = ph_x_coordinates(ph_constant(3000, 3000, 1, PH_U8, 0));
    ck_assert_int_eq(ph_compute(&large, 1), 0);
    ph_scope scope = ph_scope_begin();
    store_images(60, 64);
    ph_scope_end(scope);
    ph_free(large);
    store_images(48, 900);
    ck_assert_int_lt(peak_mebibytes() - before, 64);
}
END_TEST

START_TEST(many_threads_take_narrower_strips)
{
    long before = peak_mebibytes();
    ph_warp_options back = {.size = sizeof back, .width = 600, .height = 5000};
    ph_image turned = ph_rotate(ph_noise_uniform(ph_constant(back.width, back.height, 1, PH_U8, 0), 1), -0.8);
    ph_image result = ph_rotate_with(ph_gauss(ph_gauss(ph_gauss(turned, 3), 3), 3), 0.8, &back);
    ck_assert_int_eq(ph_compute(&result, 1), 0);
    ck_assert_int_lt(peak_mebibytes() - before, 100);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, freed_blocks_give_way_to_small_images);
    tcase_add_test(tests, many_threads_take_narrower_strips);
}

int main(void)
{
    return run_tests("spare memory", add_tests);
}
