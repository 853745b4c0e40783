/* Writes the small, made-up rasters that the manual's examples name, below the current folder. */
#include <phorus/phorus.h>
#include <stdio.h>
#include <sys/stat.h>

enum { CUBE_BANDS = 170 };

/* The formula's `a` is a crop of a photograph, of three bands, placed in the Alps. */
static const struct {
    const char *formula, *paths[8];
} rasters[] = {
    {"a", {"retina.jpg", "examples/data/retina.jpg"}},
    {"a[2]", {"in.tif", "huge.tif", "heights.tif", "QA.tif", "archive/odd.tif"}},
    {"u8(noise_uniform(a[1], 1) * 120)", {"cells.png"}},
    {"a[1] + 150", {"B10.tif"}},
    {"u16(a[2] * 9)", {"B04.jp2", "red.tif", "red_tiles/t7_B04.jp2"}},
    {"u16(a[1] * 9)", {"B08.jp2", "nir.tif", "nir_tiles/t7_B08.jp2"}},
    {"a[1, 2, 3, 1, 2]", {"scene.tif", "july.tif"}},
    {"u8(translate(a[1, 2, 3, 1, 2], 2, -1))", {"november.tif"}},
    {"stack(a[3, 2, 1, 1] / 2000 + 0.05, 30, 10)", {"terra.tif"}},
    {"stack(a[3, 2, 1, 1] / 2000 + 0.05, 40, 35)", {"aqua.tif"}},
    {"noise_normal(a[1], 2)", {"a.npy", "train.npy", "all.npy", "sift/one.npy", "features.npy"}},
    {"crop(noise_normal(a[1], 3), 0, 0, width(a), 20)", {"b.npy", "codebook.npy", "sift/two.npy"}},
    {"crop(y(a) % 5, 0, 0, 1, height(a))", {"image_of_row.npy"}},
};

static ph_image computed(const char *formula, ph_image a)
{
    return ph_expr(formula, (const char *[]){"a"}, &a, 1);
}

/* Four spectra in random shares, times 10000, with a little noise. */
static void write_cubes(ph_image photograph)
{
    ph_spectra *library = ph_spectra_new(NULL, 4, CUBE_BANDS);
    double weights[CUBE_BANDS][4];
    for (int k = 0; library && k < 4; k++)
        for (int band = 0; band < CUBE_BANDS; band++) {
            weights[band][k] = 0.1 + 0.005 * (band * (k + 1) % 97);
            library->values[k * CUBE_BANDS + band] = weights[band][k];
        }
    ph_save_spectra(library, "library.csv");
    ph_spectra_free(library);
    ph_image random = computed("noise_uniform(crop(a[1, 1, 1, 1], 0, 0, 32, 24), 1) ** 4", photograph);
    ph_image cube = ph_mix_bands(computed("a / sum_across_bands(a)", random), weights[0], CUBE_BANDS);
    ph_save(computed("u16(10000 * a + 5 * noise_normal(a, 1))", cube), "scene.bsq");
    ph_save(computed("u16(10000 * a + 5 * noise_normal(a, 2))", cube), "other.bsq");
}

/* Cloud on the left, and forest on the right. */
static void write_sentinel_bands(ph_image photograph)
{
    static const char *const names[] = {"B02", "B03", "B04", "B08", "B11", "B12"};
    static const int cloud[] = {6200, 6000, 6100, 6500, 4800, 3500};
    static const int forest[] = {900, 800, 500, 3500, 1600, 700};
    for (int band = 0; band < 6; band++) {
        char path[64];
        snprintf(path, sizeof path, "scene.SAFE/%s.tif", names[band]);
        ph_save(ph_cast(ph_select(computed("x(a) < 30", photograph), cloud[band], forest[band]), PH_U16),
                path);
    }
}

/* A swath of 20 x 10 pixels, each 0.1 degrees from the next. */
static void write_swath(ph_image photograph)
{
    static const char *const names[] = {"Latitude", "Longitude", "Optical_Depth_Land_And_Ocean"};
    static const char *const formulas[] = {"38 - y(a) / 10", "114 + x(a) / 10", "a[2] / 255"};
    float values[3][20 * 10];
    const void *planes[] = {values[0], values[1], values[2]};
    ph_hdf4_array arrays[3];
    for (int i = 0; i < 3; i++) {
        ph_to_memory(computed(formulas[i], ph_crop(photograph, 0, 0, 20, 10)), values[i], sizeof values[i]);
        arrays[i] = (ph_hdf4_array){sizeof *arrays, names[i], PH_F32, 20, 10, 1, &planes[i]};
    }
    ph_save_hdf4(arrays, 3, "MOD04_L2.A2015021.0020.hdf", NULL);
}

int main(void)
{
    static const char *const folders[] = {"archive",   "examples",   "examples/data", "nir_tiles",
                                          "red_tiles", "scene.SAFE", "sift"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        mkdir(folders[i], 0777);
    ph_init(NULL, NULL);
    ph_image photograph = ph_georeference(ph_crop(ph_load(RETINA), 200, 500, 128, 96),
                                          (double[]){5e5, 10, 0, 52e5, 0, -10}, "EPSG:32632");
    for (size_t i = 0; i < sizeof rasters / sizeof *rasters; i++)
        for (const char *const *path = rasters[i].paths; *path; path++)
            ph_save(computed(rasters[i].formula, photograph), *path);
    write_cubes(photograph);
    write_sentinel_bands(photograph);
    write_swath(photograph);
    double day = 0;
    ph_time_parse("2012-04-01", &day, NULL);
    ph_modis_simulate("archive", (ph_geo_box){114, 37, 115, 38}, day, 1, NULL);
    return ph_finalize();
}
