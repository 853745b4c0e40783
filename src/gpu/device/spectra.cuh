// The forward transforms that a bank starts from: of its kernels, and of pairs of tiles.
#include "fft.cuh"

// Spectra are stored in the order in which the inverse loads them, 16 bytes a thread.
INLINE void store_spectrum(float2 (&z)[32], float2 *exchange, char *spectrum, bool real)
{
    UNROLL
    for (int k = 0; k < 32; k++)
        z[k] = {z[k].y, z[k].x};
    start_transform<128>(z, exchange);
    finish_transform(z, exchange);
    int index = output_column() / 4;
    UNROLL
    for (int k = 0; k < 32; k++) {
        int thread = output_column() % 4 * 128 + output_row() + 4 * k;
        if (real)
            ((float *)spectrum)[(index / 4 * FFT_THREADS + thread) * 4 + index % 4] = z[k].y;
        else
            ((float2 *)spectrum)[(index / 2 * FFT_THREADS + thread) * 2 + index % 2] = {z[k].y, z[k].x};
    }
}

extern "C" __global__ void __launch_bounds__(FFT_THREADS) transform_kernels(const Batch batch)
{
    const char *arguments = (const char *)batch.arguments;
    float2 *exchange = prepare_exchange(batch);
    for (int number = blockIdx.x; number < BANK.filters; number += gridDim.x) {
        const BankFilter filter = BANK_FILTER(number);
        const float *taps = &ARGUMENT(float, filter.taps);
        float2 z[32];
        int j = (filter.top - input_row()) & 127;
        UNROLL
        for (int k = 0; k < 32; k++) {
            int i = (filter.left - input_column() - 4 * k) & 127;
            z[k] = {i < filter.width && j < filter.height ? taps[j * filter.width + i] / (128 * 128) : 0, 0};
        }
        store_spectrum(z, exchange, (char *)batch.kernel_spectra + filter.spectrum, filter.symmetric);
    }
}

__device__ __noinline__ float sample_source(const Bank &bank, int x, int y)
{
    return sample(bank.source, x, y, bank.border, bank.border_value);
}

struct Census {
    unsigned largest, nonzero, dwarfed;
};

// Reads a pair, with the top and left margins wrapped round so that the results start at (0, 0).
// Nodata becomes 0, and is noted.
INLINE bool load_pair(float2 (&z)[32], const char *arguments, int2 corner, PairNotes &notes)
{
    const int margin = BANK.margin, step = 128 - 2 * margin;
    const int row = (input_row() + margin) & 127, y = corner.y + row - margin;
    bool nodata = false, negative = false;
    UNROLL
    for (int k = 0; k < 64; k++) {
        int tile = k % 2, column = (input_column() + 4 * (k / 2) + margin) & 127;
        int x = corner.x + tile * step + column - margin;
        float value = x < FRAME.width + margin && y < FRAME.height + margin ? sample_source(BANK, x, y) : 0;
        if (value != value) {
            atomicOr(&notes.nodata[tile][row][column / 64], 1ULL << column % 64);
            nodata = true;
            value = 0;
        }
        negative |= value < 0;
        (tile ? z[k / 2].y : z[k / 2].x) = value;
    }
    negative = __syncthreads_or(negative);
    if (threadIdx.x == 0)
        notes.has_negative = negative;
    return __syncthreads_or(nodata);
}

// See FFT_DWARFED_BELOW.
INLINE bool needs_direct_method(const float2 (&z)[32], Census &census)
{
    float largest = 0;
    UNROLL
    for (int k = 0; k < 32; k++)
        largest = fmaxf(largest, fmaxf(fabsf(z[k].x), fabsf(z[k].y)));
    atomicMax(&census.largest, __float_as_uint(largest));
    __syncthreads();
    largest = __uint_as_float(census.largest);
    unsigned nonzero = 0, dwarfed = 0;
    UNROLL
    for (int k = 0; k < 64; k++) {
        float size = fabsf(k % 2 ? z[k / 2].y : z[k / 2].x);
        nonzero += size > 0;
        dwarfed += size > 0 && size < largest * DWARFED_BELOW;
    }
    atomicAdd(&census.nonzero, nonzero);
    atomicAdd(&census.dwarfed, dwarfed);
    __syncthreads();
    return largest > LARGEST_VALUE || census.dwarfed * DWARFED_ONE_IN > census.nonzero;
}

extern "C" __global__ void __launch_bounds__(FFT_THREADS) transform_pairs(const Batch batch)
{
    __shared__ Census census;
    const char *arguments = (const char *)batch.arguments;
    float2 *exchange = prepare_exchange(batch);
    for (int pair = blockIdx.x; pair < batch.pairs; pair += gridDim.x) {
        PairNotes &notes = ((PairNotes *)batch.pair_notes)[pair];
        (&notes.nodata[0][0][0])[threadIdx.x] = 0;
        if (threadIdx.x == 0)
            census = {};
        __syncthreads();
        float2 z[32];
        bool nodata = load_pair(z, arguments, pair_corner(arguments, batch.first_pair + pair), notes);
        bool direct = needs_direct_method(z, census);
        if (threadIdx.x == 0)
            notes.kind = direct ? PAIR_DIRECT : nodata ? PAIR_WITH_NODATA : PAIR_CLEAN;
        store_spectrum(z, exchange, (char *)batch.pair_spectra + size_t(pair) * SPECTRUM_BYTES, false);
    }
}
