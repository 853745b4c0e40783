/* Resizing, affine and perspective warps, and remapping, for each border and interpolation. */
#include "agreement.h"

enum { BORDERS = 5, INTERPOLATIONS = 4 };

typedef struct {
    ph_type type;
    int64_t width, height, bands;
    double nodata;
    bool skip_nodata;
} Input;

static Grid grid_for(Input input)
{
    return grid_random(input.width, input.height, input.bands, input.type, input.nodata, 29);
}

/* The last border is a constant of nodata. */
static ph_warp_options options_for(Input input, int interpolation, int border)
{
    return (ph_warp_options){sizeof(ph_warp_options), border < 4 ? (ph_border)border : PH_BORDER_CONSTANT,
                             border < 4 ? 17 : NAN, (ph_interpolation)interpolation,
                             .skip_nodata = input.skip_nodata};
}

static void check(ph_image result, Grid expected, Grid source, ph_type type, const ph_warp_options *options,
                  const char *kind, int row)
{
    double largest = 17;
    for (int64_t i = 0; i < grid_size(source); i++)
        largest = fmax(largest, fabs(source.values[i]));
    bool exact = options->interpolation == PH_NEAREST;
    /* Renormalising by a small weight magnifies the rounding. */
    double share = exact ? 0 : options->skip_nodata ? 1e-3 : ph_type_of(result) == PH_F64 ? 1e-11 : 1e-6;
    char what[96];
    snprintf(what, sizeof what, "%s%s %d, interpolation %d, border %d of %g", exact ? "exact " : "", kind,
             row, options->interpolation, options->border, options->border_value);
    /* First, since a cast of a result that is still to be computed takes a short cut. */
    bool rounds = !exact && (type == PH_U8 || type == PH_U16 || type == PH_I16) && options->border % 3 == 0;
    Grid rounded = rounds ? grid_of(ph_cast(result, type)) : source;
    Grid actual = agreed(result, what);
    assert_close(actual, expected, share * largest, 0, what);
    for (int64_t i = 0; rounds && i < grid_size(actual); i++)
        if (!isnan(actual.values[i]))
            actual.values[i] =
                fmin(fmax(rint(actual.values[i]), type == PH_I16 ? -32768 : 0), type == PH_U8    ? 255
                                                                                : type == PH_U16 ? 65535
                                                                                                 : 32767);
    if (rounds)
        assert_close(rounded, actual, 0, 0, what);
}

typedef struct {
    double sum, weight;
} Mean;

static void add_to_mean(Mean *mean, double value, double weight, const ph_warp_options *options)
{
    if (weight > 0 && !(options->skip_nodata && isnan(value))) {
        mean->sum += weight * value;
        mean->weight += weight;
    }
}

/* In the box's coordinates, pixel i covers i to i + 1. */
static double box_mean(Grid image, const double box[4], int64_t band, const ph_warp_options *options)
{
    Mean mean = {0};
    for (int64_t j = (int64_t)floor(box[1]); (double)j < box[3]; j++)
        for (int64_t i = (int64_t)floor(box[0]); (double)i < box[2]; i++)
            add_to_mean(&mean, reference_sample(image, i, j, band, options->border, options->border_value),
                        (fmin(box[2], (double)i + 1) - fmax(box[0], (double)i)) *
                            (fmin(box[3], (double)j + 1) - fmax(box[1], (double)j)),
                        options);
    return mean.sum / mean.weight;
}

static const struct {
    Input input;
    int64_t width, height;
} resizings[] = {
    {{PH_U8, 50, 19, 2}, 141, 40},        {{PH_U8, 150, 36, 1}, 75, 18},
    {{PH_F32, 147, 45, 1, 0.02}, 49, 15}, {{PH_F32, 25, 12, 1, 0.03}, 75, 36},
    {{PH_F32, 100, 70, 1, 0.002}, 61, 9}, {{PH_F32, 90, 20, 1, 0.3, true}, 37, 31},
    {{PH_F32, 40, 9, 1, 0.05}, 40, 70},   {{PH_F32, 1, 1, 1}, 9, 4},
    {{PH_U8, 300, 80, 1}, 7, 1},          {{PH_U8, 9000, 2, 1}, 4400, 1},
    {{PH_I16, 70, 11, 1}, 64, 5},         {{PH_F64, 33, 21, 1, 0.02}, 20, 50},
};

static Grid reference_resize(Grid in, int64_t width, int64_t height, const ph_warp_options *options)
{
    Grid out = grid_new(width, height, in.bands);
    for (int64_t i = 0; i < grid_size(out); i++) {
        int64_t x = i % width;
        int64_t y = i / width % height;
        int64_t band = i / width / height;
        const double box[] = {
            (double)(x * in.width) / (double)width, (double)(y * in.height) / (double)height,
            (double)((x + 1) * in.width) / (double)width, (double)((y + 1) * in.height) / (double)height};
        out.values[i] =
            options->interpolation == PH_AREA
                ? box_mean(in, box, band, options)
                : reference_interpolate(in, (double)((2 * x + 1) * in.width) / (double)(2 * width) - 0.5,
                                        (double)((2 * y + 1) * in.height) / (double)(2 * height) - 0.5, band,
                                        options);
    }
    return out;
}

START_TEST(resampling_by_resizing)
{
    Input input = resizings[_i].input;
    Grid grid = grid_for(input);
    ph_image image = image_of(grid, input.type);
    for (int kind = 0; kind < INTERPOLATIONS; kind++)
        for (int border = 0; border < (kind == PH_BILINEAR || kind == PH_CUBIC ? BORDERS : 1); border++) {
            ph_warp_options options = options_for(input, kind, border);
            check(ph_resize_with(image, resizings[_i].width, resizings[_i].height, &options),
                  reference_resize(grid, resizings[_i].width, resizings[_i].height, &options), grid,
                  input.type, &options, "resize", _i);
        }
}
END_TEST

START_TEST(resampling_keeps_a_flat_picture_flat)
{
    ph_warp_options options = {sizeof options, .interpolation = (ph_interpolation)_i};
    ph_image flat = ph_constant(53, 31, 1, PH_F32, 0.1);
    assert_same_bits(ph_scale_with(flat, 0.3, 1.7, &options), ph_constant(16, 53, 1, PH_F32, 0.1));
    assert_same_bits(
        ph_perspective_with(flat, (double[]){2.1, 0.3, -9, 0.2, 1.3, 4, 0.004, 0.001, 1}, &options), flat);
}
END_TEST

static const struct {
    Input input;
    int64_t width, height;
    double m[9];
    int across, down; /* PH_AREA's samples; 0 where it is exact */
} warps[] = {
    {{PH_U8, 90, 24, 2}, 70, 9, {1.13, 0.11, 2.203, -0.07, 0.93, 8.1037, 0, 0, 1}, 2, 1},
    {{PH_F32, 40, 30, 1, 0.02}, 33, 20, {-2.31, 0.4, 60.003, 0.5, 1.7, -12.403, 0, 0, 1}, 3, 2},
    {{PH_F32, 30, 14, 1, 0.05}, 30, 14, {1, 0, -3.25, 0, 1, 2, 0, 0, 1}},
    {{PH_F32, 30, 14, 1, 0.02}, 25, 16, {2.5, 0, -20.25, 0, 0.75, -3.125, 0, 0, 1}},
    {{PH_F32, 9, 7, 1, 0.05}, 20, 9, {0.5, 0.25, 1.125, 0.5, 0.25, 0.375, 0, 0, 1}, 1, 1}, /* singular */
    {{PH_F32, 9, 7, 1}, 12, 5, {0.75, 0.25, 3e9 + 0.125, 0.25, -0.5, -1e12 - 0.375, 0, 0, 1}, 1, 1},
    {{PH_F32, 40000, 2, 1}, 70, 3, {0.75, 0.125, 39950.0625, 0.0078125, 0.5, 0.03, 0, 0, 1}, 1, 1},
    {{PH_F32, 1, 1, 1}, 3, 2, {0.3, 0.1, -0.21, 0.1, 0.3, 0.01, 0, 0, 1}, 1, 1},
    {{PH_U8, 100, 60, 1}, 67, 20, {0.91, 0.12, 7.03, 0.06, 0.83, 9.07, 0.0011, 0.0007, 1.01}, 1, 1},
    {{PH_U16, 80, 30, 1}, 66, 8, {-1.31, -0.12, 3.03, -0.16, -1.43, 2.0713, -0.0011, -0.0007, -1.01}, 2, 2},
    {{PH_F64, 30, 30, 1, 0.02}, 21, 22, {0.71, 0.12, -1.03, 0.06, 0.83, 9.07, 0.0011, 0.0007, 1.01}, 1, 1},
    {{PH_F32, 30, 30, 1, 0.3, true},
     21,
     12,
     {1.31, 0.12, 7.03, 0.06, 0.83, -4.07, 0.0011, 0.0007, 1.01},
     2,
     1},
    {{PH_U8, 20, 20, 1}, 2, 7, {0.91, 0.12, 1.037, 0.06, 0.83, 2.071, 0, -0.25, 1}, 16, 16}, /* row 4 is the
                                                                                                horizon */
};

static double reference_warp_at(Grid in, int row, double x, double y, int64_t band,
                                const ph_warp_options *options)
{
    const double *m = warps[row].m;
    bool area = options->interpolation == PH_AREA;
    if (area && !warps[row].across)
        return box_mean(in,
                        (double[]){m[0] * (x - 0.5) + m[2] + 0.5, m[4] * (y - 0.5) + m[5] + 0.5,
                                   m[0] * (x + 0.5) + m[2] + 0.5, m[4] * (y + 0.5) + m[5] + 0.5},
                        band, options);
    int across = area ? warps[row].across : 1;
    int down = area ? warps[row].down : 1;
    Mean mean = {0};
    for (int j = 0; j < down; j++)
        for (int i = 0; i < across; i++) {
            double u = x + (i + 0.5) / across - 0.5;
            double v = y + (j + 0.5) / down - 0.5;
            double w = m[6] * u + m[7] * v + m[8];
            double at_x = (m[0] * u + m[1] * v + m[2]) / w;
            double at_y = (m[3] * u + m[4] * v + m[5]) / w;
            if (!area)
                return reference_interpolate(in, at_x, at_y, band, options);
            for (int k = 0; k < 4; k++) {
                int64_t column = (int64_t)floor(at_x) + k % 2;
                int64_t line = (int64_t)floor(at_y) + k / 2;
                add_to_mean(&mean,
                            reference_sample(in, column, line, band, options->border, options->border_value),
                            (1 - fabs(at_x - (double)column)) * (1 - fabs(at_y - (double)line)), options);
            }
        }
    return mean.sum / mean.weight;
}

START_TEST(resampling_by_matrices)
{
    Input input = warps[_i].input;
    Grid grid = grid_for(input);
    ph_image image = image_of(grid, input.type);
    for (int variant = 0; variant < INTERPOLATIONS * BORDERS; variant++) {
        ph_warp_options options = options_for(input, variant / BORDERS, variant % BORDERS);
        Grid expected =
            grid_new(options.width = warps[_i].width, options.height = warps[_i].height, grid.bands);
        for (int64_t band = 0; band < grid.bands; band++)
            for (int64_t y = 0; y < expected.height; y++)
                for (int64_t x = 0; x < expected.width; x++)
                    *grid_at(expected, x, y, band) =
                        reference_warp_at(grid, _i, (double)x, (double)y, band, &options);
        const double *m = warps[_i].m;
        /* A computed source, so that only what the warp says it reads is there. */
        ph_image source = ph_max(image, image);
        check(m[7] == 0 ? ph_affine_with(source, m, &options) : ph_perspective_with(source, m, &options),
              expected, grid, input.type, &options, "warp", _i);
    }
}
END_TEST

static const struct {
    Input input;
    ph_type map_type;
} remappings[] = {
    {{PH_U8, 41, 30, 2}, PH_F32},
    {{PH_F32, 23, 9, 1, 0.03}, PH_F32},
    {{PH_F32, 23, 9, 1, 0.3, true}, PH_F32},
    {{PH_I16, 23, 17, 1, 0.03}, PH_F64},
};

/* The first rows lie inside, the next round about, and the last anywhere or nowhere. */
static Grid random_map(int64_t length, uint64_t seed)
{
    static const double odd[] = {NAN, INFINITY, -INFINITY, 0x1p31, -0x1.8p40, 0x1p51, -0.5, 3};
    Grid map = grid_new(70, 6, 1);
    for (int64_t i = 0; i < grid_size(map); i++) {
        double share = random_next(&seed);
        int64_t y = i / map.width;
        map.values[i] =
            (float)(y < 2 ? 1 + share * (double)(length - 3) : (share - 0.4) * (double)(length * y));
        if (y == 5 && share < 0.5)
            map.values[i] = odd[(int)(share * 2 * LENGTH(odd))];
    }
    return map;
}

START_TEST(resampling_by_maps)
{
    Input input = remappings[_i].input;
    Grid grid = grid_for(input);
    Grid x = random_map(grid.width, 5);
    Grid y = random_map(grid.height, 6);
    ph_image images[] = {image_of(grid, input.type), image_of(x, remappings[_i].map_type),
                         image_of(y, PH_F32)};
    for (int variant = 0; variant < PH_AREA * BORDERS; variant++) {
        ph_warp_options options = options_for(input, variant / BORDERS, variant % BORDERS);
        Grid expected = grid_new(x.width, x.height, grid.bands);
        for (int64_t i = 0; i < grid_size(expected); i++)
            expected.values[i] = reference_interpolate(
                grid, x.values[i % grid_size(x)], y.values[i % grid_size(x)], i / grid_size(x), &options);
        check(ph_remap_with(images[0], images[1], images[2], &options), expected, grid, input.type, &options,
              "remap", _i);
    }
}
END_TEST

void add_resampling_tests(TCase *tests)
{
    add_table(tests, resampling_by_resizing, 0, LENGTH(resizings));
    add_table(tests, resampling_keeps_a_flat_picture_flat, 0, INTERPOLATIONS);
    add_table(tests, resampling_by_matrices, 0, LENGTH(warps));
    add_table(tests, resampling_by_maps, 0, LENGTH(remappings));
}
