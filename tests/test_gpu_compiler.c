/* The source that stages become on the GPU, and its cache. */
#include "gpu_stand_in.h"
#include "support.h"

#include "apps/aod/packed.h"
#include "gpu/compile.h"
#include "gpu/disk_cache.h"
#include "gpu/emit_routine.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static void use_cache(const char *name, int64_t limit)
{
    compile_for_gpu_too(limit);
    setenv("PHORUS_CACHE", scratch_path(name), 1);
}

static size_t cached_kernels(const char *pattern)
{
    glob_t found = {0};
    glob(scratch_path(pattern), 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static ph_image noise(ph_type type)
{
    return image_of(grid_random(340, 170, 1, type, 0, 1), type);
}

START_TEST(line_detection_takes_few_kernels)
{
    use_cache(_i ? "small" : "large", _i ? 48 << 10 : 227 << 10);
    for (ph_lines_method method = PH_LINES_CONV2D; method <= PH_LINES_CONVROT; method++) {
        ph_lines_options options = {.size = sizeof options, .method = method, .orientations = 9};
        ph_image response = ph_lines_with(noise(PH_F32), &options);
        if (ph_compute(&response, 1))
            ck_abort_msg("%s", ph_error());
    }
    ck_assert_uint_le(cached_kernels(_i ? "small/*" : "large/*"), 7);
}
END_TEST

START_TEST(every_kind_of_instruction_compiles)
{
    use_cache("kinds", 48 << 10);
    for (ph_type type = PH_I8; type <= PH_F64; type += 4) {
        ph_image a = noise(type);
        ph_image b = noise(PH_F64);
        ph_image tests = ph_or(ph_and(ph_eq(a, 1), ph_le(a, 2)), ph_not(ph_ge(ph_ne(a, 3), ph_lt(a, 4))));
        ph_image sums = ph_min(ph_abs(ph_neg(ph_sub(ph_add(a, a), a))), ph_mul(a, a));
        ph_image ratios = ph_negdiv(ph_posdiv(ph_div(a, b), ph_sqrt(a)), b);
        ph_warp_options nearest = {.size = sizeof nearest, .interpolation = PH_NEAREST};
        ph_image result =
            ph_rotate_with(ph_cast(ph_select(tests, sums, ph_gauss(ratios, 40)), type), 1, &nearest);
        if (isnan(ph_sum(result)))
            ck_abort_msg("%s", ph_error());
    }
    ck_assert_uint_gt(cached_kernels("kinds/*"), 3);
}
END_TEST

START_TEST(the_kernels_of_packed_passes_compile)
{
    use_cache("packed", 48 << 10);
    AodSettings settings;
    ck_assert(!aod_settings_read("test", NULL, &settings).id);
    ph_image scene = ph_georeference(image_of(grid_random(9, 9, 7, PH_U16, 0, 1), PH_U16),
                                     (double[]){0, 1, 0, 0, 0, -1}, "EPSG:4326");
    ph_image pass = aod_fill_packed(ph_mosaic_packed(&scene, 1, 0, &(ph_geo_grid){0, 0, 1, 9, 9}), &settings);
    ph_image result = aod_retrieve_packed(pass, pass, (ph_image){0}, &settings);
    if (ph_compute(&result, 1))
        ck_abort_msg("%s", ph_error());
    ck_assert_uint_ge(cached_kernels("packed/*"), 4);
}
END_TEST

START_TEST(the_kernels_of_linear_algebra_compile)
{
    use_cache("algebra", 0);
    Kernel kernel = emit_algebra(_i ? "pairs" : "reflect", _i == 1 ? PH_F32 : PH_F64);
    Bytes code = {0};
    Fault fault;
    ck_assert_msg(compile_kernel(kernel.source.data, 75, &code, &fault), "%s", fault.message);
    bytes_free(&code);
    kernel_free(&kernel);
}
END_TEST

START_TEST(new_numbers_and_sizes_need_no_new_kernel)
{
    use_cache("numbers", 227 << 10);
    for (int i = 1; i < 5; i++) {
        ph_image image = image_of(grid_random(40 + i, 30 + i, 1, PH_F32, 0, 1), PH_F32);
        ph_image result = ph_mul(ph_gauss(image, 1 - 0.01 * i), 1.5 * i);
        ck_assert_int_eq(ph_compute(&result, 1), 0);
    }
    ck_assert_uint_eq(cached_kernels("numbers/*"), 1);
}
END_TEST

START_TEST(the_cache_ignores_what_is_damaged_or_not_private)
{
    use_cache("damaged", 0);
    Bytes code = {0};
    Bytes read = {0};
    bytes_print(&code, "machine code of some length");
    disk_cache_write(1, "source", &code);
    ck_assert(!disk_cache_read(2, "source", &read) && !disk_cache_read(1, "other", &read));
    ck_assert(disk_cache_read(1, "source", &read) && read.size == code.size &&
              !memcmp(read.data, code.data, code.size));
    chmod(scratch_path("damaged"), 0777);
    ck_assert(!disk_cache_read(1, "source", &read));
    chmod(scratch_path("damaged"), 0700);
    glob_t found;
    ck_assert_int_eq(glob(scratch_path("damaged/*"), 0, NULL, &found), 0);
    ck_assert_int_eq(truncate(found.gl_pathv[0], 30), 0);
    ck_assert(!disk_cache_read(1, "source", &read));
    globfree(&found);
    bytes_free(&code);
    bytes_free(&read);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, line_detection_takes_few_kernels, 0, 2);
    tcase_add_test(tests, every_kind_of_instruction_compiles);
    tcase_add_test(tests, the_kernels_of_packed_passes_compile);
    tcase_add_loop_test(tests, the_kernels_of_linear_algebra_compile, 0, 3);
    tcase_add_test(tests, new_numbers_and_sizes_need_no_new_kernel);
    tcase_add_test(tests, the_cache_ignores_what_is_damaged_or_not_private);
}

int main(void)
{
    return run_tests("GPU compiler", add_tests);
}
