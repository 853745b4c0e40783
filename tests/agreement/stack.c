#include "agreement.h"

static void copy_band(Grid to, int64_t to_band, Grid from, int64_t from_band)
{
    memcpy(grid_at(to, 0, 0, to_band), grid_at(from, 0, 0, from_band),
           (size_t)(to.width * to.height) * sizeof(double));
}

static const struct {
    ph_type first, second, result;
    double nodata;
} pairs[] = {{PH_U8, PH_U8, PH_U8, 0},
             {PH_U8, PH_I8, PH_I16, 0.1},
             {PH_I16, PH_F32, PH_F32, 0.1},
             {PH_U32, PH_F32, PH_F64, 0}};

START_TEST(stacks)
{
    Grid a = grid_random(1100, 5, 2, pairs[_i].first, pairs[_i].nodata, 1);
    Grid b = grid_random(1100, 5, 1, pairs[_i].second, 0, 2);
    ph_image stack =
        ph_stack((ph_image[]){ph_integer(7), image_of(a, pairs[_i].first), image_of(b, pairs[_i].second)}, 3);
    Grid expected = grid_new(1100, 5, 4);
    for (int64_t i = 0; i < grid_size(b); i++)
        expected.values[i] = 7;
    for (int band = 1; band < 4; band++)
        copy_band(expected, band, band < 3 ? a : b, band - 1);
    char what[32];
    snprintf(what, sizeof what, "exact stack %d", _i);
    ck_assert_int_eq(ph_type_of(stack), pairs[_i].result);
    assert_close(agreed(stack, what), expected, 0, 0, what);
}
END_TEST

START_TEST(picked_bands)
{
    static const int64_t bands[] = {11, 0, 0, 5, 6, 7};
    size_t count = _i ? 6 : 2;
    Grid cube = grid_random(9, 8, 12, PH_I16, 0.1, 3);
    Grid expected = grid_new(9, 8, (int64_t)count);
    for (size_t i = 0; i < count; i++)
        copy_band(expected, (int64_t)i, cube, bands[i]);
    const char *what = _i ? "exact many bands" : "exact few bands";
    assert_close(agreed(ph_pick_bands(image_of(cube, PH_I16), bands, count), what), expected, 0, 0, what);
    assert_error(ph_image_error(ph_pick_bands(image_of(cube, PH_I16), (int64_t[]){12}, 1)), "no band 12");
}
END_TEST

START_TEST(a_stack_of_600_images)
{
    enum { COUNT = 600 };
    ph_image images[COUNT];
    Grid cube = grid_random(3, 2, COUNT, PH_F64, 0, 4);
    for (int i = 0; i < COUNT; i++)
        images[i] = ph_from_memory(grid_at(cube, 0, 0, i), 3, 2, 1, PH_F64);
    assert_close(agreed(ph_stack(images, COUNT), "exact stack of 600"), cube, 0, 0, "stack of 600");
    images[1] = ph_constant(3, 3, 1, PH_U8, 0);
    assert_error(ph_image_error(ph_stack(images, 2)), "differ in size");
}
END_TEST

void add_stack_tests(TCase *tests)
{
    add_table(tests, stacks, 0, LENGTH(pairs));
    add_table(tests, picked_bands, 0, 2);
    add_table(tests, a_stack_of_600_images, 0, 1);
}
