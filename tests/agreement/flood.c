/* Connected components and reconstruction. */
#include "agreement.h"

/* The index of a pixel's neighbour, or -1. The first four share a side with it. */
static int64_t neighbour_of(Grid image, int64_t i, int which)
{
    static const int steps[8][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    int64_t x = i % image.width + steps[which][0];
    int64_t y = i / image.width % image.height + steps[which][1];
    bool inside = x >= 0 && y >= 0 && x < image.width && y < image.height;
    return inside ? i + steps[which][1] * image.width + steps[which][0] : -1;
}

static Grid plain_components(Grid image, int connectivity)
{
    Grid labels = grid_new(image.width, image.height, image.bands);
    double *stack = grid_new(image.width, image.height, 1).values;
    double count = 0;
    for (int64_t first = 0; first < grid_size(image); first++) {
        count = first % (image.width * image.height) ? count : 0;
        labels.values[first] = isnan(image.values[first]) ? NAN : labels.values[first];
        if (image.values[first] == 0 || labels.values[first] != 0)
            continue;
        labels.values[first] = ++count;
        stack[0] = (double)first;
        for (int64_t depth = 1; depth > 0;) {
            int64_t i = (int64_t)stack[--depth];
            for (int which = 0; which < connectivity; which++) {
                int64_t next = neighbour_of(image, i, which);
                if (next >= 0 && fabs(image.values[next]) > 0 && labels.values[next] == 0) {
                    labels.values[next] = count;
                    stack[depth++] = (double)next;
                }
            }
        }
    }
    return labels;
}

/* One path of this value, from the top left corner inwards, between walls of 0. */
static Grid spiral(int64_t width, int64_t height, double value)
{
    Grid image = grid_new(width, height, 1);
    int64_t lengths[] = {width - 1, height - 1};
    double *at = image.values;
    const int64_t steps[] = {1, width, -1, -width};
    *at = value;
    for (int side = 0; lengths[side % 2] > 0; side++) {
        for (int64_t i = 0; i < lengths[side % 2]; i++)
            *(at += steps[side % 4]) = value;
        lengths[side % 2] -= side ? 2 : 0;
    }
    return image;
}

static const struct {
    ph_type type;
    int64_t width, height, bands;
    double filled, nodata;
} patterns[] = {
    {PH_U8, 290, 140, 1, 0.42, 0},    {PH_U8, 65, 390, 1, 0.6, 0}, {PH_I16, 33, 130, 2, 0.55, 0.05},
    {PH_F32, 1100, 7, 1, 0.97, 0.01}, {PH_U8, 9, 4200, 1, 0.7, 0}, {PH_U8, 1, 300, 1, 0.9, 0},
    {PH_U8, 128, 129, 1, 1, 0},       {PH_U8, 20, 3, 1, 0, 0},     {PH_U8, 1, 1, 1, 1, 0}};

START_TEST(components_of_noise)
{
    Grid input = grid_new(patterns[_i].width, patterns[_i].height, patterns[_i].bands);
    uint64_t seed = 10;
    for (int64_t i = 0; i < grid_size(input); i++) {
        double value = random_next(&seed) < patterns[_i].filled ? (double)(1 + i % 255) : 0;
        input.values[i] = random_next(&seed) < patterns[_i].nodata ? NAN : value;
    }
    for (int connectivity = 4; connectivity <= 8; connectivity += 4) {
        ph_components_options options = {sizeof options, connectivity};
        ph_image labels = ph_components_with(image_of(input, patterns[_i].type), &options);
        char what[48];
        snprintf(what, sizeof what, "exact components %d, by %d", _i, connectivity);
        ck_assert_int_eq(ph_type_of(labels), PH_U32);
        assert_close(agreed(labels, what), plain_components(input, connectivity), 0, 0, what);
    }
}
END_TEST

START_TEST(components_of_a_spiral)
{
    Grid path = spiral(270, 270, 1);
    ph_image image = image_of(path, PH_U8);
    assert_close(agreed(ph_components(image), "exact spiral's label"), path, 0, 0, "spiral");
    ph_components_options options = {sizeof options, 6};
    assert_error(ph_image_error(ph_components_with(image, &options)), "connectivity is 6");
}
END_TEST

/* With a sign of -1 it erodes. */
static Grid plain_reconstruction(Grid marker, Grid limit, int connectivity, double sign)
{
    Grid state = grid_new(limit.width, limit.height, limit.bands);
    int64_t size = grid_size(state);
    for (int64_t i = 0; i < size; i++) {
        double seed = marker.values[i % grid_size(marker)];
        state.values[i] = isnan(seed) || sign * seed < sign * limit.values[i] ? seed : limit.values[i];
        state.values[i] = isnan(limit.values[i]) ? NAN : state.values[i];
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int64_t step = 0; step < 2 * size; step++) {
            int64_t i = step < size ? step : 2 * size - 1 - step;
            for (int which = 0; which < connectivity && sign * state.values[i] < sign * limit.values[i];
                 which++) {
                int64_t next = neighbour_of(state, i, which);
                if (next >= 0 && sign * state.values[next] > sign * state.values[i]) {
                    state.values[i] = sign * fmin(sign * state.values[next], sign * limit.values[i]);
                    changed = true;
                }
            }
        }
    }
    return state;
}

static const struct {
    ph_type type;
    int64_t width, height, bands;
    double nodata;
    int connectivity;
    bool by_erosion;
} floods[] = {{PH_U8, 100, 135, 1, 0, 8},         {PH_U8, 70, 70, 1, 0.1, 4, true},
              {PH_I16, 12, 200, 2, 0.1, 8, true}, {PH_F32, 600, 7, 1, 0.05, 8},
              {PH_F32, 30, 70, 1, 0, 4, true},    {PH_I64, 40, 100, 1, 0.1, 4},
              {PH_U8, 1, 150, 1, 0, 8},           {PH_U8, 1, 1, 1, 0, 8}};

START_TEST(reconstructions)
{
    ph_type type = floods[_i].type;
    double sign = floods[_i].by_erosion ? -1 : 1;
    Grid limit =
        grid_random(floods[_i].width, floods[_i].height, floods[_i].bands, type, floods[_i].nodata, 11);
    Grid marker = grid_random(limit.width, limit.height, 1, type, floods[_i].nodata / 4, 12);
    double background = sign * INFINITY;
    for (int64_t i = 0; i < grid_size(marker); i++)
        background = sign * fmin(sign * background, sign * marker.values[i]);
    for (int64_t i = 0; i < grid_size(marker); i++)
        marker.values[i] = i % 397 && !isnan(marker.values[i]) ? background : marker.values[i];
    ph_reconstruct_options options = {sizeof options, floods[_i].connectivity, floods[_i].by_erosion};
    ph_image result = ph_reconstruct_with(image_of(marker, type), image_of(limit, type), &options);
    char what[40];
    snprintf(what, sizeof what, "exact reconstruction %d", _i);
    ck_assert_int_eq(ph_type_of(result), type);
    assert_close(agreed(result, what), plain_reconstruction(marker, limit, options.connectivity, sign), 0, 0,
                 what);
}
END_TEST

START_TEST(reconstruction_of_a_spiral)
{
    ph_image path = image_of(spiral(90, 140, 200), PH_U8);
    Grid seed = grid_new(90, 140, 1);
    seed.values[0] = 77;
    ph_image marker = image_of(seed, PH_U8);
    assert_close(agreed(ph_reconstruct(marker, path), "exact spiral"), spiral(90, 140, 77), 0, 0, "spiral");
    assert_close(grid_of(ph_reconstruct(ph_integer(9), path)), spiral(90, 140, 9), 0, 0, "from a number");
    ph_reconstruct_options options = {sizeof options, 5};
    assert_error(ph_image_error(ph_reconstruct_with(marker, path, &options)), "connectivity is 5");
    assert_error(ph_image_error(ph_reconstruct(marker, ph_constant(3, 3, 1, PH_U8, 0))), "differ in size");
}
END_TEST

void add_flood_tests(TCase *tests)
{
    add_table(tests, components_of_noise, 0, LENGTH(patterns));
    add_table(tests, components_of_a_spiral, 0, 1);
    add_table(tests, reconstructions, 0, LENGTH(floods));
    add_table(tests, reconstruction_of_a_spiral, 0, 1);
}
