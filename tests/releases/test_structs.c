/* A program from another release has shorter or longer structs. Each here ends where memory does, so that a
 * read or a write beyond it is a crash. */
#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

enum { UNTOUCHED = 0x5a };

/* Copies `count` structs, cut or padded with zeros to `size`. */
static void *as_release(const void *structs, size_t own_size, size_t count, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(pages != MAP_FAILED && !mprotect(pages + page, page, PROT_NONE));
    char *first = pages + page - count * size;
    for (size_t i = 0; i < count; i++) {
        memcpy(first + i * size, (const char *)structs + i * own_size, size < own_size ? size : own_size);
        memcpy(first + i * size, &size, sizeof size);
    }
    return first;
}

/* Each test runs twice: with structs that end before the field `cut`, and with two more fields than ours. */
static bool longer;
#define SIZE(type, cut) (longer ? sizeof(type) + 16 : offsetof(type, cut))
#define GIVEN(type, cut, ...)                                                                 \
    ((type *)as_release((type[]){__VA_ARGS__}, sizeof(type), LENGTH(((type[]){__VA_ARGS__})), \
                        SIZE(type, cut)))
#define TO_FILL(type, cut) ((type *)to_fill(SIZE(type, cut)))
#define ASSERT_FILLED(type, cut, given) assert_filled(given, sizeof(type), SIZE(type, cut))

static void *to_fill(size_t size)
{
    char *given = as_release("", 0, 1, size);
    memset(given + sizeof size, UNTOUCHED, size - sizeof size);
    return given;
}

static void assert_filled(const void *given, size_t own_size, size_t size)
{
    ck_assert_uint_eq(*(const size_t *)given, size);
    for (size_t i = own_size; i < size; i++)
        ck_assert_int_eq(((const char *)given)[i], 0);
}

static ph_image flat(int64_t bands, double value)
{
    return ph_georeference(ph_constant(8, 6, bands, PH_F32, value), (double[]){10, 1, 0, 50, 0, -1},
                           "EPSG:4326");
}

/* White and flat, which is cloud. */
static const char *write_reflectances(void)
{
    const char *path = scratch_path("white.tif");
    ck_assert(!ph_save(ph_mul(flat(6, 1), ph_numbers((double[]){.62, .6, .61, .65, .48, .35}, 6)), path));
    return path;
}

START_TEST(reports_are_filled_as_far_as_they_reach)
{
    longer = _i;
    ph_svd_report *report = TO_FILL(ph_svd_report, seconds);
    ck_assert(!ph_failed(
        ph_svd_with(flat(1, 2), NULL, NULL, &(ph_svd_options){sizeof(ph_svd_options), .report = report})));
    ck_assert_double_eq_tol(report->norm, sqrt(4 * 48), 1e-9);
    ASSERT_FILLED(ph_svd_report, seconds, report);

    ph_aod_summary *summary = TO_FILL(ph_aod_summary, aod);
    ck_assert(!ph_aod_summarise(flat(5, 0), summary));
    ck_assert_int_eq(summary->retrieved, 48);
    ASSERT_FILLED(ph_aod_summary, aod, summary);

    ph_cloud_cover *cover = TO_FILL(ph_cloud_cover, ambiguous);
    ck_assert(
        !ph_failed(ph_cloud_with(write_reflectances(), GIVEN(ph_cloud_options, overlay, {.cover = cover}))));
    ck_assert_int_eq(cover->cloud, 48);
    ASSERT_FILLED(ph_cloud_cover, ambiguous, cover);

    ph_registration *found = TO_FILL(ph_registration, start);
    ph_image crop = ph_crop(ph_load(RETINA), 200, 500, 64, 64);
    ck_assert(!ph_register_with(
        crop, crop, found, GIVEN(ph_register_options, reference_band, {.model = PH_MOTION_TRANSLATION})));
    ck_assert_double_eq_tol(found->matrix[5], 0, 0.5);
    ASSERT_FILLED(ph_registration, start, found);
}

START_TEST(a_report_needs_its_size)
{
    ph_svd_options options = {sizeof options, .report = &(ph_svd_report){0}};
    assert_error(ph_image_error(ph_svd_with(flat(1, 2), NULL, NULL, &options)), "its size");
    ph_cloud_options cloud = {sizeof cloud, .cover = &(ph_cloud_cover){0}};
    assert_error(ph_image_error(ph_cloud_with(write_reflectances(), &cloud)), "its size");
    ck_assert(ph_aod_summarise(flat(5, 0), &(ph_aod_summary){0}));
    assert_error(ph_error(), "its size");
    ck_assert(ph_register(flat(1, 0), flat(1, 0), &(ph_registration){0}));
    assert_error(ph_error(), "its size");
}

START_TEST(a_copy_of_options_states_its_own_size)
{
    longer = _i;
    ph_load_options own = {.width = 7};
    ck_assert_ptr_null(ph_read_options(&own, sizeof own, GIVEN(ph_load_options, y, {.x = 3})));
    ck_assert(own.size == sizeof own && own.x == 3 && own.width == (longer ? 0 : 7));
}

START_TEST(scenes_and_bands_are_read)
{
    longer = _i;
    ph_catalog *catalog = ph_catalog_open(scratch_path(longer ? "longer.db" : "shorter.db"),
                                          &(ph_catalog_options){sizeof(ph_catalog_options), true});
    const ph_scene *scenes = GIVEN(ph_scene, product, {0, write_reflectances(), "A"}, {0, "/absent", "B"});
    ck_assert(!ph_catalog_add(catalog, scenes, 2));
    ph_scenes *found = ph_catalog_find(catalog, GIVEN(ph_scene_query, product, {.sensor = "B"}));
    ck_assert_uint_eq(ph_scenes_count(found), 1);
    ck_assert_str_eq(ph_scenes_at(found, 0)->path, "/absent");
    ph_scenes_free(found);
    ph_catalog_close(catalog);

    scenes = GIVEN(ph_scene, sensor, {0, scenes->path});
    const ph_cloud_options *cloud = GIVEN(ph_cloud_options, profile, {.dilate = 1});
    ph_cloud_batch *batch = ph_cloud_batch_new(
        &scenes, 1, scratch_path("batch"), GIVEN(ph_cloud_batch_options, creation_options, {.cloud = cloud}));
    ck_assert_msg(batch, "%s", ph_error());
    ck_assert_int_eq(ph_cloud_batch_result(batch, 0)->status, PH_CLOUD_WAITING);
    ph_cloud_batch_free(batch);

    const ph_cloud_bands *bands =
        GIVEN(ph_cloud_bands, temperature,
              {0, flat(1, .62), flat(1, .6), flat(1, .61), flat(1, .65), flat(1, .48), flat(1, .35)});
    ck_assert_double_eq(ph_minimum(ph_cloud_classify(bands, NULL)), PH_CLASS_CLOUD);
}

static void keep_script(const char *id, const char *script, void *kept)
{
    snprintf(kept, 1024, "%s %s", id, script);
}

START_TEST(tasks_and_workers_are_read)
{
    longer = _i;
    ph_workflow *workflow = ph_workflow_new(scratch_path(""));
    ph_workflow_add(workflow, GIVEN(ph_task, inputs, {.id = "only", .shell = "true"}));
    const ph_worker *workers = GIVEN(ph_worker, cores, {.speed = 1}, {.speed = 4});
    ph_plan *plan = ph_plan_workflow(workflow, GIVEN(ph_plan_options, bandwidth, {0, workers, 2}));
    ck_assert_double_eq(ph_plan_makespan(plan), 0.25);
    ph_plan_free(plan);

    char script[1024] = "";
    const ph_run_options *run =
        GIVEN(ph_run_options, bandwidth, {.folder = scratch_path("nested"), .no_history = true});
    ck_assert(
        !ph_preview_jobs(workflow, GIVEN(ph_submit_options, system, {.run = run}), keep_script, script));
    ck_assert_ptr_nonnull(strstr(script, "/nested"));
    ph_workflow_free(workflow);
}

START_TEST(variables_and_arrays_are_read)
{
    longer = _i;
    const char *series = scratch_path("series.nc"), *arrays = scratch_path("arrays.hdf");
    ph_image image = ph_mul(flat(2, 1), ph_numbers((double[]){3, 5}, 2));
    ck_assert(!ph_save_series(&image, (double[]){0}, 1,
                              GIVEN(ph_series_variable, type, {0, "a", 0}, {0, "b", 1}), 2, series, NULL));
    ck_assert_double_eq(ph_mean(ph_load_with(series, GIVEN(ph_load_options, x, {0, "b"}))), 5);

    const void *planes[] = {(uint8_t[]){1, 2, 3, 4}, (uint8_t[]){5, 6, 7, 8}};
    if (ph_save_hdf4(GIVEN(ph_hdf4_array, band_dimension, {0, "a", PH_U8, 2, 2, 1, planes},
                           {0, "b", PH_U8, 2, 2, 1, planes + 1}),
                     2, arrays, NULL))
        assert_error(ph_error(), "without the HDF4");
    else
        ck_assert_double_eq(ph_sum(ph_load_with(arrays, GIVEN(ph_load_options, x, {0, "b"}))), 26);
}

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reports_are_filled_as_far_as_they_reach, 0, 2);
    tcase_add_test(tests, a_report_needs_its_size);
    tcase_add_loop_test(tests, a_copy_of_options_states_its_own_size, 0, 2);
    tcase_add_loop_test(tests, scenes_and_bands_are_read, 0, 2);
    tcase_add_loop_test(tests, tasks_and_workers_are_read, 0, 2);
    tcase_add_loop_test(tests, variables_and_arrays_are_read, 0, 2);
}

int main(void)
{
    return run_tests("structs", add_tests);
}
