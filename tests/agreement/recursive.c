/* Summed areas, distances and the recursive Gaussian. */
#include "agreement.h"

static const struct {
    ph_type type, result;
    int64_t width, height, bands;
    double nodata;
} tables[] = {{PH_U8, PH_U32, 4203, 70, 1, 0},  {PH_U8, PH_U32, 3, 4200, 2, 0.1},
              {PH_U8, PH_U32, 1, 1, 1, 0},      {PH_I16, PH_I32, 90, 5, 1, 0.1},
              {PH_I16, PH_I64, 2100, 33, 1, 0}, {PH_U32, PH_U64, 21, 100, 1, 0},
              {PH_F32, PH_F64, 4101, 35, 1, 0}, {PH_F32, PH_F64, 2, 4300, 1, 0.1}};

static Grid plain_summed_area(Grid image)
{
    Grid sums = grid_new(image.width, image.height, image.bands);
    for (int64_t row = 0; row < image.height * image.bands; row++) {
        double along = 0;
        for (int64_t i = row * image.width; i < (row + 1) * image.width; i++) {
            along += isnan(image.values[i]) ? 0 : image.values[i];
            sums.values[i] = along + (row % image.height ? sums.values[i - image.width] : 0);
        }
    }
    return sums;
}

START_TEST(summed_areas)
{
    ph_type type = tables[_i].type;
    Grid input =
        grid_random(tables[_i].width, tables[_i].height, tables[_i].bands, type, tables[_i].nodata, 5);
    ph_image sums = ph_summed_area(image_of(input, type));
    char what[40];
    snprintf(what, sizeof what, "%s summed area %d", type == PH_F32 ? "real" : "exact", _i);
    ck_assert_int_eq(ph_type_of(sums), tables[_i].result);
    assert_close(agreed(sums, what), plain_summed_area(input), type == PH_F32 ? 1e-7 : 0, 0, what);
}
END_TEST

START_TEST(summed_areas_of_infinities)
{
    Grid input = grid_random(150, 40, 1, PH_F32, 0, 6);
    *grid_at(input, 130, 3, 0) = INFINITY;
    *grid_at(input, 6, 35, 0) = -INFINITY;
    const char *what = "summed infinities";
    assert_close(agreed(ph_summed_area(image_of(input, PH_F32)), what), plain_summed_area(input), 1e-7, 0,
                 what);
}
END_TEST

static const struct {
    ph_type type;
    int64_t width, height, bands;
    int64_t zeros; /* in each band, at most */
    double nodata;
} fields[] = {{PH_U8, 70, 45, 2, 400, 0}, {PH_I16, 150, 130, 1, 30, 0.1}, {PH_F32, 1500, 37, 1, 9, 0.1},
              {PH_U8, 400, 330, 1, 4, 0}, {PH_U8, 2, 33000, 1, 5, 0},     {PH_U8, 47000, 2, 1, 7, 0},
              {PH_U8, 4200, 9, 1, 1, 0},  {PH_U8, 40, 40, 1, 0, 0},       {PH_U8, 1, 1, 1, 1, 0},
              {PH_U8, 900, 140, 1, 20, 0}};

START_TEST(distances_to_zeros)
{
    Grid input = grid_new(fields[_i].width, fields[_i].height, fields[_i].bands);
    Grid expected = grid_new(input.width, input.height, input.bands);
    uint64_t seed = 7;
    for (int64_t i = 0; i < grid_size(input); i++) {
        input.values[i] = random_next(&seed) < fields[_i].nodata ? NAN : (double)(1 + i % 200);
        expected.values[i] = INFINITY;
    }
    for (int64_t zero = 0; zero < fields[_i].zeros * input.bands; zero++) {
        int64_t at_x = (int64_t)(random_next(&seed) * (double)input.width);
        int64_t at_y = (int64_t)(random_next(&seed) * (double)input.height);
        *grid_at(input, at_x, at_y, zero % input.bands) = 0;
        double *nearest = grid_at(expected, 0, 0, zero % input.bands);
        for (int64_t y = 0; y < input.height; y++)
            for (int64_t x = 0; x < input.width; x++, nearest++) {
                double square = (double)((x - at_x) * (x - at_x) + (y - at_y) * (y - at_y));
                *nearest = square < *nearest ? square : *nearest;
            }
    }
    for (int64_t i = 0; i < grid_size(input); i++)
        expected.values[i] = isnan(input.values[i]) ? NAN : (float)sqrt(expected.values[i]);
    ph_image distances = ph_distance_transform(image_of(input, fields[_i].type));
    char what[40];
    snprintf(what, sizeof what, "exact distances %d", _i);
    ck_assert_int_eq(ph_type_of(distances), PH_F32);
    assert_close(agreed(distances, what), expected, 0, 0, what);
}
END_TEST

static const struct {
    ph_type type;
    bool skip_nodata;
    int64_t width, height, bands;
    double sigma, nodata;
} blurs[] = {{PH_F32, false, 1100, 9, 1, 1, 0},     {PH_U8, false, 37, 140, 2, 1.34, 0},
             {PH_F32, false, 70, 90, 1, 4, 0.0003}, {PH_F64, false, 50, 45, 1, 2.5, 0},
             {PH_U8, true, 30, 40, 1, 1.7, 0.9},    {PH_F32, false, 9, 5, 1, 21, 0},
             {PH_F32, false, 1, 1, 1, 3, 0},        {PH_F32, false, 3, 200, 1, 12, 0}};

static Grid plain_gauss(Grid image, double sigma, const ph_filter_options *options)
{
    int64_t radius = (int64_t)ceil(3 * sigma);
    if (options->skip_nodata)
        return reference_convolve(image, reference_gaussian(radius, radius, sigma, sigma, 0, 0, 0), options);
    return reference_convolve(
        reference_convolve(image, reference_gaussian(radius, 0, sigma, sigma, 0, 0, 0), options),
        reference_gaussian(0, radius, sigma, sigma, 0, 0, 0), options);
}

START_TEST(recursive_blurs)
{
    ph_type type = blurs[_i].type;
    Grid input = grid_random(blurs[_i].width, blurs[_i].height, blurs[_i].bands, type, blurs[_i].nodata, 8);
    for (int b = 0; b < 5; b++) {
        ph_filter_options options = {.size = sizeof options,
                                     .border = b < 4 ? (ph_border)b : PH_BORDER_CONSTANT,
                                     .border_value = b < 4 ? 17 : NAN,
                                     .skip_nodata = blurs[_i].skip_nodata};
        ph_image blurred = ph_gauss_recursive_with(image_of(input, type), blurs[_i].sigma, &options);
        char what[64];
        snprintf(what, sizeof what, "recursive blur %d, border %d", _i, b);
        /* Renormalising magnifies the errors of the smallest weights. */
        double tolerance = (type == PH_F64 ? 7e4 : 300) * (options.skip_nodata ? 0.03 : 1e-3);
        ck_assert_int_eq(ph_type_of(blurred), type == PH_F64 ? PH_F64 : PH_F32);
        assert_close(agreed(blurred, what), plain_gauss(input, blurs[_i].sigma, &options), tolerance, 0,
                     what);
    }
}
END_TEST

START_TEST(a_recursive_blur_keeps_outliers_to_its_window)
{
    static const double outliers[] = {-3.4e38, INFINITY, NAN};
    Grid input = grid_random(90, 80, 1, PH_F32, 0, 9);
    Grid expected = grid_of(ph_gauss_recursive(image_of(input, PH_F32), 5));
    *grid_at(input, 40, 33, 0) = outliers[_i];
    Grid blurred = grid_of(ph_gauss_recursive(image_of(input, PH_F32), 5));
    for (int64_t y = 33 - 15; y <= 33 + 15; y++)
        for (int64_t x = 40 - 15; x <= 40 + 15; x++) {
            double value = *grid_at(expected, x, y, 0) = *grid_at(blurred, x, y, 0);
            if (_i == 0 ? !(isfinite(value) && value < -1e30) : isfinite(value))
                ck_abort_msg("(%ld, %ld) is %g", x, y, value);
        }
    assert_close(blurred, expected, 0, 0, "beyond the window");
}
END_TEST

START_TEST(a_wide_recursive_blur_is_stable)
{
    Grid step = grid_new(7000, 1, 1);
    Grid expected = grid_new(7000, 1, 1);
    for (int64_t x = 0; x < step.width; x++) {
        step.values[x] = x < 3500 ? 0 : 1;
        expected.values[x] =
            fmin(fmax(0.5 + 0.5 * erf(((double)x - 3499.5) / 1000 / M_SQRT2) / erf(3 / M_SQRT2), 0), 1);
    }
    ph_image image = image_of(step, PH_F32);
    assert_close(agreed(ph_gauss_recursive(image, 1000), "wide recursive blur"), expected, 3e-4, 0, "step");
    assert_error(ph_image_error(ph_gauss_recursive(image, 0.5)), "sigma is 0.5");
    assert_error(ph_image_error(ph_gauss_recursive(image, NAN)), "must be from 1");
}
END_TEST

void add_recursive_tests(TCase *tests)
{
    add_table(tests, summed_areas, 0, LENGTH(tables));
    add_table(tests, summed_areas_of_infinities, 0, 1);
    add_table(tests, distances_to_zeros, 0, LENGTH(fields));
    add_table(tests, recursive_blurs, 0, LENGTH(blurs));
    add_table(tests, a_recursive_blur_keeps_outliers_to_its_window, 0, 3);
    add_table(tests, a_wide_recursive_blur_is_stable, 0, 1);
}
