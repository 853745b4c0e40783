#include "core/routines/spectra.h"
#include "gpu/routines/samples.cuh"

template <int N> INLINE void store_pack(const Call &call, int band, int x, int y, const Out0 (&values)[N])
{
    Pack<Out0, N> out;
    EACH out.at[i] = canonical(values[i]);
    pack_at<Out0, N>(call.outputs, band, x, y) = out;
}

// A thread takes one group of rows for a pack. The groups of a pack share a block, and so its cache.
template <int Rows = VARIANT> INLINE void matrix(const Call &call, Tile tile)
{
    constexpr int N = Rows == LARGE_GROUP && sizeof(Out0) == 4 ? 8 : 4;
    constexpr int AHEAD = sizeof(In0) * N <= 16 ? 4 : 2; // bands that are fetched before they are needed
    const int bands = call.inputs->bands, rows = call.outputs->bands, groups = (rows + Rows - 1) / Rows;
    const int across = (tile.right - tile.left + N - 1) / N, packs = across * (tile.bottom - tile.top);
    const Image *mask = is_real<In0> ? nullptr : mask_after(call, 1);
    for (int item = threadIdx.x; item < packs * groups; item += THREADS) {
        const int first = item / packs * Rows, x = tile.left + item % across * N,
                  y = tile.top + item % packs / across;
        const Out0 *weights = (const Out0 *)call.parameters + first * bands;
        Out0 sums[Rows][N] = {};
        Pack<In0, N> next[AHEAD];
        auto fetch = [&](int band) { return pack_at<In0, N>(call.inputs, min(band, bands - 1), x, y); };
        UNROLL
        for (int k = 0; k < AHEAD; k++)
            if (k < bands)
                next[k] = fetch(k);
        auto add_band = [&](Pack<In0, N> in) {
            Out0 values[N];
            EACH values[i] = in.at[i];
            UNROLL
            for (int row = 0; row < Rows; row++)
                EACH sums[row][i] = fma(weights[row], values[i], sums[row][i]);
            weights += Rows;
        };
        int band = 0;
        for (; band + AHEAD <= bands; band += AHEAD) {
            UNROLL
            for (int k = 0; k < AHEAD; k++) {
                Pack<In0, N> in = next[k];
                next[k] = fetch(band + AHEAD + k);
                add_band(in);
            }
        }
        UNROLL
        for (int k = 0; k < AHEAD; k++)
            if (band + k < bands)
                add_band(next[k]);
        u32 unmasked = ~0U;
        for (int k = 0; mask && k < mask->bands; k++)
            unmasked &= Samples<u8, N>(mask, mask, k, x, y).unmasked;
        UNROLL
        for (int row = 0; row < Rows; row++)
            EACH sums[row][i] = unmasked >> i & 1 ? sums[row][i] : not_a_number<Out0>();
        UNROLL
        for (int row = 0; row < Rows; row++)
            if (first + row < rows)
                store_pack(call, first + row, x, y, sums[row]);
    }
}

INLINE void dot(const Call &call, Tile tile)
{
    constexpr int N = 4;
    each_pack<N>(tile, [&](int x, int y) {
        Out0 sums[N] = {};
#pragma unroll 4
        for (int band = 0; band < max(call.inputs[0].bands, call.inputs[1].bands); band++) {
            Samples<In0, N> a(call.inputs, mask_after(call, 2), band, x, y);
            Pack<In1, N> b = pack_at<In1, N>(call.inputs + 1, band, x, y);
            EACH sums[i] = fma(a.as<Out0>(i), Out0(b.at[i]), sums[i]);
        }
        store_pack(call, 0, x, y, sums);
    });
}

INLINE void opponent(const Call &call, Tile tile)
{
    constexpr int N = 4;
    each_pack<N>(tile, [&](int x, int y) {
        auto band = [&](int index) { return Samples<In0, N>(call.inputs, mask_after(call, 1), index, x, y); };
        Samples<In0, N> red = band(0), green = band(1), blue = band(2);
        UNROLL
        for (int channel = 0; channel < 3; channel++) {
            Out0 values[N];
            EACH values[i] = OPPONENT(Out0, channel, red.as<Out0>(i), green.as<Out0>(i), blue.as<Out0>(i));
            store_pack(call, channel, x, y, values);
        }
    });
}
