/* phorus/reduce.h, but for positions. */
#include "api/call.h"
#include "api/promotion.h"
#include "api/tally.h"
#include "core/routines/variance.h"
#include "lazy/evaluate.h"

Node *value_summary(Value *value)
{
    if (!value->summary) {
        value_mark_read(value);
        value->summary = node_hold(record_summary(value_as_real(value, real_type_of(value))));
    }
    return value->summary;
}

static Node *record_moments(const Value *value, int64_t bands)
{
    return record_tally((Launch){.name = "variance.moments"}, value,
                        (Yield){TOTAL_COLUMNS, 1, bands, PH_I64, COMBINE_ADD, 0}, NULL);
}

/* The maximum of one pixel makes a number of it. */
static Node *record_variance(const Value *value, int64_t bands)
{
    Launch launch = {.name = "variance.conclude", .inputs = 1, .gpu_threads = 32};
    RoutineInput totals = {.node = record_moments(value, bands)};
    return record_statistic(record_summary(record_map(launch, &totals, (Shape){1, 1, bands, PH_F64}, NULL)),
                            PH_MAXIMUM, true);
}

/* A routine is quicker for stored pixels, but the summary fuses with the operations that make them. */
static bool is_stored(const Value *value)
{
    return value->pixels->op == OP_STORED && (!value->valid || value->valid->op == OP_STORED);
}

static Node *record_nonzero_counts(const Value *value, int64_t bands)
{
    return record_tally((Launch){.name = "search.nonzero"}, value,
                        (Yield){1, 1, bands, PH_U64, COMBINE_ADD, 0}, NULL);
}

static Node *record_count_nonzero(const Value *value, bool per_band)
{
    Node *pixels = value->pixels;
    ph_type type = pixels->shape.type;
    if (is_stored(value))
        return record_statistic(
            record_summary(record_cast(record_nonzero_counts(value, pixels->shape.bands), PH_F64)), PH_SUM,
            per_band);
    Node *zero = record_number(type, 0);
    Node *set = type_is_real(type) ? record_pixel(OP_GT, record_pixel(OP_ABS, pixels, NULL, NULL), zero, NULL)
                                   : record_pixel(OP_NE, pixels, zero, NULL);
    value_mark_read(value);
    return record_statistic(record_summary(record_cast(both_valid(set, value->valid), PH_F32)), PH_SUM,
                            per_band);
}

static Node *computed_now(const Value *value, ph_reduction reduction, bool per_band, int64_t bands)
{
    Scalar *results = NEW(Scalar, bands);
    bool ok = reduction == PH_PRODUCT ? compute_product(value, per_band, &results->f64)
                                      : compute_percentiles(value, per_band, &(double){50}, 1, &results->f64);
    Node *node = ok ? record_numbers(PH_F64, results, bands) : NULL;
    free(results);
    return node;
}

static Node *statistic(Value *value, ph_reduction reduction, bool per_band)
{
    if (!value || !call_reduction(reduction))
        return NULL;
    int64_t bands = per_band ? value->pixels->shape.bands : 1;
    switch (reduction) {
    case PH_COUNT_NONZERO:
        return record_count_nonzero(value, per_band);
    case PH_VARIANCE:
        return record_variance(value, bands);
    case PH_DEVIATION:
        return record_pixel(OP_SQRT, record_variance(value, bands), NULL, NULL);
    case PH_PRODUCT:
    case PH_MEDIAN:
        return computed_now(value, reduction, per_band, bands);
    default:
        return record_statistic(value_summary(value), reduction, per_band);
    }
}

static ph_image lazy_number(const char *name, ph_image image, ph_reduction reduction, bool per_band)
{
    call_begin(name);
    Node *node = statistic(call_operand(image), reduction, per_band);
    return node ? call_result((Value){.pixels = node, .weak = true}) : call_failure();
}

ph_image ph_reduce(ph_image image, ph_reduction reduction)
{
    return lazy_number(__func__, image, reduction, false);
}

ph_image ph_reduce_per_band(ph_image image, ph_reduction reduction)
{
    return lazy_number(__func__, image, reduction, true);
}

/* A routine's totals are read directly, which saves the stages that would make a lazy number of them. */
static double compute_number(Value *value, ph_reduction reduction)
{
    View totals;
    double result = NAN;
    if (reduction == PH_VARIANCE || reduction == PH_DEVIATION) {
        if (tally_read(record_moments(value, 1), &totals))
            result = variance_of_totals((const long long *)totals.data);
        return reduction == PH_DEVIATION ? sqrt(result) : result;
    }
    if (reduction == PH_COUNT_NONZERO && is_stored(value))
        return tally_read(record_nonzero_counts(value, 1), &totals) ? (double)*(const uint64_t *)totals.data
                                                                    : NAN;
    Node *node = statistic(value, reduction, false);
    if (node)
        (void)call_try(evaluate_to_number(node, &result, &call_fault));
    return result;
}

static double number(const char *name, ph_image image, ph_reduction reduction)
{
    call_begin(name);
    Value *value = call_operand(image);
    return call_number(value ? compute_number(value, reduction) : NAN);
}

double ph_sum(ph_image image)
{
    return number(__func__, image, PH_SUM);
}

double ph_minimum(ph_image image)
{
    return number(__func__, image, PH_MINIMUM);
}

double ph_maximum(ph_image image)
{
    return number(__func__, image, PH_MAXIMUM);
}

double ph_mean(ph_image image)
{
    return number(__func__, image, PH_MEAN);
}

double ph_count_valid(ph_image image)
{
    return number(__func__, image, PH_COUNT_VALID);
}

double ph_count_nonzero(ph_image image)
{
    return number(__func__, image, PH_COUNT_NONZERO);
}

double ph_variance(ph_image image)
{
    return number(__func__, image, PH_VARIANCE);
}

double ph_deviation(ph_image image)
{
    return number(__func__, image, PH_DEVIATION);
}

double ph_product(ph_image image)
{
    return number(__func__, image, PH_PRODUCT);
}

double ph_median(ph_image image)
{
    return number(__func__, image, PH_MEDIAN);
}
