/* Whole programs. The first mode is naive and runs each operation alone, as the other tables check it; so
 * equal bits here show that fusion, margins, culling and placement change nothing. */
#include "agreement.h"

static int choose(uint64_t *seed, int count)
{
    return (int)(random_next(seed) * count);
}

static ph_image random_filter(ph_image image, uint64_t *seed)
{
    ph_filter_options options = {.size = sizeof options, .border_value = 3};
    options.border = choose(seed, 2) ? PH_BORDER_MIRROR : (ph_border)choose(seed, 4);
    double sigma = 0.3 + 2.5 * random_next(seed);
    if (choose(seed, 4))
        return ph_gauss_derivative_with(image, sigma, 3 - sigma, 0, choose(seed, 3), &options);
    options.method = ph_type_of(ph_sqrt(image)) == PH_F32 ? PH_FILTER_FFT : PH_FILTER_AUTO;
    return ph_gauss_oriented_with(image, options.method && !choose(seed, 5) ? 9 : sigma, 1, sigma, 0, 0,
                                  &options);
}

static ph_image random_rotation(ph_image image, uint64_t *seed)
{
    double angle = 7 * random_next(seed);
    ph_warp_options options = {.size = sizeof options, .border = (ph_border)choose(seed, 4)};
    options.interpolation = (ph_interpolation)choose(seed, 2);
    ph_image turned =
        choose(seed, 2) ? ph_abs(random_filter(ph_rotate_with(image, -angle, &options), seed)) : image;
    options.width = ph_width(image);
    options.height = ph_height(image);
    return ph_rotate_with(turned, angle, &options);
}

static ph_image random_operation(ph_image a, ph_image b, uint64_t *seed)
{
    switch (choose(seed, 14)) {
    case 0:
        return ph_add(a, b);
    case 1:
        return ph_sub(ph_mul(a, 0.5), b);
    case 2:
        return ph_max(a, b);
    case 3:
        return ph_select(ph_gt(a, b), a, 2.5);
    case 4:
        return ph_cast(a, (ph_type)(PH_U8 + choose(seed, 10)));
    case 5:
        return ph_sub(a, ph_reduce_per_band(b, choose(seed, 2) ? PH_MEAN : PH_MINIMUM));
    case 6:
        return ph_band(a, choose(seed, (int)ph_bands(a)));
    case 7:
        return ph_fill_nodata(a, ph_constant_like(b, PH_U8, 5));
    case 8:
    case 9:
        return random_rotation(a, seed);
    default:
        return random_filter(a, seed);
    }
}

START_TEST(random_programs)
{
    uint64_t seed = 1000 + (uint64_t)_i;
    int64_t width = 1 + choose(&seed, _i % 3 ? 90 : 330);
    int64_t height = 1 + choose(&seed, _i % 4 ? 200 : 9);
    enum { STEPS = 16 };
    ph_image images[STEPS];
    images[0] = image_of(grid_random(width, height, 1 + choose(&seed, 2), PH_F32, 0, seed), PH_F32);
    images[1] = image_of(grid_random(width, height, 1, PH_U8, _i % 5 ? 0 : 0.0005, seed + 1), PH_U8);
    char what[64];
    for (int i = 2; i < STEPS; i++) {
        ph_image recent = images[i - 1 - choose(&seed, 2)];
        ph_image any = images[choose(&seed, i)];
        images[i] = random_operation(recent, any, &seed);
        snprintf(what, sizeof what, "program %d, step %d", _i, i);
        int reading = choose(&seed, 16);
        if (reading == 0 || i >= STEPS - 2)
            agreed(images[i], what);
        else if (reading == 1)
            agreed(ph_reduce(images[i], PH_SUM), what);
        else if (reading == 2)
            ck_assert_int_eq(ph_compute(&images[i - 1], 2), 0);
    }
}
END_TEST

START_TEST(line_detection)
{
    static const ph_line_scale scales[] = {{3, 1}, {5, 2}, {1, 0.7}, {9, 3}, {7, 3}};
    Grid input = grid_random(183, 97, 1, PH_U8, 0, 17);
    *grid_at(input, 170, 90, 0) = NAN;
    ph_image results[3];
    ph_lines_options options = {.size = sizeof options,
                                .method = (ph_lines_method)_i,
                                .orientations = 4,
                                .scales = scales,
                                .scale_count = LENGTH(scales),
                                .orientation = &results[1],
                                .scale = &results[2]};
    results[0] = ph_lines_with(image_of(input, PH_U8), &options);
    ck_assert_int_eq(ph_compute(results, 3), 0);
    for (int i = 0; i < 3; i++) {
        char what[64];
        snprintf(what, sizeof what, "lines by method %d, result %d", _i, i);
        Grid result = agreed(results[i], what);
        ck_assert(isnan(*grid_at(result, 170, 90, 0)) && *grid_at(result, 20, 20, 0) >= 0);
    }
}
END_TEST

START_TEST(a_bank_with_many_values_alive)
{
    ph_image image = image_of(grid_random(180, 90, 1, PH_U8, 0, 19), PH_U8);
    ph_filter_options fft = {.size = sizeof fft, .method = PH_FILTER_FFT};
    ph_image responses[12];
    ph_image total = ph_number(0);
    for (int k = 0; k < LENGTH(responses); k++) {
        responses[k] = ph_gauss_oriented_with(image, 3, 1, k, 0, 0, &fft);
        total = ph_add(total, responses[k]);
    }
    ph_image spread = ph_number(0);
    for (int k = 0; k < LENGTH(responses); k++)
        spread = ph_add(ph_mul(spread, 0.5), ph_div(responses[k], total));
    agreed(spread, "many values alive");
}
END_TEST

void add_program_tests(TCase *tests)
{
    const char *count = getenv("PHORUS_TEST_PROGRAMS");
    add_table(tests, random_programs, 0, count ? (int)strtol(count, NULL, 10) : 60);
    add_table(tests, a_bank_with_many_values_alive, 0, 1);
    add_table(tests, line_detection, PH_LINES_CONV2D, PH_LINES_CONVROT + 1);
}
