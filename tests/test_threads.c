/* Work of any size reuses the threads that there are. */
#include "support.h"

#include <glob.h>

/* A thread that has been started again has a higher number. */
static long newest_thread(void)
{
    glob_t found = {0};
    long newest = 0;
    glob("/proc/self/task/*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        long number = strtol(strrchr(found.gl_pathv[i], '/') + 1, NULL, 10);
        newest = number > newest ? number : newest;
    }
    ck_assert_uint_gt(found.gl_pathc, 2);
    globfree(&found);
    return newest;
}

static void work_on(int64_t side)
{
    ph_image noise = ph_noise_uniform(ph_constant(side, side, 1, PH_F32, 0), 1);
    ph_image result = ph_transpose(ph_gauss(noise, 1));
    ck_assert(grid_of(result).values[0] > 0);
    if (side < 300)
        ck_assert(ph_maximum(ph_singular_values(noise)) > 0);
}

START_TEST(no_thread_is_started_again)
{
    work_on(20); /* which loads OpenBLAS, and that may start threads of its own */
    work_on(1500);
    long newest = newest_thread();
    for (int64_t side = 100; side < 1500; side += side / 3)
        work_on(side);
    work_on(1500);
    ck_assert_int_eq(newest_thread(), newest);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_thread_is_started_again);
}

int main(void)
{
    return run_tests("threads", add_tests);
}
