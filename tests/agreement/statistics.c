#include "statistics.h"

static int compare_values(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

Grid reference_sorted(const double *values, int64_t count)
{
    Grid sorted = grid_new(count, 1, 1);
    sorted.width = 0;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            sorted.values[sorted.width++] = values[i];
    qsort(sorted.values, (size_t)sorted.width, sizeof(double), compare_values);
    return sorted;
}

double reference_percentile(Grid sorted, double percent)
{
    if (!sorted.width)
        return NAN;
    double position = percent * (double)(sorted.width - 1) / 100;
    long double share = position - floor(position);
    const double *below = &sorted.values[(int64_t)position];
    return share == 0 ? *below : (double)((1 - share) * below[0] + share * below[1]);
}

static double variance_about(const double *values, int64_t count, long double mean, double valid)
{
    long double squares = 0;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            squares += (values[i] - mean) * (values[i] - mean);
    return (double)(squares / valid);
}

double reference_reduce(const double *values, int64_t count, ph_reduction reduction)
{
    if (reduction == PH_MEDIAN)
        return reference_percentile(reference_sorted(values, count), 50);
    long double sum = 0;
    long double product = 1;
    double valid = 0;
    double nonzero = 0;
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(values[i])) {
            sum += values[i];
            product *= reduction == PH_PRODUCT ? values[i] : 1;
            valid++;
            nonzero += values[i] != 0;
            lowest = values[i] < lowest ? values[i] : lowest;
            highest = values[i] > highest ? values[i] : highest;
        }
    double variance = reduction >= PH_VARIANCE ? variance_about(values, count, sum / valid, valid) : 0;
    const double results[] = {[PH_SUM] = (double)sum,
                              [PH_MINIMUM] = valid ? lowest : NAN,
                              [PH_MAXIMUM] = valid ? highest : NAN,
                              [PH_MEAN] = (double)(sum / valid),
                              [PH_COUNT_VALID] = valid,
                              [PH_COUNT_NONZERO] = nonzero,
                              [PH_VARIANCE] = variance,
                              [PH_DEVIATION] = sqrt(variance),
                              [PH_PRODUCT] = (double)product};
    return results[reduction];
}
