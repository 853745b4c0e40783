/* The loops that stages are made of. simd/ is compiled once for each instruction set, and each build
 * fills in one of these tables. A pixel's bits never depend on where in a row or a vector it falls. */
#ifndef CPU_PRIMITIVES_H
#define CPU_PRIMITIVES_H

#include "core/stage.h"

/* Loops marked "padded" may read and write this many bytes past the end of a row. */
enum { ROW_PADDING = 256 };

typedef struct {
    Op op;
    ph_type result_type;
    bool b_is_scalar;
    void *out;
    const void *operand[3];
    int64_t count;
} PixelRow;

/* A complex tile or spectrum, in an order that only the FFT knows. */
typedef struct {
    _Alignas(64) float values[2 * FFT_SIZE * FFT_SIZE];
} Spectrum;

typedef struct {
    const char *name;

    /* By the type of the last operand. */
    void (*pixel[PH_F64 + 1])(const PixelRow *row);

    /* Copies, and gives every NaN the same bits: their sign depends on the compiler's order of operands. */
    void (*store)(ph_type type, void *out, const void *in, int64_t count);

    /* Padded. rows[j] points at the pixel under tap (0, j) for the first result. */
    void (*convolve)(ph_type type, void *out, const void *const *rows, const Filter *filter, int64_t count);

    void (*warp)(void *out, const View *source, int64_t band, const Warp *warp, Range columns, int64_t y);

    /* The row must start on a segment. */
    void (*summarise)(ph_type type, Summary *summary, const void *in, int64_t count);

    /* From two FFT_SIZE x FFT_SIZE planes. If `real` is set, the spectrum's imaginary half is left out. */
    void (*fft_forward)(Spectrum *out, const float *re, const float *im, bool real, Spectrum *scratch);

    /* Padded. Writes `step` rows of the inverse of tile x kernel: `step` real parts, then as many imaginary.
     */
    void (*fft_filter)(float *out, int64_t out_pitch, int64_t step, const Spectrum *tile,
                       const Spectrum *kernel, bool real_kernel, Spectrum *scratch);
} Primitives;

extern const Primitives primitives_portable, primitives_avx2, primitives_avx512;

#endif
