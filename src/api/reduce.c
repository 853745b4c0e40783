/* phorus/reduce.h */
#include "api/call.h"
#include "api/promotion.h"
#include "lazy/evaluate.h"

static Node *statistic(ph_image image, ph_reduction reduction, bool per_band)
{
    Value *value = call_operand(image);
    if (!value || !call_check((unsigned)reduction <= PH_COUNT_VALID, "%d is not a reduction", (int)reduction))
        return NULL;
    if (!value->summary) {
        value_mark_read(value);
        value->summary = node_hold(record_summary(value_as_real(value, real_type_of(value))));
    }
    return record_statistic(value->summary, reduction, per_band);
}

static ph_image lazy_number(const char *name, ph_image image, ph_reduction reduction, bool per_band)
{
    call_begin(name);
    Node *node = statistic(image, reduction, per_band);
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

static double number(const char *name, ph_image image, ph_reduction reduction)
{
    call_begin(name);
    Node *node = statistic(image, reduction, false);
    double result = 0;
    if (node)
        (void)call_try(evaluate_to_number(node, &result, &call_fault));
    return call_number(result);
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
