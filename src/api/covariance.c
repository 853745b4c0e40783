/* ph_covariance: see core/routines/covariance.h. */
#include "core/routines/covariance.h"
#include "api/across.h"
#include "api/call.h"
#include "api/promotion.h"
#include "api/tally.h"
#include "lazy/evaluate.h"

#include <inttypes.h>
#include <phorus/distribution.h>

enum { MOST_BANDS = 8192 };

/* Each band's, for as long as the summary lasts. NULL on failure. */
static const Summary *read_summary(Node *summary)
{
    double unused = 0;
    return call_try(
               evaluate_to_number(record_statistic(summary, PH_COUNT_VALID, false), &unused, &call_fault))
               ? summary->parameters
               : NULL;
}

/* Summarises the pixels that are valid in every band, and gives `covered` their mask. */
static const Summary *summarise_covered(Value *value, Value *covered)
{
    Shape shape = value->pixels->shape;
    bool one_mask = value->valid && value->valid->shape.bands == 1;
    *covered = (Value){.pixels = value->pixels, .valid = one_mask ? value->valid : NULL};
    if (one_mask || !value->valid) {
        const Summary *summaries = read_summary(value_summary(value));
        bool complete = true;
        for (int64_t band = 0; summaries && band < shape.bands; band++)
            complete = complete && (one_mask || summaries[band].count == shape.width * shape.height);
        if (complete)
            return summaries;
    }
    Node *valid_bands = record_across_bands(value, PH_COUNT_VALID);
    covered->valid =
        record_pixel(OP_EQ, valid_bands, record_number(valid_bands->shape.type, shape.bands), NULL);
    value_mark_read(value);
    value_mark_read(covered);
    return read_summary(record_summary(value_as_real(covered, real_type_of(value))));
}

/* Integers get a whole centre, so that products of short ones are exact. The scale is NaN for a band with an
 * infinity. */
static BandScale scale_of(const Summary *summary, ph_type type)
{
    double lowest = summary_result(summary, PH_MINIMUM);
    double highest = summary_result(summary, PH_MAXIMUM);
    double centre = fmax(fmin(summary_result(summary, PH_MEAN), highest), lowest);
    centre = type_is_real(type) ? centre : rint(centre);
    double reach = fmax(highest - centre, centre - lowest);
    return (BandScale){centre, isfinite(reach) ? ldexp(0.5, -ilogb(fmax(reach, 0x1p-1000))) : NAN};
}

/* As fine as they can be without overflow, in a tile's f64 or in the totals. */
static FixedPoint steps_for(int64_t pixels)
{
    int spare = 61 - ilogb((double)pixels);
    return (FixedPoint){ldexp(1, (int)min64(spare, 50 - PRODUCTS_TILE_BITS)),
                        ldexp(1, (int)min64(spare, 50))};
}

static Node *record_products(const Value *covered, const FixedPoint *steps)
{
    Shape shape = covered->pixels->shape;
    int32_t side = shape.bands < 16 ? 16 : shape.bands < 96 ? 32 : 64;
    int64_t blocks = divide_up(shape.bands + 1, side);
    RoutineInput inputs[3];
    Launch launch = {.name = "covariance.products",
                     .width = shape.width,
                     .height = shape.height,
                     .bands = blocks * (blocks + 1) / 2,
                     .granule = PRODUCTS_TILE_HEIGHT,
                     .variant = shape.bands <= FEW_BANDS ? (int32_t)shape.bands : side,
                     .cpu_scratch = (shape.bands + SPARE_BANDS) * RUN_PITCH * (int64_t)sizeof(double),
                     .cpu_tile = {64 * PRODUCTS_TILE_WIDTH, 2},
                     .gpu_tile = {{PRODUCTS_TILE_WIDTH, PRODUCTS_TILE_HEIGHT}},
                     .inputs = tally_inputs(covered, NULL, inputs),
                     .outputs = 1,
                     .parameter_bytes = (int64_t)(sizeof *steps + (size_t)shape.bands * sizeof(BandScale))};
    Yield pairs = {2 * (shape.bands + SPARE_BANDS), shape.bands + SPARE_BANDS, 1, PH_I64, COMBINE_ADD, 0};
    Node *result = NULL;
    record_routine(&launch, inputs, &pairs, steps, &result);
    return result;
}

static long double sum_of_pair(const View *pairs, const FixedPoint *steps, int64_t row, int64_t column)
{
    const int64_t *parts = (const int64_t *)view_row(pairs, 0, row) + 2 * column;
    return ((long double)parts[0] + (long double)parts[1] / steps->fine) / steps->coarse;
}

static void fill_matrix(const View *matrix, const View *pairs, const FixedPoint *steps, int64_t count)
{
    const BandScale *scales = (const BandScale *)(steps + 1);
    int64_t bands = matrix->shape.width;
    for (int64_t i = 0; i < bands; i++) {
        long double mean = sum_of_pair(pairs, steps, bands, i) / count;
        for (int64_t j = 0; j <= i; j++) {
            long double scaled =
                (sum_of_pair(pairs, steps, i, j) - mean * sum_of_pair(pairs, steps, bands, j)) / count;
            double entry = (double)(scaled / scales[i].scale / scales[j].scale);
            entry = isnan(entry) ? NAN : entry;
            ((double *)view_row(matrix, 0, i))[j] = ((double *)view_row(matrix, 0, j))[i] = entry;
        }
    }
}

ph_image ph_covariance(ph_image image)
{
    call_begin(__func__);
    Value *value = call_operand(image);
    if (!value || !call_check(value->pixels->shape.bands <= MOST_BANDS,
                              "the image has %" PRId64 " bands, but may have at most %d",
                              value->pixels->shape.bands, MOST_BANDS))
        return call_failure();
    Shape shape = value->pixels->shape;
    Value covered;
    const Summary *summaries = summarise_covered(value, &covered);
    if (!summaries)
        return call_failure();
    FixedPoint *steps = memory_zeroed(1, sizeof *steps + (size_t)shape.bands * sizeof(BandScale));
    *steps = steps_for(shape.width * shape.height);
    for (int64_t band = 0; band < shape.bands; band++)
        ((BandScale *)(steps + 1))[band] = scale_of(&summaries[band], shape.type);
    View pairs;
    View matrix;
    Node *result = tally_read(record_products(&covered, steps), &pairs)
                       ? stored_at_driver((Shape){shape.bands, shape.bands, 1, PH_F64}, &matrix, &call_fault)
                       : NULL;
    if (call_try(result))
        fill_matrix(&matrix, &pairs, steps, summaries->count);
    free(steps);
    return call_result((Value){.pixels = result});
}
