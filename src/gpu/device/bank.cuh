// A bank: a block takes one pair of tiles through every filter. After each, the pixel operations that
// follow run on the results while they are in registers. Values that a later filter's operations need wait
// in slots, where each thread has its own entries.
#include "fft.cuh"
#include "runs.cuh"

enum {
    ROWS = (STEP + 3) / 4, // of results, for each thread and tile
    N = ROWS / 2,
    CHUNKS = 4,
    WORKERS = (STEP + 31) / 32 * 128, // the threads that get results
    SLOT_BYTES = CHUNKS * N * WORKERS * SLOT_ENTRY_BYTES
};

// Slots beyond the first few are numbered at run time, and are never in shared memory.
template <class T, bool FIXED> INLINE T &slot(const Batch &batch, int number, int chunk, int i)
{
    char *start = FIXED && number < SHARED_SLOTS
                      ? shared + TWIDDLE_BYTES + EXCHANGE_BYTES
                      : (char *)batch.slots + size_t(blockIdx.x) * SLOTS * SLOT_BYTES;
    return *(T *)(start + number * SLOT_BYTES + ((chunk * N + i) * WORKERS + threadIdx.x) * SLOT_ENTRY_BYTES);
}

// The second tile's results move to where the first's were, so that one copy of the code serves both.
#define EACH_CHUNK                                                                \
    _Pragma("unroll 1") for (int tile = 0; tile < 2; tile++, next_tile(z)) UNROLL \
    for (int half = 0, chunk = 2 * tile; half < 2; half++, chunk++)

INLINE void next_tile(float2 (&z)[32])
{
    UNROLL
    for (int k = 0; k < ROWS; k++)
        z[k].x = z[k].y;
}

INLINE void locate(const Frame &frame, int2 corner, int tile, int half, int (&x)[N], int (&y)[N],
                   bool (&live)[N])
{
    EACH
    {
        int row = output_row() + 4 * (half * N + i);
        x[i] = corner.x + tile * STEP + output_column();
        y[i] = corner.y + row;
        live[i] = (output_column() < STEP) & (row < STEP) & (x[i] < frame.width) & (y[i] < frame.end_row);
    }
}

// Whether any of `count` bits from `first` is set, of 128.
INLINE bool any_bit(u64 low, u64 high, int first, int count)
{
    auto below = [](int n) { return n <= 0 ? 0 : n >= 64 ? ~0ULL : (1ULL << n) - 1; };
    return (low & below(first + count) & ~below(first)) |
           (high & below(first + count - 64) & ~below(first - 64));
}

// Bit k is set if the filter covers nodata for this thread's result k.
__device__ __noinline__ unsigned touched_by_nodata(const PairNotes &notes, int tile, const BankFilter &filter)
{
    const int margin = (128 - STEP) / 2;
    u64 low = 0, high = 0;
    for (int row = 0; row < 128; row++) {
        const u64 *bits = notes.nodata[tile][row];
        u64 touched = any_bit(bits[0], bits[1], output_column() + margin - filter.left, filter.width);
        low |= row < 64 ? touched << row : 0;
        high |= row < 64 ? 0 : touched << (row - 64);
    }
    unsigned results = 0;
    for (int k = 0; k < ROWS; k++)
        results |= unsigned(any_bit(low, high, output_row() + 4 * k + margin - filter.top, filter.height))
                   << k;
    return results;
}

__device__ __noinline__ void convolve_directly(float2 *out, const char *arguments, const BankFilter &filter,
                                               int2 corner)
{
    const Bank bank = BANK;
    __syncthreads();
    for (int item = threadIdx.x; item < 2 * STEP * STEP; item += FFT_THREADS) {
        int x = item % (2 * STEP), y = item / (2 * STEP);
        const float *taps = &ARGUMENT(float, filter.taps);
        float sum = 0;
        for (int j = 0; j < filter.height; j++)
            for (int i = 0; i < filter.width; i++)
                sum = fmaf(*taps++,
                           sample(bank.source, corner.x + x - filter.left + i, corner.y + y - filter.top + j,
                                  bank.border, bank.border_value),
                           sum);
        float2 &result = out[y * EXCHANGE_PITCH + x % STEP];
        (x < STEP ? result.x : result.y) = sum;
    }
    __syncthreads();
}

INLINE void load_product(float2 (&z)[32], const float4 *tile, const float4 *kernel, bool real_kernel)
{
    UNROLL
    for (int k = 0; k < 16; k++) {
        float4 two = __ldg(tile + k * FFT_THREADS + threadIdx.x);
        z[2 * k] = {two.x, two.y};
        z[2 * k + 1] = {two.z, two.w};
    }
    if (real_kernel) {
        UNROLL
        for (int k = 0; k < 8; k++) {
            float4 four = __ldg(kernel + k * FFT_THREADS + threadIdx.x);
            const float factors[] = {four.x, four.y, four.z, four.w};
            UNROLL
            for (int i = 0; i < 4; i++)
                z[4 * k + i] = {z[4 * k + i].x * factors[i], z[4 * k + i].y * factors[i]};
        }
    } else {
        UNROLL
        for (int k = 0; k < 16; k++) {
            float4 two = __ldg(kernel + k * FFT_THREADS + threadIdx.x);
            z[2 * k] = z[2 * k] * float2{two.x, two.y};
            z[2 * k + 1] = z[2 * k + 1] * float2{two.z, two.w};
        }
    }
}

// Returns whether this thread has results.
INLINE bool apply_filter(float2 (&z)[32], const Batch &batch, const BankFilter &filter, int pair, int kind,
                         int2 corner, float2 *exchange)
{
    if (kind == PAIR_DIRECT) {
        convolve_directly(exchange, (const char *)batch.arguments, filter, corner);
        UNROLL
        for (int k = 0; k < ROWS; k++)
            z[k] = exchange[(output_row() + 4 * k) * EXCHANGE_PITCH + output_column()];
        return threadIdx.x < WORKERS;
    }
    const bool clamp = filter.nonnegative && !((const PairNotes *)batch.pair_notes)[pair].has_negative;
    load_product(z, (const float4 *)(batch.pair_spectra + size_t(pair) * SPECTRUM_BYTES),
                 (const float4 *)(batch.kernel_spectra + filter.spectrum), filter.symmetric);
    start_transform<STEP>(z, exchange);
    if (threadIdx.x >= WORKERS)
        return false;
    finish_transform(z, exchange);
    if (clamp) {
        UNROLL
        for (int k = 0; k < ROWS; k++)
            z[k] = {fmaxf(z[k].x, 0), fmaxf(z[k].y, 0)};
    }
    if (kind == PAIR_WITH_NODATA) {
        const PairNotes &notes = ((const PairNotes *)batch.pair_notes)[pair];
        const float nodata = __int_as_float(0x7fc00000);
        unsigned left = touched_by_nodata(notes, 0, filter), right = touched_by_nodata(notes, 1, filter);
        UNROLL
        for (int k = 0; k < ROWS; k++)
            z[k] = {left >> k & 1 ? nodata : z[k].x, right >> k & 1 ? nodata : z[k].y};
    }
    return true;
}

INLINE void run_segment(int segment, float2 (&z)[32], const char *arguments, const Frame &frame,
                        const Batch &batch, int2 corner);

extern "C" __global__ void __launch_bounds__(FFT_THREADS, 1) stage(const Batch batch)
{
    const char *arguments = (const char *)batch.arguments;
    float2 *exchange = prepare_exchange(batch);
    for (int pair = blockIdx.x; pair < batch.pairs; pair += gridDim.x) {
        const int kind = ((const PairNotes *)batch.pair_notes)[pair].kind;
        const int2 corner = pair_corner(arguments, batch.first_pair + pair);
        for (int number = 0; number < BANK.filters; number++) {
            const BankFilter &filter = BANK_FILTER(number);
            float2 z[32];
            if (apply_filter(z, batch, filter, pair, kind, corner, exchange))
                run_segment(filter.segment, z, arguments + filter.segment_arguments, FRAME, batch, corner);
        }
    }
}
