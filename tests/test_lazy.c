/* What the planner saves, as its counters show. */
#include "reference.h"

static double counted[8];
static const char *const names[] = {"operations", "stages",     "plans",          "scatters",
                                    "gathers",    "broadcasts", "halo_exchanges", "bytes_to_device"};

static void start_counting(void)
{
    for (int i = 0; i < LENGTH(names); i++)
        counted[i] = ph_counter(names[i]);
}

static int64_t since(const char *name)
{
    int i = 0;
    while (strcmp(names[i], name) != 0)
        i++;
    return (int64_t)(ph_counter(name) - counted[i]);
}

static ph_image noise(int64_t width, int64_t height)
{
    ph_image image = image_of(grid_random(width, height, 1, PH_F32, 0, 1), PH_F32);
    start_counting();
    return image;
}

static void compute(ph_image image)
{
    ck_assert_int_eq(ph_compute(&image, 1), 0);
}

static void read_back(ph_image image)
{
    Grid room = grid_new(ph_width(image), ph_height(image), 1);
    ck_assert_int_eq(ph_to_memory(image, room.values, (size_t)grid_size(room) * sizeof(double)), 0);
}

/* With one rank nothing moves. */
static void assert_transfers(int scatters, int halos, int broadcasts, int gathers)
{
    int64_t many = ph_rank_count() > 1;
    ck_assert_int_eq(since("scatters"), many * scatters);
    ck_assert_int_eq(since("halo_exchanges"), many * halos);
    ck_assert_int_eq(since("broadcasts"), many * broadcasts);
    ck_assert_int_eq(since("gathers"), many * gathers);
}

START_TEST(nothing_runs_until_a_result_needs_it)
{
    ph_image image = noise(64, 64);
    ph_gauss(ph_sqrt(image), 3);
    ph_image wanted = ph_add(image, 1);
    ck_assert_int_eq(since("plans"), 0);
    compute(wanted);
    ck_assert_int_eq(since("operations"), 1);
}
END_TEST

START_TEST(equal_operations_run_once)
{
    ph_image image = noise(64, 64);
    compute(ph_add(ph_mul(ph_gauss(image, 2), 3.0), ph_mul(ph_gauss(image, 2), 3.0)));
    ck_assert_int_eq(since("operations"), 4);
    start_counting();
    compute(ph_add(ph_gauss_derivative(image, 1, 2, 0, 0), ph_gauss_derivative(image, 1, 2, 0, 2)));
    ck_assert_int_eq(since("operations"), 4); /* the pass along x is shared */
}
END_TEST

START_TEST(a_chain_of_filters_is_one_stage_with_one_wide_halo)
{
    ph_image image = noise(100, 200);
    read_back(ph_gt(ph_abs(ph_gauss(ph_sub(ph_gauss(ph_mul(image, 2.0), 1), image), 2)), 0.5));
    ck_assert_int_eq(since("stages"), 1);
    assert_transfers(1, 0, 0, 1);
}
END_TEST

START_TEST(a_transfer_is_planned_only_when_no_copy_serves)
{
    ph_image partitioned = ph_add(noise(100, 200), 1);
    compute(partitioned);
    assert_transfers(1, 0, 0, 0);
    compute(ph_mul(partitioned, 2));
    ck_assert(ph_maximum(partitioned) == 301);
    assert_transfers(1, 0, 0, 0);
    compute(ph_gauss(partitioned, 2));
    compute(ph_gauss(partitioned, 1));
    assert_transfers(1, 1, 0, 0);
    read_back(partitioned);
    read_back(partitioned);
    assert_transfers(1, 1, 0, 1);
    compute(ph_rotate(partitioned, PH_PI / 2));
    compute(ph_rotate(partitioned, 1));
    compute(ph_gauss(partitioned, 7));
    assert_transfers(1, 1, 1, 1);
}
END_TEST

START_TEST(turns_and_back_take_one_halo_and_not_the_whole_image)
{
    ph_image partitioned = ph_add(noise(100, 600), 1);
    compute(partitioned);
    ph_warp_options back = {.size = sizeof back, .width = 100, .height = 600};
    double bytes = ph_counter("bytes_between_ranks");
    ph_image sum = partitioned;
    for (int k = 0; k < 3; k++)
        sum = ph_add(sum, ph_rotate_with(ph_gauss(ph_rotate(partitioned, -0.3 * k), 1), 0.3 * k, &back));
    compute(sum);
    assert_transfers(1, 1, 0, 0);
    double image_bytes = 100 * 600 * sizeof(float);
    ck_assert_double_le(ph_counter("bytes_between_ranks") - bytes, image_bytes / 4 * (double)ph_rank_count());
}
END_TEST

START_TEST(images_stay_on_the_device)
{
    ph_image image = noise(100, 200);
    compute(ph_add(image, 1));
    ck_assert((since("bytes_to_device") >= 80000) == (strcmp(ph_device(), "gpu") == 0));
    start_counting();
    compute(ph_add(image, 2));
    ck_assert_int_eq(since("bytes_to_device"), 0);
}
END_TEST

START_TEST(a_loop_of_filters_becomes_one_bank)
{
    ph_image image = noise(200, 300);
    ph_image best = ph_zeros_like(image, PH_F32);
    for (int k = 0; k < 4; k++)
        for (int s = 0; s < 8; s++) {
            double su = published_scales[s].along;
            double sv = published_scales[s].across;
            ph_image brightness = ph_max(ph_gauss_oriented(image, su, sv, k, 0, 0), 1.0);
            best = ph_max(best,
                          ph_mul(ph_absdiv(ph_gauss_oriented(image, su, sv, k, 0, 2), brightness), su * sv));
        }
    read_back(best);
    ck_assert(ph_maximum(best) > 0);
    ck_assert_int_eq(since("stages"), 2);
    assert_transfers(1, 0, 0, 1);
}
END_TEST

START_TEST(results_that_are_made_first_and_folded_later_are_not_all_stored)
{
    ph_image image = noise(200, 100);
    ph_image turned[12];
    for (int k = 0; k < LENGTH(turned); k++)
        turned[k] =
            ph_rotate_with(image, k, &(ph_warp_options){sizeof(ph_warp_options), .width = 50, .height = 50});
    ph_image best = turned[0];
    for (int k = 1; k < LENGTH(turned); k++)
        best = ph_max(ph_abs(best), ph_gauss(turned[k], 1));
    compute(best);
    ck_assert_int_eq(since("stages"), LENGTH(turned));
}
END_TEST

START_TEST(the_reductions_of_one_image_share_a_pass)
{
    ph_image image = ph_abs(noise(64, 64));
    ck_assert(ph_minimum(image) == 0 && ph_maximum(image) == 300 && ph_count_valid(image) == 4096);
    ck_assert_int_eq(since("plans"), 1);
}
END_TEST

START_TEST(cached_images_are_computed_once)
{
    ph_image blurred = ph_cache(ph_gauss(noise(64, 64), 2));
    compute(ph_abs(blurred));
    start_counting();
    compute(ph_neg(blurred));
    ck_assert_int_eq(since("operations"), 1);
}
END_TEST

START_TEST(a_loop_that_reads_a_number_each_step_stays_linear)
{
    ph_image state = noise(32, 32);
    for (int i = 0; i < 100; i++) {
        ph_scope scope = ph_scope_begin();
        ph_assign(&state, ph_add(ph_mul(state, 0.5), 1.0));
        ck_assert(ph_maximum(ph_abs(ph_sub(state, 2.0))) < 200);
        ph_scope_end(scope);
    }
    ck_assert_int_lt(since("operations"), 1000);
    ck_assert(ph_mean(state) == 2);
}
END_TEST

START_TEST(so_does_a_loop_of_lazy_reductions)
{
    ph_image state = noise(32, 32);
    for (int i = 0; i < 100; i++) {
        ph_scope scope = ph_scope_begin();
        ph_assign(&state, ph_div(ph_add(state, 1.0), ph_reduce(ph_abs(state), PH_MAXIMUM)));
        ph_scope_end(scope);
    }
    ck_assert_double_eq_tol(ph_mean(state), (1 + sqrt(5)) / 2, 1e-5);
    ck_assert_int_lt(since("operations"), 1000);
}
END_TEST

START_TEST(an_input_used_twice_at_each_step_is_not_expanded)
{
    ph_image image = noise(16, 16);
    ph_image result = image;
    for (int i = 0; i < 60; i++)
        result = ph_mul(ph_add(result, result), 0.5);
    compute(result);
    ck_assert_int_eq(since("operations"), 120);
    assert_same_bits(result, image);
}
END_TEST

START_TEST(a_very_long_chain_overflows_no_stack_and_flushes_by_itself)
{
    const double zero = 0;
    const int steps = (1 << 20) + 10;
    ph_image sum = ph_from_memory(&zero, 1, 1, 1, PH_F64);
    ph_image one = ph_number(1);
    start_counting();
    for (int i = 0; i < steps; i++) {
        ph_image next = ph_add(sum, one);
        ph_free(sum);
        sum = next;
    }
    ck_assert_int_eq(since("plans"), 1);
    ck_assert(ph_sum(sum) == steps);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, nothing_runs_until_a_result_needs_it);
    tcase_add_test(tests, equal_operations_run_once);
    tcase_add_test(tests, a_chain_of_filters_is_one_stage_with_one_wide_halo);
    tcase_add_test(tests, a_transfer_is_planned_only_when_no_copy_serves);
    tcase_add_test(tests, turns_and_back_take_one_halo_and_not_the_whole_image);
    tcase_add_test(tests, images_stay_on_the_device);
    tcase_add_test(tests, a_loop_of_filters_becomes_one_bank);
    tcase_add_test(tests, results_that_are_made_first_and_folded_later_are_not_all_stored);
    tcase_add_test(tests, the_reductions_of_one_image_share_a_pass);
    tcase_add_test(tests, cached_images_are_computed_once);
    tcase_add_test(tests, a_loop_that_reads_a_number_each_step_stays_linear);
    tcase_add_test(tests, so_does_a_loop_of_lazy_reductions);
    tcase_add_test(tests, an_input_used_twice_at_each_step_is_not_expanded);
    tcase_add_test(tests, a_very_long_chain_overflows_no_stack_and_flushes_by_itself);
}

int main(void)
{
    return run_tests("lazy", add_tests);
}
