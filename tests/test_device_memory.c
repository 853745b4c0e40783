/* On the 64 MiB of mock_device.c. */
#include "support.h"

enum { WIDTH = 4096, ROWS_IN_A_MEBIBYTE = 64 };

static ph_image stored_ramp(int64_t mebibytes)
{
    ph_image ramp = ph_x_coordinates(ph_constant(WIDTH, mebibytes * ROWS_IN_A_MEBIBYTE, 1, PH_U8, 0));
    if (ph_compute(&ramp, 1))
        ck_abort_msg("%s", ph_error());
    return ramp;
}

START_TEST(an_image_larger_than_the_device_passes_through_it)
{
    ph_image blur = ph_gauss(ph_cast(stored_ramp(100), PH_F32), 1);
    ck_assert(ph_mean(ph_gt(blur, ph_reduce(blur, PH_MEAN))) == 0.5);
}
END_TEST

START_TEST(a_turn_pushes_other_images_out)
{
    ph_image other = stored_ramp(40);
    ck_assert(ph_maximum(ph_transpose(stored_ramp(36))) == WIDTH - 1);
    ck_assert(ph_mean(other) == (WIDTH - 1) / 2.0);
}
END_TEST

START_TEST(a_turn_that_cannot_fit_is_an_ordinary_error)
{
    ph_image ramp = stored_ramp(70);
    ck_assert(isnan(ph_maximum(ph_transpose(ramp))));
    assert_error(ph_error(), "out of GPU memory");
    ck_assert(ph_maximum(ramp) == WIDTH - 1);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_image_larger_than_the_device_passes_through_it);
    tcase_add_test(tests, a_turn_pushes_other_images_out);
    tcase_add_test(tests, a_turn_that_cannot_fit_is_an_ordinary_error);
}

int main(void)
{
    return run_tests("device memory", add_tests);
}
