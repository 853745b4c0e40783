#include "core/routines/histogram.h"
#include "gpu/routines/samples.cuh"

// Counts in shared memory if VARIANT is set. Otherwise a thread adds each run of equal cells at once.
struct Counter {
    const Image *out;
    int band, width, last_x = 0, last_y = 0;
    u32 repeats = 0;

    INLINE Counter(const Call &call, Tile tile) : out(call.outputs), band(tile.band), width(out->width)
    {
        for (int cell = threadIdx.x; VARIANT && cell < width * out->height; cell += THREADS)
            ((u32 *)shared)[cell] = 0;
        __syncthreads();
    }

    INLINE void add(int x, int y)
    {
        if ((x | y) < 0)
            return;
        if (VARIANT) {
            atomicAdd((u32 *)shared + y * width + x, 1U);
            return;
        }
        if (x != last_x || y != last_y) {
            add_to_total(out, band, last_x, last_y, repeats);
            last_x = x, last_y = y, repeats = 0;
        }
        repeats++;
    }

    INLINE void finish()
    {
        __syncthreads();
        add_to_total(out, band, last_x, last_y, repeats);
        for (int cell = threadIdx.x; VARIANT && cell < width * out->height; cell += THREADS)
            add_to_total(out, band, cell % width, cell / width, ((u32 *)shared)[cell]);
    }
};

// Bytes are counted by value, and put in bins at the end.
INLINE void count_bytes(const Call &call, Tile tile, Bins bins)
{
    static_assert(THREADS == 256);
    __shared__ u32 counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    each_valid(call, tile, [&](In0 sample, int, int) { atomicAdd(&counts[key_of(sample)], 1U); });
    __syncthreads();
    int bin = bin_of(sample_of<In0>(threadIdx.x), bins);
    if (bin >= 0)
        add_to_total(call.outputs, tile.band, bin, 0, counts[threadIdx.x]);
}

INLINE void single(const Call &call, Tile tile)
{
    const Bins bins = *(const Bins *)call.parameters;
    if (sizeof(In0) == 1)
        return count_bytes(call, tile, bins);
    Counter counter(call, tile);
    each_valid(call, tile, [&](In0 sample, int, int) { counter.add(bin_of(sample, bins), 0); });
    counter.finish();
}

INLINE void joint(const Call &call, Tile tile)
{
    constexpr int N = 4;
    const Bins across = ((const Bins *)call.parameters)[0], down = ((const Bins *)call.parameters)[1];
    Counter counter(call, tile);
    each_pack<N>(tile, [&](int x, int y) {
        Samples<In0, N> a(call.inputs, mask_after(call, 2), tile.band, x, y);
        Pack<In1, N> b = pack_at<In1, N>(call.inputs + 1, tile.band, x, y);
        EACH if (a.valid(i) && x + i < tile.right)
            counter.add(bin_of(a.pack.at[i], across), bin_of(b.at[i], down));
    });
    counter.finish();
}

INLINE void digits(const Call &call, Tile tile)
{
    const Digits digit = *(const Digits *)call.parameters;
    const u64 *prefixes = band_prefixes(&call, tile.band);
    const Key<In0> first = prefixes[0], last = prefixes[digit.prefixes - 1];
    Counter counter(call, tile);
    each_valid(call, tile, [&](In0 sample, int, int) {
        Key<In0> key = key_of(sample) >> digit.shift, prefix = key >> digit.bits;
        if (prefix >= first && prefix <= last)
            counter.add(key & ((1 << digit.bits) - 1),
                        prefix == first ? 0 : find_prefix(prefixes, digit.prefixes, prefix));
    });
    counter.finish();
}
