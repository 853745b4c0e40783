// A tile is one block of results long, and a thread has one line of it.
#include "core/routines/sliding_gauss.h"

using Real = Out0;

struct Resonators {
    Real pull[RESONATORS], from_level[RESONATORS], from_slope[RESONATORS], gain;
    Real level[RESONATORS] = {}, slope[RESONATORS] = {};

    INLINE Resonators(const SlidingGauss &weights) : gain(weights.gain)
    {
        UNROLL
        for (int k = 0; k < RESONATORS; k++)
            pull[k] = weights.pull[k], from_level[k] = weights.from_level[k],
            from_slope[k] = weights.from_slope[k];
    }

    // Feeds in a pixel, and returns the weighted sum.
    INLINE Real step(Real pixel)
    {
        Real sum = 0;
        UNROLL
        for (int k = 0; k < RESONATORS; k++) {
            slope[k] = fma(pull[k], level[k], fma(pixel, gain, slope[k]));
            level[k] += slope[k];
            sum = fma(from_slope[k], slope[k], fma(from_level[k], level[k], sum));
        }
        return sum;
    }
};

// One of a block's two passes. Its step n reads the pixel at source(n), and adds to the result at target(n)
// if that is in the block.
template <bool Forward> struct Pass {
    int first, count, radius; // of the block's results

    INLINE int steps() const
    {
        return Forward ? count - 1 : 2 * radius + 1;
    }

    INLINE int source(int n) const
    {
        return Forward ? first + radius + 1 + n : first + radius - n;
    }

    INLINE int target(int n) const
    {
        return Forward ? first + 1 + n : first + 2 * radius - n;
    }

    INLINE bool writes(int n) const
    {
        return n < steps() && target(n) < first + count;
    }
};

template <bool Forward> INLINE void column_pass(const Call &call, Tile tile, int x)
{
    constexpr int together = 16;
    const SlidingGauss &weights = *(const SlidingGauss *)call.parameters;
    const Image in = call.inputs[0], out = call.outputs[0];
    const Pass<Forward> pass = {tile.top, tile.bottom - tile.top, int(weights.radius)};
    Resonators resonators(weights);
    for (int n = 0; n < pass.steps(); n += together) {
        Real pixels[together], earlier[together];
        int last = n + together - 1;
        if (pass.writes(n) && pass.writes(last) && u32(pass.source(n)) < call.height &&
            u32(pass.source(last)) < call.height) {
            const char *from = (const char *)(ROW(In0, &in, tile.band, pass.source(n)) + x);
            char *to = (char *)(ROW(Real, &out, tile.band, pass.target(n)) + x);
            UNROLL
            for (int i = 0; i < together; i++) {
                pixels[i] = *(const In0 *)(from + (Forward ? i : -i) * in.pitch);
                earlier[i] = Forward ? *(Real *)(to + i * out.pitch) : 0;
            }
            UNROLL
            for (int i = 0; i < together; i++)
                *(Real *)(to + (Forward ? i : -i) * out.pitch) =
                    canonical(earlier[i] + resonators.step(pixels[i]));
            continue;
        }
        UNROLL
        for (int i = 0; i < together; i++) {
            int y = n + i < pass.steps() ? fold(pass.source(n + i), call.height, call.border) : -1;
            pixels[i] = y < 0 ? Real(call.border_value) : Real(ROW(In0, &in, tile.band, y)[x]);
            earlier[i] =
                Forward && pass.writes(n + i) ? ROW(Real, &out, tile.band, pass.target(n + i))[x] : 0;
        }
        UNROLL
        for (int i = 0; i < together; i++) {
            Real sum = earlier[i] + resonators.step(pixels[i]);
            if (pass.writes(n + i))
                ROW(Real, &out, tile.band, pass.target(n + i))[x] = canonical(sum);
        }
    }
}

INLINE void blur_columns(const Call &call, Tile tile)
{
    int x = tile.left + threadIdx.x;
    if (x >= tile.right)
        return;
    column_pass<false>(call, tile, x);
    column_pass<true>(call, tile, x);
}

// A warp moves 32 steps of its 32 rows at a time through shared memory, so that it reads and writes along
// rows.
template <bool Forward> INLINE void row_pass(const Call &call, Tile tile, Real (*square)[33])
{
    const SlidingGauss &weights = *(const SlidingGauss *)call.parameters;
    const Image in = call.inputs[0], out = call.outputs[0];
    const Pass<Forward> pass = {tile.left, tile.right - tile.left, int(weights.radius)};
    int lane = threadIdx.x % 32, rows = tile.bottom - tile.top;
    Resonators resonators(weights);
    for (int n = lane; n - lane < pass.steps(); n += 32) {
        int x = n < pass.steps() ? fold(pass.source(n), call.width, call.border) : -1;
        const char *from = (const char *)(ROW(In0, &in, tile.band, tile.top) + x);
        char *to = (char *)(ROW(Real, &out, tile.band, tile.top) + pass.target(n));
        int written = pass.writes(n) ? rows : 0, read = x < 0 ? 0 : rows;
        Real values[32];
        UNROLL
        for (int i = 0; i < 32; i++)
            values[i] = i < read ? Real(*(const In0 *)(from + i * in.pitch)) : Real(call.border_value);
        UNROLL
        for (int i = 0; i < 32; i++) {
            square[i][lane] = values[i];
            values[i] = Forward && i < written ? *(Real *)(to + i * out.pitch) : 0;
        }
        __syncwarp();
        UNROLL
        for (int i = 0; i < 32; i++)
            square[lane][i] = resonators.step(square[lane][i]);
        __syncwarp();
        UNROLL
        for (int i = 0; i < 32; i++)
            if (i < written)
                *(Real *)(to + i * out.pitch) = canonical(values[i] + square[i][lane]);
        __syncwarp();
    }
}

INLINE void blur_rows(const Call &call, Tile tile)
{
    __shared__ Real squares[THREADS / 32][32][33];
    tile.top += threadIdx.x / 32 * 32;
    if (tile.top >= tile.bottom)
        return;
    row_pass<false>(call, tile, squares[threadIdx.x / 32]);
    row_pass<true>(call, tile, squares[threadIdx.x / 32]);
}
