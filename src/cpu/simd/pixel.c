/* The pixel operations, for each type. */
#include "core/pixel_maths.h"
#include "cpu/simd/level.h"
#include "cpu/simd/vector.h"

#define LOWEST ((T)-1 > 0 ? 0 : (T)((Bits)1 << (8 * sizeof(T) - 1)))
#define HIGHEST ((T)~LOWEST)

#define LOOPS_FILE "cpu/simd/pixel_loops.inc"
#include "cpu/simd/each_type.inc"
