/* Summaries of rows. See core/summary.h for the order of a real sum. */
#include "cpu/simd/level.h"
#include "cpu/simd/vector.h"

#define LOOPS_FILE "cpu/simd/summary_loops.inc"
#include "cpu/simd/each_type.inc"

void AT_LEVEL(summarise_row)(ph_type type, Summary *summary, const void *in, const uint8_t *mask,
                             int64_t count)
{
    static void (*const loops[])(Summary * summary, const void *in, const uint8_t *mask, int64_t count) =
        BY_TYPE(summarise);
    loops[type](summary, in, mask, count);
}
