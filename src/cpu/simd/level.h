/* The loops that have files of their own. Each is compiled once for each instruction set, under a name that
 * ends in that SIMD_LEVEL. See Primitives for what they do. */
#ifndef CPU_SIMD_LEVEL_H
#define CPU_SIMD_LEVEL_H

#include "cpu/primitives.h"

#define JOIN_NOW(a, b) a##_##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define AT_LEVEL(name) JOIN(name, SIMD_LEVEL)

/* How far ahead a loop that only waits for memory asks for it. */
enum { PREFETCH_BYTES = 4096 };

typedef void PixelLoops(const PixelRow *row);
PixelLoops AT_LEVEL(pixel_row_u8), AT_LEVEL(pixel_row_i8), AT_LEVEL(pixel_row_u16), AT_LEVEL(pixel_row_i16),
    AT_LEVEL(pixel_row_u32), AT_LEVEL(pixel_row_i32), AT_LEVEL(pixel_row_u64), AT_LEVEL(pixel_row_i64),
    AT_LEVEL(pixel_row_f32), AT_LEVEL(pixel_row_f64);
PixelLoops AT_LEVEL(maths_row), AT_LEVEL(shortcut_row);
void AT_LEVEL(generate_row)(void *out, const Generator *generator, int64_t band, Range columns, int64_t y);
void AT_LEVEL(window_row)(Op op, ph_type type, const FilterRow *row);
void AT_LEVEL(warp_row)(void *out, const View *view, int64_t band, const Warp *warp, Range columns,
                        int64_t y);
void AT_LEVEL(summarise_row)(ph_type type, Summary *summary, const void *in, const uint8_t *mask,
                             int64_t count);
void AT_LEVEL(store_row)(ph_type type, void *out, const void *in, int64_t count);
void AT_LEVEL(stream_row)(ph_type type, void *out, const void *in, int64_t count);
void AT_LEVEL(end_streams)(void);

#endif
