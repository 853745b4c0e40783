/* Saves each kind of file with ever more room, until it fits. No save may pass with less than all of the
 * file, and none that fails may change the folder.
 *
 * With an argument, that is a small file system, which gets filled. Otherwise RLIMIT_FSIZE stands in for one.
 */
#include "support.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { PAGE = 4096, WIDTH = 96, HEIGHT = 64 };

static const char *disk;

/* What matters of a folder, in any order of its files. */
typedef struct {
    int64_t files, bytes, largest;
    uint64_t contents;
} Survey;

static Survey surveyed;

static int survey_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    surveyed.files++;
    if (kind != FTW_F)
        return 0;
    surveyed.bytes += status->st_size;
    surveyed.largest = status->st_size > surveyed.largest ? status->st_size : surveyed.largest;
    FILE *file = fopen(path, "rbe");
    uint64_t hash = 0;
    for (int byte = 0; file && (byte = getc_unlocked(file)) != EOF;)
        hash = hash * 1000003 + (uint64_t)byte + 1;
    surveyed.contents += hash;
    return !file || fclose(file);
}

static Survey survey(const char *folder)
{
    surveyed = (Survey){0};
    ck_assert_int_eq(nftw(folder, survey_entry, 4, FTW_PHYS), 0);
    return surveyed;
}

/* A negative number gives all the room back. */
static void leave_room(int64_t bytes)
{
    if (!disk) {
        struct rlimit limit;
        getrlimit(RLIMIT_FSIZE, &limit);
        limit.rlim_cur = bytes < 0 ? limit.rlim_max : (rlim_t)bytes;
        setrlimit(RLIMIT_FSIZE, &limit);
        return;
    }
    int filler = open("filler", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    struct statvfs space;
    ck_assert_int_eq(fstatvfs(filler, &space), 0);
    if (bytes >= 0)
        ck_assert_int_eq(posix_fallocate(filler, 0, (int64_t)(space.f_bavail * space.f_frsize) - bytes), 0);
    close(filler);
}

/* With all that may need a companion file: a place, band names and nodata. */
static ph_image scene(int seed)
{
    ph_image image = ph_cast(
        ph_mul(ph_noise_uniform(ph_constant(WIDTH, HEIGHT, 1, PH_U8, 0), (uint64_t)seed), 250), PH_U8);
    image = ph_name_bands(ph_mask(image, ph_gt(image, 9)), (const char *[]){"brightness"});
    return ph_georeference(image, (double[]){10 + seed, 0.01, 0, 50, 0, -0.01}, "EPSG:4326");
}

static int save_raster(const char *path, const char *option, int seed)
{
    bool is_cog = option && strcmp(option, "COG") == 0;
    ph_save_options options = {sizeof options, is_cog ? option : NULL,
                               (const char *[]){is_cog ? NULL : option, NULL}};
    bool marks_nodata = !strstr(path, ".npy") && !strstr(path, ".jpg");
    return ph_save_with(marks_nodata ? scene(seed) : ph_fill_nodata(scene(seed), 0), path, &options);
}

static int save_spectra(const char *path, const char *plot, int seed)
{
    ph_spectra *spectra = ph_spectra_at(ph_noise_uniform(ph_constant(1, 1, 400, PH_U8, 0), (uint64_t)seed),
                                        &(ph_position){0}, 1);
    int status = (plot ? ph_plot_spectra : ph_save_spectra)(spectra, path);
    ph_spectra_free(spectra);
    return status;
}

static int save_series(const char *path, const char *compress, int seed)
{
    ph_series_options options = {.size = sizeof options, .compress = compress != NULL};
    return ph_save_series((ph_image[]){scene(seed), scene(seed)}, (double[]){0, 86400}, 2,
                          &(ph_series_variable){sizeof(ph_series_variable), "value"}, 1, path, &options);
}

static int save_hdf4(const char *path, const char *compress, int seed)
{
    ph_hdf4_array array = {
        sizeof array, "value", PH_F64, WIDTH, HEIGHT / 4, 1, (const void *[]){grid_of(scene(seed)).values}};
    return ph_save_hdf4(&array, 1, path,
                        &(ph_hdf4_options){.size = sizeof(ph_hdf4_options), .compress = compress != NULL});
}

static int save_workflow(const char *path, const char *unused, int seed)
{
    (void)unused;
    ph_workflow *workflow = ph_workflow_new(NULL);
    for (int i = 0; i < 300; i++) {
        char id[32];
        snprintf(id, sizeof id, "task %d of %d", i, seed);
        ph_workflow_add(workflow, &(ph_task){.size = sizeof(ph_task), .id = id});
    }
    int status = ph_workflow_save(workflow, path);
    ph_workflow_free(workflow);
    return status;
}

static const struct {
    const char *name;
    int (*save)(const char *path, const char *option, int seed);
    const char *option;
} kinds[] = {{"plain.tif", save_raster},
             {"packed.tif", save_raster, "COMPRESS=DEFLATE"},
             {"cloud.tif", save_raster, "COG"},
             {"envi.bsq", save_raster},
             {"array.npy", save_raster},
             {"picture.png", save_raster},
             {"photo.jpg", save_raster},
             {"wavelets.jp2", save_raster},
             {"grid.nc", save_raster},
             {"series.nc", save_series},
             {"packed-series.nc", save_series, "compress"},
             {"granule.hdf", save_hdf4},
             {"packed-granule.hdf", save_hdf4, "compress"},
             {"spectra.csv", save_spectra},
             {"spectra.svg", save_spectra, "plot"},
             {"workflow.json", save_workflow}};

START_TEST(a_save_is_whole_or_changes_nothing)
{
    char folder[32];
    char path[64];
    snprintf(folder, sizeof folder, "kind-%d", _i);
    snprintf(path, sizeof path, "%s/%s", folder, kinds[_i].name);
    ck_assert_int_eq(chdir(disk ? disk : scratch_path(".")), 0);
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    const char *refusal = kinds[_i].save(path, kinds[_i].option, 2) ? ph_error() : NULL;
    if (refusal && strstr(refusal, "without the HDF4 library")) {
        printf("SKIPPED: %s\n", refusal);
        return;
    }
    ck_assert_msg(!refusal, "%s", refusal);
    Survey whole = survey(folder);
    ck_assert_msg(kinds[_i].save(path, kinds[_i].option, 1) == 0, "%s", ph_error());
    Survey earlier = survey(folder);

    int failures = 0;
    int64_t step = disk ? PAGE : (whole.largest - 1) / 3; /* which ends a few bytes short */
    for (int64_t room = 0;; room += step, failures++) {
        leave_room(room);
        int status = kinds[_i].save(path, kinds[_i].option, 2);
        leave_room(-1);
        Survey now = survey(folder);
        if (!status) {
            ck_assert_int_eq(now.files, whole.files);
            if (strstr(path, ".hdf")) /* which notes the hidden folder's name */
                ck_assert_int_eq(now.bytes, whole.bytes);
            else if (strstr(path, ".nc")) /* which notes the time */
                assert_close(grid_of(ph_band(ph_load(path), 0)), grid_of(scene(2)), 0, 0, path);
            else
                ck_assert_msg(now.contents == whole.contents,
                              "%s passed with %ld bytes of room, but has %ld of its %ld bytes", path, room,
                              now.bytes, whole.bytes);
            break;
        }
        const char *error = ph_error();
        assert_error(error, path);
        assert_error(error, disk ? "No space left" : "File too large");
        ck_assert_msg(memcmp(&now, &earlier, sizeof now) == 0,
                      "%s failed with %ld bytes of room, and changed its folder", path, room);
        ck_assert_int_lt(room, 1 << 20);
    }
    ck_assert_int_gt(failures, 0);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_save_is_whole_or_changes_nothing, 0, LENGTH(kinds));
}

int main(int argc, char **argv)
{
    disk = argc > 1 ? argv[1] : NULL;
    return run_tests("full disk", add_tests);
}
