#include "statistics.h"

static const int64_t shapes[][3] = {{1, 1, 1}, {2300, 9, 2}, {5, 3, 3}, {256, 300, 1}};

static double (*const at_once[])(ph_image) = {ph_sum,         ph_minimum,       ph_maximum,  ph_mean,
                                              ph_count_valid, ph_count_nonzero, ph_variance, ph_deviation,
                                              ph_product,     ph_median};

START_TEST(reductions)
{
    ph_type type = (ph_type)_i;
    for (int s = 0; s < LENGTH(shapes); s++) {
        Grid input = grid_random(shapes[s][0], shapes[s][1], shapes[s][2], type, s % 2 ? 0.2 : 0, 7);
        int64_t plane = input.width * input.height;
        for (int64_t i = 0; input.bands == 3 && i < plane; i++)
            input.values[plane + i] = NAN;
        ph_image image = image_of(input, type);
        for (ph_reduction reduction = PH_SUM; reduction <= PH_MEDIAN; reduction++) {
            if (reduction == PH_PRODUCT ||
                (reduction > PH_COUNT_VALID && s == 3 && type != PH_U8 && type != PH_F32))
                continue;
            Grid all = grid_new(1, 1, 1);
            Grid each = grid_new(1, 1, input.bands);
            all.values[0] = reference_reduce(input.values, grid_size(input), reduction);
            for (int64_t band = 0; band < input.bands; band++)
                each.values[band] = reference_reduce(grid_at(input, 0, 0, band), plane, reduction);
            double tolerance =
                reduction == PH_MEAN || reduction >= PH_VARIANCE || (reduction == PH_SUM && type >= PH_F32)
                    ? 1e-13
                    : 0;
            char what[64];
            snprintf(what, sizeof what, "exact reduction %d of %s, shape %d", reduction, ph_type_name(type),
                     s);
            assert_close(agreed(ph_reduce_per_band(image, reduction), what), each, 0, tolerance, what);
            Grid lazy = grid_of(ph_reduce(image, reduction));
            assert_close(lazy, all, 0, tolerance, what);
            all.values[0] = at_once[reduction](image);
            assert_close(all, lazy, 0, 0, what);
        }
    }
}
END_TEST

START_TEST(rows_that_cancel_lose_nothing)
{
    static const double rows[] = {1e300, 3, -1e300, 0x1p-1070, 1e-20, -3, -1e-20};
    ph_image image = ph_from_memory(rows, 1, LENGTH(rows), 1, PH_F64);
    ck_assert(ph_sum(image) == 0x1p-1070);
    ck_assert(ph_sum(ph_neg(image)) == -0x1p-1070);
    ck_assert(ph_minimum(image) == -1e300 && ph_maximum(image) == 1e300 && ph_count_valid(image) == 7);
}
END_TEST

START_TEST(infinities_reach_the_sum)
{
    static const float rows[] = {1, INFINITY, 2, -INFINITY};
    ph_image image = ph_from_memory(rows, 1, 4, 1, PH_F32);
    ck_assert(ph_sum(ph_max(image, 0)) == INFINITY);
    ck_assert(ph_mean(ph_min(image, 0)) == -INFINITY);
    ck_assert(isnan(ph_sum(image)) && !ph_error());
}
END_TEST

START_TEST(reductions_broadcast_by_band)
{
    Grid input = grid_random(300, 20, 3, PH_F32, 0.1, 8);
    Grid expected = grid_new(300, 20, 3);
    for (int64_t band = 0; band < 3; band++) {
        double mean = reference_reduce(grid_at(input, 0, 0, band), 6000, PH_MEAN);
        for (int64_t i = band * 6000; i < (band + 1) * 6000; i++)
            expected.values[i] = input.values[i] - 2 * mean;
    }
    ph_image image = image_of(input, PH_F32);
    ph_image centred = ph_sub(image, ph_mul(ph_reduce_per_band(image, PH_MEAN), 2));
    ck_assert_int_eq(ph_type_of(centred), PH_F32);
    assert_close(agreed(centred, "centred"), expected, 1e-4, 0, "centred");
}
END_TEST

START_TEST(reductions_of_no_valid_pixel)
{
    ph_image image = ph_mask(ph_constant(70, 9, 2, _i ? PH_I16 : PH_F32, 3), ph_constant(70, 9, 1, PH_U8, 0));
    ph_position position;
    ck_assert(ph_count_nonzero(image) == 0 && ph_product(image) == 1);
    ck_assert(isnan(ph_variance(image)) && isnan(ph_median(image)));
    ck_assert(!ph_argmax(image, &position) && !ph_error());
    ck_assert(position.x == -1 && position.y == -1 && position.band == -1 && isnan(position.value));
}
END_TEST

START_TEST(variance_reduction_survives_a_large_mean)
{
    Grid input = grid_random(2100, 8, 1, PH_F64, 0.1, 9);
    for (int64_t i = 0; i < grid_size(input); i++)
        input.values[i] = round(input.values[i] / 1e3) / 1024;
    double expected = reference_reduce(input.values, grid_size(input), PH_VARIANCE);
    ph_image image = image_of(input, PH_F64);
    ck_assert_double_eq_tol(ph_variance(ph_sub(image, 1e12)) / expected, 1, 1e-15);
    ck_assert_double_eq_tol(ph_variance(ph_mul(image, 0x1p400)) / expected, 0x1p800, 0x1p750);
    ck_assert(ph_variance(ph_constant(2100, 8, 2, PH_F64, 0.1)) == 0);
    ck_assert(ph_variance(ph_constant(3, 8, 1, PH_F64, -1.7e308)) == 0);
    ck_assert(ph_variance(ph_mul(image, 1e300)) == INFINITY);
    ck_assert(isnan(ph_variance(ph_div(1.0, image))) && !ph_error());
}
END_TEST

START_TEST(nonzero_reduction_of_computed_pixels)
{
    ph_type type = _i ? PH_I16 : PH_F32;
    Grid input = grid_random(300, 9, 2, type, 0.2, 10);
    double expected = reference_reduce(input.values, grid_size(input), PH_COUNT_NONZERO);
    ph_image negated = ph_neg(image_of(input, type));
    ck_assert(ph_count_nonzero(negated) == expected);
    ck_assert(ph_count_nonzero(negated) == expected); /* by now it is stored, with zeros of both signs */
}
END_TEST

/* The first rows would overflow, and the last would underflow. */
START_TEST(product_reduction_never_overflows_on_the_way)
{
    Grid input = grid_random(2100, 34, 2, PH_F64, 0.1, 11);
    Grid expected = grid_new(1, 1, 2);
    int64_t half = 2100 * 17;
    for (int64_t band = 0; band < 2; band++) {
        double *values = grid_at(input, 0, 0, band);
        long double product = 1;
        for (int64_t i = 0; i < half; i++) {
            values[i] = values[i] == 0 ? 0x1p1000 : values[i];
            values[half + i] = i == 7 ? NAN : 1.0001 / values[i];
            product *= isnan(values[i]) ? 1 : (long double)values[i] * (i == 7 ? 1 : values[half + i]);
        }
        expected.values[band] = (double)product;
    }
    ph_image image = image_of(input, PH_F64);
    assert_close(agreed(ph_reduce_per_band(image, PH_PRODUCT), "exact product"), expected, 0, 1e-12,
                 "product");
    ck_assert_double_eq_tol(ph_product(image) / expected.values[0] / expected.values[1], 1, 1e-12);
    ck_assert(ph_product(ph_from_memory((int16_t[]){1, -2, 3, 4, 5, 6}, 1, 3, 2, PH_I16)) == -720);
    ck_assert(ph_product(ph_from_memory((double[]){0x3p-1074, 0x1p1000, 0x1p74}, 3, 1, 1, PH_F64)) == 3);
    ck_assert(ph_product(ph_constant(50, 50, 1, PH_F64, 2)) == INFINITY);
    *grid_at(input, 5, 5, 0) = 0;
    ck_assert(ph_product(image_of(input, PH_F64)) == 0);
    *grid_at(input, 6, 5, 0) = INFINITY;
    ck_assert(isnan(ph_product(image_of(input, PH_F64))) && !ph_error());
}
END_TEST

/* Of bands `first` up to `end`. */
static void assert_position(ph_position actual, Grid input, int64_t first, int64_t end, double sign)
{
    ph_position best = {-1, -1, -1, NAN};
    for (int64_t y = 0; y < input.height; y++)
        for (int64_t x = 0; x < input.width; x++)
            for (int64_t band = first; band < end; band++) {
                double value = *grid_at(input, x, y, band);
                if (!isnan(value) && (best.x < 0 || sign * value > sign * best.value))
                    best = (ph_position){x, y, band, value};
            }
    ck_assert_msg(actual.x == best.x && actual.y == best.y && actual.band == best.band &&
                      (best.x < 0 || actual.value == best.value),
                  "%g at (%ld, %ld, %ld), not %g at (%ld, %ld, %ld)", actual.value, actual.x, actual.y,
                  actual.band, best.value, best.x, best.y, best.band);
}

static void assert_positions(Grid input, ph_type type)
{
    ph_image image = image_of(input, type);
    for (int largest = 0; largest < 2; largest++) {
        ph_position positions[3];
        ck_assert(!(largest ? ph_argmax : ph_argmin)(image, positions));
        assert_position(*positions, input, 0, input.bands, largest ? 1 : -1);
        ck_assert(!(largest ? ph_argmax_per_band : ph_argmin_per_band)(image, positions));
        for (int64_t band = 0; band < input.bands; band++)
            assert_position(positions[band], input, band, band + 1, largest ? 1 : -1);
    }
}

/* The upper rows hold no extreme, and the lower ones hold many. */
START_TEST(reduction_positions)
{
    ph_type type = (ph_type)_i;
    Grid input = grid_random(41, 13, 3, type, _i % 2 ? 0 : 0.2, 12);
    for (int64_t band = 0; band < 3; band++)
        for (int64_t i = 0; i < 41 * 6; i++)
            grid_at(input, 0, 0, band)[i] = 5;
    assert_positions(input, type);
}
END_TEST

START_TEST(reduction_positions_at_the_edges)
{
    assert_positions((Grid){2, 2, 1, (double[]){NAN, 255, 255, 255}}, PH_U8);
    assert_positions((Grid){1, 3, 2, (double[]){0, -0.0, 0, NAN, NAN, NAN}}, PH_F32);
    assert_positions((Grid){2, 2, 1, (double[]){NAN, INFINITY, -INFINITY, INFINITY}}, PH_F64);
    Grid wide = grid_new(70000, 2, 1);
    *grid_at(wide, 69999, 0, 0) = *grid_at(wide, 3, 1, 0) = 9;
    assert_positions(wide, PH_U8);

    static const uint64_t close[] = {UINT64_MAX - 1, UINT64_MAX - 2, UINT64_MAX, UINT64_MAX};
    ph_image image = ph_from_memory(close, 1, 4, 1, PH_U64);
    ph_position position;
    ck_assert(!ph_argmax(image, &position) && position.y == 2);
    ck_assert(!ph_argmin(image, &position) && position.y == 1);
    ck_assert(ph_argmin(image, NULL));
    assert_error(ph_error(), "NULL");
}
END_TEST

void add_reduction_tests(TCase *tests)
{
    add_table(tests, reductions, PH_U8, PH_F64 + 1);
    add_table(tests, rows_that_cancel_lose_nothing, 0, 1);
    add_table(tests, infinities_reach_the_sum, 0, 1);
    add_table(tests, reductions_broadcast_by_band, 0, 1);
    add_table(tests, reductions_of_no_valid_pixel, 0, 2);
    add_table(tests, variance_reduction_survives_a_large_mean, 0, 1);
    add_table(tests, nonzero_reduction_of_computed_pixels, 0, 2);
    add_table(tests, product_reduction_never_overflows_on_the_way, 0, 1);
    add_table(tests, reduction_positions, PH_U8, PH_F64 + 1);
    add_table(tests, reduction_positions_at_the_edges, 0, 1);
}
