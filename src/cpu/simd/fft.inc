/* A 128 x 128 complex FFT. A vector's lanes hold neighbouring columns, so a column transform needs no
 * shuffles, and a strip of LANES columns stays in the first cache. Rows are done by transposing.
 * Only the inverse is written out: the forward transform is the inverse with real and imaginary swapped. */

typedef struct {
    Floats re, im;
} __attribute__((may_alias)) Complex;

enum { STRIPS = FFT_SIZE / LANES };

/* Odd pitches, so that a walk across runs or strips uses all of the cache's sets. */
#define RUN INT64_C(17)
#define STRIP_PITCH INT64_C(129)

INLINE float cosine(int k)
{
    static const float quarter[] = {
#include "core/fft_cosines.def"
    };
    k &= 127;
    k = k > 64 ? 128 - k : k;
    return k > 32 ? -quarter[64 - k] : quarter[k];
}

INLINE Complex multiply(Complex z, Floats re, Floats im)
{
    return (Complex){floats_fma(z.re, re, -(z.im * im)), floats_fma(z.re, im, z.im * re)};
}

INLINE void butterfly(Complex *a, Complex *b)
{
    Complex first = *a;
    *a = (Complex){first.re + b->re, first.im + b->im};
    *b = (Complex){first.re - b->re, first.im - b->im};
}

/* a +- e^(2 pi i k / 128) b, for a constant k. Taking the cosine out of the factor leaves six fused
 * operations, where a product and two sums would be eight. */
INLINE void turned_butterfly(Complex *a, Complex *b, const int k)
{
    if (k == 32)
        *b = (Complex){-b->im, b->re};
    if (k % 32 == 0) {
        butterfly(a, b);
        return;
    }
    const Floats scale = SPLAT(Floats, cosine(k));
    const Floats tangent = SPLAT(Floats, cosine(k - 32) / cosine(k));
    Complex first = *a;
    Complex turned = {floats_fma(-b->im, tangent, b->re), floats_fma(b->re, tangent, b->im)};
    *a = (Complex){floats_fma(turned.re, scale, first.re), floats_fma(turned.im, scale, first.im)};
    *b = (Complex){floats_fma(-turned.re, scale, first.re), floats_fma(-turned.im, scale, first.im)};
}

/* Radix 4, after turning z1, z2 and z3 by k, 2 k and 3 k. The results are left in the order 0, 2, 1, 3. */
INLINE void radix4(Complex *z0, Complex *z1, Complex *z2, Complex *z3, const int k)
{
    turned_butterfly(z0, z2, 2 * k);
    turned_butterfly(z1, z3, 2 * k);
    turned_butterfly(z0, z1, k);
    turned_butterfly(z2, z3, k + 32);
}

INLINE int64_t radix4_result(int64_t n)
{
    return n % 2 * 2 + n / 2;
}

typedef enum { TIMES_NOTHING, TIMES_REAL, TIMES_COMPLEX } Factor;

/* The sum and difference of points k and k + 4, each times the kernel's. */
INLINE void first_butterfly(Complex *sum, Complex *difference, const Complex *in, const Floats *kernel,
                            int64_t k, const Factor factor)
{
    if (factor == TIMES_REAL) {
        Complex first = {in[k].re * kernel[k], in[k].im * kernel[k]};
        Complex second = in[k + 4];
        *sum = (Complex){floats_fma(second.re, kernel[k + 4], first.re),
                         floats_fma(second.im, kernel[k + 4], first.im)};
        *difference = (Complex){floats_fma(-second.re, kernel[k + 4], first.re),
                                floats_fma(-second.im, kernel[k + 4], first.im)};
        return;
    }
    *sum = factor == TIMES_COMPLEX ? multiply(in[k], kernel[2 * k], kernel[2 * k + 1]) : in[k];
    *difference =
        factor == TIMES_COMPLEX ? multiply(in[k + 4], kernel[2 * k + 8], kernel[2 * k + 9]) : in[k + 4];
    butterfly(sum, difference);
}

/* 128 = 8 x 16: radix 8 over points 16 apart, and then radix 16 over each run of results. The points of a
 * strip are stored in the order in which the first pass reads them. */
INLINE int64_t position_of(int64_t point)
{
    return point % 16 * 8 + point / 16;
}

INLINE Complex twiddled(Complex z, const float twiddle[2])
{
    return multiply(z, SPLAT(Floats, twiddle[0]), SPLAT(Floats, twiddle[1]));
}

/* Stops the compiler from starting what follows early, which runs it out of registers. */
#define IN_ORDER __asm__ volatile("" ::: "memory")

/* A bank's kernels are too many for any cache, and fetching each just as it is used would wait on memory.
 * So every strip fetches STRIP_FETCH bytes, also those that use no kernel, at an even pace. */
#define FETCH_STEP (INT64_C(8) * LANES)
#define STRIP_FETCH (40 * FETCH_STEP)

INLINE void fetch(const char *start, const int64_t bytes)
{
    UNROLL
    for (int64_t line = 0; line < bytes; line += 64)
        __builtin_prefetch(start + line, 0, 2);
}

INLINE void first_pass(Complex *out, const Complex *in, const Floats *kernel, const Factor factor,
                       const char *ahead)
{
    _Pragma("GCC unroll 1") for (int64_t k = 0; k < 16; k++, out++)
    {
        fetch(ahead + 2 * k * FETCH_STEP, 2 * FETCH_STEP);
        Complex sums[4];
        Complex differences[4];
        UNROLL
        for (int j = 0; j < 4; j++) {
            first_butterfly(&sums[j], &differences[j], in, kernel, 8 * k + j, factor);
            if (j < 2)
                out[(2 * j + 1) * RUN] = differences[j]; /* parked, for want of registers */
        }
        radix4(&sums[0], &sums[1], &sums[2], &sums[3], 0);
        UNROLL
        for (int64_t n = 0; n < 4; n++)
            out[2 * n * RUN] = n ? twiddled(sums[radix4_result(n)], fft_twiddles[k][2 * n]) : sums[0];
        IN_ORDER;
        differences[0] = out[RUN];
        differences[1] = out[3 * RUN];
        radix4(&differences[0], &differences[1], &differences[2], &differences[3], 16);
        UNROLL
        for (int64_t n = 0; n < 4; n++)
            out[(2 * n + 1) * RUN] = twiddled(differences[radix4_result(n)], fft_twiddles[k][2 * n + 1]);
    }
}

INLINE Complex sum_or_difference(const Complex *in, const int64_t odd)
{
    return odd ? (Complex){in[0].re - in[8].re, in[0].im - in[8].im}
               : (Complex){in[0].re + in[8].re, in[0].im + in[8].im};
}

/* Results m, m + 4, ... of radix 16. */
INLINE void last_radix4(Complex *out, Complex z[4], const int64_t m, const int64_t quarters)
{
    radix4(&z[0], &z[1], &z[2], &z[3], 8 * (int)m);
    UNROLL
    for (int64_t j = 0; j < quarters; j++)
        out[8 * (m + 4 * j)] = z[radix4_result(j)];
    IN_ORDER;
}

/* Gives the first 32 x `quarters` points. Reading the input twice, for the even results and for the odd,
 * is cheaper than spilling sixteen points. */
INLINE void second_pass(Complex *out, const Complex *in, const int64_t quarters, const char *ahead)
{
    _Pragma("GCC unroll 1") for (int n = 0; n < 8; n++, in += RUN, out++)
    {
        fetch(ahead + (32 + n) * FETCH_STEP, FETCH_STEP);
        UNROLL
        for (int64_t odd = 0; odd < 2; odd++) {
            Complex first[4];
            Complex second[4];
            UNROLL
            for (int j = 0; j < 4; j++) {
                first[j] = sum_or_difference(in + j, odd);
                second[j] = sum_or_difference(in + j + 4, odd);
                turned_butterfly(&first[j], &second[j], 32 * (int)odd);
                IN_ORDER;
            }
            last_radix4(out, first, odd, quarters);
            last_radix4(out, second, odd + 2, quarters);
        }
    }
}

/* Writes `points` results, rounded up to a multiple of 32. */
static __attribute__((noinline)) void transform_strip(Complex *out, const Complex *in, const Floats *kernel,
                                                      Factor factor, int64_t points, const char *ahead)
{
    _Alignas(64) Complex halfway[8 * RUN];
    if (factor == TIMES_NOTHING)
        first_pass(halfway, in, NULL, TIMES_NOTHING, ahead);
    else if (factor == TIMES_REAL)
        first_pass(halfway, in, kernel, TIMES_REAL, ahead);
    else
        first_pass(halfway, in, kernel, TIMES_COMPLEX, ahead);
    if (points > 96)
        second_pass(out, halfway, 4, ahead);
    else if (points > 64)
        second_pass(out, halfway, 3, ahead);
    else if (points > 32)
        second_pass(out, halfway, 2, ahead);
    else
        second_pass(out, halfway, 1, ahead);
}

/* Makes the first `rows` rows of a strip into columns of `tile`. */
static void scatter_transposed(Complex *tile, int64_t strip, const Complex *from, int64_t rows)
{
    for (int64_t block = 0; block * LANES < rows; block++) {
        Complex *to = tile + block * STRIP_PITCH + position_of(strip * LANES);
        transpose(&to->re, 2 * position_of(1), &from[block * LANES].re, 2);
        transpose(&to->im, 2 * position_of(1), &from[block * LANES].im, 2);
    }
}

static void fft_forward(Spectrum *out, const float *re, const float *im, bool real, FftScratch *scratch)
{
    _Alignas(64) Complex column[FFT_SIZE];
    Complex *transposed = (Complex *)scratch->values;
    for (int64_t strip = 0; strip < STRIPS; strip++) {
        for (int64_t y = 0; y < FFT_SIZE; y++)
            column[position_of(y)] =
                (Complex){((const Floats *)im)[y * STRIPS + strip], ((const Floats *)re)[y * STRIPS + strip]};
        transform_strip(column, column, NULL, TIMES_NOTHING, FFT_SIZE, (const char *)column);
        scatter_transposed(transposed, strip, column, FFT_SIZE);
    }
    for (int64_t strip = 0; strip < STRIPS; strip++) {
        transform_strip(column, transposed + strip * STRIP_PITCH, NULL, TIMES_NOTHING, FFT_SIZE,
                        (const char *)column);
        for (int64_t k = 0; k < FFT_SIZE; k++) {
            int64_t at = strip * FFT_SIZE + position_of(k);
            if (real)
                ((Floats *)out->values)[at] = column[k].im;
            else
                ((Complex *)out->values)[at] = (Complex){column[k].im, column[k].re};
        }
    }
}

static void fft_start_filter(FftScratch *scratch, const Spectrum *tile, const Spectrum *kernel,
                             bool real_kernel, int64_t step)
{
    _Alignas(64) Complex column[FFT_SIZE];
    const int64_t lead = divide_up(step, LANES) * STRIP_FETCH;
    scratch->next_kernel = (const char *)kernel + sizeof *kernel / (real_kernel ? 2 : 1);
    for (int64_t strip = 0; strip < STRIPS; strip++) {
        const Floats *factors = (const Floats *)kernel->values + strip * FFT_SIZE * (real_kernel ? 1 : 2);
        transform_strip(column, (const Complex *)tile->values + strip * FFT_SIZE, factors,
                        real_kernel ? TIMES_REAL : TIMES_COMPLEX, step,
                        (const char *)kernel + lead + strip * STRIP_FETCH);
        scatter_transposed((Complex *)scratch->values, strip, column, step);
    }
}

static void fft_finish_strip(float *out, const FftScratch *scratch, int64_t strip, int64_t step,
                             bool nonnegative)
{
    transform_strip((Complex *)out, (const Complex *)scratch->values + strip * STRIP_PITCH, NULL,
                    TIMES_NOTHING, step, scratch->next_kernel + strip * STRIP_FETCH);
    typedef int32_t __attribute__((may_alias)) Bits;
    Bits *bits = (Bits *)out;
    if (!nonnegative)
        return;
    _Pragma("GCC unroll 4") for (int64_t i = 0; i < 2 * step * LANES; i++) bits[i] =
        bits[i] > 0 ? bits[i] : 0; /* by the sign bit */
}
