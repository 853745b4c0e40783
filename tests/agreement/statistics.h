/* Plain loops over a list of values, which skip NaN. */
#ifndef TESTS_AGREEMENT_STATISTICS_H
#define TESTS_AGREEMENT_STATISTICS_H

#include "agreement.h"

double reference_reduce(const double *values, int64_t count, ph_reduction reduction);

/* The valid values in rising order, as one row. */
Grid reference_sorted(const double *values, int64_t count);
double reference_percentile(Grid sorted, double percent);

#endif
