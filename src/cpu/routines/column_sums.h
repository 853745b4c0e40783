/* Adding a row of any type to a row of sums. */
#ifndef CPU_ROUTINES_COLUMN_SUMS_H
#define CPU_ROUTINES_COLUMN_SUMS_H

#include "cpu/routines/common.h"

/* Runs `...` with Sum as a type that adds as this one does. */
#define WITH_SUM_TYPE(type, ...)                       \
    if ((type) == PH_F64) {                            \
        typedef double Sum;                            \
        __VA_ARGS__;                                   \
    } else if ((type) == PH_U64 || (type) == PH_I64) { \
        typedef uint64_t Sum;                          \
        __VA_ARGS__;                                   \
    } else {                                           \
        typedef uint32_t Sum;                          \
        __VA_ARGS__;                                   \
    }

static inline void add_to_sums(void *restrict sums, int sum_type, const void *restrict row, int type,
                               int64_t count, bool skip_nodata)
{
    /* NOLINTBEGIN(bugprone-signed-char-misuse): i8 is a number */
    WITH_SUM_TYPE(sum_type, WITH_TYPE(
                                type, for (int64_t x = 0; x < count; x++) {
                                    T pixel = ((const T *)row)[x];
                                    Sum value = (Sum)(skip_nodata && isnan((double)pixel) ? 0 : pixel);
                                    ((Sum *)sums)[x] += value;
                                }))
    /* NOLINTEND(bugprone-signed-char-misuse) */
}

#endif
