/* The geometric operations that copy pixels. */
#include "agreement.h"

static const struct {
    ph_type type;
    int64_t width, height, bands;
    double nodata;
} inputs[] = {
    {PH_U8, 290, 35, 1}, {PH_I16, 37, 41, 2, 0.1}, {PH_F32, 21, 140, 1, 0.1},
    {PH_I64, 5, 3, 1},   {PH_U8, 1, 1, 3},
};

static Grid input_grid(int row)
{
    return grid_random(inputs[row].width, inputs[row].height, inputs[row].bands, inputs[row].type,
                       inputs[row].nodata, 3);
}

static void check(ph_image result, Grid expected, ph_type type, const char *kind, int row)
{
    char what[64];
    snprintf(what, sizeof what, "exact %s %d", kind, row);
    ck_assert_int_eq(ph_type_of(result), type);
    assert_close(agreed(result, what), expected, 0, 0, what);
}

/* Pixel (x, y) is the source's at (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]). */
static Grid moved(Grid in, int64_t width, int64_t height, const int64_t m[6], ph_border border, double value)
{
    Grid out = grid_new(width, height, in.bands);
    for (int64_t band = 0; band < in.bands; band++)
        for (int64_t y = 0; y < height; y++)
            for (int64_t x = 0; x < width; x++)
                *grid_at(out, x, y, band) = reference_sample(in, m[0] * x + m[1] * y + m[2],
                                                             m[3] * x + m[4] * y + m[5], band, border, value);
    return out;
}

START_TEST(copying_by_flips_and_crops)
{
    Grid in = input_grid(_i);
    ph_type type = inputs[_i].type;
    ph_image image = image_of(in, type);
    int64_t w = in.width;
    int64_t h = in.height;
    check(ph_flip_x(image), moved(in, w, h, (int64_t[]){-1, 0, w - 1, 0, 1, 0}, 0, 0), type, "flip_x", _i);
    check(ph_flip_y(image), moved(in, w, h, (int64_t[]){1, 0, 0, 0, -1, h - 1}, 0, 0), type, "flip_y", _i);
    check(ph_transpose(image), moved(in, h, w, (int64_t[]){0, 1, 0, 1, 0, 0}, 0, 0), type, "transpose", _i);
    check(ph_crop(ph_max(image, image), w / 3, h / 2, w - w / 2, h - h / 2),
          moved(in, w - w / 2, h - h / 2, (int64_t[]){1, 0, w / 3, 0, 1, h / 2}, 0, 0), type, "crop", _i);
}
END_TEST

START_TEST(copying_beyond_the_border)
{
    Grid in = input_grid(_i / 5);
    ph_type type = inputs[_i / 5].type;
    ph_image image = image_of(in, type);
    ph_border border = _i % 5 < 4 ? (ph_border)(_i % 5) : PH_BORDER_CONSTANT;
    double value = _i % 5 < 4 ? 17 : NAN;
    ph_warp_options options = {sizeof options, border, value, PH_NEAREST};
    check(ph_pad_with(image, 13, 2, 24, 9, &options),
          moved(in, in.width + 37, in.height + 11, (int64_t[]){1, 0, -13, 0, 1, -2}, border, value), type,
          "pad", _i);
    check(ph_translate_with(ph_max(image, image), 2, -1, &options),
          moved(in, in.width, in.height, (int64_t[]){1, 0, -2, 0, 1, 1}, border, value), type, "translate",
          _i);
    options.width = 60;
    options.height = 9;
    check(ph_affine_with(image, (double[]){-1, 0, 45, 0, -1, 5}, &options),
          moved(in, 60, 9, (int64_t[]){-1, 0, 45, 0, -1, 5}, border, value), type, "half turn", _i);
}
END_TEST

/* Most name one of `count` pixels. */
static Grid random_indices(int64_t bands, int64_t count, ph_type type, double nodata)
{
    Grid index = grid_random(75, 9, bands, type, nodata, 8);
    uint64_t state = 4;
    for (int64_t i = 0; i < grid_size(index); i++)
        if (i % 7 && !isnan(index.values[i]) && type != PH_U8)
            index.values[i] = floor(random_next(&state) * (double)(count + 1));
    return index;
}

static Grid reference_take(Grid image, Grid index)
{
    Grid out = grid_new(index.width, index.height, image.bands > index.bands ? image.bands : index.bands);
    for (int64_t i = 0; i < grid_size(out); i++) {
        double at = index.values[i % grid_size(index)];
        bool named = at >= 0 && at < (double)(image.width * image.height);
        out.values[i] = named ? *grid_at(image, (int64_t)at, 0, i / (out.width * out.height)) : NAN;
    }
    return out;
}

static const struct {
    int input;
    ph_type type;
    int64_t bands;
    double nodata;
} takings[] = {{0, PH_I32, 2, 0.1}, {1, PH_I16, 1}, {2, PH_I64, 1, 0.1},
               {3, PH_I8, 1},       {4, PH_U64, 3}, {0, PH_U8, 1}};

START_TEST(copying_by_index)
{
    Grid in = input_grid(takings[_i].input);
    ph_type type = inputs[takings[_i].input].type;
    Grid index =
        random_indices(takings[_i].bands, in.width * in.height, takings[_i].type, takings[_i].nodata);
    check(ph_take(image_of(in, type), image_of(index, takings[_i].type)), reference_take(in, index), type,
          "take", _i);
}
END_TEST

static const struct {
    ph_type index, type;
    int64_t count;
    double nodata;
} tables[] = {
    {PH_U8, PH_U8, 256}, {PH_U8, PH_F32, 256, 0.1}, {PH_U8, PH_U8, 100, 0.1}, {PH_I16, PH_I16, 3000}};

START_TEST(copying_from_a_table)
{
    Grid table = grid_random(tables[_i].count, 1, 1, tables[_i].type, tables[_i].nodata, 21);
    Grid index = random_indices(2, table.width, tables[_i].index, 0);
    check(ph_lookup(image_of(index, tables[_i].index), table.values, table.width, tables[_i].type),
          reference_take(table, index), tables[_i].type, "lookup", _i);
}
END_TEST

void add_copying_tests(TCase *tests)
{
    add_table(tests, copying_by_flips_and_crops, 0, LENGTH(inputs));
    add_table(tests, copying_beyond_the_border, 0, 5 * LENGTH(inputs));
    add_table(tests, copying_by_index, 0, LENGTH(takings));
    add_table(tests, copying_from_a_table, 0, LENGTH(tables));
}
