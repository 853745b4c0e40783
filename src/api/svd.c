#include "linalg/svd.h"

#include "api/call.h"
#include "api/promotion.h"
#include "api/routine.h"
#include "lazy/collective_step.h"

#include <inttypes.h>
#include <phorus/svd.h>
#include <string.h>

enum { VALUES, MEAN, U, VT, RESULTS };

static bool accepts(Shape shape, const ph_svd_options *options, bool vectors)
{
    int64_t side = min64(shape.width, shape.height);
    const char *problem = ph_write_report(options->report, NULL, 0);
    return call_check(shape.bands == 1, "a matrix has one band, but the image has %" PRId64, shape.bands) &&
           call_check(options->count >= 0 && options->count <= side,
                      "%" PRId64 " singular values were asked for, but a matrix of %" PRId64
                      " rows and %" PRId64 " columns has %" PRId64,
                      options->count, shape.height, shape.width, side) &&
           call_check((unsigned)options->strategy <= PH_SVD_FIXED, "%d is not a strategy",
                      (int)options->strategy) &&
           call_check(options->panel_width >= 0 && options->panel_width <= WIDEST_PANEL,
                      "the panel width is %" PRId64 ", but must be from 1 to %d", options->panel_width,
                      WIDEST_PANEL) &&
           call_check(!problem, "%s", problem) &&
           call_check(!vectors || side <= SVD_MOST_FOR_VECTORS,
                      "singular vectors need a matrix with at most %d rows or at most %d columns",
                      SVD_MOST_FOR_VECTORS, SVD_MOST_FOR_VECTORS);
}

static void take_answer(const SvdAnswer *answer, const ph_svd_options *options, int64_t count,
                        int64_t columns, Node **results)
{
    const double *values = (const double *)(answer + 1);
    const BidiagonalEffort *effort = &answer->effort;
    results[VALUES] = record_table(values, count, PH_F64);
    if (options->mean)
        results[MEAN] = record_table(values + count, columns, PH_F64);
    ph_svd_report report = {sizeof report,     answer->norm,       effort->seconds,     effort->rank_seconds,
                            effort->handovers, effort->last_ranks, effort->panel_width, effort->on_gpu};
    ph_write_report(options->report, &report, sizeof report);
}

static void decompose(const Value *matrix, const ph_svd_options *options, bool wants_u, bool wants_vt,
                      Node **results)
{
    Shape shape = matrix->pixels->shape;
    SvdRequest request = {.count = options->count ? options->count : min64(shape.width, shape.height),
                          .wants_u = wants_u,
                          .wants_vt = wants_vt,
                          .centres = options->mean != NULL,
                          .scales_u = options->scale_u,
                          .tactics = {options->panel_width, options->strategy == PH_SVD_FIXED,
                                      getenv("PHORUS_TEST_HANDOVERS") != NULL}};
    Shape outputs[] = {{request.count, shape.height, 1, PH_F64}, {shape.width, request.count, 1, PH_F64}};
    CollectiveUse use = {.name = "svd_collective",
                         .inputs = &(CollectiveInput){value_as_real(matrix, real_type_of(matrix)), true},
                         .outputs = outputs + !wants_u,
                         .input_count = 1,
                         .output_count = wants_u + wants_vt,
                         .parameters = &request,
                         .parameter_bytes = sizeof request};
    Bytes answer = {0};
    if (call_try(collective_evaluate(&use, &results[wants_u ? U : VT], &answer, &call_fault)))
        take_answer((const SvdAnswer *)answer.data, options, request.count, shape.width, results);
    bytes_free(&answer);
}

static ph_image svd(const char *name, ph_image matrix, ph_image *u, ph_image *vt, const ph_svd_options *given)
{
    ph_svd_options options = {0};
    Node *results[RESULTS] = {0};
    call_begin(name);
    const Value *value = call_operand(matrix);
    if (call_options(&options, sizeof options, given) && value &&
        call_check(!value->pixels->uniform, "the matrix is only a number") &&
        accepts(value->pixels->shape, &options, u || vt))
        decompose(value, &options, u != NULL, vt != NULL, results);
    ph_image *wanted[RESULTS] = {[MEAN] = options.mean, [U] = u, [VT] = vt};
    for (int k = MEAN; k < RESULTS; k++)
        if (wanted[k])
            *wanted[k] = handle_new(call_outcome(&(Value){.pixels = results[k]}));
    return call_result((Value){.pixels = results[VALUES]});
}

ph_image ph_singular_values(ph_image matrix)
{
    return svd(__func__, matrix, NULL, NULL, NULL);
}

ph_image ph_svd(ph_image matrix, ph_image *u, ph_image *vt)
{
    return svd(__func__, matrix, u, vt, NULL);
}

ph_image ph_svd_with(ph_image matrix, ph_image *u, ph_image *vt, const ph_svd_options *options)
{
    return svd("ph_svd", matrix, u, vt, options);
}
