/* Accuracy on real cubes, and on a scene of real minerals. It prints the figures of docs/hyperspectral.md. */
#include "oracle.h"

static ph_image load(const char *name)
{
    char path[100];
    snprintf(path, sizeof path, "hyperspectral/%s", name);
    return ph_load(data_path(path));
}

/* The last `count` columns. With a flag column, only the rows where that is 1. */
static Grid read_table(const char *name, int columns, int64_t count, int flag, int64_t bands)
{
    Grid table = grid_new(bands, count, 1);
    FILE *file = fopen(data_path(name), "r");
    char line[1000];
    int64_t band = 0;
    ck_assert(file && fgets(line, sizeof line, file));
    while (band < bands && fgets(line, sizeof line, file)) {
        double cells[16];
        char *at = line;
        for (int k = 0; k < columns; k++, at++)
            cells[k] = strtod(at, &at);
        for (int64_t k = 0; k < count; k++)
            row_of(table, k)[band] = cells[columns - count + k];
        band += !flag || cells[flag] == 1;
    }
    fclose(file);
    ck_assert_int_eq(band, bands);
    return table;
}

typedef struct {
    Grid cube, endmembers, abundances;
} Scene;

static Scene minerals(double decibels)
{
    Scene scene = {grid_new(120, 90, 188),
                   read_table("hyperspectral/cuprite_usgs_minerals.csv", 15, 12, 2, 188),
                   grid_new(120, 90, 12)};
    uint64_t state = 1;
    for (int noisy = 0; noisy < 2; noisy++) {
        double power = dot(scene.cube.values, scene.cube.values, grid_size(scene.cube));
        double noise = sqrt(power / (double)grid_size(scene.cube)) * pow(10, -decibels / 20);
        for (int pixel = 0; pixel < 120 * 90; pixel++) {
            double weights[12];
            double sum = 0;
            for (int k = 0; k < 12; k++) {
                int dx = pixel % 120 - 15 - 30 * (k % 4);
                int dy = pixel / 120 - 15 - 30 * (k / 4);
                sum += weights[k] = exp(-(dx * dx + dy * dy) / 162.0);
            }
            for (int k = 0; k < 12; k++)
                grid_at(scene.abundances, 0, 0, k)[pixel] = weights[k] /= sum;
            mix_pixel(scene.cube, pixel, scene.endmembers, weights, noise, &state);
        }
    }
    return scene;
}

static Scene jasper_ridge(void)
{
    return (Scene){grid_of(load("jasper_ridge.bsq")),
                   read_table("hyperspectral/jasper_ridge_endmembers.csv", 6, 4, 0, 198),
                   grid_of(load("jasper_ridge_abundances.tif"))};
}

/* Pairs the rows one to one for the least total angle, over subsets. Returns the mean in degrees. */
static double match(Grid found, Grid truth, int partners[12])
{
    static double least[1 << 12];
    static int last[1 << 12];
    int all = (1 << truth.height) - 1;
    double angles[12][12];
    ck_assert_int_eq(found.height, truth.height);
    for (int64_t i = 0; i < truth.height * truth.height; i++)
        angles[i / truth.height][i % truth.height] =
            angle(row_of(found, i / truth.height), row_of(truth, i % truth.height), truth.width);
    for (int set = 1; set <= all; set++) {
        least[set] = INFINITY;
        for (int k = 0; k < truth.height; k++) {
            double total = set >> k & 1
                               ? least[set ^ 1 << k] + angles[__builtin_popcount((unsigned)set) - 1][k]
                               : INFINITY;
            last[set] = total < least[set] ? k : last[set];
            least[set] = fmin(total, least[set]);
        }
    }
    for (int set = all; set; set ^= 1 << last[set])
        partners[__builtin_popcount((unsigned)set) - 1] = last[set];
    return least[all] / (double)truth.height * 180 / M_PI;
}

static const struct {
    double decibels; /* 0 for Jasper Ridge */
    bool vca;
    double degrees, error;
} demands[] = {{0, false, 7.5, 0.12},
               {30, false, 2.2, 0.2},
               {0, true, 9, 0.16},
               {30, true, 0.8, 0.06},
               {20, true, 2.6, 0.13}};

START_TEST(endmembers_are_near_the_truth)
{
    Scene scene = demands[_i].decibels > 0 ? minerals(demands[_i].decibels) : jasper_ridge();
    ph_image cube = image_of(scene.cube, PH_F32);
    int64_t count = scene.endmembers.height;
    ph_spectra *found = demands[_i].vca
                            ? ph_vca(cube, count)
                            : ph_amee_with(cube, &(ph_amee_options){sizeof(ph_amee_options), count});
    int partners[12] = {0};
    double degrees = match(table_of_spectra(found), scene.endmembers, partners);
    Grid abundances = grid_of(ph_unmix(cube, found));
    double squares = 0;
    for (int64_t i = 0, pixels = abundances.width * abundances.height; i < grid_size(abundances); i++)
        squares +=
            pow(abundances.values[i] - grid_at(scene.abundances, 0, 0, partners[i / pixels])[i % pixels], 2);
    double error = sqrt(squares / (double)grid_size(abundances));
    printf("%s, %g dB: %.2f degrees, RMSE %.3f\n", demands[_i].vca ? "VCA" : "AMEE", demands[_i].decibels,
           degrees, error);
    ck_assert(degrees <= demands[_i].degrees && error <= demands[_i].error);
    ph_spectra_free(found);
}
END_TEST

START_TEST(amee_is_the_definition_on_jasper_ridge)
{
    ph_image cube = load("jasper_ridge.bsq");
    ph_image mei;
    ph_position peak;
    ph_spectra *found = ph_amee_with(cube, &(ph_amee_options){sizeof(ph_amee_options), 4, .mei = &mei});
    Grid means = table_of_spectra(found);
    Grid expected = oracle_mei(grid_of(cube), 1, 5);
    assert_close(grid_of(mei), expected, 1e-4, 0, "MEI");
    ck_assert(!ph_argmax(mei, &peak) && peak.x == 25 && peak.y == 45 && fabs(peak.value - 1.0830) < 1e-4);
    ck_assert_double_eq(ph_count_nonzero(mei), 4129);
    expected = oracle_endmembers(grid_of(cube), expected, 4, 0.3, 0.1);
    for (int64_t k = 0; k < 4; k++)
        ck_assert_double_lt(angle(row_of(means, k), row_of(expected, k), means.width), 0.1 * M_PI / 180);
    ph_spectra_free(found);
}
END_TEST

static const struct {
    const char *file;
    double decibels;
    int64_t dimensions, first[3][2];
} cubes[] = {{"jasper_ridge.bsq", 0, 18, {{52, 45}, {89, 31}, {68, 64}}},
             {"san_diego.tif", 0, 17, {{4, 9}, {15, 86}, {58, 5}}},
             {"muufl_targets.bip", 0, 5, {{3, 5}, {27, 4}, {34, 20}}},
             {"aviris_vegetation.bil", 0, 22, {{83, 75}, {72, 22}, {20, 37}}},
             {NULL, 50, 12},
             {NULL, 30, 11},
             {NULL, 20, 9}};

START_TEST(hysime_and_atdca_give_the_known_answers)
{
    ph_image cube =
        cubes[_i].file ? load(cubes[_i].file) : image_of(minerals(cubes[_i].decibels).cube, PH_F32);
    int64_t dimensions = ph_hysime(cube);
    printf("HySime, %s, %g dB: %ld\n", cubes[_i].file ? cubes[_i].file : "minerals", cubes[_i].decibels,
           dimensions);
    ck_assert_int_le(llabs(dimensions - cubes[_i].dimensions), 1);
    ph_spectra *targets = ph_atdca(cube, 30);
    assert_targets(grid_of(cube), targets);
    for (int k = 0; cubes[_i].file && k < 3; k++)
        ck_assert(targets->positions[k].x == cubes[_i].first[k][0] &&
                  targets->positions[k].y == cubes[_i].first[k][1]);
    ph_spectra_free(targets);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, endmembers_are_near_the_truth, 0, LENGTH(demands));
    tcase_add_test(tests, amee_is_the_definition_on_jasper_ridge);
    tcase_add_loop_test(tests, hysime_and_atdca_give_the_known_answers, 0, LENGTH(cubes));
}

int main(void)
{
    if (data_path(""))
        return run_tests("hyperspectral scenes", add_tests);
    puts("SKIPPED: PHORUS_TEST_DATA names no folder of sample data");
    return EXIT_SKIPPED;
}
