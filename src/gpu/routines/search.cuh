#include "core/routines/search.h"
#include "gpu/routines/samples.cuh"

INLINE void extreme(const Call &call, Tile tile)
{
    constexpr int N = sizeof(In0) < 4 ? 16 / sizeof(In0) : 32 / sizeof(In0);
    const Image *mask = mask_after(call, 1);
    __shared__ u64 words[THREADS / 32];
    const Search &search = *(const Search *)call.parameters;
    const Key<In0> invert = search.largest ? last_key<In0> : 0;
    Key<In0> best = 0;
    int best_x = -1, best_y = 0;
    each_pack<N>(tile, [&](int x, int y) {
        Samples<In0, N> in(call.inputs, mask, tile.band, x, y);
        Key<In0> key = last_key<In0>;
        bool any = false;
        if (!mask && x + N <= tile.right) {
            In0 value = in.pack.at[0];
            if (search.largest) {
                EACH value = max(value, in.pack.at[i]); // which skips NaN
            } else {
                EACH value = min(value, in.pack.at[i]);
            }
            key = key_of(value) ^ invert, any = value == value;
        } else {
            EACH if (in.valid(i) && x + i < tile.right) key = min(key, key_of(in.pack.at[i]) ^ invert),
                                                        any = true;
        }
        if (any && (key < best || best_x < 0))
            best = key, best_x = x, best_y = y;
    });
    for (; best_x >= 0; best_x++) { // from the best pack to its best sample
        Samples<In0, 1> in(call.inputs, mask, tile.band, best_x, best_y);
        if (in.valid(0) && (key_of(in.pack.at[0]) ^ invert) == best)
            break;
    }
    u64 word = best_x < 0 ? ~0ULL : search_word(&call, tile, best, best_x, best_y);
    UNROLL
    for (int half = 16; half > 0; half /= 2)
        word = min(word, __shfl_xor_sync(~0U, word, half));
    if (threadIdx.x % 32 == 0)
        words[threadIdx.x / 32] = word;
    __syncthreads();
    if (threadIdx.x)
        return;
    for (u64 other : words)
        word = min(word, other);
    atomicMin(ROW(u64, call.outputs, tile.band, 0) + tile.top / search.rows_per_word, word);
}

INLINE void nonzero(const Call &call, Tile tile)
{
    int count = 0;
    each_valid(call, tile, [&](In0 sample, int, int) { count += sample != 0; });
    count = block_sum(count);
    if (threadIdx.x == 0)
        add_to_total(call.outputs, tile.band, 0, 0, count);
}
