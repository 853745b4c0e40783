/* What the planner chooses on four ranks. Their timings and links are made up, so that load cannot matter. */
#include "../support.h"

#include "lazy/sharing.h"
#include "lazy/speeds.h"

enum { RANKS = 4 };

static struct {
    double slowness[RANKS]; /* seconds for a nominal second of work */
    Link link;
    HostRates host;
    double last_seconds;
    double share[RANKS]; /* of the work of the last plan that had any */
    double seconds;      /* that the plans would have taken */
} pretended;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
void __real_speeds_learn(const Bytes *plan, const Timing *timings);
void __wrap_speeds_learn(const Bytes *plan, const Timing *timings);
void __real_speeds_learn_messages(const Bytes *plan, double seconds);
void __wrap_speeds_learn_messages(const Bytes *plan, double seconds);
Link __wrap_topology_link(int64_t rank, int64_t other);

void __wrap_speeds_learn_messages(const Bytes *plan, double seconds)
{
    (void)seconds;
    Machine machine = *speeds_machine();
    machine.host = pretended.host;
    __real_speeds_learn_messages(plan, pretended.last_seconds + cost_of_plan(plan, 0, &machine).messages);
}

Link __wrap_topology_link(int64_t rank, int64_t other)
{
    return rank != other && pretended.link.bandwidth > 0 ? pretended.link : (Link){1e-6, 1e10};
}

void __wrap_speeds_learn(const Bytes *plan, const Timing *timings)
{
    (void)timings;
    Timing made_up[RANKS] = {0};
    double work[RANKS] = {0};
    double total = 0;
    Step step;
    for (size_t offset = 0; plan_next(plan, &offset, &step);) {
        double in_step[RANKS] = {0};
        if (step.kind == STEP_STAGE)
            step_work(&step, in_step);
        for (int rank = 0; step.kind == STEP_STAGE && rank < RANKS; rank++) {
            made_up[rank].by_kind[step_work_kind(&step)] += in_step[rank] * pretended.slowness[rank];
            work[rank] += in_step[rank];
            total += in_step[rank];
        }
    }
    double slowest = 0;
    for (int rank = 0; total > 0 && rank < RANKS; rank++) {
        pretended.share[rank] = work[rank] / total;
        slowest = fmax(slowest, work[rank] * pretended.slowness[rank]);
    }
    pretended.seconds += pretended.last_seconds = slowest;
    Machine machine = *speeds_machine();
    machine.host = pretended.host;
    made_up[0].exchanging = cost_of_plan(plan, 0, &machine).exchanging;
    __real_speeds_learn(plan, made_up);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void pretend(double slowness, double of_rank_1)
{
    for (int rank = 0; rank < RANKS; rank++)
        pretended.slowness[rank] = slowness * (rank == 1 ? of_rank_1 : 1);
}

/* The weights stay as they are until the first plan that it pays to choose for. */
static void forget_speeds(double rate)
{
    speeds_stop();
    speeds_start((double[RANKS]){1, 1, 1, 1}, RANKS, false, rate);
    pretend(rate, 1);
    pretended.link = (Link){0};
    pretended.host = (HostRates){1, 1};
}

static ph_image noise(int64_t width, int64_t height)
{
    return image_of(grid_random(width, height, 1, PH_F32, 0, 1), PH_F32);
}

static void blur(ph_image image, int times)
{
    for (int i = 0; i < times; i++) {
        ph_scope scope = ph_scope_begin();
        ph_image blurred = ph_gauss(image, 1);
        ck_assert_int_eq(ph_compute(&blurred, 1), 0);
        ph_scope_end(scope);
    }
}

static double longest_time(const int64_t granules[RANKS], const double weights[RANKS])
{
    double longest = 0;
    for (int rank = 0; rank < RANKS; rank++)
        longest = fmax(longest, granules[rank] ? (double)granules[rank] / weights[rank] : 0);
    return longest;
}

START_TEST(no_other_cut_ends_sooner)
{
    uint64_t seed = 5;
    for (int trial = 0; trial < 300; trial++) {
        double weights[RANKS];
        for (int rank = 0; rank < RANKS; rank++)
            weights[rank] = floor(4 * random_next(&seed)) + (rank == trial % RANKS) * 0.7;
        int64_t count = 1 + trial % 13;
        int64_t height = 10 * count - trial % 10;
        Range strips[RANKS];
        sharing_cut(&(Sharing){RANKS, weights, 0, RANKS, 1}, EVERYONE, height, 10, strips);
        int64_t granules[RANKS];
        int64_t y = 0;
        for (int rank = 0; rank < RANKS; rank++) {
            ck_assert(range_empty(strips[rank]) || (strips[rank].begin == y && y % 10 == 0));
            granules[rank] = divide_up(range_length(strips[rank]), 10);
            y += range_length(strips[rank]);
        }
        ck_assert_int_eq(y, height);
        double best = INFINITY;
        for (int64_t a = 0; a <= count; a++)
            for (int64_t b = 0; a + b <= count; b++)
                for (int64_t c = 0; a + b + c <= count; c++)
                    best = fmin(best, longest_time((int64_t[]){a, b, c, count - a - b - c}, weights));
        ck_assert_double_eq_tol(longest_time(granules, weights), best, 1e-6);
    }
}
END_TEST

START_TEST(swings_of_half_within_a_second_move_no_rows)
{
    forget_speeds(1000);
    ph_image image = noise(256, 512);
    double before = ph_counter("rebalances");
    for (pretended.seconds = 0; pretended.seconds < 20;) {
        pretend(1000, fmod(pretended.seconds, 1.4) < 0.7 ? 1.22 : 1 / 1.23);
        pretended.slowness[2] = 1e6 / pretended.slowness[1];
        blur(image, 1);
    }
    ck_assert(ph_counter("rebalances") == before);
}
END_TEST

START_TEST(a_slow_rank_gets_fewer_rows_until_it_recovers)
{
    forget_speeds(1000);
    ph_image image = noise(256, 2048);
    double before = ph_counter("rebalances");
    pretend(1000, 2);
    blur(image, 5);
    ck_assert_double_eq_tol(pretended.share[1], 1 / 7.0, 0.01);
    ck_assert(ph_counter("rebalances") == before + 1);
    pretend(1000, 1);
    blur(image, 100);
    ck_assert_double_eq_tol(pretended.share[1], 1 / 4.0, 0.03);
    ck_assert(ph_counter("rebalances") <= before + 5);
}
END_TEST

START_TEST(a_fast_rank_gets_more_rows_only_once_that_lasts)
{
    forget_speeds(100);
    ph_image image = noise(256, 2048);
    pretend(100, 1 / 1.7);
    blur(image, 4);
    ck_assert(speeds_evidence() > 0.08 && speeds_evidence() < 1);
    ck_assert_double_lt(pretended.share[1], 0.27);
    pretend(1000, 1 / 1.7);
    blur(image, 100);
    ck_assert_double_gt(pretended.share[1], 0.31);
    ck_assert_double_lt(pretended.share[1], 1.7 / 4.7);
}
END_TEST

START_TEST(rows_move_only_when_the_plans_so_far_have_paid_for_it)
{
    forget_speeds(1000);
    ph_image image = noise(256, 2048);
    blur(image, 1);
    pretend(1000, 4);
    pretended.link = (Link){1e-6, 1e5};
    double before = ph_counter("rebalances");
    blur(image, 3);
    ck_assert(speeds_machine()->speeds[1] < 0.5 && ph_counter("rebalances") == before);
    blur(image, 20);
    ck_assert(ph_counter("rebalances") > before);
    ck_assert_double_lt(pretended.share[1], 0.1);
}
END_TEST

static ph_image find_lines(ph_image image, ph_lines_method method, int64_t orientations)
{
    ph_lines_options options = {.size = sizeof options, .method = method, .orientations = orientations};
    ph_image lines = ph_lines_with(image, &options);
    ck_assert_int_eq(ph_compute(&lines, 1), 0);
    return lines;
}

START_TEST(one_long_plan_gains_from_what_its_start_shows)
{
    forget_speeds(1000);
    pretend(1000, 2);
    ph_image image = noise(170, 170);
    ph_maximum(ph_abs(image));
    double before = ph_counter("operations");
    pretended.seconds = 0;
    ph_image uneven = find_lines(image, (ph_lines_method)_i, 36);
    double seconds = pretended.seconds;
    double operations = ph_counter("operations") - before;

    forget_speeds(1e-3); /* too quick for rounds */
    image = noise(170, 170);
    ph_maximum(ph_abs(image));
    before = ph_counter("operations");
    assert_same_bits(find_lines(image, (ph_lines_method)_i, 36), uneven);
    ck_assert_double_le(operations, ph_counter("operations") - before);

    forget_speeds(1000);
    pretended.seconds = 0;
    find_lines(noise(170, 170), (ph_lines_method)_i, 36);
    ck_assert_double_lt(seconds, 1.5 * pretended.seconds); /* even shares would take twice as long */
}
END_TEST

START_TEST(a_bank_over_one_row_of_tiles_is_split_by_filter)
{
    forget_speeds(1);
    ph_image image = noise(500, 80);
    double before = ph_counter("plans_in_teams");
    find_lines(image, PH_LINES_CONV2D, 12);
    ck_assert(ph_counter("plans_in_teams") == before + 1);
    for (int rank = 0; rank < RANKS; rank++)
        ck_assert_double_eq_tol(pretended.share[rank], 0.25, 0.02);
}
END_TEST

START_TEST(light_work_stays_off_a_slow_link_but_not_for_ever)
{
    forget_speeds(10);
    pretended.link = (Link){1e-4, 1e7};
    ph_image image = noise(256, 512);
    double before = ph_counter("scatters");
    blur(image, 3);
    ck_assert(pretended.share[0] == 1 && ph_counter("scatters") == before);
    blur(image, 60);
    ck_assert_double_lt(pretended.share[0], 0.3);
}
END_TEST

START_TEST(the_latency_and_bandwidth_within_a_host_are_learnt_apart)
{
    forget_speeds(1);
    pretended.link = (Link){2e-2, 1e5};
    pretended.host = (HostRates){3, 0.5};
    for (int turn = 0; turn < 12;
         turn++) { /* only heavy work is scattered, and only light work shows latency */
        pretend(turn % 2 ? 1 : 1e6, 1);
        blur(noise(64, 256), 2);
    }
    ck_assert_double_eq_tol(machine_farthest_link(speeds_machine()).latency, 6e-2, 2e-3);
    ck_assert_double_eq_tol(machine_farthest_link(speeds_machine()).bandwidth, 2e5, 1e4);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_other_cut_ends_sooner);
    tcase_add_test(tests, swings_of_half_within_a_second_move_no_rows);
    tcase_add_test(tests, a_bank_over_one_row_of_tiles_is_split_by_filter);
    tcase_add_test(tests, light_work_stays_off_a_slow_link_but_not_for_ever);
    tcase_add_test(tests, the_latency_and_bandwidth_within_a_host_are_learnt_apart);
    tcase_add_test(tests, a_slow_rank_gets_fewer_rows_until_it_recovers);
    tcase_add_test(tests, a_fast_rank_gets_more_rows_only_once_that_lasts);
    tcase_add_test(tests, rows_move_only_when_the_plans_so_far_have_paid_for_it);
    tcase_add_loop_test(tests, one_long_plan_gains_from_what_its_start_shows, PH_LINES_CONV2D,
                        PH_LINES_CONVROT + 1);
}

int main(void)
{
    return run_tests("choices", add_tests);
}
