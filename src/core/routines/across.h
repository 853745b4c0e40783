/* Reducing the bands of each pixel. VARIANT is the ph_reduction.
 *
 * `fold` works in f64, in the order of the bands. `extreme` and `median` work on keys. */
#include "core/routines/samples.h"

enum { MEDIAN_RUN = 64 }; /* pixels that the CPU takes at a time */

/* Takes in one sample, which is NaN at nodata. A variance has two rounds: the first is a sum, and gives the
 * centre. Its `drift`, the sum of the differences, then makes up for the centre's rounding. */
SHARED void fold_sample(int reduction, double sample, double centre, double *total, double *drift,
                        long long *exponent)
{
    bool valid = sample == sample; /* NOLINT(misc-redundant-expression) */
    if (reduction == PH_PRODUCT) {
        *total = take_exponent(*total * take_exponent(valid ? sample : 1, exponent), exponent);
    } else if (reduction == PH_VARIANCE) {
        double difference = valid ? sample - centre : 0;
        *total += difference * difference;
        *drift += difference;
    } else {
        *total += !valid ? 0 : reduction != PH_COUNT_NONZERO ? sample : sample != 0 ? 1.0 : 0.0;
    }
}

SHARED double fold_result(int reduction, double count, double total, double drift, long long exponent)
{
    if (reduction == PH_COUNT_VALID || reduction == PH_COUNT_NONZERO)
        return reduction == PH_COUNT_VALID ? count : total;
    if (reduction == PH_VARIANCE || reduction == PH_DEVIATION) {
        double variance = (total - drift * (drift / count)) / count;
        variance = variance < 0 ? 0 : variance;
        return reduction == PH_VARIANCE ? variance : sqrt(variance);
    }
    if (reduction == PH_PRODUCT)
        total = restore_exponent(total, exponent);
    return reduction == PH_MEAN || count == 0 ? (count == 0 ? 0 : total) / count : total;
}
