/* Tests on public data sets that are not part of the project. docs/development.md lists the files. */
#include "reference.h"

#include <cpl_string.h>
#include <gdal.h>
#include <unistd.h>

typedef struct {
    const char *image, *truth, *field_of_view;
    int64_t band;
    double auc[5]; /* of the double-precision definition, for each of the settings below; 0 if not known */
} Scene;

static const Scene scenes[] = {
    {"lines/drive_01.tif",
     "lines/drive_01_truth.gif",
     "lines/drive_01_fov.gif",
     1,
     {0.878, 0.968, 0.967, 0.927, 0.964}},
    {"lines/chase_01L.jpg",
     "lines/chase_01L_truth.png",
     "lines/chase_01L_fov.png",
     1,
     {0.868, 0.900, 0.905, 0.963}},
    {"lines/chase_08L.jpg",
     "lines/chase_08L_truth.png",
     "lines/chase_08L_fov.png",
     1,
     {0.807, 0.865, 0.874, 0.955}},
    {"lines/celegans_C01_w2.tif",
     "lines/celegans_C01_truth.png",
     NULL,
     0,
     {0.947, 0.950, 0.948, 0.913, 0.981}},
    {"lines/celegans_C20_w2.tif",
     "lines/celegans_C20_truth.png",
     NULL,
     0,
     {0.957, 0.961, 0.960, 0.927, 0.988}},
};

static const ph_line_scale wide_scales[] = {{9, 3}, {12, 4}, {15, 5}};

static const ph_lines_options settings[5] = {
    {.polarity = PH_POLARITY_BOTH},
    {.polarity = PH_POLARITY_DARK},
    {.polarity = PH_POLARITY_DARK, .orientations = 12},
    {.polarity = PH_POLARITY_DARK, .scales = wide_scales, .scale_count = 3},
    {.polarity = PH_POLARITY_DARK, .floor = 1},
};

static ph_image load_band(const char *name, int64_t band)
{
    return ph_band(ph_load(data_path(name)), band);
}

static int by_first_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The chance that a line pixel outscores another, with ties counting half. */
static double area_under_roc(Grid scores, Grid truth)
{
    double(*pixels)[2] = (double(*)[2])grid_new(2, grid_size(scores), 1).values;
    size_t count = 0;
    for (int64_t i = 0; i < grid_size(scores); i++)
        if (!isnan(scores.values[i])) {
            pixels[count][0] = scores.values[i];
            pixels[count++][1] = truth.values[i] > 0;
        }
    qsort(pixels, count, sizeof *pixels, by_first_value);
    double wins = 0;
    double others = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double lines = 0;
        for (; end < count && pixels[end][0] == pixels[first][0]; end++)
            lines += pixels[end][1];
        double tied_others = (double)(end - first) - lines;
        wins += lines * (others + tied_others / 2);
        others += tied_others;
    }
    return wins / others / ((double)count - others);
}

START_TEST(lines_score_as_the_definition_does)
{
    const Scene *scene = &scenes[_i];
    ph_image image = load_band(scene->image, scene->band);
    Grid truth = grid_of(load_band(scene->truth, 0));
    for (int s = 0; s < LENGTH(settings) && scene->auc[s] > 0; s++) {
        ph_lines_options options = settings[s];
        options.size = sizeof options;
        if (scene->field_of_view)
            options.mask = load_band(scene->field_of_view, 0);
        double auc = area_under_roc(grid_of(ph_lines_with(image, &options)), truth);
        printf("%s, settings %d: AUC %.4f, expected %.3f\n", scene->image, s, auc, scene->auc[s]);
        ck_assert_double_eq_tol(auc, scene->auc[s], 0.003);
    }
}
END_TEST

START_TEST(both_methods_agree_with_the_reference)
{
    ph_image image = load_band(scenes[_i].image, scenes[_i].band);
    ph_lines_options options = {.size = sizeof options, .method = PH_LINES_CONVROT};
    assert_lines_match_reference(image, 200);
    double r = correlation(grid_of(ph_lines_with(image, &options)), grid_of(ph_lines(image)));
    printf("%s: ConvRot and Conv2D correlate by %.4f\n", scenes[_i].image, r);
    ck_assert_double_gt(r, 0.95);
}
END_TEST

enum { FILE_NAME, WIDTH = 2, HEIGHT, BANDS, BAND, VALID = 11, MINIMUM, MAXIMUM, MEAN, COLUMNS };

static void check_band(char *const *cells)
{
    ph_image image = ph_load(cells[FILE_NAME]);
    if (strtod(cells[BANDS], NULL) == 0) {
        assert_error(ph_image_error(image), "data, data2");
        return;
    }
    ph_image band = ph_band(image, strtol(cells[BAND], NULL, 10) - 1);
    const double found[COLUMNS] = {[WIDTH] = (double)ph_width(image),
                                   [HEIGHT] = (double)ph_height(image),
                                   [BANDS] = (double)ph_bands(image),
                                   [VALID] = ph_count_valid(band),
                                   [MINIMUM] = ph_minimum(band),
                                   [MAXIMUM] = ph_maximum(band),
                                   [MEAN] = ph_mean(band)};
    for (int column = WIDTH; column < COLUMNS; column = column == BANDS ? VALID : column + 1) {
        double expected = strtod(cells[column], NULL);
        ck_assert_msg(fabs(found[column] - expected) <= 1e-8 * fabs(expected) + 1e-12,
                      "%s, column %d: %.10g, not %.10g", cells[FILE_NAME], column, found[column], expected);
    }
}

START_TEST(every_format_reads_as_gdal_reads_it)
{
    ck_assert_int_eq(chdir(data_path("formats")), 0);
    FILE *table = fopen("expected.tsv", "r");
    ck_assert_ptr_nonnull(table);
    int rows = 0;
    for (char line[1000]; fgets(line, sizeof line, table); rows++) {
        char *cells[COLUMNS];
        char *rest = line;
        for (int column = 0; column < COLUMNS; column++)
            cells[column] = strsep(&rest, "\t");
        if (rows > 0)
            check_band(cells);
    }
    fclose(table);
    ck_assert_int_gt(rows, 40);
}
END_TEST

START_TEST(an_image_fits_its_own_envi_copy)
{
    ph_image image = ph_load(data_path("formats/rgb-byte-tenth.tif"));
    ck_assert_int_eq(ph_save(image, scratch_path("copy.img")), 0);
    ck_assert(ph_maximum(ph_abs(ph_sub(image, ph_load(scratch_path("copy.img"))))) == 0);
}
END_TEST

START_TEST(a_modis_variable_is_found_by_name_and_unscaled)
{
    const char *path = data_path("modis/MOD04_L2.A2015021.0020.051.NRT.hdf");
    ph_load_options options = {sizeof options, "Optical_Depth_Land_And_Ocean", .unscale = true};
    ph_image depth = ph_load_with(path, &options);
    GDALDatasetH file =
        GDALOpen(CPLSPrintf("HDF4_EOS:EOS_SWATH:\"%s\":mod04:%s", path, options.subdataset), GA_ReadOnly);
    double range[2];
    GDALComputeRasterMinMax(GDALGetRasterBand(file, 1), FALSE, range);
    GDALClose(file);
    ck_assert_double_eq_tol(ph_minimum(depth), range[0] / 1000, 1e-6);
    ck_assert_double_eq_tol(ph_maximum(depth), range[1] / 1000, 1e-6);
    options.subdataset = "angstrom";
    assert_error(ph_image_error(ph_load_with(path, &options)), "it has: mod04:Angstrom_Exponent");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lines_score_as_the_definition_does, 0, LENGTH(scenes));
    tcase_add_loop_test(tests, both_methods_agree_with_the_reference, 0, LENGTH(scenes));
    tcase_add_test(tests, an_image_fits_its_own_envi_copy);
    tcase_add_test(tests, a_modis_variable_is_found_by_name_and_unscaled);
    tcase_add_test(tests, every_format_reads_as_gdal_reads_it);
}

int main(void)
{
    if (data_path(""))
        return run_tests("sample data", add_tests);
    puts("SKIPPED: PHORUS_TEST_DATA names no folder of sample data");
    return EXIT_SKIPPED;
}
