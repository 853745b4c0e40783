#include "core/routines/covariance.h"
#include "gpu/routines/samples.cuh"

INLINE void add_pair(const Call &call, int row, int column, double sum)
{
    u64 parts[2];
    to_fixed_point(&call, sum, parts);
    add_to_total(call.outputs, 0, 2 * column, row, parts[0]);
    add_to_total(call.outputs, 0, 2 * column + 1, row, parts[1]);
}

INLINE bool is_covered(const Call &call, int x, int y)
{
    return !mask_after(call, 1) || pack_at<u8, 1>(call.inputs + 1, 0, x, y).at[0];
}

// A thread keeps the sums of all pairs, for pixels of its own.
template <int N> INLINE void products_of_few(const Call &call, Tile tile)
{
    double sums[N + 1][N] = {};
    each_pack<4>(tile, [&](int x, int y) {
        Pack<In0, 4> packs[N];
        EACH packs[i] = pack_at<In0, 4>(call.inputs, i, x, y);
        UNROLL
        for (int k = 0; k < 4; k++) {
            bool covered = x + k < tile.right && is_covered(call, x + k, y);
            double values[N];
            EACH
            {
                values[i] = covered ? scaled_sample(&call, i, packs[i].at[k]) : 0;
                sums[N][i] += values[i];
                UNROLL
                for (int j = 0; j <= i; j++)
                    sums[i][j] = fma(values[i], values[j], sums[i][j]);
            }
        }
    });
    UNROLL
    for (int row = 0; row <= N; row++)
        EACH if (i <= row)
        {
            double sum = block_sum(sums[row][i]);
            if (threadIdx.x == 0)
                add_pair(call, row, i, sum);
        }
}

// The threads stand 16 x 16 on a block of pairs, and share the samples of DEPTH pixels at a time. The next
// samples are fetched while those are multiplied.
template <int Side>
INLINE void products_of_block(const Call &call, Tile tile, int first_row, int first_column)
{
    constexpr int N = Side / 16, DEPTH = 32, LOADS = 2 * Side * DEPTH / THREADS,
                  BANDS_AT_ONCE = THREADS / DEPTH;
    __shared__ __align__(16) double values[DEPTH][2 * Side + 2];
    const int bands = call.inputs->bands, depth = threadIdx.x % DEPTH;
    auto slot_of = [](int load) { return load * BANDS_AT_ONCE + int(threadIdx.x) / DEPTH; };
    auto band_of = [&](int load) {
        return slot_of(load) + (load < LOADS / 2 ? first_row : first_column - Side);
    };
    auto own = [](int thread, int i) { return N < 2 ? thread : i / 2 * 32 + thread * 2 + i % 2; };

    In0 fetched[LOADS];
    bool covered;
    int x = tile.left, y = tile.top;
    auto fetch = [&] {
        int column = min(x + depth, tile.right - 1);
        covered = x + depth < tile.right && is_covered(call, column, y);
        UNROLL
        for (int load = 0; load < LOADS; load++)
            fetched[load] = pack_at<In0, 1>(call.inputs, min(band_of(load), bands - 1), column, y).at[0];
    };
    double sums[N][N] = {};
    for (fetch(); y < tile.bottom;) {
        __syncthreads();
        UNROLL
        for (int load = 0; load < LOADS; load++) {
            double value = scaled_sample(&call, min(band_of(load), bands - 1), fetched[load]);
            values[depth][slot_of(load)] = !covered ? 0 : band_of(load) < bands ? value : 1;
        }
        __syncthreads();
        x += DEPTH;
        if (x >= tile.right)
            x = tile.left, y++;
        if (y < tile.bottom)
            fetch();
#pragma unroll 8
        for (int k = 0; k < DEPTH; k++) {
            double down[N], across[N];
            EACH
            {
                down[i] = values[k][own(threadIdx.x / 16, i)];
                across[i] = values[k][Side + own(threadIdx.x % 16, i)];
            }
            UNROLL
            for (int j = 0; j < N; j++)
                EACH sums[i][j] = fma(down[i], across[j], sums[i][j]);
        }
    }
    UNROLL
    for (int j = 0; j < N; j++)
        EACH
        {
            int row = first_row + own(threadIdx.x / 16, i), column = first_column + own(threadIdx.x % 16, j);
            if (row <= bands && column <= row)
                add_pair(call, row, column, sums[i][j]);
        }
}

template <int Variant = VARIANT> INLINE void products(const Call &call, Tile tile)
{
    if constexpr (Variant <= FEW_BANDS) {
        products_of_few<Variant>(call, tile);
    } else {
        int row = 0, column = tile.band; // which counts the blocks of the lower triangle
        while (column > row)
            column -= ++row;
        products_of_block<Variant>(call, tile, row * Variant, column * Variant);
    }
}
