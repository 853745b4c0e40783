#include "core/routines/search.h"
#include "gpu/routines/samples.cuh"

INLINE void extreme(const Call &call, Tile tile)
{
    __shared__ u64 words[THREADS / 32];
    const Search &search = *(const Search *)call.parameters;
    const Key<In0> invert = search.largest ? last_key<In0> : 0;
    Key<In0> best = 0;
    int best_x = -1, best_y = 0;
    each_valid(call, tile, [&](In0 sample, int x, int y) {
        Key<In0> key = key_of(sample) ^ invert;
        if (key < best || best_x < 0)
            best = key, best_x = x, best_y = y;
    });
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
