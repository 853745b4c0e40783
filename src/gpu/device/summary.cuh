// Stages of pixel operations, which may end in a summary. A warp takes one segment of a row at a time, and
// adds it up in the order that core/summary.h lays down.
#include "common.cuh"

enum { N = 8, SEGMENT = 32 * N, WARPS = 8, LIMBS = 68 };

struct Summary {
    u64 limbs[LIMBS];
    u64 count, infinities, highest, lowest_inverted;
};

INLINE u64 order_key(double value)
{
    u64 bits = __double_as_longlong(value + 0.0);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

template <class T> struct Summariser {
    u64 *limbs; // this warp's own
    u64 count = 0;
    unsigned infinities = 0;
    T low = __int_as_float(0x7f800000), high = -low;

    INLINE Summariser()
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

    INLINE void finish(Summary *total)
    {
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
