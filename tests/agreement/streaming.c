/* Pipelines from files and lent memory, to files and memory, against the same work on stored images. */
#include "agreement.h"

static ph_image blurred_edges(ph_image in)
{
    return ph_sub(in, ph_gauss(ph_gauss(in, 1), 2));
}

static ph_image above_its_mean(ph_image in)
{
    ph_image blur = ph_gauss(in, 1.5);
    return ph_gt(blur, ph_reduce(blur, PH_MEAN));
}

static ph_image wrapped(ph_image in)
{
    ph_filter_options options = {.size = sizeof options, .border = PH_BORDER_WRAP};
    return ph_gauss_with(in, 1, &options);
}

static ph_image turned(ph_image in)
{
    return ph_add(ph_rotate(ph_mul(in, 2), 0.02), 1);
}

static ph_image by_fft(ph_image in)
{
    ph_filter_options options = {.size = sizeof options, .method = PH_FILTER_FFT};
    return ph_gauss_oriented_with(ph_band(in, 1), 2, 1, 0.3, 0, 0, &options);
}

static ph_image by_routine(ph_image in)
{
    ph_kernel_options options = {.size = sizeof options, .reach = 3};
    return ph_kernel("ripple", (ph_image[]){ph_cast(in, PH_F32)}, 1, &options);
}

static const struct {
    ph_image (*run)(ph_image in);
    const char *in, *out, *creation_option;
} pipelines[] = {{blurred_edges, "a.tif", "b.bil", "COMPRESS=LZW"},
                 {above_its_mean, "c.bip", "d.tif"},
                 {wrapped, "e.tif", "f.tif", "TILED=YES"},
                 {turned, "g.bsq", "h.tif"},
                 {by_fft, "i.tif", "j.tif"},
                 {by_routine, "k.tif", "l.tif"}};

static Grid input(void)
{
    return grid_random(130, 420, 2, PH_U16, 0, 1);
}

/* Two results at once are never kept, whatever their size. */
START_TEST(streamed_pipelines)
{
    Grid grid = input();
    ph_image stored = image_of(grid, PH_U16);
    ph_image expected = pipelines[_i].run(stored);
    char what[32];
    snprintf(what, sizeof what, "streamed pipeline %d", _i);
    agreed(expected, what);
    const char *in = scratch_path(pipelines[_i].in);
    const char *paths[] = {scratch_path(pipelines[_i].out), scratch_path("copy.tif")};
    ph_save_options options = {.size = sizeof options,
                               .creation_options = (const char *[]){pipelines[_i].creation_option, NULL}};
    ck_assert_int_eq(ph_save_with(stored, in, &options), 0);
    ck_assert_int_eq(ph_save_all((ph_image[]){pipelines[_i].run(ph_load(in)), ph_load(in)}, paths, 2, NULL),
                     0);
    assert_same_bits(ph_load(paths[0]), expected);
    assert_same_bits(ph_load(paths[1]), stored);
}
END_TEST

START_TEST(streamed_small_images_of_any_size_share_blocks)
{
    enum { COUNT = 40 };
    ph_memory_options lent = {.size = sizeof lent, .lend = true};
    Grid inputs[COUNT];
    ph_image images[COUNT];
    void *buffers[COUNT];
    size_t capacities[COUNT];
    for (int i = 0; i < COUNT; i++) {
        inputs[i] = grid_random(1 + i % 7, 1 + i * 5 % 9, 1, PH_F64, 0.1, (uint64_t)i);
        images[i] = ph_mul(
            ph_from_memory_with(inputs[i].values, inputs[i].width, inputs[i].height, 1, PH_F64, &lent), i);
        buffers[i] = grid_new(inputs[i].width, inputs[i].height, 1).values;
        capacities[i] = (size_t)grid_size(inputs[i]) * sizeof(double);
    }
    double before = ph_counter("blocks");
    ck_assert_int_eq(ph_to_memory_all(images, buffers, capacities, COUNT, NULL), 0);
    ck_assert_double_lt(ph_counter("blocks") - before, COUNT / 4.0);
    for (int i = 0; i < COUNT; i++) {
        for (int64_t k = 0; k < grid_size(inputs[i]); k++)
            inputs[i].values[k] *= i;
        assert_close((Grid){inputs[i].width, inputs[i].height, 1, buffers[i]}, inputs[i], 0, 0, "packed");
    }
}
END_TEST

START_TEST(streamed_loans_end_without_loss)
{
    ph_memory_options options = {.size = sizeof options, .lend = true, .interleaved = true, .row_bytes = 5};
    uint8_t pixels[] = {1, 10, 2, 20, 0, 3, 30, 4, 40};
    ph_image expected = ph_from_memory((uint8_t[]){1, 2, 3, 4, 10, 20, 30, 40}, 2, 2, 2, PH_U8);
    ph_image lent = ph_from_memory_with(pixels, 2, 2, 2, PH_U8, &options);
    ph_image second_band = ph_band(lent, 1);
    ph_image last_pixel = ph_from_memory_with(pixels + 7, 1, 1, 2, PH_U8, &options);
    if (_i) { /* a result may go to the very buffer that it reads */
        ck_assert_int_eq(ph_to_memory_with(ph_min(lent, 25), pixels, sizeof pixels, &options), 0);
        ck_assert(pixels[3] == 20 && pixels[6] == 25);
    } else {
        ck_assert_int_eq(ph_reclaim(pixels, sizeof pixels), 0);
    }
    memset(pixels, 0, sizeof pixels);
    assert_same_bits(lent, expected);
    ck_assert(ph_sum(last_pixel) == 44);
    assert_same_bits(second_band, ph_band(expected, 1));
}
END_TEST

/* Under a small budget the source spills, and each piece of the result gets a copy of its own part. */
START_TEST(streamed_turns)
{
    static const double turn[] = {0.8, -0.6, -900, 0.6, 0.8, 30};
    ph_border border = (ph_border)_i;
    ph_warp_options options = {.size = sizeof options,
                               .border = border,
                               .interpolation = _i % 2 ? PH_CUBIC : PH_BILINEAR,
                               .width = 1100,
                               .height = 40};
    Grid grid = grid_random(530, 300, 2, PH_U8, 0, 2);
    ph_image source = ph_max(image_of(grid, PH_U8), 0);
    char what[32];
    snprintf(what, sizeof what, "streamed turn %d", _i);
    Grid turned = agreed(ph_affine_with(source, turn, &options), what);
    for (int x = 0; x < turned.width; x += 5) /* these fall on whole pixels */
        ck_assert_double_eq_tol(*grid_at(turned, x, 0, 1),
                                reference_sample(grid, x / 5 * 4 - 900, x / 5 * 3 + 30, 1, border, 0), 1e-3);
    if (_i == 0)
        assert_same_bits(ph_transpose(ph_transpose(source)), source);
}
END_TEST

void add_streaming_tests(TCase *tests)
{
    add_table(tests, streamed_pipelines, 0, LENGTH(pipelines));
    add_table(tests, streamed_small_images_of_any_size_share_blocks, 0, 1);
    add_table(tests, streamed_turns, PH_BORDER_MIRROR, PH_BORDER_CONSTANT + 1);
    add_table(tests, streamed_loans_end_without_loss, 0, 2);
}
