/* Morphology, ranks, boxes and differences. */
#include "agreement.h"

typedef enum { ERODE, DILATE, OPEN, CLOSE, RANK, SUM, MEAN, DEVIATION } Kind;
typedef enum { BOX, DISC, CROSS, SCATTERED, SLOPED } Form;
typedef enum { CLEAN, SPREAD, SKIP } Nodata;

typedef struct {
    Kind kind;
    ph_type type;
    int64_t width, height, bands;
    int64_t across, down; /* the window */
    Nodata nodata;
    Form form;
    double percent;
} Case;

static const Case cases[] = {
    {ERODE, PH_U8, 2100, 9, 1, 3, 3},
    {ERODE, PH_U8, 270, 133, 1, 2, 2},
    {ERODE, PH_F32, 70, 40, 2, 4, 17, SPREAD},
    {ERODE, PH_I16, 40, 23, 2, 5, 7, SKIP, DISC},
    {ERODE, PH_F64, 21, 9, 1, 3, 2, SKIP, SLOPED},
    {ERODE, PH_U64, 3, 2, 1, 30, 45},
    {ERODE, PH_F32, 9, 6, 1, 2, 701},
    {DILATE, PH_I8, 67, 30, 1, 22, 2, SPREAD},
    {DILATE, PH_U16, 33, 20, 1, 4, 5, SPREAD, SCATTERED},
    {DILATE, PH_F32, 30, 12, 1, 19, 19, SKIP, DISC},
    {DILATE, PH_U8, 31, 17, 1, 4, 3, SPREAD, SLOPED},
    {DILATE, PH_I32, 1, 1, 1, 6, 3, CLEAN, CROSS},
    {OPEN, PH_U32, 35, 22, 1, 4, 2, SPREAD},
    {CLOSE, PH_I64, 28, 19, 1, 3, 5, SKIP, CROSS},
    {RANK, PH_U8, 2100, 5, 1, 3, 3, CLEAN, BOX, 50},
    {RANK, PH_F32, 530, 9, 1, 3, 3, SPREAD, BOX, 50},
    {RANK, PH_I16, 70, 21, 2, 5, 5, SPREAD, BOX, 50},
    {RANK, PH_F32, 60, 30, 1, 5, 5, SPREAD, BOX, 50},
    {RANK, PH_U8, 14, 5, 1, 17, 17, CLEAN, BOX, 50},
    {RANK, PH_I8, 140, 7, 1, 4, 2, CLEAN, BOX, 50},
    {RANK, PH_U16, 30, 18, 1, 5, 5, SKIP, DISC, 30},
    {RANK, PH_F32, 30, 12, 1, 3, 3, SPREAD, BOX, 0},
    {RANK, PH_F64, 25, 14, 1, 5, 4, SKIP, SCATTERED, 80},
    {RANK, PH_I64, 2, 3, 1, 7, 7, CLEAN, CROSS, 100},
    {SUM, PH_U8, 70, 25, 2, 16, 3, SPREAD},
    {SUM, PH_I32, 20, 30, 1, 2, 27},
    {SUM, PH_F32, 30, 20, 1, 3, 4, SKIP},
    {MEAN, PH_U16, 40, 33, 1, 5, 15, SKIP},
    {MEAN, PH_F32, 45, 12, 1, 14, 3, SPREAD},
    {MEAN, PH_U64, 3, 4, 1, 1, 9},
    {DEVIATION, PH_U8, 33, 21, 1, 5, 5, SKIP},
    {DEVIATION, PH_F32, 40, 19, 2, 3, 4, SPREAD},
    {DEVIATION, PH_F64, 37, 18, 1, 4, 3, SPREAD},
    {DEVIATION, PH_I32, 22, 15, 1, 3, 5, SKIP},
};

enum { MOST_MEMBERS = 1500 };

typedef struct {
    const Case *c;
    ph_window_options options;
    uint8_t mask[MOST_MEMBERS];
    double heights[MOST_MEMBERS];
} Setting;

static void draw(Setting *setting)
{
    const Case *c = setting->c;
    uint64_t seed = 3;
    for (int64_t i = 0; i < c->across * c->down; i++) {
        int64_t x = i % c->across - c->across / 2;
        int64_t y = i / c->across - c->down / 2;
        bool in_disc = hypot(2.0 * (double)x / (double)(c->across - 1),
                             2.0 * (double)y / (double)(c->down - 1)) < 1 + 1e-9;
        setting->mask[i] = c->form == DISC    ? in_disc
                           : c->form == CROSS ? !x || !y
                                              : c->form != SCATTERED || random_next(&seed) < 0.5;
        setting->heights[i] = c->form == SLOPED ? 2.5 * (double)i - 4 : 0;
    }
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double figure_of(const Case *c, Kind kind, double *values, int count)
{
    long double sum = 0;
    long double squares = 0;
    double extreme = values[0];
    if (kind == RANK) {
        qsort(values, (size_t)count, sizeof *values, compare);
        return values[(int)floor(c->percent * (count - 1) / 100 + 0.5)];
    }
    for (int i = 0; i < count; i++) {
        sum += values[i];
        extreme = (kind == ERODE ? values[i] < extreme : values[i] > extreme) ? values[i] : extreme;
    }
    for (int i = 0; kind == DEVIATION && i < count; i++)
        squares += (values[i] - sum / count) * (values[i] - sum / count);
    if (kind == SUM)
        return (double)(sum * (c->across * c->down) / count);
    return kind == MEAN        ? (double)(sum / count)
           : kind == DEVIATION ? (double)sqrtl(squares / count)
                               : extreme;
}

static Grid reference_window(Grid image, const Setting *setting, Kind kind)
{
    const Case *c = setting->c;
    const int64_t sign = kind == DILATE ? -1 : 1;
    Grid result = grid_new(image.width, image.height, image.bands);
    for (int64_t at = 0; at < grid_size(image); at++) {
        double values[MOST_MEMBERS];
        int count = 0;
        bool nodata = false;
        for (int64_t i = 0; i < c->across * c->down; i++) {
            if (!setting->mask[i])
                continue;
            double value = reference_sample(
                image, at % image.width + sign * (i % c->across - c->across / 2),
                at / image.width % image.height + sign * (i / c->across - c->down / 2),
                at / image.width / image.height, setting->options.border, setting->options.border_value);
            nodata = nodata || isnan(value);
            if (!isnan(value))
                values[count++] = value - (double)sign * setting->heights[i];
        }
        result.values[at] = !count || (nodata && c->nodata != SKIP) ? NAN : figure_of(c, kind, values, count);
    }
    return result;
}

static ph_image apply(const Case *c, ph_image image, const ph_window_options *options)
{
    static ph_image (*const shapes[])(ph_image, int64_t, const ph_window_options *) = {
        ph_erode_with, ph_dilate_with, ph_opening_with, ph_closing_with};
    static ph_image (*const boxes[])(ph_image, int64_t, int64_t, const ph_filter_options *) = {
        ph_box_sum_with, ph_box_mean_with, ph_box_deviation_with};
    if (c->kind < RANK)
        return shapes[c->kind](image, c->across, options);
    if (c->kind == RANK)
        return c->percent == 50 ? ph_median_filter_with(image, c->across, options)
                                : ph_rank_filter_with(image, c->across, c->percent, options);
    ph_filter_options box = {sizeof box, options->border, options->border_value,
                             .skip_nodata = options->skip_nodata};
    return boxes[c->kind - SUM](image, c->across, c->down, &box);
}

static Grid input_for(const Case *c)
{
    Grid input = grid_random(c->width, c->height, c->bands, c->type,
                             c->nodata == SKIP     ? 0.2
                             : c->nodata == SPREAD ? 0.004
                                                   : 0,
                             7);
    for (int64_t i = 0; c->nodata == SKIP && i < 7 * input.width; i++)
        input.values[i] = NAN;
    if (c->kind <= RANK && c->type >= PH_F32) {
        input.values[grid_size(input) - 1] = -INFINITY;
        input.values[grid_size(input) - 9] = INFINITY;
    }
    return input;
}

/* Each case takes the mirror and three other borders, and one of them on an input computed in the same stage.
 */
START_TEST(windows)
{
    const Case *c = &cases[_i];
    const ph_border borders[] = {PH_BORDER_MIRROR, _i % 2 ? PH_BORDER_CLAMP : PH_BORDER_WRAP,
                                 PH_BORDER_CONSTANT, PH_BORDER_CONSTANT};
    Grid input = input_for(c);
    Setting setting = {c};
    draw(&setting);
    for (int b = 0; b < LENGTH(borders); b++) {
        setting.options =
            (ph_window_options){.size = sizeof setting.options,
                                .border = borders[b],
                                .border_value = b == 3 ? NAN : 40,
                                .skip_nodata = c->nodata == SKIP,
                                .height = c->down,
                                .element = c->form <= CROSS ? (ph_element)c->form : PH_ELEMENT_BOX,
                                .mask = c->form == SCATTERED ? setting.mask : NULL,
                                .heights = c->form == SLOPED ? setting.heights : NULL};
        bool twice = c->kind == OPEN || c->kind == CLOSE;
        Grid expected = reference_window(input, &setting,
                                         !twice            ? c->kind
                                         : c->kind == OPEN ? ERODE
                                                           : DILATE);
        if (twice)
            expected = reference_window(expected, &setting, c->kind == OPEN ? DILATE : ERODE);
        ph_image image = image_of(input, c->type);
        ph_image result = apply(c, image, &setting.options);
        ph_type type = ph_type_of(result);
        double rounding = c->kind <= RANK || type < PH_F32 ? 0 : type == PH_F32 ? 4e-7 : 2e-15;
        char what[64];
        snprintf(what, sizeof what, "exact window %d, border %d", _i, b);
        assert_close(agreed(result, what), expected, c->type >= PH_F32 ? rounding * 1000 : 0, rounding, what);
        if (c->kind <= RANK)
            ck_assert_int_eq(type, c->form == SLOPED && c->type == PH_U8 ? PH_F32 : c->type);
        if (b == _i % 3)
            assert_same_bits(apply(c, ph_max(image, image), &setting.options), result);
    }
}
END_TEST

START_TEST(window_means_of_ones_are_exactly_one)
{
    ph_image ones = ph_constant(50, 20, 1, _i ? PH_I32 : PH_U8, 1);
    for (int64_t size = 7; size < 200; size *= 7) {
        ph_image mean = ph_box_mean(ones, size);
        ck_assert(ph_minimum(mean) == 1 && ph_maximum(mean) == 1);
    }
}
END_TEST

/* Columns of a, a, a + 3 have a deviation of sqrt(2), whatever a is. */
START_TEST(window_deviations_survive_a_large_offset)
{
    Grid input = grid_new(30, 8, 1);
    for (int64_t i = 0; i < grid_size(input); i++)
        input.values[i] = (_i == PH_F32 ? 1e7 : 1e14) + (i % 3 ? 0 : 3);
    ph_filter_options options = {.size = sizeof options, .border = PH_BORDER_WRAP};
    ph_image deviation = ph_box_deviation_with(image_of(input, (ph_type)_i), 3, 3, &options);
    ck_assert_double_eq_tol(ph_minimum(deviation), M_SQRT2, 1e-6);
    ck_assert_double_eq_tol(ph_maximum(deviation), M_SQRT2, 1e-6);
    ph_image flat = ph_box_deviation(ph_constant(9, 9, 1, (ph_type)_i, 1234.567), 7);
    ck_assert(ph_count_valid(flat) == 81 && ph_maximum(flat) < 1e-4);
}
END_TEST

START_TEST(window_differences)
{
    double weights[][9] = {
        {-1, 0, 1, -2, 0, 2, -1, 0, 1}, {-1, -2, -1, 0, 0, 0, 1, 2, 1}, {0, 1, 0, 1, -4, 1, 0, 1, 0}};
    Grid input = grid_random(150, 70, 2, PH_I16, 0.01, 9);
    ph_image image = image_of(input, PH_I16);
    const ph_image results[] = {ph_sobel_x(image), ph_sobel_y(image), ph_laplacian(image)};
    Grid expected[3];
    for (int k = 0; k < LENGTH(results); k++) {
        char what[64];
        snprintf(what, sizeof what, "exact differences %d", k);
        expected[k] =
            reference_convolve(input, (Grid){3, 3, 1, weights[k]}, &(ph_filter_options){.correlate = true});
        assert_close(agreed(results[k], what), expected[k], 0, 0, what);
    }
    for (int64_t i = 0; i < grid_size(input); i++)
        expected[0].values[i] = hypot(expected[0].values[i], expected[1].values[i]);
    assert_close(agreed(ph_sobel(image), "exact sobel"), expected[0], 0, 2e-7, "sobel");
}
END_TEST

/* The count shares a stage with the filters. */
START_TEST(window_chains_are_counted)
{
    ph_image image = image_of(grid_random(333, 150, 2, PH_U8, 0, 4), PH_U8);
    ph_image edges = ph_gt(ph_fill_nodata(ph_sobel(ph_gauss(image, 2)), 0), 30);
    double counted = ph_sum(ph_gt(ph_sobel(ph_gauss(ph_max(image, image), 2)), 30));
    ph_image darkest = ph_sub(ph_erode(image, 3), 300);
    const double figures[] = {ph_sum(darkest), ph_minimum(darkest), ph_maximum(darkest)};
    Grid marks = grid_of(edges);
    Grid dark = grid_of(darkest);
    double expected[] = {0, INFINITY, -INFINITY, 0};
    for (int64_t i = 0; i < grid_size(marks); i++) {
        expected[0] += dark.values[i];
        expected[1] = fmin(expected[1], dark.values[i]);
        expected[2] = fmax(expected[2], dark.values[i]);
        expected[3] += marks.values[i];
    }
    for (int k = 0; k < LENGTH(figures); k++)
        ck_assert_double_eq(figures[k], expected[k]);
    ck_assert(counted == expected[3] && counted > 1000);
}
END_TEST

/* A filter of integers needs no mask when it is cast back, unless nodata could arise. */
START_TEST(window_results_keep_nodata_when_cast)
{
    ph_image image = ph_constant(6, 5, 1, PH_U8, 200);
    ph_filter_options open = {.size = sizeof open, .border = PH_BORDER_CONSTANT, .border_value = NAN};
    ph_image overflow = ph_convolve_separable(image, (const double[]){1e38}, 1, (const double[]){1, -1}, 2);
    ck_assert_double_eq(ph_count_valid(ph_cast(ph_sobel(image), PH_U8)), 30);
    ck_assert_double_eq(ph_count_valid(ph_cast(ph_sobel_with(image, &open), PH_U8)), 12);
    ck_assert_double_eq(ph_count_valid(ph_cast(ph_box_mean_with(image, 3, 3, &open), PH_U8)), 12);
    ck_assert_double_eq(ph_count_valid(ph_cast(ph_set_pixel(ph_sobel(image), 1, 1, 0, NAN), PH_U8)), 29);
    ck_assert_double_eq(ph_count_valid(ph_cast(overflow, PH_U8)), 0);
}
END_TEST

static void assert_refused(ph_image image, const char *cause)
{
    ck_assert_double_nan(ph_sum(image));
    assert_error(ph_error(), cause);
}

START_TEST(window_arguments_are_checked)
{
    ph_image image = ph_constant(4, 4, 1, PH_U8, 1);
    ph_window_options empty = {.size = sizeof empty, .mask = (const uint8_t[]){0}};
    ph_window_options sloped = {.size = sizeof sloped, .heights = (const double[]){NAN}};
    assert_refused(ph_erode(image, 0), "ph_erode: a window cannot be 0 x 0");
    assert_refused(ph_box_mean(image, INT64_MAX), "ph_box_mean: a window cannot be");
    assert_refused(ph_median_filter(image, 5000), "at most 4194304 pixels");
    assert_refused(ph_rank_filter(image, 3, NAN), "the percent is nan");
    assert_refused(ph_dilate_with(image, 1, &empty), "the element is empty");
    assert_refused(ph_dilate_with(image, 1, &sloped), "height 0 of the element is nan");
    assert_refused(ph_median_filter_with(image, 1, &sloped), "takes no heights");
}
END_TEST

void add_window_tests(TCase *tests)
{
    add_table(tests, windows, 0, LENGTH(cases));
    add_table(tests, window_means_of_ones_are_exactly_one, 0, 2);
    add_table(tests, window_deviations_survive_a_large_offset, PH_F32, PH_F64 + 1);
    add_table(tests, window_differences, 0, 1);
    add_table(tests, window_chains_are_counted, 0, 1);
    add_table(tests, window_results_keep_nodata_when_cast, 0, 1);
    add_table(tests, window_arguments_are_checked, 0, 1);
}
