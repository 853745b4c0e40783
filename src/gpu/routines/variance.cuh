#include "core/routines/variance.h"
#include "gpu/routines/samples.cuh"

// By one warp.
INLINE Moments segment_moments(const Call &call, int band, int left, int right, int y)
{
    constexpr int N = 16;
    const In0 *in = ROW(In0, call.inputs, band, y);
    const u8 *mask = mask_after(call, 1) ? ROW(u8, call.inputs + 1, band, y) : nullptr;
    double shift = not_a_number<double>(), sum = 0, squares = 0;
    int count = 0;
    for (int x = left + threadIdx.x % 32; left < right; left += 32 * N, x += 32 * N) {
        In0 samples[N];
        EACH samples[i] = x + 32 * i < right ? __ldg(in + x + 32 * i) : 0;
        EACH
        {
            double value = samples[i];
            bool valid =
                x + 32 * i < right && samples[i] == samples[i] && (is_real<In0> || !mask || mask[x + 32 * i]);
            if (shift != shift)
                if (u32 lanes = __ballot_sync(~0U, valid))
                    shift = __shfl_sync(~0U, value, __ffs(lanes) - 1);
            double difference = valid ? value - shift : 0;
            count += valid;
            sum += difference;
            squares += difference * difference;
        }
    }
    return {shift, warp_sum(sum), warp_sum(squares), warp_sum(count)};
}

// Short integers are added as they are: a tile's sums fit f64 exactly. The first warp gets them.
INLINE Moments short_integer_moments(const Call &call, Tile tile)
{
    int count = 0, sum = 0;
    Key<typename KeyOfSize<4 * sizeof(In0)>::Type> squares = 0;
    each_valid(call, tile, [&](In0 sample, int, int) {
        count++;
        sum += int(sample);
        squares += u32(int(sample)) * u32(int(sample));
    });
    return {0, double(block_sum(i64(sum))), double(block_sum(i64(squares))), block_sum(count)};
}

INLINE void moments(const Call &call, Tile tile)
{
    __shared__ i64 totals[TOTAL_COLUMNS];
    for (int column = threadIdx.x; column < TOTAL_COLUMNS; column += THREADS)
        totals[column] = 0;
    __syncthreads();
    auto add = [&](Moments part) {
        if (part.count && threadIdx.x % 32 < MOMENT_TERMS)
            add_moment_term(totals, part, threadIdx.x % 32);
        __syncwarp();
    };
    if (sizeof(In0) <= 2) {
        add(short_integer_moments(call, tile));
    } else {
        int across = (tile.right - tile.left + MOMENT_SEGMENT - 1) / MOMENT_SEGMENT;
        for (int item = threadIdx.x / 32; item < across * (tile.bottom - tile.top); item += THREADS / 32) {
            int left = tile.left + item % across * MOMENT_SEGMENT;
            add(segment_moments(call, tile.band, left, min(left + MOMENT_SEGMENT, tile.right),
                                tile.top + item / across));
        }
    }
    __syncthreads();
    for (int column = threadIdx.x; column < TOTAL_COLUMNS; column += THREADS)
        add_to_total(call.outputs, tile.band, column, 0, totals[column]);
}

INLINE void conclude(const Call &call, Tile tile)
{
    if (threadIdx.x == 0)
        *ROW(double, call.outputs, tile.band, 0) =
            variance_of_totals(ROW(const i64, call.inputs, tile.band, 0));
}
