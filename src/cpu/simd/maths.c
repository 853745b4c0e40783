/* The functions of real numbers. SLEEF's plain forms may choose their method by looking at a whole vector.
 * In the "finz" and "cinz" forms used here, a lane's bits never depend on its neighbours. */
#include "core/pixel_maths.h"
#include "cpu/simd/level.h"
#include "cpu/simd/vector.h"

#include <sleef.h>

#if VECTOR_BYTES == 64
#define FOR_F32(function) Sleef_finz_##function##f16_u10avx512f
#define FOR_F64(function) Sleef_finz_##function##d8_u10avx512f
#elif VECTOR_BYTES == 32
#define FOR_F32(function) Sleef_finz_##function##f8_u10avx2
#define FOR_F64(function) Sleef_finz_##function##d4_u10avx2
#elif defined(__SSE2__)
#define FOR_F32(function) Sleef_cinz_##function##f4_u10sse2
#define FOR_F64(function) Sleef_cinz_##function##d2_u10sse2
#elif defined(__aarch64__)
#define FOR_F32(function) Sleef_finz_##function##f4_u10advsimd
#define FOR_F64(function) Sleef_finz_##function##d2_u10advsimd
#else
#define ONE_AT_A_TIME
#define FOR_F32(function) Sleef_cinz_##function##f1_u10purec
#define FOR_F64(function) Sleef_cinz_##function##d1_u10purec
#endif

#define T float
#define Vector Floats
#define NAMED(name) name##_f32
#define SLEEF(function) FOR_F32(function)
#define SQRT sqrtf
#define HYPOT_SMALL HYPOT_SMALL_F32
#define HYPOT_SCALE HYPOT_SCALE_F32
#include "cpu/simd/maths_loops.inc"

#define T double
#define Vector Doubles
#define NAMED(name) name##_f64
#define SLEEF(function) FOR_F64(function)
#define SQRT sqrt
#define HYPOT_SMALL HYPOT_SMALL_F64
#define HYPOT_SCALE HYPOT_SCALE_F64
#include "cpu/simd/maths_loops.inc"

void AT_LEVEL(maths_row)(const PixelRow *row)
{
    if (row->result_type == PH_F32)
        maths_row_f32(row);
    else
        maths_row_f64(row);
}
