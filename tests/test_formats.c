/* Options of loading, and the kinds of file that can be saved. GDAL writes the inputs and judges the outputs.
 */
#include "support.h"

#include <cpl_string.h>
#include <gdal.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WIDTH = 700, HEIGHT = 600 };

static const double place[6] = {500000, 30, 0, 4100000, 0, -30};

static ph_image placed(Grid grid, ph_type type)
{
    return ph_georeference(image_of(grid, type), place, "EPSG:32633");
}

static const char *saved(ph_image image, const char *name, const char *format, const char *options)
{
    char **list = CSLTokenizeString(options);
    const char *path = scratch_path(name);
    int status = ph_save_with(image, path, &(ph_save_options){sizeof(ph_save_options), format, (void *)list});
    CSLDestroy(list);
    ck_assert_msg(!status, "%s", ph_error());
    return path;
}

static Grid part_of(Grid whole, ph_load_options window)
{
    Grid part = grid_new(window.width ? window.width : whole.width - window.x,
                         window.height ? window.height : whole.height - window.y, whole.bands);
    for (int64_t b = 0; b < part.bands; b++)
        for (int64_t y = 0; y < part.height; y++)
            memcpy(grid_at(part, 0, y, b), grid_at(whole, window.x, window.y + y, b),
                   (size_t)part.width * sizeof(double));
    return part;
}

static Grid read_by_gdal(GDALDatasetH file)
{
    Grid grid = grid_new(GDALGetRasterXSize(file), GDALGetRasterYSize(file), GDALGetRasterCount(file));
    int width = (int)grid.width;
    int height = (int)grid.height;
    ck_assert_int_eq(GDALDatasetRasterIO(file, GF_Read, 0, 0, width, height, grid.values, width, height,
                                         GDT_Float64, (int)grid.bands, NULL, 0, 0, 0),
                     CE_None);
    int has_nodata = 0;
    double nodata = GDALGetRasterNoDataValue(GDALGetRasterBand(file, 1), &has_nodata);
    for (int64_t i = 0; has_nodata && i < grid_size(grid); i++)
        grid.values[i] = grid.values[i] == nodata ? NAN : grid.values[i];
    return grid;
}

static const struct {
    const char *name, *format, *options;
    const char *key, *value; /* of GDAL's IMAGE_STRUCTURE */
    int block_width;
    const char *magic;
} kinds[] = {
    {"plain.tif", NULL, "", "INTERLEAVE", "PIXEL", WIDTH, "II*"},
    {"big.tif", NULL, "BIGTIFF=YES INTERLEAVE=BAND", "INTERLEAVE", "BAND", WIDTH, "II+"},
    {"packed.tif", NULL, "COMPRESS=LZW PREDICTOR=2", "COMPRESSION", "LZW", WIDTH, "II*"},
    {"tiled.tif", NULL, "TILED=YES", "INTERLEAVE", "PIXEL", 256, "II*"},
    {"both.tif", NULL, "TILED=YES COMPRESS=DEFLATE BIGTIFF=YES", "COMPRESSION", "DEFLATE", 256, "II+"},
    {"cloud.tif", "COG", "", "LAYOUT", "COG", 512, "II*"},
    {"cube1.bsq", NULL, "", "INTERLEAVE", "BAND", WIDTH, ""},
    {"cube2.bil", NULL, "", "INTERLEAVE", "LINE", WIDTH, ""},
    {"cube3.img", NULL, "INTERLEAVE=BIP", "INTERLEAVE", "PIXEL", WIDTH, ""},
    {"picture.png", NULL, "ZLEVEL=1", "INTERLEAVE", "PIXEL", WIDTH, "\x89PNG"},
};

static void assert_starts_with(const char *path, const char *magic)
{
    char start[4];
    FILE *file = fopen(path, "rb");
    ck_assert(file && fread(start, 4, 1, file) == 1 && fclose(file) == 0);
    ck_assert_mem_eq(start, magic, strlen(magic));
}

START_TEST(each_kind_of_file_is_written_and_read_in_windows)
{
    Grid grid = grid_random(WIDTH, HEIGHT, 3, PH_U8, 0.1, 1);
    const char *path = saved(placed(grid, PH_U16), kinds[_i].name, kinds[_i].format, kinds[_i].options);
    assert_starts_with(path, kinds[_i].magic);
    GDALDatasetH file = GDALOpen(path, GA_ReadOnly);
    int block[2];
    GDALGetBlockSize(GDALGetRasterBand(file, 1), &block[0], &block[1]);
    ck_assert_int_eq(block[0], kinds[_i].block_width);
    ck_assert_str_eq(GDALGetMetadataItem(file, kinds[_i].key, "IMAGE_STRUCTURE"), kinds[_i].value);
    ck_assert_int_eq(GDALGetOverviewCount(GDALGetRasterBand(file, 1)), kinds[_i].format != NULL);
    ck_assert_ptr_nonnull(strstr(GDALGetProjectionRef(file), "33N"));
    assert_close(read_by_gdal(file), grid, 0, 0, path);
    GDALClose(file);

    const ph_load_options windows[] = {{sizeof *windows, NULL, 250, 510, 270, 9},
                                       {sizeof *windows, NULL, 699, 3}};
    for (int w = 0; w < LENGTH(windows); w++) {
        ph_image part = ph_load_with(path, &windows[w]);
        assert_close(grid_of(part), part_of(grid, windows[w]), 0, 0, path);
        double moved[6];
        ck_assert(ph_geotransform(part, moved) && moved[1] == 30 && moved[5] == -30);
        ck_assert(moved[0] == place[0] + 30 * (double)windows[w].x &&
                  moved[3] == place[3] - 30 * (double)windows[w].y);
    }
}
END_TEST

START_TEST(a_window_takes_its_part_of_a_mask)
{
    Grid grid = grid_random(300, 40, 1, PH_U8, 0.1, 1); /* with no value free for nodata */
    ph_load_options window = {sizeof window, NULL, 7, 9, 100, 20};
    ph_image part = ph_load_with(saved(image_of(grid, PH_U8), "masked.tif", NULL, ""), &window);
    ck_assert_int_eq(access(scratch_path("masked.tif.msk"), F_OK) == 0 || GDAL_VERSION_NUM >= 3090000, 1);
    assert_close(grid_of(part), part_of(grid, window), 0, 0, "masked");
}
END_TEST

START_TEST(only_the_window_is_decoded)
{
    Grid grid = grid_random(WIDTH, HEIGHT, 1, PH_U8, 0, 1);
    const char *path = saved(image_of(grid, PH_U8), "half.tif", NULL, "TILED=YES COMPRESS=DEFLATE");
    ck_assert_int_eq(truncate(path, 100000), 0); /* only the first tile is left */
    ph_load_options window = {sizeof window, NULL, 6, 56, 250, 200};
    assert_close(grid_of(ph_load_with(path, &window)), part_of(grid, window), 0, 0, "first tile");
    window.width++;
    ck_assert(isnan(ph_sum(ph_load_with(path, &window))));
    assert_error(ph_error(), "half.tif");
}
END_TEST

START_TEST(a_window_must_lie_within_the_image)
{
    const char *path = saved(ph_constant(30, 20, 1, PH_U8, 1), "small.tif", NULL, "");
    const int64_t wrong[][4] = {{-1}, {30}, {0, 20}, {1, 0, 30}, {0, 0, 5, -5}, {INT64_MAX, 0, INT64_MAX}};
    for (int i = 0; i < LENGTH(wrong); i++) {
        ph_load_options window = {sizeof window, NULL, wrong[i][0], wrong[i][1], wrong[i][2], wrong[i][3]};
        assert_error(ph_image_error(ph_load_with(path, &window)), "small.tif, which is 30 x 20");
    }
}
END_TEST

START_TEST(unscaling_applies_each_band_s_scale_and_offset)
{
    Grid grid = grid_random(50, 9, 2, PH_U8, 0.1, 1);
    const char *path = saved(image_of(grid, PH_U16), "scaled.tif", NULL, "");
    const ph_load_options options = {.size = sizeof options, .unscale = true};
    assert_same_bits(ph_load_with(path, &options), image_of(grid, PH_F32));
    GDALDatasetH file = GDALOpen(path, GA_Update);
    GDALSetRasterScale(GDALGetRasterBand(file, 2), 0.001);
    GDALSetRasterOffset(GDALGetRasterBand(file, 2), -0.1);
    GDALClose(file);
    for (double *value = grid_at(grid, 0, 0, 1); value < grid.values + grid_size(grid); value++)
        *value = (float)(*value * 0.001 - 0.1);
    ph_image image = ph_load_with(path, &options);
    assert_same_bits(image, image_of(grid, PH_F32));
    assert_same_bits(ph_load_with(saved(image, "once.tif", NULL, ""), &options), image);
}
END_TEST

/* Variables Band1 and Band2. */
static const char *container_of(Grid grid)
{
    const char *path = scratch_path("weather.nc");
    GDALDatasetH source = GDALOpen(saved(placed(grid, PH_F32), "weather.tif", NULL, ""), GA_ReadOnly);
    GDALClose(GDALCreateCopy(GDALGetDriverByName("netCDF"), path, source, FALSE, NULL, NULL, NULL));
    GDALClose(source);
    return path;
}

START_TEST(sub_data_sets_are_chosen_by_name)
{
    Grid grid = grid_random(40, 30, 2, PH_U8, 0, 1);
    const char *path = container_of(grid);
    ph_load_options options = {sizeof options, "Band2", 3, 4, 20, 10};
    assert_same_bits(ph_load_with(path, &options), ph_band(image_of(part_of(grid, options), PH_F32), 1));
    assert_error(ph_image_error(ph_load(path)), "sub-data sets: Band1, Band2");
    options.subdataset = "and2";
    assert_error(ph_image_error(ph_load_with(path, &options)), "called and2; it has: Band2, Band1");
    assert_error(ph_image_error(ph_load_with(scratch_path("weather.tif"), &options)), "no sub-data sets");
    path = container_of((Grid){40, 30, 1, grid.values});
    assert_error(ph_image_error(ph_load_with(path, &options)), "it has: Band1");
    options.subdataset = "Band1";
    ck_assert_int_eq(ph_width(ph_load_with(path, &options)), 20);
}
END_TEST

START_TEST(relative_names_survive_a_change_of_folder)
{
    Grid grid = grid_random(40, 30, 2, PH_U8, 0, 1);
    container_of(grid);
    char before[PATH_MAX];
    ck_assert(getcwd(before, sizeof before) && chdir(scratch_path("")) == 0);
    ck_assert_int_eq(CPLCopyFile("/vsizip/packed.zip/a.tif", "weather.tif"), 0);
    const ph_image images[] = {
        ph_load_with("weather.nc", &(ph_load_options){sizeof(ph_load_options), "Band1"}),
        ph_load("NETCDF:weather.nc:Band1"), ph_load("NETCDF:\"weather.nc\":Band1"),
        ph_band(ph_load("/vsizip/packed.zip/a.tif"), 0), ph_band(ph_load("weather.tif"), 0)};
    ck_assert_int_eq(chdir(before), 0);
    for (int i = 0; i < LENGTH(images); i++)
        assert_close(grid_of(images[i]), (Grid){40, 30, 1, grid.values}, 0, 0, "relative");
}
END_TEST

START_TEST(raw_files_cut_short_are_refused_at_once)
{
    static const char *const formats[][2] = {{"ENVI", "short1.bip"}, {"EHdr", "short2.bil"},
                                             {"PNM", "short3.ppm"},  {"RRASTER", "short4.grd"},
                                             {"ISCE", "short5.slc"}, {"PAux", "short6.raw"}};
    const char *path = saved(ph_constant(90, 70, 3, PH_U8, 1), formats[_i][1], formats[_i][0], "");
    ck_assert(ph_sum(ph_load(path)) == 90 * 70 * 3);
    const char *data = strstr(path, ".grd") ? scratch_path("short4.gri") : path;
    struct stat status;
    ck_assert(stat(data, &status) == 0 && truncate(data, status.st_size - 1) == 0);
    assert_error(ph_image_error(ph_load(path)), CPLSPrintf("%s is cut short", path));
}
END_TEST

START_TEST(an_edited_envi_header_counts_for_more_than_gdal_s_copy_of_it)
{
    const char *path = saved(ph_constant(4, 3, 2, PH_U16, 1), "edited.bsq", NULL, "");
    GDALDatasetH file = GDALOpen(path, GA_ReadOnly);
    GDALComputeRasterStatistics(GDALGetRasterBand(file, 1), FALSE, NULL, NULL, NULL, NULL, NULL, NULL);
    GDALClose(file);
    FILE *header = fopen(scratch_path("edited.hdr"), "w");
    ck_assert(header && access(scratch_path("edited.bsq.aux.xml"), F_OK) == 0);
    fputs("ENVI\nsamples = 4\nlines = 3\nbands = 2\ndata type = 12\ninterleave = bip\nbyte order = 1\n",
          header);
    fclose(header);
    ck_assert(ph_maximum(ph_load(path)) == 256);
}
END_TEST

static void add_tests(TCase *tests)
{
    GDALAllRegister();
    tcase_add_loop_test(tests, each_kind_of_file_is_written_and_read_in_windows, 0, LENGTH(kinds));
    tcase_add_test(tests, a_window_takes_its_part_of_a_mask);
    tcase_add_test(tests, only_the_window_is_decoded);
    tcase_add_test(tests, a_window_must_lie_within_the_image);
    tcase_add_test(tests, unscaling_applies_each_band_s_scale_and_offset);
    tcase_add_test(tests, sub_data_sets_are_chosen_by_name);
    tcase_add_test(tests, relative_names_survive_a_change_of_folder);
    tcase_add_test(tests, an_edited_envi_header_counts_for_more_than_gdal_s_copy_of_it);
    tcase_add_loop_test(tests, raw_files_cut_short_are_refused_at_once, 0, 6);
}

int main(void)
{
    return run_tests("formats", add_tests);
}
