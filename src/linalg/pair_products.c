#include "linalg/pair_products.h"

#include "linalg/pair_ring.h"

#include <float.h>
#include <string.h>

enum {
    ROW_STEP = 16,
    LENGTH_STEP = 32,
    SHORT_CHAIN = 512,
    LONG_CHAIN = 4096,
    LONGEST_FOR_DIGITS = 32000, /* so that the last plane fits an i32 */

    /* Where each is faster than one product, as measured: see docs/performance.md. */
    SHORTEST_FOR_DIGITS = 512,
    STRASSEN_LENGTH = 2048,
    STRASSEN_ROWS = 4096
};

/* The products of low digits are left out. At this peak they come to 24 epsilons of |a| |b| at the very
 * worst.
 */
static const double HIGHEST_PEAK = 1024;

int64_t device_pairs_bytes_a_row(Shape shape)
{
    return 2 * type_size(shape.type) * (shape.width + 2 * LENGTH_STEP);
}

int64_t pair_least_device_bytes(Shape shape)
{
    return 4 * ROW_STEP * device_pairs_bytes_a_row(shape);
}

int64_t device_pairs_bytes_a_pair(ph_type type)
{
    return type == PH_F32 ? 4 * DIGITS : 8 * STRASSEN_PLANES / 4;
}

static void launch(const DevicePairs *pairs, const char *function, int64_t warps, const PairSide *side)
{
    PairWork work = pairs->work;
    work.side = *side;
    accelerator_launch(
        pairs->accelerator,
        &(AlgebraKernel){"pairs", function, pairs->type, divide_up(warps, PAIR_WARPS), PAIR_THREADS}, &work);
}

void device_pairs_find_centre(const DevicePairs *pairs)
{
    launch(pairs, "find_centre", pairs->work.a.rows ? divide_up(pairs->work.length, 32) : 0, &pairs->work.a);
}

void device_pairs_survey(DevicePairs *pairs, const PairSide *side)
{
    accelerator_clear(pairs->accelerator, side->survey, sizeof(PairSurvey));
    launch(pairs, "survey", side->rows, side);
    accelerator_copy(pairs->accelerator, &pairs->surveys[side->is_b], side->survey, sizeof(PairSurvey));
}

/* Strassen's sums of rows then lose little. */
static bool are_alike(const PairSurvey *survey, ph_type type)
{
    uint64_t bits = ~survey->least_norm;
    double least = 0;
    memcpy(&least, &bits, sizeof least);
    return survey->most_norm <= 4 * least && survey->most_norm < (type == PH_F32 ? FLT_MAX : DBL_MAX) / 64;
}

static bool has_peaks(const DevicePairs *pairs)
{
    return pairs->surveys[0].peak > HIGHEST_PEAK || pairs->surveys[1].peak > HIGHEST_PEAK;
}

static PairMethod choose_method(const DevicePairs *pairs)
{
    const PairWork *work = &pairs->work;
    bool alike = are_alike(&pairs->surveys[0], pairs->type) && are_alike(&pairs->surveys[1], pairs->type);
    if (alike && pairs->strassen == PH_STRASSEN_ON)
        return BY_STRASSEN;
    if (pairs->type == PH_F32 && pairs->accelerator->device->algebra->has_integer_tensor_cores &&
        work->length >= SHORTEST_FOR_DIGITS && work->length <= LONGEST_FOR_DIGITS && !has_peaks(pairs))
        return BY_DIGITS;
    bool wins = work->length >= STRASSEN_LENGTH && min64(work->a.rows, work->b.rows) >= STRASSEN_ROWS;
    return alike && wins && pairs->strassen == PH_STRASSEN_AUTO ? BY_STRASSEN : BY_ONE_PRODUCT;
}

static const void *sample_at(const void *samples, ph_type type, int64_t index)
{
    return (const char *)samples + index * type_size(type);
}

static void multiply_digits(const DevicePairs *pairs, int64_t plane)
{
    const PairWork *work = &pairs->work;
    const int64_t m = work->a.plane_rows, n = work->b.plane_rows, k = work->plane_length;
    accelerator_multiply(
        pairs->accelerator,
        &(Product){.type = PH_I8,
                   .m = m,
                   .n = n,
                   .k = (plane + 1) * k,
                   .alpha = 1,
                   .a = {work->a.operands, DIGITS * k, false},
                   .b = {sample_at(work->b.operands, PH_I8, (DIGITS - 1 - plane) * k), DIGITS * k, true},
                   .c = {sample_at(work->planes, PH_I32, plane * m * n), n, false}});
}

/* cuBLAS adds in one long chain, which loses most after a large term. In f64 that seldom matters, and shorter
 * products would cost time. */
static void multiply_reals(const DevicePairs *pairs, int64_t plane)
{
    const PairWork *work = &pairs->work;
    const ph_type type = pairs->type;
    const int64_t m = work->a.plane_rows, n = work->b.plane_rows, k = work->plane_length;
    const int64_t run = type == PH_F32 || has_peaks(pairs) ? SHORT_CHAIN : LONG_CHAIN;
    for (int64_t first = 0; first < k; first += run)
        accelerator_multiply(
            pairs->accelerator,
            &(Product){.type = type,
                       .m = m,
                       .n = n,
                       .k = min64(run, k - first),
                       .alpha = 1,
                       .beta = first > 0,
                       .a = {sample_at(work->a.operands, type, plane * m * k + first), k, false},
                       .b = {sample_at(work->b.operands, type, plane * n * k + first), k, true},
                       .c = {sample_at(work->planes, type, plane * m * n), n, false}});
}

void device_pairs_measure(DevicePairs *pairs)
{
    static const char *const finishers[] = {"finish_one_product", "finish_strassen", "finish_digits"};
    static const int64_t planes_by_method[] = {1, STRASSEN_PLANES, DIGITS};
    PairWork *work = &pairs->work;
    if (!work->a.rows || !work->b.rows)
        return;
    work->method = (int)choose_method(pairs);
    const int64_t parts = work->method == BY_STRASSEN ? 2 : 1;
    const int64_t size = type_size(pairs->type);
    const int64_t planes = planes_by_method[work->method];
    work->plane_length = (int)round_up(divide_up(work->length, parts), LENGTH_STEP);
    for (int is_b = 0; is_b < 2; is_b++) {
        PairSide *side = is_b ? &work->b : &work->a;
        side->plane_rows = (int)round_up(divide_up(side->rows, parts), ROW_STEP);
        side->operands =
            accelerator_allocate(pairs->accelerator, planes * side->plane_rows * work->plane_length *
                                                         (work->method == BY_DIGITS ? 1 : size));
        launch(pairs, "lay_out", side->plane_rows, side);
    }
    void *products =
        accelerator_allocate(pairs->accelerator, planes * work->a.plane_rows * work->b.plane_rows * size);
    work->planes = products;
    for (int64_t plane = 0; products && plane < planes; plane++)
        (work->method == BY_DIGITS ? multiply_digits : multiply_reals)(pairs, plane);
    if (work->measure == PAIR_NEAREST)
        launch(pairs, "choose_nearest", work->a.rows, &work->a);
    else
        launch(pairs, finishers[work->method], work->a.plane_rows * divide_up(work->b.plane_rows, PAIR_RUN),
               &work->a);
    work->is_first = false;
    accelerator_release(pairs->accelerator, products);
    accelerator_release(pairs->accelerator, work->a.operands);
    accelerator_release(pairs->accelerator, work->b.operands);
}
