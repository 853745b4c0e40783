/* The operations that hyperspectral analysis stands on, and the bits of that analysis. */
#include "agreement.h"

static const ph_type types[] = {PH_I16, PH_F32};

static Grid agreed_row(ph_image image, const char *what, int row)
{
    char name[64];
    snprintf(name, sizeof name, "%s %d", what, row);
    return agreed(image, name);
}

START_TEST(spectra_of_listed_pixels)
{
    Grid cube = grid_random(70, 41, 5, types[_i], 0.1, 1);
    const int64_t indices[] = {2869, 0, 1500, 69, 1500, 70, 1499};
    Grid got = grid_new(5, LENGTH(indices), 1);
    Grid expected = grid_new(5, LENGTH(indices), 1);
    for (int64_t i = 0; i < grid_size(expected); i++)
        expected.values[i] = *grid_at(cube, indices[i / 5] % 70, indices[i / 5] / 70, i % 5);
    ph_image image = image_of(cube, types[_i]);
    ck_assert_int_eq(ph_get_pixels(image, indices, LENGTH(indices), got.values), 0);
    assert_close(got, expected, 0, 0, "listed pixels");
    ck_assert_int_eq(ph_get_pixels(image, (int64_t[]){2870}, 1, got.values), 1);
    assert_error(ph_error(), "names no pixel");
}
END_TEST

static double angle_between(Grid cube, int64_t a, int64_t b)
{
    double products[3] = {0};
    for (int64_t band = 0; band < cube.bands; band++) {
        double u = grid_at(cube, 0, 0, band)[a];
        double v = grid_at(cube, 0, 0, band)[b];
        products[0] += u * u;
        products[1] += v * v;
        products[2] += u * v;
    }
    return a == b ? 0 * products[0] / products[0] : acos(products[2] / sqrt(products[0] * products[1]));
}

START_TEST(spectra_angles)
{
    enum { WIDTH = 75, HEIGHT = 19, PIXELS = WIDTH * HEIGHT, REACH = 2 };
    Grid cube = grid_random(WIDTH, HEIGHT, 21, PH_I16, 0.002, 2);
    Grid first = grid_new(WIDTH, HEIGHT, 1);
    Grid second = grid_new(WIDTH, HEIGHT, 2);
    Grid expected = grid_new(WIDTH, HEIGHT, 2);
    uint64_t state = 3;
    for (int64_t band = 0; band < cube.bands; band++)
        *grid_at(cube, 9, 9, band) = 0;
    for (int64_t i = 0; i < grid_size(second); i++) {
        int64_t own = i % PIXELS;
        int64_t other = own + (i % 7 ? (int64_t)((random_next(&state) - 0.5) * 6 * WIDTH) : 0);
        first.values[own] = (double)own;
        second.values[i] = (double)other;
        bool named = other >= 0 && other < PIXELS && llabs(other / WIDTH - own / WIDTH) <= REACH;
        expected.values[i] = named ? angle_between(cube, own, other) : NAN;
    }
    ph_image image = image_of(cube, types[_i]);
    ph_image angles = ph_angles_between(image, image_of(first, PH_U16), image_of(second, PH_I32), REACH);
    assert_close(agreed_row(angles, "angles between", _i), expected, 2e-6, 0, "angles");
    assert_error(ph_image_error(ph_angles_between(image, angles, angles, 1)), "integer type");
}
END_TEST

START_TEST(spectra_in_a_wider_type)
{
    Grid cube = grid_random(300, 5, 19, PH_I16, 0.002, 4);
    Grid weights = grid_random(19, 3, 1, PH_I16, 0, 5);
    Grid mixed = grid_new(300, 5, 3);
    Grid power = grid_new(300, 5, 1);
    for (int64_t i = 0; i < grid_size(cube); i++) {
        power.values[i % 1500] += cube.values[i] * cube.values[i];
        for (int64_t row = 0; row < 3; row++)
            mixed.values[row * 1500 + i % 1500] += cube.values[i] * weights.values[row * 19 + i / 1500];
    }
    ph_image image = image_of(cube, types[_i]);
    ph_band_options wide = {sizeof wide, PH_F64};
    assert_close(agreed_row(ph_mix_bands_with(image, weights.values, 3, &wide), "exact wide matrix", _i),
                 mixed, 0, 0, "matrix");
    assert_close(agreed_row(ph_dot_with(image, image, &wide), "exact wide dot", _i), power, 0, 0, "dot");
    wide.type = PH_I32;
    assert_error(ph_image_error(ph_dot_with(image, image, &wide)), "PH_F32 or PH_F64");
}
END_TEST

static ph_image table_of(const ph_spectra *spectra)
{
    ck_assert_msg(spectra, "%s", ph_error());
    return ph_from_memory(spectra->values, spectra->bands, spectra->count, 1, PH_F64);
}

/* Whether these are right is for tests/hyperspectral. */
START_TEST(spectra_analysed)
{
    ph_image cube = image_of(grid_random(23, 45, 9, PH_U16, 0.002, 6), PH_U16);
    ph_image mei;
    ph_amee_options options = {
        .size = sizeof options, .count = 4, .iterations = 2, .angle = 0.5, .mei = &mei};
    ph_spectra *spectra = _i == 0   ? ph_amee_with(cube, &options)
                          : _i == 1 ? ph_atdca(cube, 7)
                                    : ph_vca(cube, 3);
    agreed_row(table_of(spectra), "spectra found", _i);
    agreed_row(_i == 0   ? mei
               : _i == 1 ? ph_unmix(cube, spectra)
                         : ph_ace(cube, spectra),
               "spectra mapped", _i);
    ph_spectra_free(spectra);
}
END_TEST

void add_spectra_tests(TCase *tests)
{
    add_table(tests, spectra_of_listed_pixels, 0, LENGTH(types));
    add_table(tests, spectra_angles, 0, LENGTH(types));
    add_table(tests, spectra_in_a_wider_type, 0, LENGTH(types));
    add_table(tests, spectra_analysed, 0, 3);
}
