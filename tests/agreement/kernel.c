/* The kernels of ../kernels and of the examples. */
#include "agreement.h"

static const struct {
    int64_t width, height, reach;
    ph_type type;
} windows[] = {
    {1100, 9, 2, PH_F32}, {30, 41, 17, PH_U16}, {3, 2, 11, PH_F32}, {5, 40, 0, PH_U16}, {194, 26, 2, PH_U16}};

static double to_byte(double value)
{
    return isnan(value) ? 0 : fmin(fmax(rint(value), 0), 255);
}

START_TEST(a_kernel_with_a_window)
{
    int64_t reach = windows[_i].reach;
    ph_type type = windows[_i].type;
    Grid image = grid_random(windows[_i].width, windows[_i].height, 2, type, type == PH_F32 ? 0.05 : 0, 1);
    Grid weight = grid_random(image.width, image.height, 1, PH_I16, 0.1, 2);
    struct {
        double gain;
        int32_t far_x, far_y;
    } settings = {0.5, 1 << 30, -5000};
    for (ph_border border = PH_BORDER_MIRROR; border <= PH_BORDER_CONSTANT; border++) {
        ph_kernel_options options = {sizeof options, &settings, sizeof settings, border, 9, reach};
        ph_image results[3];
        ck_assert_int_eq(ph_run_kernel(type == PH_F32 ? "window" : "window-u16",
                                       (ph_image[]){image_of(image, type), image_of(weight, PH_I16)}, 2,
                                       results, 3, &options),
                         0);
        Grid expected[] = {grid_new(image.width, image.height, 2), grid_new(image.width, image.height, 2),
                           grid_new(image.width, image.height, 1)};
        for (int64_t y = 0; y < image.height; y++)
            for (int64_t x = 0; x < image.width; x++) {
                for (int k = 0; k < 8; k++)
                    *grid_at(expected[0], x, y, k / 4) +=
                        (k % 4 + 1) * reference_sample(image, x + (k & 1 ? reach : -reach),
                                                       y + (k & 2 ? reach : -reach), k / 4, border, 9);
                *grid_at(expected[1], x, y, 0) =
                    to_byte(reference_sample(image, x + reach, y - reach, 1, border, 9) / 2);
                *grid_at(expected[1], x, y, 1) = to_byte(*grid_at(weight, x, y, 0));
                *grid_at(expected[2], x, y, 0) = x > y ? (double)(x - y) : NAN;
            }
        ph_free(border == PH_BORDER_WRAP ? results[0] : (ph_image){0});
        for (int k = border == PH_BORDER_WRAP; k < 3; k++) {
            char what[64];
            snprintf(what, sizeof what, "exact window kernel %d, border %d, output %d", _i, border, k);
            assert_close(agreed(results[k], what), expected[k], 0, 0, what);
        }
    }
}
END_TEST

START_TEST(a_kernel_that_gathers)
{
    Grid table = grid_random(23, 37, 2, PH_F32, 0.1, 3);
    ph_image input = ph_add(image_of(table, PH_F32), 0.0);
    ph_kernel_options options = {.size = sizeof options, .border = (ph_border)_i, .width = 6, .height = 9};
    Grid expected = grid_new(6, 9, 1);
    for (int64_t i = 0; i < grid_size(expected); i++)
        expected.values[i] =
            reference_sample(table, 7 * (i / 6) - 20, 40000 * (i % 6) - 3, 1, options.border, 0);
    char what[64];
    snprintf(what, sizeof what, "exact gather kernel, border %d", _i);
    assert_close(agreed(ph_kernel("gather", &input, 1, &options), what), expected, 0, 0, what);
}
END_TEST

/* The second size is too large for a thread's or a block's own copy. */
START_TEST(a_kernel_that_scatters)
{
    Grid values = grid_random(1100, _i ? 4 : 21, 2, PH_I16, 0, 4);
    ph_kernel_size sizes[] = {{_i ? 5000 : 11, 2}, {_i ? 70000 : 400, 4, 1}, {7, 3}};
    ph_kernel_options options = {.size = sizeof options, .output_sizes = sizes};
    Grid expected[] = {grid_new(sizes[0].width, 2, 2), grid_new(sizes[1].width, 4, 1), grid_new(7, 3, 2)};
    for (int64_t i = 0; i < grid_size(expected[1]); i++)
        expected[1].values[i] = 0x1p63;
    for (int64_t i = 0; i < grid_size(values); i++) {
        int64_t x = i % values.width;
        int64_t y = i / values.width % values.height;
        int64_t band = i / values.width / values.height;
        int64_t bin = (int64_t)values.values[i] % 13;
        if (bin >= 0 && bin < sizes[0].width)
            ++*grid_at(expected[0], bin, x % 2, band);
        if (y % 5 < 4)
            *grid_at(expected[1], x / 3, y % 5, 0) =
                fmin(*grid_at(expected[1], x / 3, y % 5, 0), values.values[i]);
        *grid_at(expected[2], x % 7, y % 3, band) =
            fmax(*grid_at(expected[2], x % 7, y % 3, band), values.values[i]);
    }
    ph_image results[3];
    ck_assert_int_eq(
        ph_run_kernel("scatter", (ph_image[]){image_of(values, PH_I16)}, 1, results, 3, &options), 0);
    for (int k = 0; k < 3; k++) {
        char what[64];
        snprintf(what, sizeof what, "exact scatter kernel %d, output %d", _i, k);
        assert_close(agreed(results[k], what), expected[k], 0, 0, what);
    }
}
END_TEST

START_TEST(a_kernel_with_mixed_types)
{
    Grid image = grid_random(40, 9, 3, PH_F32, 0, 7);
    Grid mask = grid_random(40, 9, 1, PH_U8, 0, 8);
    Grid expected = grid_new(40, 9, 3);
    for (int64_t i = 0; i < grid_size(image); i++) {
        int64_t x = i % 40;
        int64_t y = i / 40 % 9;
        double sum =
            fmax(image.values[i], 0) / 3 + fabs(image.values[i]) + sqrt((double)(x * x + y * y)) + PH_PI * 16;
        expected.values[i] = *grid_at(mask, x, y, 0) != 0 ? sum : 0x1.fffffep127;
    }
    ph_image result =
        ph_kernel("maths", (ph_image[]){image_of(mask, PH_U8), image_of(image, PH_F32)}, 2, NULL);
    assert_close(agreed(result, "exact kernel with mixed types"), expected, 0, 0, "kernel with mixed types");
}
END_TEST

START_TEST(the_bilateral_kernel)
{
    Grid image = grid_random(70, 12, 2, PH_U8, 0.01, 5);
    float contrast = 30;
    Grid expected = grid_new(70, 12, 2);
    for (int64_t i = 0; i < grid_size(image); i++) {
        double weights = 0;
        for (int k = 0; k < 25; k++) {
            double value = reference_sample(image, i % 70 + k % 5 - 2, i / 70 % 12 + k / 5 - 2, i / 70 / 12,
                                            PH_BORDER_MIRROR, 0);
            double weight = 1 / (1 + pow((value - image.values[i]) / contrast, 2));
            expected.values[i] += weight * value;
            weights += weight;
        }
        expected.values[i] /= weights;
    }
    ph_kernel_options options = {sizeof options, &contrast, sizeof contrast};
    ph_image result = ph_kernel("bilateral", (ph_image[]){image_of(image, PH_U8)}, 1, &options);
    assert_close(agreed(result, "exact bilateral kernel"), expected, 1e-3, 0, "bilateral kernel");
}
END_TEST

START_TEST(the_ripple_and_hough_kernels)
{
    Grid image = grid_random(40, 30, 2, PH_F32, 0, 6);
    Grid expected = grid_new(40, 30, 2);
    for (int64_t i = 0; i < grid_size(image); i++) {
        int64_t x = i % 40;
        int64_t y = i / 40 % 30;
        expected.values[i] =
            reference_sample(image, x + lrint(4 * sin((double)y / 9)), y + lrint(4 * sin((double)x / 9)),
                             i / 1200, PH_BORDER_MIRROR, 0);
    }
    ph_kernel_options options = {.size = sizeof options, .reach = 4};
    assert_close(
        agreed(ph_kernel("ripple", (ph_image[]){image_of(image, PH_F32)}, 1, &options), "ripple kernel"),
        expected, 0, 0, "ripple kernel");

    Grid line = grid_new(40, 30, 1);
    for (int x = 0; x < 40; x++)
        *grid_at(line, x, 11, 0) = 1;
    options.output_sizes = &(ph_kernel_size){18, 100};
    Grid votes = agreed(ph_kernel("hough", (ph_image[]){image_of(line, PH_U8)}, 1, &options), "hough kernel");
    ck_assert(*grid_at(votes, 9, 50 + 11, 0) == 40 && *grid_at(votes, 0, 50 + 39, 0) == 1);
}
END_TEST

START_TEST(a_kernel_is_used_wrongly)
{
    ph_image pair[] = {ph_constant(4, 4, 1, PH_U8, 1), ph_constant(4, 5, 1, PH_U8, 1)};
    ph_image results[3];
    char settings[16] = {0};
    assert_error(ph_image_error(ph_kernel("absent", pair, 1, NULL)), "no kernel called \"absent\"");
    assert_error(ph_image_error(ph_kernel("stack.stack", pair, 1, NULL)), "no kernel called");
    assert_error(ph_image_error(ph_kernel("window", pair, 2, NULL)),
                 "2 inputs and 3 outputs, but was given 2 and 1");
    assert_error(ph_image_error(ph_kernel("bilateral", pair, 1, NULL)),
                 "takes 4 bytes of parameters, but was given 0");
    assert_error(ph_image_error(ph_kernel("gather", pair, 1, NULL)), "must give a width and a height");
    ph_kernel_options options = {sizeof options, settings, sizeof settings};
    ck_assert_int_eq(ph_run_kernel("window", pair, 2, results, 3, &options), 1);
    assert_error(ph_image_error(results[2]), "differ in size");
}
END_TEST

void add_kernel_tests(TCase *tests)
{
    add_table(tests, a_kernel_with_a_window, 0, LENGTH(windows));
    add_table(tests, a_kernel_that_gathers, PH_BORDER_MIRROR, PH_BORDER_CONSTANT + 1);
    add_table(tests, a_kernel_that_scatters, 0, 2);
    add_table(tests, a_kernel_with_mixed_types, 0, 1);
    add_table(tests, the_bilateral_kernel, 0, 1);
    add_table(tests, the_ripple_and_hough_kernels, 0, 1);
    add_table(tests, a_kernel_is_used_wrongly, 0, 1);
}
