/* Compiled once for each instruction set, with PRIMITIVES and PRIMITIVES_NAME defined. */
#include "core/pixel_maths.h"
#include "cpu/simd/level.h"
#include "cpu/simd/vector.h"

#include <phorus/geometry.h>

#include "cpu/simd/fft.inc"
#include "cpu/simd/pixel.inc"
#include "cpu/simd/real.inc"

const Primitives PRIMITIVES = {
    .name = PRIMITIVES_NAME,
    .pixel = {[PH_U8] = pixel_row_u8,
              [PH_I8] = pixel_row_i8,
              [PH_U16] = pixel_row_u16,
              [PH_I16] = pixel_row_i16,
              [PH_U32] = pixel_row_u32,
              [PH_I32] = pixel_row_i32,
              [PH_U64] = pixel_row_u64,
              [PH_I64] = pixel_row_i64,
              [PH_F32] = pixel_row_f32,
              [PH_F64] = pixel_row_f64},
    .generate = AT_LEVEL(generate_row),
    .store = store_row,
    .convolve = convolve_row,
    .window = AT_LEVEL(window_row),
    .warp = AT_LEVEL(warp_row),
    .summarise = AT_LEVEL(summarise_row),
    .fft_forward = fft_forward,
    .fft_start_filter = fft_start_filter,
    .fft_finish_strip = fft_finish_strip,
    .lanes = LANES,
};
