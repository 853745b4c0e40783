/* Compiled once for each instruction set, with PRIMITIVES and PRIMITIVES_NAME defined. */
#include "cpu/simd/level.h"
#include "cpu/simd/vector.h"

#include <phorus/geometry.h>

#include "cpu/simd/fft.inc"
#include "cpu/simd/real.inc"

const Primitives PRIMITIVES = {
    .name = PRIMITIVES_NAME,
    .pixel = {[PH_U8] = AT_LEVEL(pixel_row_u8),
              [PH_I8] = AT_LEVEL(pixel_row_i8),
              [PH_U16] = AT_LEVEL(pixel_row_u16),
              [PH_I16] = AT_LEVEL(pixel_row_i16),
              [PH_U32] = AT_LEVEL(pixel_row_u32),
              [PH_I32] = AT_LEVEL(pixel_row_i32),
              [PH_U64] = AT_LEVEL(pixel_row_u64),
              [PH_I64] = AT_LEVEL(pixel_row_i64),
              [PH_F32] = AT_LEVEL(pixel_row_f32),
              [PH_F64] = AT_LEVEL(pixel_row_f64)},
    .shortcut = AT_LEVEL(shortcut_row),
    .generate = AT_LEVEL(generate_row),
    .store = AT_LEVEL(store_row),
    .stream = AT_LEVEL(stream_row),
    .end_streams = AT_LEVEL(end_streams),
    .convolve = convolve_row,
    .window = AT_LEVEL(window_row),
    .warp = AT_LEVEL(warp_row),
    .summarise = AT_LEVEL(summarise_row),
    .fft_forward = fft_forward,
    .fft_start_filter = fft_start_filter,
    .fft_finish_strip = fft_finish_strip,
    .lanes = LANES,
};
