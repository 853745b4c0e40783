// Summaries of the values that a stage computes.
#pragma once
#include "runs.cuh"

enum { WARPS = 8, LIMBS = 68 }; // the most warps in a block

struct Summary {
    u64 limbs[LIMBS];
    u64 count, infinities, highest, lowest_inverted;
};

INLINE u64 order_key(double value)
{
    u64 bits = __double_as_longlong(value + 0.0);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

// A warp takes one segment of a row at a time, and adds it up in the order that core/summary.h lays down.
template <class T> struct RealSummariser {
    static constexpr int N = 8;
    u64 *limbs; // this warp's own
    u64 count = 0;
    unsigned infinities = 0;
    T low = __int_as_float(0x7f800000), high = -low;

    INLINE RealSummariser()
    {
        __shared__ u64 all_limbs[WARPS][LIMBS];
        limbs = all_limbs[threadIdx.x / 32];
        for (int k = threadIdx.x % 32; k < LIMBS; k += 32)
            limbs[k] = 0;
        __syncwarp();
    }

    INLINE void add(const T (&values)[N], const bool (&live)[N])
    {
        double sum = 0;
        int valid = 0;
        EACH if (live[i] && values[i] == values[i])
        {
            sum += values[i];
            valid++;
            low = fmin(low, values[i]);
            high = fmax(high, values[i]);
        }
        count += valid;
        UNROLL
        for (int half = 16; half > 0; half /= 2)
            sum += __shfl_xor_sync(~0U, sum, half);
        u64 bits = __double_as_longlong(sum);
        int exponent = bits >> 52 & 0x7ff, lane = threadIdx.x % 32;
        if (exponent == 0x7ff) {
            infinities |= sum != sum ? 3 : sum > 0 ? 1 : 2;
        } else if (lane < 3) { // a base-2^32 digit each
            u64 mantissa = (bits & ((1ULL << 52) - 1)) | (exponent ? 1ULL << 52 : 0);
            int position = max(exponent - 1, 0), shift = position % 32;
            u64 digit = u32(lane == 0 ? mantissa << shift : mantissa >> (32 - shift) >> 32 * (lane - 1));
            limbs[position / 32 + lane] += bits >> 63 ? -digit : digit;
        }
        __syncwarp();
    }

    INLINE void finish(const Frame &frame)
    {
        Summary *total = (Summary *)frame.summary;
        for (int k = threadIdx.x % 32; k < LIMBS; k += 32)
            if (limbs[k])
                atomicAdd(&total->limbs[k], limbs[k]);
        UNROLL
        for (int half = 16; half > 0; half /= 2) {
            count += __shfl_xor_sync(~0U, count, half);
            low = fmin(low, __shfl_xor_sync(~0U, low, half));
            high = fmax(high, __shfl_xor_sync(~0U, high, half));
        }
        if (threadIdx.x % 32 || !count)
            return;
        atomicAdd(&total->count, count);
        atomicOr(&total->infinities, u64(infinities));
        atomicMax(&total->highest, order_key(high));
        atomicMax(&total->lowest_inverted, ~order_key(low));
    }
};

// Pixels may come in any order.
template <class T> struct IntegerSummariser {
    i64 sum = 0;
    u32 count = 0;
    Wide<T> low = highest<T>, high = lowest<T>;

    template <int N> INLINE void add(const Wide<T> (&values)[N], const bool (&live)[N])
    {
        using Part = typename Choice<(sizeof(T) < 4), int, i64>::Type;
        Part part = 0;
        bool all = true;
        EACH all &= live[i];
        const auto take = [&](int i) {
            part += values[i];
            count++;
            low = min(low, values[i]);
            high = max(high, values[i]);
        };
        if (all)
            EACH take(i);
        else
            EACH if (live[i]) take(i);
        sum += part;
    }

    INLINE void merge_lanes(int lanes)
    {
        UNROLL
        for (int half = lanes / 2; half > 0; half /= 2) {
            sum += __shfl_xor_sync(~0U, sum, half);
            count += __shfl_xor_sync(~0U, count, half);
            low = min(low, __shfl_xor_sync(~0U, low, half));
            high = max(high, __shfl_xor_sync(~0U, high, half));
        }
    }

    INLINE void finish(const Frame &frame)
    {
        __shared__ i64 sums[WARPS];
        __shared__ u32 counts[WARPS];
        __shared__ Wide<T> lows[WARPS], highs[WARPS];
        const int warp = threadIdx.x / 32;
        merge_lanes(32);
        if (threadIdx.x % 32 == 0)
            sums[warp] = sum, counts[warp] = count, lows[warp] = low, highs[warp] = high;
        __syncthreads();
        if (warp)
            return;
        sum = count = 0;
        if (threadIdx.x < blockDim.x / 32)
            sum = sums[threadIdx.x], count = counts[threadIdx.x], low = lows[threadIdx.x],
            high = highs[threadIdx.x];
        merge_lanes(WARPS);
        if (threadIdx.x || !count)
            return;
        Summary *total = (Summary *)frame.summary;
        constexpr int limb = 1074 / 32, shift = 1074 % 32; // where 1 lies
        atomicAdd(&total->limbs[limb], u64(u32(sum) << shift));
        atomicAdd(&total->limbs[limb + 1], u64(sum >> (32 - shift)));
        atomicMax(&total->highest, order_key(high));
        atomicMax(&total->lowest_inverted, ~order_key(low));
        atomicAdd(&total->count, u64(count));
    }
};

template <class T>
using Summariser = typename Choice<is_real<T>, RealSummariser<T>, IntegerSummariser<T>>::Type;
