// Reading an input with its mask, several samples at a time, and adding up over a block.
#pragma once
#include "core/routines/samples.h"
#include "gpu/algebra/warp.cuh"

template <int Bytes> struct KeyOfSize {
    using Type = u32;
};
template <> struct KeyOfSize<8> {
    using Type = u64;
};
template <class T> using Key = typename KeyOfSize<sizeof(T)>::Type;
template <class T> constexpr Key<T> sign_bit = is_signed<T> ? Key<T>(1) << (8 * sizeof(T) - 1) : 0;
template <class T> constexpr Key<T> last_key = Key<T>(~0ULL >> (64 - 8 * sizeof(T)));

template <class T> INLINE Key<T> key_of(T value)
{
    if constexpr (is_real<T>) {
        Key<T> bits = *(const Key<T> *)&value;
        return bits & sign_bit<T> ? -bits : bits ^ sign_bit<T>;
    } else {
        return Key<T>(value) + sign_bit<T>;
    }
}

template <class T> INLINE T sample_of(Key<T> key)
{
    if constexpr (is_real<T>) {
        Key<T> bits = key & sign_bit<T> ? key ^ sign_bit<T> : -key;
        return *(const T *)&bits;
    } else {
        return T(key - sign_bit<T>);
    }
}

template <class T> INLINE T not_a_number()
{
    return T(__int_as_float(0x7fc00000));
}

// Rows are padded, so a pack that starts in a row, on a multiple of N, can be read and written whole.
template <class T, int N> struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack {
    T at[N];
};

template <class T, int N> INLINE Pack<T, N> &pack_at(const Image *image, int band, int x, int y)
{
    Pack<T, N> *pack = (Pack<T, N> *)(ROW(T, image, band, y) + x);
    __builtin_assume(__isGlobal(pack));
    return *pack;
}

// A mask is the last input, if there is one.
INLINE const Image *mask_after(const Call &call, int operands)
{
    return call.input_count > operands ? &call.inputs[operands] : nullptr;
}

template <class T, int N> struct Samples {
    Pack<T, N> pack;
    u32 unmasked = ~0U; // a bit for each

    INLINE Samples(const Image *image, const Image *mask, int band, int x, int y)
        : pack(pack_at<T, N>(image, band, x, y))
    {
        if (mask) {
            Pack<u8, N> flags = pack_at<u8, N>(mask, band, x, y);
            unmasked = 0;
            EACH unmasked |= u32(flags.at[i] != 0) << i;
        }
    }

    INLINE bool valid(int i) const
    {
        return is_real<T> ? pack.at[i] == pack.at[i] && unmasked >> i & 1 : unmasked >> i & 1;
    }
    template <class Real> INLINE Real as(int i) const
    {
        return unmasked >> i & 1 ? Real(pack.at[i]) : not_a_number<Real>();
    }
};

// Calls visit(x, y) for the first pixel of each pack. A thread's packs come in row order.
template <int N, class Visit> INLINE void each_pack(Tile tile, Visit visit)
{
    int across = (tile.right - tile.left + N - 1) / N;
    int rows = THREADS / across, columns = THREADS % across;
    for (int x = threadIdx.x % across, y = tile.top + threadIdx.x / across; y < tile.bottom;) {
        visit(tile.left + x * N, y);
        x += columns;
        y += rows + (x >= across);
        x -= x >= across ? across : 0;
    }
}

// Calls visit(sample, x, y) for each valid sample of the first input.
template <class Visit> INLINE void each_valid(const Call &call, Tile tile, Visit visit)
{
    constexpr int N = 16 / sizeof(In0);
    const Image *mask = mask_after(call, 1);
    each_pack<N>(tile, [&](int x, int y) {
        Samples<In0, N> in(call.inputs, mask, tile.band, x, y);
        if (!mask && x + N <= tile.right) {
            EACH if (in.pack.at[i] == in.pack.at[i]) visit(in.pack.at[i], x + i, y);
        } else {
            EACH if (in.valid(i) && x + i < tile.right) visit(in.pack.at[i], x + i, y);
        }
    });
}

// Only the first warp gets the result.
template <class T> INLINE T block_sum(T value)
{
    __shared__ T sums[THREADS / 32];
    value = warp_sum(value);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = value;
    __syncthreads();
    return threadIdx.x < 32 ? warp_sum(threadIdx.x < THREADS / 32 ? sums[threadIdx.x] : T(0)) : T(0);
}

// Adds to a sample of a combined u64 or i64 output.
INLINE void add_to_total(const Image *image, int band, int x, int y, u64 value)
{
    if (value)
        atomicAdd(ROW(u64, image, band, y) + x, value);
}
