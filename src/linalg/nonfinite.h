/* Refusing a matrix that has an entry which is not finite. */
#ifndef LINALG_NONFINITE_H
#define LINALG_NONFINITE_H

#include "core/fault.h"

#include <inttypes.h>

static inline bool refuse_nonfinite(const char *matrix, int64_t row, int64_t column, bool is_nan,
                                    Fault *fault)
{
    return FAIL(fault, "%s has %s at row %" PRId64 ", column %" PRId64 " (from 0)", matrix,
                is_nan ? "NaN or nodata" : "an infinity", row, column);
}

#endif
