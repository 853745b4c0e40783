/* ph_gauss_recursive: see core/routines/sliding_gauss.h. */
#include "api/call.h"
#include "api/promotion.h"
#include "api/routine.h"
#include "core/routines/sliding_gauss.h"

#include <phorus/propagate.h>

typedef struct {
    SlidingGauss weights;
    ph_border border;
    ph_type type; /* that it works in */
} Blur;

/* In radians a pixel. They were fitted, for the least error in the weights, to how far the window reaches. */
static double frequency(int k, double sigma, int64_t radius)
{
    static const double at_three_sigma[] = {0.52389, 1.59945, 2.78856};
    static const double fall[] = {0.03746, 0.11591, 0.21417};
    return (at_three_sigma[k] - fall[k] * (((double)radius + 0.5) / sigma - 3)) / sigma;
}

/* By least squares. The normal equations are positive definite, so they need no pivoting. */
static void fit_amplitudes(double sigma, int64_t radius, double amplitudes[RESONATORS])
{
    double equations[RESONATORS][RESONATORS + 1] = {{0}};
    double sums[RESONATORS] = {0};
    for (int64_t at = -radius; at <= radius; at++) {
        double terms[RESONATORS + 1] = {[RESONATORS] = exp(-0.5 * pow((double)at / sigma, 2))};
        for (int k = 0; k < RESONATORS; k++)
            sums[k] += terms[k] = cos(frequency(k, sigma, radius) * (double)at);
        for (int i = 0; i < RESONATORS; i++)
            for (int k = 0; k <= RESONATORS; k++)
                equations[i][k] += terms[i] * terms[k];
    }
    for (int pivot = 0; pivot < RESONATORS; pivot++)
        for (int i = 0; i < RESONATORS; i++) {
            double share = i == pivot ? 0 : equations[i][pivot] / equations[pivot][pivot];
            for (int k = 0; k <= RESONATORS; k++)
                equations[i][k] -= share * equations[pivot][k];
        }
    double total = 0;
    for (int k = 0; k < RESONATORS; k++) {
        amplitudes[k] = equations[k][RESONATORS] / equations[k][k];
        total += amplitudes[k] * sums[k];
    }
    for (int k = 0; k < RESONATORS; k++)
        amplitudes[k] /= total;
}

/* n steps after a pixel of 1, level is sin((n + 1) w) / sin w and slope is cos((n + 1/2) w) / cos(w / 2).
 * The pixel's weight is then to be cos((n - radius) w). */
static SlidingGauss design(double sigma)
{
    SlidingGauss weights = {.gain = ldexp(1, -2 * ilogb(sigma) - 7), .radius = (int64_t)ceil(3 * sigma)};
    double amplitudes[RESONATORS];
    fit_amplitudes(sigma, weights.radius, amplitudes);
    for (int k = 0; k < RESONATORS; k++) {
        double w = frequency(k, sigma, weights.radius);
        double reach = (double)weights.radius;
        weights.pull[k] = -4 * pow(sin(w / 2), 2);
        weights.from_level[k] = amplitudes[k] / weights.gain * 2 * sin(w / 2) * sin((reach + 0.5) * w);
        weights.from_slope[k] = amplitudes[k] / weights.gain * cos((reach + 1) * w);
    }
    return weights;
}

static Node *record_blur(Node *image, double border_value, const void *context)
{
    const Blur *blur = context;
    int32_t radius = (int32_t)blur->weights.radius;
    int32_t block = 2 * radius + 1;
    int32_t blocks = (int32_t)round_up(max64(1024, 2 * block), block);
    Shape shape = image->shape;
    shape.type = blur->type;
    Launch rows = {.name = "sliding_gauss.blur_rows",
                   .border = (int32_t)blur->border,
                   .border_value = border_value,
                   .gpu_threads = GPU_LINES,
                   .cpu_scratch = 2 * (min64(blocks, shape.width) + block + 64) * CPU_LINE_BYTES,
                   .cpu_tile = {blocks, 32},
                   .gpu_tile = {{block, GPU_LINES}},
                   .inputs = 1,
                   .parameter_bytes = sizeof blur->weights};
    Launch columns = {.name = "sliding_gauss.blur_columns",
                      .granule = block,
                      .border = rows.border,
                      .border_value = border_value,
                      .gpu_threads = GPU_LINES,
                      .cpu_scratch = (2 * block + 64) * CPU_LINE_BYTES * 2,
                      .cpu_tile = {1024, block},
                      .gpu_tile = {{GPU_LINES, block}},
                      .inputs = 1,
                      .parameter_bytes = sizeof blur->weights};
    RoutineInput across = {record_map(rows, &(RoutineInput){.node = image}, shape, &blur->weights),
                           {.border = rows.border, .before = radius, .after = radius}};
    return record_map(columns, &across, shape, &blur->weights);
}

ph_image ph_gauss_recursive_with(ph_image image, double sigma, const ph_filter_options *options)
{
    call_begin("ph_gauss_recursive");
    const Value *value = call_operand(image);
    ph_filter_options chosen = {0};
    if (!value || !call_options(&chosen, sizeof chosen, options) || !call_border(chosen.border) ||
        !call_check(sigma >= 1 && sigma <= 1e4, "sigma is %g, but must be from 1 to 10000", sigma))
        return call_failure();
    Blur blur = {design(sigma), chosen.border, real_type_of(value)};
    bool as_stored = !value->valid && !chosen.skip_nodata;
    Node *pixels = as_stored ? value->pixels : value_as_real(value, blur.type);
    pixels = chosen.skip_nodata ? skipping_nodata(pixels, chosen.border_value, record_blur, &blur)
                                : record_blur(pixels, chosen.border_value, &blur);
    return call_result((Value){.pixels = pixels, .metadata = metadata_of_new_values(value->metadata)});
}

ph_image ph_gauss_recursive(ph_image image, double sigma)
{
    return ph_gauss_recursive_with(image, sigma, NULL);
}
