#include "agreement.h"

static double reduce_values(const double *values, int64_t count, ph_reduction reduction)
{
    long double sum = 0;
    double valid = 0;
    double lowest = NAN;
    double highest = NAN;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(values[i])) {
            sum += values[i];
            valid++;
            lowest = fmin(lowest, values[i]);
            highest = fmax(highest, values[i]);
        }
    const double results[] = {[PH_SUM] = (double)sum,
                              [PH_MINIMUM] = lowest,
                              [PH_MAXIMUM] = highest,
                              [PH_MEAN] = (double)(sum / valid),
                              [PH_COUNT_VALID] = valid};
    return results[reduction];
}

static const int64_t shapes[][3] = {{1, 1, 1}, {1300, 37, 2}, {5, 3, 3}, {256, 300, 1}};

START_TEST(reductions)
{
    ph_type type = (ph_type)_i;
    for (int s = 0; s < LENGTH(shapes); s++) {
        Grid input = grid_random(shapes[s][0], shapes[s][1], shapes[s][2], type, s % 2 ? 0.2 : 0, 7);
        int64_t plane = input.width * input.height;
        for (int64_t i = 0; input.bands == 3 && i < plane; i++)
            input.values[plane + i] = NAN;
        ph_image image = image_of(input, type);
        for (ph_reduction reduction = PH_SUM; reduction <= PH_COUNT_VALID; reduction++) {
            Grid all = grid_new(1, 1, 1);
            Grid each = grid_new(1, 1, input.bands);
            all.values[0] = reduce_values(input.values, grid_size(input), reduction);
            for (int64_t band = 0; band < input.bands; band++)
                each.values[band] = reduce_values(grid_at(input, 0, 0, band), plane, reduction);
            double tolerance = reduction == PH_MEAN || (reduction == PH_SUM && type >= PH_F32) ? 1e-13 : 0;
            char what[64];
            snprintf(what, sizeof what, "reduction %d of %s, shape %d", reduction, ph_type_name(type), s);
            assert_close(agreed(ph_reduce_per_band(image, reduction), what), each, 0, tolerance, what);
            assert_close(grid_of(ph_reduce(image, reduction)), all, 0, tolerance, what);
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
        double mean = reduce_values(grid_at(input, 0, 0, band), 6000, PH_MEAN);
        for (int64_t i = band * 6000; i < (band + 1) * 6000; i++)
            expected.values[i] = input.values[i] - 2 * mean;
    }
    ph_image image = image_of(input, PH_F32);
    ph_image centred = ph_sub(image, ph_mul(ph_reduce_per_band(image, PH_MEAN), 2));
    ck_assert_int_eq(ph_type_of(centred), PH_F32);
    assert_close(agreed(centred, "centred"), expected, 1e-4, 0, "centred");
}
END_TEST

void add_reduction_tests(TCase *tests)
{
    add_table(tests, reductions, PH_U8, PH_F64 + 1);
    add_table(tests, rows_that_cancel_lose_nothing, 0, 1);
    add_table(tests, infinities_reach_the_sum, 0, 1);
    add_table(tests, reductions_broadcast_by_band, 0, 1);
}
