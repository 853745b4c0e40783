/* Loops under a PHORUS_MEMORY of 1M, which holds two of these images. */
#include "support.h"

#include <sys/resource.h>

enum { SIDE = 256, STEPS = 400 };

static float frame[SIDE * SIDE];
static long peak_at_start;

static long peak_kibibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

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

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_loop_stays_linear_when_the_budget_is_full);
    tcase_add_loop_test(tests, a_running_sum_does_not_hold_all_its_frames, 0, 2);
}

int main(void)
{
    return run_tests("budget", add_tests);
}
