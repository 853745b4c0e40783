/* Kernel matrices and bags of words, against plain loops in long double. */
#include "support.h"

#include <float.h>

static const ph_type types[] = {PH_F32, PH_F64};

static double epsilon_of(ph_type type)
{
    return type == PH_F32 ? FLT_EPSILON : DBL_EPSILON;
}

static double rounded(double value, ph_type type)
{
    return type == PH_F32 ? (float)value : value;
}

static Grid vectors(int64_t count, int64_t length, double offset, double scale, ph_type type, uint64_t seed)
{
    Grid grid = grid_new(length, count, 1);
    for (int64_t i = 0; i < grid_size(grid); i++)
        grid.values[i] = rounded(offset + scale * (2 * random_next(&seed) - 1), type);
    return grid;
}

static long double square_between(Grid a, int64_t i, Grid b, int64_t j)
{
    long double sum = 0;
    for (int64_t k = 0; k < a.width; k++) {
        long double difference = (long double)*grid_at(a, k, i, 0) - *grid_at(b, k, j, 0);
        sum += difference * difference;
    }
    return sum;
}

static Grid reference(Grid a, Grid b, ph_matrix_kernel kernel, double gamma)
{
    Grid result = grid_new(b.height, a.height, 1);
    for (int64_t i = 0; i < a.height; i++)
        for (int64_t j = 0; j < b.height; j++) {
            long double value = 0;
            for (int64_t k = 0; kernel == PH_MATRIX_LINEAR && k < a.width; k++)
                value += (long double)*grid_at(a, k, i, 0) * *grid_at(b, k, j, 0);
            if (kernel == PH_MATRIX_DISTANCE)
                value = sqrtl(square_between(a, i, b, j));
            if (kernel == PH_MATRIX_RBF)
                value = expl(-gamma * square_between(a, i, b, j));
            *grid_at(result, j, i, 0) = (double)value;
        }
    return result;
}

static Grid computed(Grid a, Grid b, ph_type type, ph_kernel_matrix_options options)
{
    options.size = sizeof options;
    ph_image result = ph_kernel_matrix_with(image_of(a, type), image_of(b, type), &options);
    ck_assert_msg(!ph_failed(result), "%s", ph_image_error(result));
    ck_assert_int_eq(ph_type_of(result), type);
    return grid_of(result);
}

/* With no absolute tolerance, so that equal rows must give 0. */
static void check_distances(Grid a, Grid b, ph_type type, const char *what)
{
    Grid expected = reference(a, b, PH_MATRIX_DISTANCE, 0);
    for (ph_strassen strassen = PH_STRASSEN_OFF; strassen <= PH_STRASSEN_ON; strassen++)
        assert_close(computed(a, b, type, (ph_kernel_matrix_options){.strassen = strassen}), expected, 0,
                     64 * epsilon_of(type), what);
}

/* Fewer rows than ranks, and sizes on both sides of a patch, a block and a tile. */
static const int64_t sizes[][3] = {{1, 1, 1},     {2, 70, 3},     {131, 2, 17},
                                   {37, 75, 531}, {110, 1100, 9}, {2, 3, 40000}};

START_TEST(kernels_match_plain_loops)
{
    ph_type type = types[_i % 2];
    const int64_t *size = sizes[_i / 2];
    Grid a = vectors(size[0], size[2], 0.3, 1, type, 1);
    Grid b = vectors(size[1], size[2], 0.3, 1, type, 2);
    check_distances(a, b, type, "distance");
    double gamma = _i % 3 ? 0.01 : 0;
    assert_close(computed(a, b, type, (ph_kernel_matrix_options){.kernel = PH_MATRIX_RBF, .gamma = gamma}),
                 reference(a, b, PH_MATRIX_RBF, gamma > 0 ? gamma : 1 / (double)a.width),
                 16 * epsilon_of(type), 0, "RBF");
    Grid products = reference(a, b, PH_MATRIX_LINEAR, 0);
    for (ph_strassen strassen = PH_STRASSEN_OFF; strassen <= PH_STRASSEN_ON; strassen++)
        assert_close(computed(a, b, type,
                              (ph_kernel_matrix_options){.kernel = PH_MATRIX_LINEAR, .strassen = strassen}),
                     products, 4 * epsilon_of(type) * (double)a.width, 0, "linear");
}
END_TEST

START_TEST(strassen_is_used_only_among_like_norms)
{
    Grid a = vectors(120, 100, 0, 1, PH_F32, 3);
    Grid b = vectors(700, 100, 0, 1, PH_F32, 4);
    for (int unlike = 0; unlike < 2; unlike++) {
        ph_kernel_matrix_options options = {.kernel = PH_MATRIX_LINEAR, .strassen = PH_STRASSEN_OFF};
        Grid plain = computed(a, b, PH_F32, options);
        options.strassen = PH_STRASSEN_ON;
        Grid quick = computed(a, b, PH_F32, options);
        ck_assert_int_eq(memcmp(plain.values, quick.values, (size_t)grid_size(plain) * sizeof(double)) == 0,
                         unlike);
        for (int64_t i = 0; i < grid_size(a); i++)
            a.values[i] *= i / a.width % 2 ? 1024 : 1;
    }
}
END_TEST

START_TEST(close_pairs_keep_their_digits)
{
    ph_type type = types[_i];
    Grid a = vectors(40, 150, 0, 1, type, 5);
    Grid b = vectors(40, 150, 0, 1, type, 6);
    for (int64_t i = 0; i < grid_size(b); i++) /* from far apart to equal */
        b.values[i] = rounded(a.values[i] + ldexp(b.values[i], -2 * (int)(i / b.width)), type);
    check_distances(a, b, type, "close");
    check_distances(a, a, type, "equal");
    check_distances(vectors(30, 40, 1e4, 1, type, 7), vectors(20, 40, 1e4, 1, type, 8), type, "offset");
    Grid kernel = computed(a, a, type, (ph_kernel_matrix_options){.kernel = PH_MATRIX_RBF, .gamma = 1e9});
    for (int64_t i = 0; i < grid_size(kernel); i++)
        ck_assert(kernel.values[i] == (i % (a.height + 1) == 0));
}
END_TEST

/* A GPU splits such f32 vectors into digits, unless one entry dwarfs the rest. */
START_TEST(long_vectors_keep_their_digits)
{
    enum { ROWS = 34, WIDTH = 2100 };
    ph_type type = types[_i % 2];
    Grid a = vectors(ROWS, WIDTH, 0, 1, type, 15);
    Grid b = vectors(ROWS, WIDTH, 0, 1, type, 16);
    for (int64_t i = 0; i < grid_size(a); i++) {
        int64_t row = i / WIDTH;
        if (_i >= 2 && row >= ROWS - 4) /* whose roundings would all go one way */
            a.values[i] = i % WIDTH == row ? 4096 : rounded(0.1 * (double)row, type);
        a.values[i] = ldexp(a.values[i], (int)(row % 3) * 9);
        b.values[i] = rounded(a.values[i] * (1 + b.values[i] * pow(0.8, (double)row)), type);
    }
    check_distances(a, b, type, "long");
    Grid words = grid_of(ph_nearest_codewords(image_of(b, type), image_of(a, type)));
    for (int64_t i = 0; i < ROWS; i++)
        for (int64_t j = 0; j < ROWS; j++)
            ck_assert(square_between(b, i, a, (int64_t)words.values[i]) <= square_between(b, i, a, j));

    Grid counts = grid_random(WIDTH / 3, 9, 1, PH_I8, 0, 17);
    assert_close(computed(counts, counts, type, (ph_kernel_matrix_options){.kernel = PH_MATRIX_LINEAR}),
                 reference(counts, counts, PH_MATRIX_LINEAR, 0), 0, 0, "whole numbers");
}
END_TEST

START_TEST(squares_may_overflow_or_underflow)
{
    ph_type type = types[_i];
    for (int sign = -1; sign <= 1; sign += 2) {
        double scale = pow(type == PH_F32 ? 1e25 : 1e200, sign);
        Grid a = vectors(9, 20, 0, scale, type, 9);
        check_distances(a, a, type, "scaled");
        Grid words = grid_of(ph_nearest_codewords(image_of(a, type), image_of(a, type)));
        for (int64_t i = 0; i < a.height; i++)
            ck_assert(words.values[i] == (double)i);
    }
}
END_TEST

/* Each rank reads its own rows of the files, and under a small budget the result spills. */
START_TEST(files_and_recipes_serve_as_inputs)
{
    Grid a = grid_random(33, 700, 1, PH_U8, 0, 10);
    Grid b = vectors(300, 33, 100, 100, PH_F32, 11);
    const char *paths[] = {scratch_path("a.tif"), scratch_path("b.npy"), scratch_path("k.npy")};
    ck_assert(!ph_save(image_of(a, PH_U8), paths[0]) && !ph_save(image_of(b, PH_F32), paths[1]));
    ph_image result = ph_kernel_matrix(ph_load(paths[0]), ph_load(paths[1]));
    ck_assert_int_eq(ph_type_of(result), PH_F32);
    ck_assert_int_eq(ph_save(ph_neg(result), paths[2]), 0);
    assert_close(grid_of(ph_neg(ph_load(paths[2]))), reference(a, b, PH_MATRIX_DISTANCE, 0), 0,
                 64 * FLT_EPSILON, "files");
    ph_image both = ph_load(paths[1]);
    ph_kernel_matrix_options wide = {.size = sizeof wide, .type = PH_F64};
    assert_close(grid_of(ph_kernel_matrix_with(both, both, &wide)), reference(b, b, PH_MATRIX_DISTANCE, 0), 0,
                 64 * DBL_EPSILON, "as f64");
}
END_TEST

START_TEST(words_are_the_first_of_the_nearest)
{
    enum { DESCRIPTORS = 200, CODEWORDS = 1100, WIDTH = 19, IMAGES = 6 };
    ph_type type = types[_i];
    Grid descriptors = vectors(DESCRIPTORS, WIDTH, 0, 1, type, 12);
    Grid codebook = vectors(CODEWORDS, WIDTH, 0, 1, type, 13);
    for (int64_t i = 0; i < 60 * WIDTH; i++) { /* rivals that products cannot tell apart, and equal ones */
        double near =
            rounded(descriptors.values[i % (20 * WIDTH)] + 1e3 * epsilon_of(type) * codebook.values[i], type);
        codebook.values[i] = codebook.values[1040 * WIDTH + i] = near;
    }
    Grid words = grid_new(1, DESCRIPTORS, 1);
    Grid owners = grid_new(DESCRIPTORS, 1, 1);
    Grid histograms = grid_new(CODEWORDS, IMAGES, 1);
    for (int64_t i = 0; i < DESCRIPTORS; i++) {
        int64_t best = 0;
        for (int64_t j = 1; j < CODEWORDS; j++)
            if (square_between(descriptors, i, codebook, j) < square_between(descriptors, i, codebook, best))
                best = j;
        int64_t owner = i * i % IMAGES + (i == 2); /* image 2 has none */
        words.values[i] = (double)best;
        owners.values[i] = (double)owner;
        *grid_at(histograms, best, owner, 0) += 1;
    }
    ph_image found = ph_nearest_codewords(image_of(descriptors, type), image_of(codebook, type));
    assert_close(grid_of(found), words, 0, 0, "words");
    assert_close(grid_of(ph_word_histograms(found, CODEWORDS, image_of(owners, _i ? PH_I64 : PH_F32))),
                 histograms, 0, 0, "histograms");
}
END_TEST

static void refused(ph_image result, const char *part)
{
    assert_error(ph_image_error(result), part);
}

START_TEST(bad_input_is_refused)
{
    ph_image good = image_of(vectors(500, 21, 0, 1, PH_F32, 14), PH_F32);
    refused(ph_kernel_matrix(ph_set_pixel(good, 20, 499, 0, NAN), good),
            "A has NaN or nodata at row 499, column 20");
    refused(ph_kernel_matrix(good, ph_set_pixel(good, 3, 310, 0, -INFINITY)),
            "B has an infinity at row 310, column 3");
    refused(ph_nearest_codewords(good, ph_set_pixel(ph_cast(good, PH_U8), 0, 7, 0, NAN)),
            "the codebook has NaN or nodata at row 7, column 0");
    refused(ph_kernel_matrix(good, ph_transpose(good)), "A has 21 columns, and B has 500");
    refused(ph_kernel_matrix(good, ph_constant(21, 4, 3, PH_F32, 1)), "B has 3 bands");
    refused(ph_kernel_matrix(ph_number(1), good), "A is a number");
    refused(ph_kernel_matrix(good, ph_load("absent.npy")), "absent.npy");
    static const struct {
        ph_kernel_matrix_options options;
        const char *error;
    } wrong[] = {{{.kernel = 3}, "not a kernel"},
                 {{.kernel = PH_MATRIX_RBF, .gamma = -1}, "above 0"},
                 {{.gamma = 1}, "only the RBF"},
                 {{.type = PH_U8}, "f32 or f64"},
                 {{.strassen = 3}, "strassen"}};
    for (int i = 0; i < LENGTH(wrong); i++) {
        ph_kernel_matrix_options options = wrong[i].options;
        options.size = sizeof options;
        refused(ph_kernel_matrix_with(good, good, &options), wrong[i].error);
    }
    ph_image words = ph_constant(1, 500, 1, PH_F32, 4);
    refused(ph_word_histograms(words, 4, words), "from 0 to 3, but entry 0 (from 0) is 4");
    refused(ph_word_histograms(words, 5, ph_set_pixel(words, 0, 77, 0, 0.5)), "entry 77 (from 0) is 0.5");
    refused(ph_word_histograms(words, 5, ph_set_pixel(words, 0, 78, 0, NAN)), "entry 78");
    refused(ph_word_histograms(words, 5, ph_constant(9, 1, 1, PH_U8, 0)), "500 descriptors, but 9 owners");
    refused(ph_word_histograms(words, 5, good), "one row or one column");
    ck_assert(ph_maximum(ph_kernel_matrix(words, words)) == 0);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, kernels_match_plain_loops, 0, 2 * LENGTH(sizes));
    tcase_add_test(tests, strassen_is_used_only_among_like_norms);
    tcase_add_loop_test(tests, close_pairs_keep_their_digits, 0, 2);
    tcase_add_loop_test(tests, long_vectors_keep_their_digits, 0, 4);
    tcase_add_loop_test(tests, squares_may_overflow_or_underflow, 0, 2);
    tcase_add_test(tests, files_and_recipes_serve_as_inputs);
    tcase_add_loop_test(tests, words_are_the_first_of_the_nearest, 0, 2);
    tcase_add_test(tests, bad_input_is_refused);
}

int main(void)
{
    return run_tests("kernel_matrix", add_tests);
}
