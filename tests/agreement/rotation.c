#include "agreement.h"

static const struct {
    ph_type type;
    int64_t width, height, bands;
    double angle, nodata;
    ph_warp_options options;
} cases[] = {
    {PH_F32, 300, 61, 1, 0.4, 0},
    {PH_U8, 45, 70, 2, -2.3, 0.02},
    {PH_F64, 33, 20, 1, 3.5, 0.02, {.width = 150, .height = 11}},
    {PH_F32, 30, 21, 1, PH_PI / 2, 0.1},
    {PH_F32, 30, 21, 1, PH_PI, 0.1},
    {PH_F32, 30, 21, 1, 0, 0.1, {.width = 31, .height = 90}},
    {PH_F32, 1, 1, 1, 1.1, 0},
    {PH_F32, 200, 200, 1, 0.05, 0, {.width = 9, .height = 5}},
    {PH_I16, 50, 38, 1, 0.9, 0.3, {.skip_nodata = true}},
    {PH_F32, 90, 38, 1, 0.6, 0.01, {.interpolation = PH_CUBIC}},
    {PH_F32, 30, 21, 1, -PH_PI / 2, 0.1, {.interpolation = PH_CUBIC}},
    {PH_F32, 30, 21, 1, 2.2, 0.1, {.interpolation = PH_AREA}},
    {PH_U8, 50, 38, 2, 0.7, 0, {.interpolation = PH_NEAREST}},
    {PH_I16, 27, 40, 1, -1.2, 0.1, {.interpolation = PH_NEAREST}},
    {PH_I64, 27, 40, 1, 2, 0, {.interpolation = PH_NEAREST}},
    {PH_F32, 27, 40, 1, 5, 0.1, {.interpolation = PH_NEAREST}},
    {PH_U8, 70, 37, 1, PH_PI / 2, 0, {.interpolation = PH_NEAREST}},
    {PH_F32, 21, 70, 1, -PH_PI / 2, 0.1, {.interpolation = PH_NEAREST, .width = 66, .height = 17}},
    {PH_F32, 21, 30, 1, -PH_PI / 2, 0.1, {.interpolation = PH_NEAREST, .width = 32, .height = 21}},
    /* Long runs of these lie within one reflection or repeat of the image. */
    {PH_U8, 150, 90, 1, 0.1, 0, {.width = 600, .height = 20}},
    {PH_F32, 150, 20, 1, 0.05, 0.01, {.interpolation = PH_CUBIC, .width = 420, .height = 44}},
};

START_TEST(rotations)
{
    ph_type type = cases[_i].type;
    Grid input = grid_random(cases[_i].width, cases[_i].height, cases[_i].bands, type, cases[_i].nodata, 13);
    for (int b = 0; b < 5; b++) {
        ph_warp_options options = cases[_i].options;
        options.size = sizeof options;
        options.border = b < 4 ? (ph_border)b : PH_BORDER_CONSTANT;
        options.border_value = b < 4 ? 17 : NAN;
        ph_image image = image_of(input, type);
        ph_image result = ph_rotate_with(image, cases[_i].angle, &options);
        /* Renormalising by a small weight magnifies the rounding. */
        double tolerance = options.interpolation == PH_NEAREST ? 0
                           : type == PH_F64                    ? 1e-8
                           : options.skip_nodata               ? 20
                                                               : 2e-4;
        char what[64];
        snprintf(what, sizeof what, "%s rotation %d, border %d",
                 options.interpolation == PH_NEAREST ? "nearest" : "interpolated", _i, b);
        assert_close(agreed(result, what), reference_rotate(input, cases[_i].angle, &options), tolerance, 0,
                     what);
        assert_same_bits(ph_rotate_with(ph_max(image, image), cases[_i].angle, &options), result);
    }
}
END_TEST

/* Only the part of the turned image that a rank needs is computed and stored, unless it was asked for. */
START_TEST(a_turn_and_back_needs_only_part_of_the_turned_image)
{
    static const double angles[] = {0, 0.03, 0.8, PH_PI / 2, 2.5, PH_PI, -1.4};
    ph_warp_options there = {.size = sizeof there, .border = (ph_border)(_i % 4), .border_value = 5};
    ph_warp_options back = {.size = sizeof back, .width = 560, .height = 150};
    ph_image image = image_of(grid_random(back.width, back.height, 1 + _i % 2, PH_F32, 0, 3), PH_F32);
    ph_image turned = ph_gauss_derivative(ph_rotate_with(image, -angles[_i], &there), 3, 1, 0, 2);
    ph_image culled = ph_rotate_with(turned, angles[_i], &back);
    ck_assert_int_eq(ph_compute(&culled, 1), 0);
    ck_assert_int_eq(ph_compute(&turned, 1), 0);
    assert_same_bits(ph_rotate_with(turned, angles[_i], &back), culled);
}
END_TEST

START_TEST(a_quarter_turn_is_clockwise_on_a_screen)
{
    static const uint8_t before[] = {1, 2, 3, 4, 5, 6};
    static const float after[] = {4, 1, 5, 2, 6, 3};
    assert_same_bits(ph_rotate(ph_from_memory(before, 3, 2, 1, PH_U8), PH_PI / 2),
                     ph_from_memory(after, 2, 3, 1, PH_F32));
}
END_TEST

void add_rotation_tests(TCase *tests)
{
    add_table(tests, rotations, 0, LENGTH(cases));
    add_table(tests, a_turn_and_back_needs_only_part_of_the_turned_image, 0, 7);
    add_table(tests, a_quarter_turn_is_clockwise_on_a_screen, 0, 1);
}
