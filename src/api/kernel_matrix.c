/* Kernel matrices and nearest codewords: see linalg/pair_ring.h. */
#include "api/call.h"
#include "api/promotion.h"
#include "lazy/collective_step.h"
#include "linalg/pair_ring.h"

#include <inttypes.h>
#include <math.h>

static bool check_matrices(const Value *const matrices[2], PairMeasure measure)
{
    for (int i = 0; i < 2; i++)
        if (!matrices[i] ||
            !call_check(!matrices[i]->pixels->uniform, "%s is a number, not a matrix",
                        pair_input_name(measure, i)) ||
            !call_check(matrices[i]->pixels->shape.bands == 1,
                        "%s has %" PRId64 " bands, but a matrix has one", pair_input_name(measure, i),
                        matrices[i]->pixels->shape.bands))
            return false;
    int64_t lengths[] = {matrices[0]->pixels->shape.width, matrices[1]->pixels->shape.width};
    return call_check(lengths[0] == lengths[1],
                      "the vectors differ in length: %s has %" PRId64 " columns, and %s has %" PRId64,
                      pair_input_name(measure, 0), lengths[0], pair_input_name(measure, 1), lengths[1]);
}

/* Ends the call. */
static ph_image measure_pairs(const Value *const matrices[2], ph_type type, const PairRequest *request)
{
    type = type ? type : type_common(real_type_of(matrices[0]), real_type_of(matrices[1]));
    CollectiveInput inputs[] = {{value_as_real(matrices[0], type), true},
                                {value_as_real(matrices[1], type), true}};
    int64_t rows = inputs[0].node->shape.height;
    Shape shape = request->measure == PAIR_NEAREST ? (Shape){1, rows, 1, PH_I32}
                                                   : (Shape){inputs[1].node->shape.height, rows, 1, type};
    CollectiveUse use = {.name = PAIR_RING_NAME,
                         .inputs = inputs,
                         .outputs = &shape,
                         .input_count = COUNT_OF(inputs),
                         .output_count = 1,
                         .parameters = request,
                         .parameter_bytes = sizeof *request,
                         .takes_device_views = true,
                         .least_device_bytes = pair_least_device_bytes(inputs[0].node->shape)};
    Node *result = NULL;
    if (!call_try(shape_check(shape, &call_fault) && collective_evaluate(&use, &result, NULL, &call_fault)))
        return call_failure();
    return call_result((Value){.pixels = result});
}

static bool check_options(const ph_kernel_matrix_options *options)
{
    return call_check((unsigned)options->kernel <= PH_MATRIX_LINEAR, "%d is not a kernel",
                      (int)options->kernel) &&
           call_check((unsigned)options->strassen <= PH_STRASSEN_ON, "%d is not a choice for strassen",
                      (int)options->strassen) &&
           call_check(!options->type || options->type == PH_F32 || options->type == PH_F64,
                      "the type must be f32 or f64") &&
           call_check(options->gamma >= 0 && isfinite(options->gamma), "gamma is %g, but must be above 0",
                      options->gamma) &&
           call_check(options->gamma == 0 || options->kernel == PH_MATRIX_RBF,
                      "gamma is given, but only the RBF kernel has one");
}

ph_image ph_kernel_matrix_with(ph_image a, ph_image b, const ph_kernel_matrix_options *options)
{
    static const PairMeasure measures[] = {
        [PH_MATRIX_DISTANCE] = PAIR_DISTANCE, [PH_MATRIX_RBF] = PAIR_RBF, [PH_MATRIX_LINEAR] = PAIR_PRODUCT};
    ph_kernel_matrix_options chosen = {0};
    call_begin("ph_kernel_matrix");
    const Value *first = call_operand(a);
    const Value *matrices[] = {first, call_operand(b)};
    if (!check_matrices(matrices, PAIR_DISTANCE) || !call_options(&chosen, sizeof chosen, options) ||
        !check_options(&chosen))
        return call_failure();
    double gamma = chosen.gamma > 0 ? chosen.gamma : 1 / (double)first->pixels->shape.width;
    return measure_pairs(matrices, chosen.type,
                         &(PairRequest){measures[chosen.kernel], chosen.strassen, gamma});
}

ph_image ph_kernel_matrix(ph_image a, ph_image b)
{
    return ph_kernel_matrix_with(a, b, NULL);
}

ph_image ph_nearest_codewords(ph_image descriptors, ph_image codebook)
{
    call_begin(__func__);
    const Value *first = call_operand(descriptors);
    const Value *matrices[] = {first, call_operand(codebook)};
    if (!check_matrices(matrices, PAIR_NEAREST))
        return call_failure();
    return measure_pairs(matrices, PH_NO_TYPE, &(PairRequest){PAIR_NEAREST, PH_STRASSEN_OFF, 0});
}
