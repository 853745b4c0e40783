#include "statistics.h"

/* By bisection of the edges. */
static int64_t bin_holding(double value, ph_bins bins)
{
    if (!(value >= bins.low && value <= bins.high))
        return -1;
    int64_t first = 0;
    for (int64_t end = bins.count; end - first > 1;) {
        int64_t middle = (first + end) / 2;
        bool reached =
            ((long double)value - bins.low) * bins.count >= ((long double)bins.high - bins.low) * middle;
        *(reached ? &first : &end) = middle;
    }
    return first;
}

static Grid joint_counts(Grid a, Grid b, ph_bins across, ph_bins down, bool per_band)
{
    Grid counts = grid_new(across.count, down.count, per_band ? a.bands : 1);
    for (int64_t band = 0; band < a.bands; band++)
        for (int64_t i = 0; i < a.width * a.height; i++) {
            int64_t x = bin_holding(grid_at(a, 0, 0, band)[i], across);
            int64_t y = bin_holding(grid_at(b, 0, 0, band)[i], down);
            if (x >= 0 && y >= 0)
                ++*grid_at(counts, x, y, band);
        }
    return counts;
}

static void assert_counts(ph_image actual, Grid expected, const char *kind, int row, bool per_band)
{
    char what[64];
    snprintf(what, sizeof what, "exact %s %d%s", kind, row, per_band ? " by band" : "");
    ck_assert_int_eq(ph_type_of(actual), PH_U64);
    assert_close(agreed(actual, what), expected, 0, 0, what);
}

static const struct {
    ph_type type;
    ph_bins bins;
    double nodata;
} singles[] = {{PH_U8, {256, 0, 256}},       {PH_U8, {49, 3, 248}, 0.2},
               {PH_I8, {7, -128, 127}},      {PH_I16, {3000, -32768, 32767}, 0.2},
               {PH_U16, {20000, 0, 65535}},  {PH_U32, {3, 0, UINT32_MAX}},
               {PH_I64, {98, -49, 49}, 0.2}, {PH_F32, {600, -300, 300}, 0.2},
               {PH_F32, {4, 1.5, 1.5}},      {PH_F64, {1, -2, 7e4}}};

START_TEST(distribution_histograms)
{
    Grid input = grid_random(531, 11, 2, singles[_i].type, singles[_i].nodata, 1);
    if (singles[_i].type >= PH_F32)
        memcpy(input.values, (double[]){INFINITY, -INFINITY, -0.0}, 3 * sizeof(double));
    ph_image image = image_of(input, singles[_i].type);
    for (int per_band = 0; per_band < 2; per_band++)
        assert_counts(
            (per_band ? ph_histogram_per_band : ph_histogram)(image, singles[_i].bins),
            joint_counts(input, grid_new(531, 11, 1), singles[_i].bins, (ph_bins){1, 0, 1}, per_band),
            "histogram", _i, per_band);
}
END_TEST

static const struct {
    ph_type a, b;
    ph_bins across, down;
    int64_t height, bands_of_b;
    double nodata;
} joints[] = {{PH_U8, PH_U8, {256, 0, 256}, {30, 10, 250}, 125, 1},
              {PH_U8, PH_U8, {5, 0, 255}, {3, 0, 255}, 125, 1, 0.1},
              {PH_F32, PH_I16, {13, -200, 300}, {7, -32768, 9}, 9, 2, 0.1},
              {PH_F32, PH_I16, {530, -300, 300}, {500, -4, 20000}, 5, 1}};

START_TEST(distribution_joint_histograms)
{
    bool per_band = _i == 2;
    Grid a = grid_random(531, joints[_i].height, 1 + _i / 2, joints[_i].a, joints[_i].nodata, 2);
    Grid b = grid_random(531, joints[_i].height, joints[_i].bands_of_b, joints[_i].b, joints[_i].nodata, 3);
    assert_counts(
        (per_band ? ph_joint_histogram_per_band : ph_joint_histogram)(
            image_of(a, joints[_i].a), image_of(b, joints[_i].b), joints[_i].across, joints[_i].down),
        joint_counts(a, b, joints[_i].across, joints[_i].down, per_band), "joint histogram", _i, per_band);
}
END_TEST

START_TEST(distribution_percentiles)
{
    enum { MANY = 41 };
    static const ph_type types[] = {PH_U8, PH_I16, PH_U32, PH_F32, PH_F64};
    Grid input = grid_random(301, 7, 3, types[_i], _i % 2 ? 0.2 : 0, 4);
    int64_t plane = input.width * input.height;
    for (int64_t i = 0; i < plane; i++)
        input.values[plane + i] = _i % 2 ? NAN : 7;
    if (types[_i] == PH_F32)
        memcpy(input.values, (double[]){INFINITY, -INFINITY, -0.0}, 3 * sizeof(double));
    ph_image image = image_of(input, types[_i]);
    double percents[MANY] = {100, 0, 50, 50, 99.99};
    uint64_t seed = 5;
    for (int i = 5; i < MANY; i++)
        percents[i] = 100 * random_next(&seed);
    Grid actual = grid_new(MANY, 1, 4);
    Grid expected = grid_new(MANY, 1, 4);
    for (int64_t band = 0; band < 4; band++) { /* the fourth stands for all */
        Grid sorted = reference_sorted(grid_at(input, 0, 0, band % 3), band < 3 ? plane : 3 * plane);
        for (int i = 0; i < (band < 3 ? MANY : 5); i++)
            *grid_at(expected, i, 0, band) = reference_percentile(sorted, percents[i]);
    }
    ck_assert(!ph_percentiles_per_band(image, percents, MANY, actual.values));
    ck_assert(!ph_percentiles(image, percents, 4, grid_at(actual, 0, 0, 3)));
    *grid_at(actual, 4, 0, 3) = ph_percentile(image, percents[4]);
    char what[32];
    snprintf(what, sizeof what, "exact percentiles %d", _i);
    assert_close(agreed(image_of(actual, PH_F64), what), expected, 1e-15, 1e-15, what);
}
END_TEST

static Grid covariance_of(Grid input)
{
    int64_t plane = input.width * input.height;
    Grid centred = grid_new(input.width, input.height, input.bands);
    Grid matrix = grid_new(input.bands, input.bands, 1);
    int64_t count = 0;
    for (int64_t i = 0; i < plane; i++) {
        bool valid = true;
        for (int64_t band = 0; band < input.bands; band++) {
            centred.values[band * plane + count] = input.values[band * plane + i];
            valid = valid && !isnan(input.values[band * plane + i]);
        }
        count += valid;
    }
    for (int64_t row = 0; row < input.bands; row++) {
        double *own = centred.values + row * plane;
        for (int round = 0; round < 2; round++) {
            double mean = reference_reduce(own, count, PH_MEAN);
            for (int64_t i = 0; i < count; i++)
                own[i] -= mean;
        }
        for (int64_t column = 0; column <= row; column++) {
            long double sum = 0;
            for (int64_t i = 0; i < count; i++)
                sum += own[i] * centred.values[column * plane + i];
            *grid_at(matrix, column, row, 0) = *grid_at(matrix, row, column, 0) = (double)(sum / count);
        }
    }
    return matrix;
}

static const struct {
    ph_type type;
    int64_t width, height, bands;
    double nodata;
} cubes[] = {{PH_U8, 531, 37, 3},          {PH_F32, 300, 50, 1, 0.1},
             {PH_F64, 259, 20, 8, 0.02},   {PH_F32, 70, 35, 13, 0.01},
             {PH_I16, 261, 17, 40, 0.002}, {PH_I16, 37, 18, 224},
             {PH_I16, 5, 2, 380},          {PH_U8, 1, 1, 3}};

START_TEST(distribution_covariance)
{
    ph_type type = cubes[_i].type;
    Grid input = grid_random(cubes[_i].width, cubes[_i].height, cubes[_i].bands, type, cubes[_i].nodata, 6);
    for (int64_t i = 0; type == PH_F64 && i < input.width * input.height; i++) {
        grid_at(input, 0, 0, 1)[i] += 1e13;
        grid_at(input, 0, 0, 2)[i] = isnan(input.values[i]) ? 1e200 : grid_at(input, 0, 0, 2)[i];
        grid_at(input, 0, 0, 3)[i] = 0.1;
    }
    Grid expected = covariance_of(input);
    char what[32];
    snprintf(what, sizeof what, "%scovariance %d", type < PH_F32 ? "exact " : "", _i);
    assert_close(agreed(ph_covariance(image_of(input, type)), what), expected, 1e-14 * expected.values[0], 0,
                 what);
}
END_TEST

START_TEST(distribution_covariance_of_infinity_and_of_nothing)
{
    Grid input = {1, 3, 3, (double[]){1, 2, 6, 0, INFINITY, 1, 3, 3, 0}};
    Grid expected = {3, 3, 1, (double[]){14.0 / 3, NAN, -3, NAN, NAN, NAN, -3, NAN, 2}};
    assert_close(grid_of(ph_covariance(image_of(input, PH_F32))), expected, 1e-15, 0, "infinity");
    input = (Grid){1, 2, 3, (double[]){NAN, 1, 2, NAN, 3, 4}};
    ck_assert(ph_count_valid(ph_covariance(image_of(input, PH_F32))) == 0);
}
END_TEST

START_TEST(distribution_refusals)
{
    ph_image image = ph_constant(3, 2, 1, PH_U8, 1);
    ph_bins many = {1 << 14, 0, 1};
    assert_error(ph_image_error(ph_histogram(image, (ph_bins){0, 0, 1})), "0 bins");
    assert_error(ph_image_error(ph_histogram(image, (ph_bins){4, 2, 1})), "must not fall");
    assert_error(ph_image_error(ph_histogram(image, (ph_bins){4, 0, NAN})), "finite");
    assert_error(ph_image_error(ph_histogram(image, (ph_bins){4, -1e308, 1e308})), "too wide");
    assert_error(ph_image_error(ph_joint_histogram(image, image, many, many)), "more than");
    assert_error(ph_image_error(ph_joint_histogram(image, ph_constant(2, 2, 1, PH_U8, 1), many, many)),
                 "differ in size");
    ck_assert(isnan(ph_percentile(image, 100.5)));
    assert_error(ph_error(), "from 0 to 100");
    assert_error(ph_image_error(ph_covariance(ph_constant(1, 1, 9000, PH_U8, 1))), "9000 bands");
}
END_TEST

void add_distribution_tests(TCase *tests)
{
    add_table(tests, distribution_histograms, 0, LENGTH(singles));
    add_table(tests, distribution_joint_histograms, 0, LENGTH(joints));
    add_table(tests, distribution_percentiles, 0, 5);
    add_table(tests, distribution_covariance, 0, LENGTH(cubes));
    add_table(tests, distribution_covariance_of_infinity_and_of_nothing, 0, 1);
    add_table(tests, distribution_refusals, 0, 1);
}
