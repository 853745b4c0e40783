/* The pixel operations, for each type. */

#define T uint8_t
#define IS_REAL 0
#define LOWEST 0
#define HIGHEST UINT8_MAX
#define PIXEL_ROW pixel_row_u8
#define CAST_ROW cast_row_u8
#include "cpu/simd/pixel_loops.inc"

#define T int8_t
#define IS_REAL 0
#define LOWEST INT8_MIN
#define HIGHEST INT8_MAX
#define PIXEL_ROW pixel_row_i8
#define CAST_ROW cast_row_i8
#include "cpu/simd/pixel_loops.inc"

#define T uint16_t
#define IS_REAL 0
#define LOWEST 0
#define HIGHEST UINT16_MAX
#define PIXEL_ROW pixel_row_u16
#define CAST_ROW cast_row_u16
#include "cpu/simd/pixel_loops.inc"

#define T int16_t
#define IS_REAL 0
#define LOWEST INT16_MIN
#define HIGHEST INT16_MAX
#define PIXEL_ROW pixel_row_i16
#define CAST_ROW cast_row_i16
#include "cpu/simd/pixel_loops.inc"

#define T uint32_t
#define IS_REAL 0
#define LOWEST 0
#define HIGHEST UINT32_MAX
#define PIXEL_ROW pixel_row_u32
#define CAST_ROW cast_row_u32
#include "cpu/simd/pixel_loops.inc"

#define T int32_t
#define IS_REAL 0
#define LOWEST INT32_MIN
#define HIGHEST INT32_MAX
#define PIXEL_ROW pixel_row_i32
#define CAST_ROW cast_row_i32
#include "cpu/simd/pixel_loops.inc"

#define T uint64_t
#define IS_REAL 0
#define LOWEST 0
#define HIGHEST UINT64_MAX
#define PIXEL_ROW pixel_row_u64
#define CAST_ROW cast_row_u64
#include "cpu/simd/pixel_loops.inc"

#define T int64_t
#define IS_REAL 0
#define LOWEST INT64_MIN
#define HIGHEST INT64_MAX
#define PIXEL_ROW pixel_row_i64
#define CAST_ROW cast_row_i64
#include "cpu/simd/pixel_loops.inc"

#define T float
#define IS_REAL 1
#define PIXEL_ROW pixel_row_f32
#define CAST_ROW cast_row_f32
#include "cpu/simd/pixel_loops.inc"

#define T double
#define IS_REAL 1
#define PIXEL_ROW pixel_row_f64
#define CAST_ROW cast_row_f64
#include "cpu/simd/pixel_loops.inc"
