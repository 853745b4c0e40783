/* A 128 x 128 complex FFT. A vector's lanes hold neighbouring columns, so a column transform needs no
 * shuffles, and a strip of LANES columns stays in the first cache. Rows are done by transposing.
 * Only the inverse is written out: the forward transform is the inverse with real and imaginary swapped. */

typedef struct {
    Floats re, im;
} __attribute__((may_alias)) Complex;

enum { STRIPS = FFT_SIZE / LANES };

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

/* z times e^(2 pi i k / 128), for a constant k. */
INLINE Complex turn(Complex z, const int k)
{
    if (k == 0)
        return z;
    if (k == 32)
        return (Complex){-z.im, z.re};
    return multiply(z, SPLAT(Floats, cosine(k)), SPLAT(Floats, cosine(k - 32)));
}

INLINE void radix4(Complex *z0, Complex *z1, Complex *z2, Complex *z3)
{
    Complex even_sum = {z0->re + z2->re, z0->im + z2->im};
    Complex even_difference = {z0->re - z2->re, z0->im - z2->im};
    Complex odd_sum = {z1->re + z3->re, z1->im + z3->im};
    Complex odd_difference = {z1->re - z3->re, z1->im - z3->im};
    *z0 = (Complex){even_sum.re + odd_sum.re, even_sum.im + odd_sum.im};
    *z1 = (Complex){even_difference.re - odd_difference.im, even_difference.im + odd_difference.re};
    *z2 = (Complex){even_sum.re - odd_sum.re, even_sum.im - odd_sum.im};
    *z3 = (Complex){even_difference.re + odd_difference.im, even_difference.im - odd_difference.re};
}

typedef enum { TIMES_NOTHING, TIMES_REAL, TIMES_COMPLEX } Factor;

INLINE Complex input(const Complex *in, const Floats *kernel, int64_t k, const Factor factor)
{
    if (factor == TIMES_COMPLEX)
        return multiply(in[k], kernel[2 * k], kernel[2 * k + 1]);
    return factor == TIMES_REAL ? (Complex){in[k].re * kernel[k], in[k].im * kernel[k]} : in[k];
}

/* 128 = 8 x 16: radix 8 over points 16 apart, and then radix 16 over each run of results. */
INLINE void first_pass(Complex *restrict out, const Complex *restrict in, const Floats *restrict kernel,
                       const Factor factor)
{
    UNROLL
    for (int k = 0; k < 16; k++) {
        Complex z[8];
        UNROLL
        for (int j = 0; j < 8; j += 2)
            z[j] = input(in, kernel, k + 16 * j, factor);
        radix4(&z[0], &z[2], &z[4], &z[6]);
        UNROLL
        for (int j = 1; j < 8; j += 2)
            z[j] = input(in, kernel, k + 16 * j, factor);
        radix4(&z[1], &z[3], &z[5], &z[7]);
        UNROLL
        for (int64_t n = 0; n < 4; n++) {
            Complex even = z[2 * n];
            Complex odd = turn(z[2 * n + 1], 16 * (int)n);
            out[16 * n + k] = turn((Complex){even.re + odd.re, even.im + odd.im}, k * (int)n);
            out[16 * (n + 4) + k] = turn((Complex){even.re - odd.re, even.im - odd.im}, k * (int)(n + 4));
        }
    }
}

static void second_pass(Complex *restrict out, const Complex *restrict in)
{
    for (int n = 0; n < 8; n++, in += 16) {
        Complex z[16];
        UNROLL
        for (int k = 0; k < 4; k++) {
            UNROLL
            for (int j = k; j < 16; j += 4)
                z[j] = in[j];
            radix4(&z[k], &z[k + 4], &z[k + 8], &z[k + 12]);
            UNROLL
            for (int m = 1; m < 4; m++)
                z[k + 4 * m] = turn(z[k + 4 * m], 8 * k * m);
        }
        UNROLL
        for (int64_t m = 0; m < 4; m++) {
            radix4(&z[4 * m], &z[4 * m + 1], &z[4 * m + 2], &z[4 * m + 3]);
            UNROLL
            for (int64_t j = 0; j < 4; j++)
                out[n + 8 * (m + 4 * j)] = z[4 * m + j];
        }
    }
}

static void transform_strip(Complex *out, const Complex *in, const Floats *kernel, Factor factor)
{
    _Alignas(64) Complex halfway[FFT_SIZE];
    if (factor == TIMES_NOTHING)
        first_pass(halfway, in, NULL, TIMES_NOTHING);
    else if (factor == TIMES_REAL)
        first_pass(halfway, in, kernel, TIMES_REAL);
    else
        first_pass(halfway, in, kernel, TIMES_COMPLEX);
    second_pass(out, halfway);
}

/* Makes the first `rows` rows of a strip into columns of `tile`. */
static void scatter_transposed(Complex *tile, int64_t strip, const Complex *from, int64_t rows)
{
    for (int64_t block = 0; block * LANES < rows; block++) {
        Complex *to = tile + block * FFT_SIZE + strip * LANES;
        transpose(&to->re, 2, &from[block * LANES].re, 2);
        transpose(&to->im, 2, &from[block * LANES].im, 2);
    }
}

static void fft_forward(Spectrum *out, const float *re, const float *im, bool real, Spectrum *scratch)
{
    _Alignas(64) Complex column[FFT_SIZE];
    Complex *transposed = (Complex *)scratch->values;
    for (int64_t strip = 0; strip < STRIPS; strip++) {
        for (int64_t y = 0; y < FFT_SIZE; y++)
            column[y] =
                (Complex){((const Floats *)im)[y * STRIPS + strip], ((const Floats *)re)[y * STRIPS + strip]};
        transform_strip(column, column, NULL, TIMES_NOTHING);
        scatter_transposed(transposed, strip, column, FFT_SIZE);
    }
    Floats *to = (Floats *)out->values;
    for (int64_t strip = 0; strip < STRIPS; strip++) {
        transform_strip(column, transposed + strip * FFT_SIZE, NULL, TIMES_NOTHING);
        for (int64_t k = 0; k < FFT_SIZE; k++) {
            *to++ = column[k].im;
            if (!real)
                *to++ = column[k].re;
        }
    }
}

static void fft_filter(float *out, int64_t out_pitch, int64_t step, const Spectrum *tile,
                       const Spectrum *kernel, bool real_kernel, Spectrum *scratch)
{
    _Alignas(64) Complex column[FFT_SIZE];
    Complex *transposed = (Complex *)scratch->values;
    for (int64_t strip = 0; strip < STRIPS; strip++) {
        const Floats *factors = (const Floats *)kernel->values + strip * FFT_SIZE * (real_kernel ? 1 : 2);
        transform_strip(column, (const Complex *)tile->values + strip * FFT_SIZE, factors,
                        real_kernel ? TIMES_REAL : TIMES_COMPLEX);
        scatter_transposed(transposed, strip, column, step);
    }
    /* From the right, so that the first imaginary parts overwrite what the last real strip overran. */
    for (int64_t strip = divide_up(step, LANES) - 1; strip >= 0; strip--) {
        transform_strip(column, transposed + strip * FFT_SIZE, NULL, TIMES_NOTHING);
        float *to = out + strip * LANES;
        for (int64_t y = 0; y < step; y++, to += out_pitch) {
            *(Floats *)to = column[y].re;
            *(Floats *)(to + step) = column[y].im;
        }
    }
}
