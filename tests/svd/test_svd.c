/* The SVD against LAPACK's own driver, and PCA against the covariance's. */
#include "support.h"

/* NOLINTNEXTLINE(readability-identifier-naming) */
void dgesvd_(const char *, const char *, const int *, const int *, double *, const int *, double *, double *,
             const int *, double *, const int *, double *, const int *, int *, size_t, size_t);

static int64_t ranks;

static bool on_gpu(void)
{
    return strcmp(ph_device(), "gpu") == 0;
}

static Grid lapack_values(Grid matrix)
{
    Grid copy = grid_new(matrix.width, matrix.height, 1);
    memcpy(copy.values, matrix.values, (size_t)grid_size(matrix) * sizeof(double));
    const int m = (int)matrix.width, n = (int)matrix.height, one = 1, room = 64 * (m + n);
    Grid values = grid_new(m < n ? m : n, 1, 1);
    int failure = 0;
    dgesvd_("N", "N", &m, &n, copy.values, &m, values.values, NULL, &one, NULL, &one,
            grid_new(room, 1, 1).values, &room, &failure, 1, 1);
    ck_assert_int_eq(failure, 0);
    return values;
}

static Grid transposed(Grid a)
{
    Grid result = grid_new(a.height, a.width, 1);
    for (int64_t i = 0; i < grid_size(a); i++)
        *grid_at(result, i / a.width, i % a.width, 0) = a.values[i];
    return result;
}

/* With a weight for each of b's rows, if there are any. */
static Grid product(Grid a, const double *weights, Grid b)
{
    ck_assert_int_eq(a.width, b.height);
    Grid result = grid_new(b.width, a.height, 1);
    for (int64_t y = 0; y < a.height; y++)
        for (int64_t k = 0; k < a.width; k++) {
            double times = a.values[y * a.width + k] * (weights ? weights[k] : 1);
            for (int64_t x = 0; x < b.width; x++)
                result.values[y * b.width + x] += times * b.values[k * b.width + x];
        }
    return result;
}

static void assert_orthonormal(Grid rows, const char *what)
{
    Grid identity = grid_new(rows.height, rows.height, 1);
    for (int64_t k = 0; k < rows.height; k++)
        *grid_at(identity, k, k, 0) = 1;
    assert_close(product(rows, NULL, transposed(rows)), identity, 1e-13, 0, what);
}

static Grid noise(int64_t rows, int64_t columns)
{
    uint64_t state = (uint64_t)(1000 * rows + columns);
    Grid matrix = grid_new(columns, rows, 1);
    for (int64_t i = 0; i < grid_size(matrix); i++)
        matrix.values[i] = random_next(&state) - 0.5;
    return matrix;
}

typedef enum { NOISE, LOW_RANK, ONES, ZEROS, GRADED_ROWS, GRADED_COLUMNS, DIAGONAL, HOLLOW } Kind;

static const struct {
    const char *name;
    int64_t rows, columns;
    Kind kind;
    double scale;
    int64_t panel_width;
} cases[] = {
    {"square", 130, 130, NOISE, 1},
    {"tall", 411, 103, NOISE, 1},
    {"wide", 37, 300, NOISE, 1},
    {"several runs of columns", 290, 270, NOISE, 1, 64},
    {"several batches", 9000, 40, NOISE, 1},
    {"several batches, wide", 11, 30000, NOISE, 1},
    {"no panels", 30, 21, NOISE, 1, 1},
    {"odd panels", 50, 61, NOISE, 1, 7},
    {"one entry", 1, 1, NOISE, 1},
    {"one row", 1, 9, NOISE, 1},
    {"one column", 9, 1, NOISE, 1},
    {"fewer rows than ranks", 2, 2, NOISE, 1},
    {"rank 5", 90, 70, LOW_RANK, 1},
    {"rank 5, wide", 50, 80, LOW_RANK, 1},
    {"all ones", 80, 80, ONES, 1},
    {"all zeros", 20, 30, ZEROS, 1},
    {"huge", 60, 45, NOISE, 1e306},
    {"tiny", 45, 60, NOISE, 1e-300},
    {"graded rows", 70, 60, GRADED_ROWS, 1},
    {"graded columns", 70, 60, GRADED_COLUMNS, 1},
    {"diagonal", 40, 33, DIAGONAL, 1},
    {"empty rows and columns", 64, 48, HOLLOW, 1},
};

static Grid matrix_of(int index)
{
    int64_t rows = cases[index].rows;
    int64_t columns = cases[index].columns;
    Kind kind = cases[index].kind;
    Grid matrix = kind == LOW_RANK ? product(noise(rows, 5), NULL, noise(5, columns)) : noise(rows, columns);
    for (int64_t i = 0; i < grid_size(matrix); i++) {
        int64_t y = i / columns;
        int64_t x = i % columns;
        bool zero =
            kind == ZEROS || (kind == DIAGONAL && x != y) || (kind == HOLLOW && (x % 3 == 0 || y % 4 == 0));
        double grade = kind == GRADED_ROWS      ? pow(10, (double)(y * 37 % rows) * 5 - 170)
                       : kind == GRADED_COLUMNS ? pow(10, (double)x * -4)
                                                : 1;
        matrix.values[i] = zero ? 0 : kind == ONES ? 1 : matrix.values[i] * grade * cases[index].scale;
    }
    return matrix;
}

START_TEST(decomposes_as_lapack_does)
{
    const char *name = cases[_i].name;
    Grid matrix = matrix_of(_i);
    Grid expected = lapack_values(matrix);
    double tolerance = 1e-13 * expected.values[0];
    ph_image image = image_of(matrix, PH_F64);
    ph_image u, vt;
    ph_svd_options options = {.size = sizeof options, .panel_width = cases[_i].panel_width};
    Grid values = grid_of(ph_svd_with(image, &u, &vt, &options));
    assert_close(values, expected, tolerance, 0, name);
    assert_close(grid_of(ph_singular_values(image)), expected, tolerance, 0, name);
    assert_orthonormal(transposed(grid_of(u)), name);
    assert_orthonormal(grid_of(vt), name);
    assert_close(product(grid_of(u), values.values, grid_of(vt)), matrix, tolerance, 0, name);
}
END_TEST

START_TEST(strategies_agree_and_say_what_they_did)
{
    Grid matrix = noise(100, 90);
    Grid vts[2];
    for (int fixed = 0; fixed < 2; fixed++) {
        ph_svd_report report = {.size = sizeof report};
        ph_svd_options options = {sizeof options, .strategy = (ph_svd_strategy)fixed, .report = &report};
        ph_image vt;
        assert_close(grid_of(ph_svd_with(image_of(matrix, PH_F64), NULL, &vt, &options)),
                     lapack_values(matrix), 1e-12, 0, "values");
        vts[fixed] = grid_of(vt);
        if (fixed || getenv("PHORUS_TEST_HANDOVERS")) {
            ck_assert_int_eq(report.last_ranks, fixed ? ranks : 1);
            ck_assert_int_eq(report.handovers, fixed ? 0 : (int64_t)ceil(log2((double)ranks)));
        }
        ck_assert_int_eq(report.on_gpu, on_gpu());
        ck_assert(report.rank_seconds > 0 && report.rank_seconds <= (double)ranks * report.seconds);
    }
    assert_close(vts[0], vts[1], 1e-10, 0, "the same vectors, with the same signs");
}
END_TEST

/* The matrix is a known diagonal between two reflections, I - 2 w w' / n, for w of ones or of signs. */
START_TEST(rows_may_be_longer_than_a_gpu_holds_in_registers)
{
    enum { SIDE = 8500 };
    Grid matrix = grid_new(SIDE, SIDE, 1);
    Grid expected = grid_new(SIDE, 1, 1);
    double signed_sum = 0;
    for (int64_t k = 0; k < SIDE; k++) {
        expected.values[k] = (double)(SIDE - k);
        signed_sum += (k % 3 ? 1 : -1) * expected.values[k];
    }
    for (int64_t y = 0; y < SIDE; y++)
        for (int64_t x = 0; x < SIDE; x++) {
            double row_times_signs = (y % 3 ? 1 : -1) * expected.values[y] - 2 * signed_sum / SIDE;
            *grid_at(matrix, x, y, 0) =
                ((x == y) - 2.0 / SIDE) * expected.values[x] - 2 * row_times_signs * (x % 3 ? 1 : -1) / SIDE;
        }
    ph_image image = ph_from_memory(matrix.values, SIDE, SIDE, 1, PH_F64);
    assert_close(grid_of(ph_singular_values(image)), expected, 1e-12 * SIDE, 0, "long rows");
}
END_TEST

START_TEST(the_first_of_equal_entries_is_positive)
{
    const double rows[][6] = {{0, 1, -1, 0, 0, 0}, {0, 0, -1, 1, -1, 1}, {0, -1, 1 + 1e-13, 0, 0, 0}};
    const int64_t first[] = {1, 2, 1};
    ph_image vt;
    ph_svd(ph_from_memory(rows[_i], 6, 1, 1, PH_F64), NULL, &vt);
    ck_assert_double_gt(ph_get_pixel(vt, first[_i], 0, 0), 0.4);
}
END_TEST

START_TEST(gives_only_what_is_asked_for)
{
    ph_image matrix = image_of(_i ? noise(20, 50) : noise(50, 20), PH_F64);
    ph_image u, vt, few_u, few_vt;
    ph_svd_options options = {.size = sizeof options, .count = 3};
    ph_image values = ph_svd(matrix, &u, &vt);
    assert_close(grid_of(ph_svd_with(matrix, &few_u, NULL, &options)), grid_of(ph_crop(values, 0, 0, 3, 1)),
                 1e-13, 0, "values");
    ph_svd_with(matrix, NULL, &few_vt, &options);
    assert_close(grid_of(few_u), grid_of(ph_crop(u, 0, 0, 3, ph_height(u))), 1e-11, 0, "U");
    assert_close(grid_of(few_vt), grid_of(ph_crop(vt, 0, 0, ph_width(vt), 3)), 1e-11, 0, "Vt");
    for (int64_t k = 0; k < 3; k++) {
        ph_image row = ph_crop(few_vt, 0, k, ph_width(vt), 1);
        ck_assert(ph_maximum(row) > -ph_minimum(row));
    }
    ck_assert_double_eq_tol(ph_sum(ph_mul(u, u)), 20, 1e-12);
}
END_TEST

START_TEST(takes_any_type_from_any_source)
{
    static const ph_type types[] = {PH_U8, PH_I32, PH_F32, PH_F64};
    Grid matrix = noise(41, 29 + 10 * _i);
    for (int64_t i = 0; i < grid_size(matrix); i++)
        matrix.values[i] = round((types[_i] == PH_I32 ? 2e9 : 100) * (matrix.values[i] + 0.5));
    Grid expected = lapack_values(matrix);
    ph_image image = image_of(matrix, types[_i]);
    ck_assert(!ph_save(image, scratch_path("matrix.tif")));
    ph_image sources[] = {image, ph_load(scratch_path("matrix.tif")), ph_transpose(ph_abs(image))};
    for (int k = 0; k < LENGTH(sources); k++)
        assert_close(grid_of(ph_singular_values(sources[k])), expected, 1e-13 * expected.values[0], 0,
                     "values");
}
END_TEST

START_TEST(refuses_bad_input_and_goes_on)
{
    Grid matrix = noise(30, 40);
    ph_image good = ph_cache(image_of(noise(30, 40), PH_F64));
    ph_image u, vt;
    *grid_at(matrix, 7, 28, 0) = -INFINITY;
    assert_error(ph_image_error(ph_svd(image_of(matrix, PH_F32), &u, &vt)),
                 "an infinity at row 28, column 7");
    ck_assert(ph_failed(u) && ph_failed(vt));
    assert_error(ph_image_error(ph_singular_values(ph_set_pixel(image_of(matrix, PH_F64), 39, 13, 0, NAN))),
                 "NaN or nodata at row 13, column 39");
    assert_error(ph_image_error(ph_singular_values(ph_set_pixel(ph_cast(good, PH_I16), 2, 1, 0, NAN))),
                 "nodata at row 1, column 2");
    assert_error(ph_image_error(ph_singular_values(ph_constant(4, 4, 3, PH_F32, 1))), "one band");
    assert_error(ph_image_error(ph_singular_values(ph_number(1))), "only a number");
    assert_error(ph_image_error(ph_singular_values(ph_constant(4, 4, 1, PH_F64, 1e308))), "too large");
    assert_error(ph_image_error(ph_svd(ph_constant(30000, 30000, 1, PH_U8, 1), &u, NULL)), "at most 26000");
    const ph_svd_options wrong[] = {{sizeof *wrong, .count = 31},
                                    {sizeof *wrong, .panel_width = 65},
                                    {sizeof *wrong, .report = &(ph_svd_report){0}}};
    const char *causes[] = {"has 30", "panel width", "start with its size"};
    for (int k = 0; k < LENGTH(wrong); k++)
        assert_error(ph_image_error(ph_svd_with(good, NULL, NULL, &wrong[k])), causes[k]);
    assert_close(grid_of(ph_singular_values(good)), lapack_values(noise(30, 40)), 1e-12, 0, "afterwards");
}
END_TEST

static Grid row_of(double *values, int64_t count)
{
    return (Grid){count, 1, 1, values};
}

/* The samples are rows of the matrix, and pixels of the cube. */
static ph_image cube_of(Grid samples)
{
    return image_of((Grid){samples.height, 1, samples.width, transposed(samples).values}, PH_F64);
}

START_TEST(pca_of_rows_matches_that_of_the_covariance)
{
    enum { COUNT = 6 };
    Grid samples = _i ? noise(15, 70) : noise(70, 15);
    for (int64_t i = 0; i < grid_size(samples); i++)
        samples.values[i] += (double)(i % samples.width) * 10;
    ph_image scores;
    ph_pca *found = ph_fit_pca_rows(image_of(samples, PH_F64), COUNT, &scores);
    ph_pca *expected = ph_fit_pca(cube_of(samples), COUNT);
    ck_assert(found && expected);
    assert_close(row_of(found->variances, COUNT), row_of(expected->variances, COUNT), 0, 1e-9, "variances");
    assert_close(row_of(found->mean->values, samples.width), row_of(expected->mean->values, samples.width),
                 1e-12, 0, "mean");
    assert_close(row_of(found->components->values, COUNT * samples.width),
                 row_of(expected->components->values, COUNT * samples.width), 1e-7, 0, "components");
    ck_assert_double_eq_tol(found->total_variance, expected->total_variance, 1e-9);
    Grid by_band = grid_of(ph_pca_transform(cube_of(samples), expected));
    assert_close(grid_of(scores), transposed((Grid){samples.height, COUNT, 1, by_band.values}), 1e-7, 0,
                 "scores");
    ph_pca_free(found);
    ph_pca_free(expected);
    ck_assert(!ph_fit_pca_rows(image_of(samples, PH_F64), 16, &scores) && ph_failed(scores));
    assert_error(ph_error(), "has 15");
}
END_TEST

START_TEST(pca_of_a_wide_cube_leaves_out_nodata)
{
    Grid samples = noise(9, 1100);
    *grid_at(samples, 500, 8, 0) = NAN;
    ck_assert(!ph_fit_pca(cube_of(samples), 9));
    assert_error(ph_error(), "8 usable pixels");
    ph_pca *pca = ph_fit_pca(cube_of(samples), 0);
    ck_assert(pca);
    ck_assert_int_eq(pca->components->count, 8);
    Grid centred = {samples.width, 8, 1, samples.values};
    for (int64_t x = 0; x < centred.width; x++) {
        double mean = 0;
        for (int64_t y = 0; y < 8; y++)
            mean += *grid_at(centred, x, y, 0) / 8;
        for (int64_t y = 0; y < 8; y++)
            *grid_at(centred, x, y, 0) -= mean;
    }
    Grid values = lapack_values(centred);
    for (int k = 0; k < 8; k++)
        ck_assert_double_eq_tol(pca->variances[k], values.values[k] * values.values[k] / 8, 1e-11);
    ph_pca_free(pca);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, decomposes_as_lapack_does, 0, LENGTH(cases));
    tcase_add_test(tests, strategies_agree_and_say_what_they_did);
    tcase_add_loop_test(tests, the_first_of_equal_entries_is_positive, 0, 3);
    tcase_add_loop_test(tests, gives_only_what_is_asked_for, 0, 2);
    tcase_add_loop_test(tests, takes_any_type_from_any_source, 0, 4);
    if (on_gpu() && ranks == 1) /* it would take a minute on a CPU */
        tcase_add_test(tests, rows_may_be_longer_than_a_gpu_holds_in_registers);
    tcase_add_test(tests, refuses_bad_input_and_goes_on);
    tcase_add_loop_test(tests, pca_of_rows_matches_that_of_the_covariance, 0, 2);
    tcase_add_test(tests, pca_of_a_wide_cube_leaves_out_nodata);
}

/* The argument is the number of ranks. */
int main(int argc, char **argv)
{
    ranks = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    return run_tests("svd", add_tests);
}
