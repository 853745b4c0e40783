/* Handles, scopes, errors, options, types, memory and threads. */
#include "support.h"

#include <pthread.h>

static ph_image ramp(ph_type type)
{
    Grid grid = grid_new(8, 5, 1);
    for (int64_t i = 0; i < grid_size(grid); i++)
        grid.values[i] = (double)i;
    return image_of(grid, type);
}

static void assert_refused(ph_image result, const char *part)
{
    ck_assert(ph_failed(result));
    assert_error(ph_image_error(result), part);
}

START_TEST(a_scope_frees_its_handles_and_those_of_inner_scopes)
{
    ph_image outside = ramp(PH_U8);
    ph_scope outer = ph_scope_begin();
    ph_image first = ph_add(outside, 1);
    ph_scope inner = ph_scope_begin();
    ph_image second = ph_add(first, 1);
    ph_image kept = ph_scope_return(outer, second);
    ph_image reuses_the_slots = ph_neg(ph_neg(ph_neg(outside)));
    assert_refused(ph_abs(first), "ph_abs: stale image handle");
    assert_refused(ph_abs(second), "stale");
    ck_assert(ph_minimum(kept) == 2 && ph_minimum(reuses_the_slots) == -39);
    ck_assert_int_eq(ph_scope_end(inner), 1);
    assert_error(ph_error(), "ended already");
}
END_TEST

START_TEST(assign_frees_only_the_handles_that_it_made)
{
    ph_image original = ramp(PH_U8);
    ph_image variable = original;
    ph_image previous = {0};
    for (int i = 0; i < 3; i++) {
        ph_scope scope = ph_scope_begin();
        previous = variable;
        ck_assert_int_eq(ph_assign(&variable, ph_add(variable, 1)), 0);
        ph_scope_end(scope);
    }
    ph_assign(&variable, variable);
    ck_assert(ph_minimum(variable) == 3 && ph_minimum(original) == 0 && ph_failed(previous));
}
END_TEST

START_TEST(freeing_a_handle_leaves_what_was_made_from_it)
{
    ph_image image = ramp(PH_U8);
    ph_image doubled = ph_mul(image, 2);
    ck_assert_int_eq(ph_free(image), 0);
    ck_assert_int_eq(ph_free((ph_image){0}), 0);
    ck_assert(ph_maximum(doubled) == 78);
    ck_assert_int_eq(ph_free(image), 1);
    assert_error(ph_error(), "stale");
    assert_refused(ph_abs((ph_image){0}), "empty");
    assert_refused(ph_abs((ph_image){0x1234567812345678}), "stale");
}
END_TEST

START_TEST(an_error_is_passed_on_with_its_first_cause)
{
    ph_image result = ph_rotate(ph_add(ph_gauss(ramp(PH_U8), -1), ph_gauss(ramp(PH_U8), 1)), NAN);
    ck_assert(isnan(ph_sum(result)));
    ck_assert_str_eq(ph_error(), "ph_gauss: sigma is -1, but must be 0 or more");
    ck_assert_ptr_null(ph_error());
    ck_assert_ptr_null(ph_image_error(ramp(PH_U8)));
    ck_assert_int_eq(ph_width(result), 0);
    assert_error(ph_error(), "sigma is -1");
}
END_TEST

START_TEST(bad_arguments_are_refused_at_the_call)
{
    ph_image image = ramp(PH_F32);
    const double weights[] = {1, -1, NAN};
    assert_refused(ph_add(image, ph_constant(5, 8, 1, PH_U8, 0)),
                   "ph_add: the operands differ in size: 8 x 5 and 5 x 8");
    assert_refused(ph_add(image, ph_constant(1, 1, 1, PH_U8, 0)), "differ in size");
    assert_refused(ph_add(ph_constant(8, 5, 2, PH_U8, 0), ph_constant(8, 5, 3, PH_U8, 0)), "bands: 2 and 3");
    assert_refused(ph_gauss(image, NAN), "sigma is nan");
    assert_refused(ph_gauss(image, INFINITY), "the limit is");
    assert_refused(ph_gauss_oriented(image, 1, 0, 0, 0, 0), "must be above 0");
    assert_refused(ph_gauss_oriented(image, 1, 1, NAN, 0, 0), "angle is nan");
    assert_refused(ph_gauss_derivative(image, 1, 1, 3, 0), "order");
    assert_refused(ph_convolve(image, weights, 3, 1), "weight 2");
    assert_refused(ph_convolve(image, weights, 0, 1), "cannot be 0 x 1");
    assert_refused(ph_convolve(image, NULL, 1, 1), "NULL");
    assert_refused(ph_convolve_with(image, weights, 2, 1,
                                    &(ph_filter_options){sizeof(ph_filter_options), .skip_nodata = true}),
                   "negative");
    assert_refused(
        ph_gauss_with(image, 50, &(ph_filter_options){sizeof(ph_filter_options), .method = PH_FILTER_FFT}),
        "113");
    assert_refused(ph_gauss_with(image, 1, &(ph_filter_options){sizeof(ph_filter_options), .border = 9}),
                   "border");
    assert_refused(ph_rotate_with(image, 1, &(ph_warp_options){sizeof(ph_warp_options), .width = -4}),
                   "cannot be -4");
    assert_refused(ph_band(image, 1), "no band 1");
    assert_refused(ph_cast(image, 77), "not a pixel type");
    assert_refused(ph_constant(INT64_MAX, 2, 1, PH_U8, 0), "2^30");
    assert_refused(ph_reduce(image, 77), "not a reduction");
    assert_refused(ph_georeference(image, NULL, "nonsense"), "WKT");
}
END_TEST

START_TEST(options_may_be_older_or_newer_than_the_library)
{
    ph_image image = ramp(PH_F32);
    ph_filter_options old = {offsetof(ph_filter_options, border_value), PH_BORDER_CONSTANT, 999, 77};
    ph_filter_options same = {.size = sizeof same, .border = PH_BORDER_CONSTANT};
    assert_same_bits(ph_gauss_with(image, 1, &old), ph_gauss_with(image, 1, &same));
    struct {
        ph_filter_options known;
        int64_t added;
    } newer = {{.size = sizeof newer}, 0};
    assert_same_bits(ph_gauss_with(image, 1, &newer.known), ph_gauss(image, 1));
    newer.added = 1;
    assert_refused(ph_gauss_with(image, 1, &newer.known), "later release");
    assert_refused(ph_gauss_with(image, 1, &(ph_filter_options){0}), "size");
}
END_TEST

START_TEST(promotion)
{
    static const ph_type table[][6] = {
        /* a, b, a + b, a * b, a / b, max */
        {PH_U8, PH_U8, PH_I16, PH_I32, PH_F32, PH_U8},    {PH_U8, PH_I8, PH_I16, PH_I16, PH_F32, PH_I16},
        {PH_U16, PH_U16, PH_I32, PH_I64, PH_F32, PH_U16}, {PH_I16, PH_U16, PH_I32, PH_I32, PH_F32, PH_I32},
        {PH_I32, PH_U8, PH_I64, PH_I64, PH_F64, PH_I32},  {PH_U32, PH_U32, PH_I64, PH_U64, PH_F64, PH_U32},
        {PH_U64, PH_U8, PH_U64, PH_U64, PH_F64, PH_U64},  {PH_U64, PH_I8, PH_F64, PH_F64, PH_F64, PH_F64},
        {PH_F32, PH_I32, PH_F64, PH_F64, PH_F64, PH_F64}, {PH_F32, PH_U16, PH_F32, PH_F32, PH_F32, PH_F32},
    };
    for (int i = 0; i < 2 * LENGTH(table); i++) {
        const ph_type *row = table[i / 2];
        ph_image a = ramp(row[i % 2]);
        ph_image b = ramp(row[1 - i % 2]);
        const ph_image results[] = {ph_add(a, b), ph_mul(a, b), ph_div(a, b), ph_max(a, b)};
        for (int k = 0; k < 4; k++)
            ck_assert_int_eq(ph_type_of(results[k]), row[2 + k]);
    }
    ck_assert_int_eq(ph_type_of(ph_add(ramp(PH_U8), 1)), PH_I16);
    ck_assert_int_eq(ph_type_of(ph_add(ramp(PH_U8), 1.0)), PH_F32);
    ck_assert_int_eq(ph_type_of(ph_add(ramp(PH_F32), 1L << 40)), PH_F32);
    ck_assert_int_eq(ph_type_of(ph_div(ramp(PH_U8), 1L << 40)), PH_F32);
    ck_assert_int_eq(ph_type_of(ph_select(ramp(PH_U8), 1.5, 0)), PH_F32);
    ck_assert(ph_sum(ph_div(1, 3)) == 1.0 / 3);
}
END_TEST

START_TEST(types_grow_only_as_far_as_values_can)
{
    ph_image white = ph_constant(4, 4, 1, PH_U8, 255);
    ph_image sum = white;
    for (int count = 2; count <= 130; count++) {
        sum = ph_add(sum, white);
        ck_assert_int_eq(ph_type_of(sum), count <= 128 ? PH_I16 : PH_I32);
    }
    ck_assert(ph_maximum(sum) == 130 * 255);
    ck_assert_int_eq(ph_type_of(ph_gauss(sum, 1)), PH_F32);
    ck_assert_int_eq(ph_type_of(ph_abs(ph_sub(ramp(PH_U16), ramp(PH_U16)))), PH_I32);
    ph_image square = ph_mul(ph_constant(1, 1, 1, PH_U16, 65535), ph_constant(1, 1, 1, PH_U16, 65535));
    ck_assert(ph_sum(ph_mul(square, square)) == pow(65535, 4));
    const int32_t times[] = {1700000001, 1700000050};
    ph_image clock = ph_from_memory(times, 2, 1, 1, PH_I32);
    ck_assert(ph_maximum(ph_sub(clock, ph_minimum(clock))) == 49);
    ck_assert(ph_maximum(ph_sub(clock, ph_reduce(clock, PH_MINIMUM))) == 49);
}
END_TEST

START_TEST(a_blur_by_fft_makes_nothing_negative)
{
    Grid grid = grid_random(200, 100, 1, PH_U8, 0, 1);
    memset(grid.values, 0, 12000 * sizeof *grid.values);
    ph_filter_options fft = {.size = sizeof fft, .method = PH_FILTER_FFT};
    ck_assert(ph_minimum(ph_gauss_oriented_with(image_of(grid, PH_U8), 5, 3, 0.4, 0, 0, &fft)) == 0);
}
END_TEST

START_TEST(wide_integers_are_exact)
{
    const uint64_t large[] = {UINT64_MAX - 1, (1ULL << 53) + 1};
    uint64_t sums[2];
    int64_t signed_ones[2];
    ph_image image = ph_from_memory(large, 2, 1, 1, PH_U64);
    ck_assert_int_eq(ph_to_memory(ph_add(image, 1), sums, sizeof sums), 0);
    ck_assert(sums[0] == UINT64_MAX && sums[1] == (1ULL << 53) + 2);
    ck_assert_int_eq(ph_to_memory(ph_cast(image, PH_I64), signed_ones, sizeof signed_ones), 0);
    ck_assert(signed_ones[0] == INT64_MAX && signed_ones[1] == (1LL << 53) + 1);
    ck_assert(ph_sum(ph_eq(image, 1LL << 53)) == 0);
    ck_assert(ph_sum(ph_gt(ph_constant(1, 1, 1, PH_I32, 16777217), 16777216.5)) == 1);
}
END_TEST

START_TEST(memory_may_be_interleaved_and_padded_and_is_copied)
{
    uint16_t interleaved[] = {1, 10, 2, 20, 77, 3, 30, 4, 40};
    const uint16_t planar[] = {1, 2, 3, 4, 10, 20, 30, 40};
    ph_memory_options layout = {sizeof layout, true, 10};
    ph_image image = ph_from_memory_with(interleaved, 2, 2, 2, PH_U16, &layout);
    uint16_t back[9] = {[4] = 77};
    ck_assert_int_eq(ph_to_memory_with(image, back, sizeof back, &layout), 0);
    ck_assert_mem_eq(back, interleaved, sizeof back);
    memset(interleaved, 0, sizeof interleaved);
    ck_assert_int_eq(ph_to_memory(ph_abs(image), back, sizeof planar), 0);
    ck_assert_mem_eq(back, planar, sizeof planar);
    ck_assert_int_eq(ph_to_memory(image, back, sizeof planar - 1), 1);
    assert_error(ph_error(), "holds 15 bytes, but the u16 image needs 16");
    layout.row_bytes = 6;
    assert_refused(ph_from_memory_with(interleaved, 2, 2, 2, PH_U16, &layout), "row_bytes");
}
END_TEST

START_TEST(constants_and_numbers_are_images)
{
    ph_image sevens = ph_constant(300, 9, 2, PH_U8, 7);
    ck_assert(ph_sum(sevens) == 7 * 5400 && ph_sum(ph_band(ph_add(sevens, sevens), 1)) == 14 * 2700);
    ck_assert_double_eq_tol(ph_mean(ph_rotate(ph_gauss(sevens, 1), 1)), 7, 1e-5);
    ck_assert(ph_count_valid(ph_constant_like(sevens, PH_I16, NAN)) == 0);
    ck_assert(ph_sum(ph_is_valid(sevens)) == 5400);
    ck_assert(ph_sum(ph_mask(ph_integer(2), ph_gt(ramp(PH_U8), 29))) == 20);
    ck_assert(ph_sum(ph_band(ph_mul(ph_reduce_per_band(sevens, PH_SUM), 2), 1)) == 14 * 2700);
    ck_assert(ph_sum(ph_is_valid(ph_cast(ph_reduce_per_band(sevens, PH_MAXIMUM), PH_U8))) == 2);
    ck_assert(ph_maximum(ph_gauss(ramp(PH_U8), 0)) == 39);
}
END_TEST

typedef struct {
    ph_image shared;
    int number;
    bool ok;
} Thread;

static void *use_from_thread(void *argument)
{
    Thread *thread = argument;
    thread->ok = true;
    for (int i = 0; i < 30; i++) {
        ph_scope scope = ph_scope_begin();
        ph_image result = ph_gauss(ph_add(thread->shared, thread->number), thread->number == 0 ? -1 : 0);
        double lowest = ph_minimum(result);
        const char *error = ph_error();
        thread->ok = thread->ok && (thread->number == 0 ? error != NULL : !error && lowest == thread->number);
        ph_scope_end(scope);
    }
    return NULL;
}

START_TEST(each_thread_has_its_own_scopes_and_errors)
{
    pthread_t ids[4];
    Thread threads[4];
    ph_image shared = ramp(PH_U8);
    for (int i = 0; i < 4; i++) {
        threads[i] = (Thread){shared, i, false};
        ck_assert_int_eq(pthread_create(&ids[i], NULL, use_from_thread, &threads[i]), 0);
    }
    for (int i = 0; i < 4; i++)
        pthread_join(ids[i], NULL);
    ck_assert(threads[0].ok && threads[1].ok && threads[2].ok && threads[3].ok);
}
END_TEST

START_TEST(a_lack_of_memory_is_an_ordinary_error)
{
    ph_image vast = ph_gauss(ph_constant(1 << 24, 1 << 23, 1, PH_F32, 1), 1);
    bool failed = ph_failed(vast) || ph_compute(&vast, 1);
    ck_assert(failed);
    assert_error(ph_error(), "memory");
    ck_assert(ph_maximum(ph_add(ramp(PH_U8), 1)) == 40);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_scope_frees_its_handles_and_those_of_inner_scopes);
    tcase_add_test(tests, assign_frees_only_the_handles_that_it_made);
    tcase_add_test(tests, freeing_a_handle_leaves_what_was_made_from_it);
    tcase_add_test(tests, an_error_is_passed_on_with_its_first_cause);
    tcase_add_test(tests, bad_arguments_are_refused_at_the_call);
    tcase_add_test(tests, options_may_be_older_or_newer_than_the_library);
    tcase_add_test(tests, promotion);
    tcase_add_test(tests, types_grow_only_as_far_as_values_can);
    tcase_add_test(tests, a_blur_by_fft_makes_nothing_negative);
    tcase_add_test(tests, wide_integers_are_exact);
    tcase_add_test(tests, memory_may_be_interleaved_and_padded_and_is_copied);
    tcase_add_test(tests, constants_and_numbers_are_images);
    tcase_add_test(tests, each_thread_has_its_own_scopes_and_errors);
    tcase_add_test(tests, a_lack_of_memory_is_an_ordinary_error);
}

int main(void)
{
    return run_tests("api", add_tests);
}
