// A 128 x 128 complex inverse FFT by one block of 512 threads, each holding 32 values in registers:
// radix 32 along x; radix 4 along both; radix 32 along y. Between these the block exchanges through memory.
// The forward transform is the same with real and imaginary swapped.
#include "common.cuh"

#define FRAME ARGUMENT(Frame, 0)
#define BANK ARGUMENT(Bank, sizeof(Frame))
#define BANK_FILTER(number) ARGUMENT(BankFilter, sizeof(Frame) + sizeof(Bank) + (number) * sizeof(BankFilter))

enum { TWIDDLE_BYTES = 128 * 8, EXCHANGE_BYTES = 128 * EXCHANGE_PITCH * 8, SPECTRUM_BYTES = 128 * 128 * 8 };

INLINE float cosine(int k)
{
    const float quarter[] = {
#include "fft_cosines.def"
    };
    k &= 127;
    k = k > 64 ? 128 - k : k;
    return k > 32 ? -quarter[64 - k] : quarter[k];
}

INLINE float2 operator+(float2 a, float2 b)
{
    return {a.x + b.x, a.y + b.y};
}

INLINE float2 operator-(float2 a, float2 b)
{
    return {a.x - b.x, a.y - b.y};
}

INLINE float2 operator*(float2 a, float2 b)
{
    return {fmaf(a.x, b.x, -a.y * b.y), fmaf(a.x, b.y, a.y * b.x)};
}

// z times e^(2 pi i k / 128), for a constant k.
INLINE float2 turn(float2 z, int k)
{
    return k == 0 ? z : k == 32 ? float2{-z.y, z.x} : z * float2{cosine(k), cosine(k - 32)};
}

INLINE void radix4(float2 &z0, float2 &z1, float2 &z2, float2 &z3)
{
    float2 even_sum = z0 + z2, even_difference = z0 - z2, odd_sum = z1 + z3,
           odd_difference = turn(z1 - z3, 32);
    z0 = even_sum + odd_sum;
    z1 = even_difference + odd_difference;
    z2 = even_sum - odd_sum;
    z3 = even_difference - odd_difference;
}

INLINE void radix32(float2 (&z)[32])
{
    float2 out[32];
    UNROLL
    for (int k = 0; k < 8; k++) {
        radix4(z[k], z[k + 8], z[k + 16], z[k + 24]);
        UNROLL
        for (int n = 1; n < 4; n++)
            z[k + 8 * n] = turn(z[k + 8 * n], 4 * k * n);
    }
    UNROLL
    for (int n = 0; n < 4; n++) {
        float2 *run = z + 8 * n;
        radix4(run[0], run[2], run[4], run[6]);
        radix4(run[1], run[3], run[5], run[7]);
        UNROLL
        for (int m = 0; m < 4; m++) {
            float2 odd = turn(run[2 * m + 1], 16 * m);
            out[n + 4 * m] = run[2 * m] + odd;
            out[n + 4 * m + 16] = run[2 * m] - odd;
        }
    }
    UNROLL
    for (int k = 0; k < 32; k++)
        z[k] = out[k];
}

// On the way in, z[k] is at (input_column() + 4 k, input_row()).
INLINE int input_row()
{
    return threadIdx.x % 128;
}

INLINE int input_column()
{
    return threadIdx.x / 128;
}

// On the way out it is at (output_column(), output_row() + 4 k). The warps for the columns that nobody
// needs are then spread evenly over the four schedulers.
INLINE int output_row()
{
    return threadIdx.x / 32 % 4;
}

INLINE int output_column()
{
    return threadIdx.x / 128 * 32 + threadIdx.x % 32;
}

// Also fills in the twiddle factors, at the start of shared memory.
INLINE float2 *prepare_exchange(const Batch &batch)
{
    if (threadIdx.x < 128) {
        double sine, cosine;
        sincospi(threadIdx.x / 64.0, &sine, &cosine);
        ((float2 *)shared)[threadIdx.x] = {float(cosine), float(sine)};
    }
    return (float2 *)(SHARED_EXCHANGE ? shared + TWIDDLE_BYTES
                                      : (char *)batch.exchanges + size_t(blockIdx.x) * EXCHANGE_BYTES);
}

// All but the last pass, for the first COLUMNS columns of the result.
template <int COLUMNS> INLINE void start_transform(float2 (&z)[32], float2 *exchange)
{
    const float2 *twiddles = (const float2 *)shared;
    radix32(z);
    __syncthreads(); // the previous transform has been read
    UNROLL
    for (int k = 0; k < 32; k++)
        exchange[input_row() * EXCHANGE_PITCH + input_column() * 32 + k] = z[k];
    __syncthreads();
    int x = threadIdx.x % 32;
    UNROLL
    for (int half = 0; half < 2; half++) {
        int y = threadIdx.x / 32 + 16 * half;
        float2 *corner = exchange + y * EXCHANGE_PITCH + x;
        float2 block[4][4];
        UNROLL
        for (int j = 0; j < 4; j++) {
            UNROLL
            for (int i = 0; i < 4; i++)
                block[j][i] = i ? corner[32 * (j * EXCHANGE_PITCH + i)] * twiddles[x * i]
                                : corner[32 * j * EXCHANGE_PITCH];
            radix4(block[j][0], block[j][1], block[j][2], block[j][3]);
        }
        UNROLL
        for (int i = 0; 32 * i < COLUMNS; i++) {
            radix4(block[0][i], block[1][i], block[2][i], block[3][i]);
            UNROLL
            for (int j = 0; j < 4; j++)
                corner[32 * (j * EXCHANGE_PITCH + i)] = j ? block[j][i] * twiddles[y * j] : block[0][i];
        }
    }
    __syncthreads();
}

INLINE void finish_transform(float2 (&z)[32], const float2 *exchange)
{
    UNROLL
    for (int k = 0; k < 32; k++)
        z[k] = exchange[(32 * output_row() + k) * EXCHANGE_PITCH + output_column()];
    radix32(z);
}

INLINE int2 pair_corner(const char *arguments, int pair)
{
    int step = 128 - 2 * BANK.margin, across = (FRAME.width + 2 * step - 1) / (2 * step);
    return {pair % across * 2 * step, FRAME.first_row + pair / across * step};
}
