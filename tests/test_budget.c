/* Under a PHORUS_MEMORY of 1M, which holds two frames. */
#include "support.h"

enum { SIDE = 256, STEPS = 400 };

static float frame[SIDE * SIDE];
static long peak_at_start;

static ph_image first_frame(void)
{
    for (int i = 0; i < LENGTH(frame); i++)
        frame[i] = (float)(i % 3);
    ph_image image = ph_from_memory(frame, SIDE, SIDE, 1, PH_F32);
    ck_assert_int_eq(ph_save(image, scratch_path("frame.tif")), 0);
    peak_at_start = peak_kibibytes();
    return image;
}

/* Holding every step's image would take 100 MiB. */
static void assert_steps_were_not_held(void)
{
    ck_assert_int_lt(peak_kibibytes() - peak_at_start, 30 << 10);
}

START_TEST(a_loop_stays_linear_when_the_budget_is_full)
{
    ph_image state = first_frame();
    ph_image total = state;
    double before = ph_counter("operations");
    for (int i = 0; i < STEPS; i++) {
        ph_scope scope = ph_scope_begin();
        ph_assign(&state, ph_add(ph_mul(state, 0.5), 1.0));
        ph_assign(&total, ph_add(total, state));
        ck_assert(ph_mean(ph_abs(state)) <= 2);
        ph_scope_end(scope);
    }
    ck_assert(ph_maximum(total) == 2 * (STEPS + 1));
    ck_assert_double_lt(ph_counter("operations") - before, 20 * STEPS);
    assert_steps_were_not_held();
}
END_TEST

START_TEST(a_running_sum_does_not_hold_all_its_frames)
{
    ph_image total = first_frame();
    const char *path = scratch_path("frame.tif");
    for (int i = 0; i < STEPS; i++) {
        ph_scope scope = ph_scope_begin();
        ph_assign(&total, ph_add(total, _i ? ph_load(path) : ph_from_memory(frame, SIDE, SIDE, 1, PH_F32)));
        ph_scope_end(scope);
    }
    ck_assert(ph_maximum(total) == 2 * (STEPS + 1));
    assert_steps_were_not_held();
}
END_TEST

/* 128 MiB, with a known sum. */
static ph_image large_ramp(void)
{
    first_frame();
    return ph_cast(ph_x_coordinates(ph_constant(4096, 8192, 1, PH_U8, 0)), PH_F32);
}

START_TEST(a_pipeline_from_file_to_file_streams)
{
    ck_assert_int_eq(ph_save(large_ramp(), scratch_path("ramp.tif")), 0);
    ph_image blur = ph_gauss(ph_load(scratch_path("ramp.tif")), 1);
    ck_assert_int_eq(ph_save(ph_gt(blur, ph_reduce(blur, PH_MEAN)), scratch_path("half.tif")), 0);
    ck_assert(ph_mean(ph_load(scratch_path("half.tif"))) == 0.5);
    assert_steps_were_not_held();
}
END_TEST

START_TEST(a_stored_image_spills)
{
    ph_image ramp = large_ramp();
    ck_assert_int_eq(ph_compute(&ramp, 1), 0);
    ck_assert(ph_mean(ph_flip_y(ph_add(ramp, ph_flip_x(ramp)))) == 4095);
    assert_steps_were_not_held();
}
END_TEST

START_TEST(a_turn_of_a_spilled_image_maps_little_of_it)
{
    ph_image ramp = large_ramp();
    ck_assert(ph_maximum(_i ? ph_transpose(ramp) : ph_rotate(ramp, PH_PI / 2)) == 4095);
    assert_steps_were_not_held();
}
END_TEST

/* Each file's row of tiles takes 16 MiB. */
START_TEST(many_tiled_files_are_not_all_open_at_once)
{
    const char *path = scratch_path("tiled.tif");
    const char *const tiled[] = {"TILED=YES", "BLOCKYSIZE=1024", "COMPRESS=PACKBITS", NULL};
    ph_save_options options = {.size = sizeof options, .creation_options = tiled};
    ck_assert_int_eq(ph_save_with(ph_constant(4096, 1024, 1, PH_F32, 0), path, &options), 0);
    ph_image total = ph_number(1);
    first_frame();
    for (int i = 0; i < 12; i++)
        total = ph_add(total, ph_load(path));
    ck_assert(ph_mean(total) == 1);
    ck_assert_int_lt(peak_kibibytes() - peak_at_start, 80 << 10);
}
END_TEST

START_TEST(a_scratch_folder_that_is_missing_is_named)
{
    ph_image ramp = large_ramp();
    setenv("PHORUS_SCRATCH", scratch_path("absent"), 1);
    ck_assert_int_eq(ph_compute(&ramp, 1), 1);
    assert_error(ph_error(), "absent (PHORUS_SCRATCH)");
    unsetenv("PHORUS_SCRATCH");
    ck_assert(ph_maximum(ramp) == 4095);
}
END_TEST

/* 64 MiB, all in one row of tiles. Each sample tells where it lies. */
static ph_image large_cube(void)
{
    enum { BANDS = 128 };
    float offsets[BANDS];
    for (int band = 0; band < BANDS; band++)
        offsets[band] = (float)band / BANDS;
    ph_image grid = ph_constant(520, 252, 1, PH_U8, 0);
    ph_image places = ph_cast(ph_add(ph_x_coordinates(grid), ph_mul(ph_y_coordinates(grid), 520)), PH_F32);
    return ph_add(places, ph_reduce_per_band(ph_from_memory(offsets, 1, 1, BANDS, PH_F32), PH_MEAN));
}

START_TEST(a_tiled_cube_is_written_and_read_within_the_budget)
{
    first_frame();
    const char *creation[] = {"TILED=YES", "COMPRESS=PACKBITS", NULL};
    ph_save_options options = {.size = sizeof options, .creation_options = creation};
    ck_assert_int_eq(ph_save_with(large_cube(), scratch_path("cube.tif"), &options), 0);
    ck_assert(ph_sum(ph_eq(ph_load(scratch_path("cube.tif")), large_cube())) == 520 * 252 * 128);
    ck_assert_int_lt(peak_kibibytes() - peak_at_start, 60 << 10);
}
END_TEST

START_TEST(a_window_of_an_interleaved_cube_is_read_through_the_temporary_file)
{
    const char *creation[] = {"TILED=YES", "COMPRESS=PACKBITS", "INTERLEAVE=PIXEL", "BLOCKYSIZE=208", NULL};
    ph_save_options options = {.size = sizeof options, .creation_options = creation};
    ck_assert_int_eq(ph_save_with(large_cube(), scratch_path("mixed.tif"), &options), 0);
    ph_load_options window = {.size = sizeof window, .x = 70, .y = 9, .width = 440, .height = 240};
    ph_image part = ph_load_with(scratch_path("mixed.tif"), &window);
    ph_image expected = ph_crop(large_cube(), 70, 9, 440, 240);
    ck_assert(ph_sum(ph_eq(part, expected)) == 440 * 240 * 128);
    ck_assert(ph_sum(ph_eq(ph_band(part, 99), ph_band(expected, 99))) == 440 * 240);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_loop_stays_linear_when_the_budget_is_full);
    tcase_add_loop_test(tests, a_running_sum_does_not_hold_all_its_frames, 0, 2);
    tcase_add_test(tests, a_pipeline_from_file_to_file_streams);
    tcase_add_test(tests, a_stored_image_spills);
    tcase_add_loop_test(tests, a_turn_of_a_spilled_image_maps_little_of_it, 0, 2);
    tcase_add_test(tests, many_tiled_files_are_not_all_open_at_once);
    tcase_add_test(tests, a_scratch_folder_that_is_missing_is_named);
    tcase_add_test(tests, a_tiled_cube_is_written_and_read_within_the_budget);
    tcase_add_test(tests, a_window_of_an_interleaved_cube_is_read_through_the_temporary_file);
}

int main(void)
{
    return run_tests("budget", add_tests);
}
