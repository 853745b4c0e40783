// From vectors to the operands of their products.
#include "core/algebra/pairs.h"
#include "gpu/algebra/warp.cuh"

#define KERNEL(name) \
    extern "C" __global__ void __launch_bounds__(PAIR_THREADS) name(const __grid_constant__ PairWork work)

INLINE i64 own_warp()
{
    return i64(blockIdx.x) * PAIR_WARPS + threadIdx.x / 32;
}

INLINE const Real *row_of(const PairSide &side, i64 row)
{
    return (const Real *)side.vectors + row * side.pitch;
}

// The median of a few rows, as on the CPU.
KERNEL(find_centre)
{
    constexpr int N = CENTRE_SAMPLES;
    const int k = blockIdx.x * PAIR_THREADS + threadIdx.x, count = min(N, work.a.rows);
    if (k >= work.length)
        return;
    Real samples[N], median = 0;
    EACH samples[i] = i < count ? row_of(work.a, i * i64(work.a.rows) / count)[k] : 0;
    EACH
    {
        int below = 0;
        UNROLL
        for (int j = 0; j < N; j++)
            below += j < count && (samples[j] < samples[i] || (samples[j] == samples[i] && j < i));
        median = i < count && below == count / 2 ? samples[i] : median;
    }
    ((Real *)work.centre)[k] = median;
}

INLINE void raise(void *most, u64 bits)
{
    if (bits > *(volatile u64 *)most)
        atomicMax((u64 *)most, bits);
}

KERNEL(survey)
{
    constexpr int N = 8;
    const PairSide &side = work.side;
    const i64 y = own_warp();
    if (y >= side.rows)
        return;
    const Real *row = row_of(side, y), *centre = (const Real *)work.centre;
    double squares[N] = {};
    Real largest = 0;
    int nonfinite = work.length;
    for (int first = threadIdx.x % 32; first < work.length; first += 32 * N) {
        Real given[N];
        EACH given[i] = first + 32 * i < work.length ? row[first + 32 * i] : 0;
        EACH
        {
            const Real moved = first + 32 * i < work.length ? given[i] - centre[first + 32 * i] : 0;
            nonfinite = isfinite(given[i]) ? nonfinite : min(nonfinite, first + 32 * i);
            squares[i] = fma(double(moved), double(moved), squares[i]);
            largest = max(largest, fabs(moved));
        }
    }
    if (nonfinite < work.length)
        raise(&side.survey->first_nonfinite, ~u64(y * work.length + nonfinite));
    double norm = 0;
    EACH norm += squares[i];
    norm = warp_sum(norm);
    largest = warp_max(largest);
    if (threadIdx.x % 32)
        return;

    // Scales that are far from 1 rule the digits out, since their products could overflow or underflow.
    const bool tame = largest > Real(0x1p-40) && largest < Real(0x1p40);
    const double scale = tame ? ldexp(2.0, ilogb(largest)) : 1;
    ((Real *)side.norms)[y] = Real(norm);
    ((Real *)side.scales)[y] = Real(scale);
    raise(&side.survey->least_norm, ~u64(__double_as_longlong(norm)));
    raise(&side.survey->most_norm, __double_as_longlong(norm));
    raise(&side.survey->peak, __double_as_longlong(tame      ? work.length * scale * scale / norm
                                                   : largest ? 1e300
                                                             : 0));
}

INLINE Real moved_entry(const PairWork &work, i64 y, int k)
{
    return y < work.side.rows && k < work.length ? row_of(work.side, y)[k] - ((const Real *)work.centre)[k]
                                                 : 0;
}

INLINE void lay_out_digits(const PairWork &work, i64 y)
{
    constexpr int N = 4;
    const Real factor = y < work.side.rows ? Real(1 << DIGIT_BITS) / ((const Real *)work.side.scales)[y] : 0;
    u32 *words = (u32 *)work.side.operands + y * DIGITS * work.plane_length / N;
#pragma unroll 4
    for (int k = threadIdx.x % 32 * N; k < work.plane_length; k += 32 * N) {
        int whole[N];
        EACH whole[i] = __float2int_rn(f32(moved_entry(work, y, k + i) * factor));
        UNROLL
        for (int digit = DIGITS - 1; digit >= 0; digit--) {
            u32 word = 0;
            EACH word |= u32(u8(whole[i])) << 8 * i, whole[i] = (whole[i] - i8(whole[i])) >> 8;
            words[((work.side.is_b ? DIGITS - 1 - digit : digit) * work.plane_length + k) / N] = word;
        }
    }
}

// A's quarters are p q above r s. B's are the same, so those of its transpose are p r above q s.
INLINE void lay_out_quarters(const PairWork &work, i64 y)
{
    const i64 rows = work.side.plane_rows, length = work.plane_length;
    const bool is_b = work.side.is_b;
#pragma unroll 2
    for (int k = threadIdx.x % 32; k < length; k += 32) {
        const Real p = moved_entry(work, y, k), q = moved_entry(work, y, k + length);
        const Real r = moved_entry(work, y + rows, k), s = moved_entry(work, y + rows, k + length);
        const Real of_a[] = {p + s, r + s, p, s, p + q, r - p, q - s};
        const Real of_b[] = {p + s, p, r - s, q - p, s, p + r, q + s};
        UNROLL
        for (int plane = 0; plane < STRASSEN_PLANES; plane++)
            ((Real *)work.side.operands)[(plane * rows + y) * length + k] = is_b ? of_b[plane] : of_a[plane];
    }
}

KERNEL(lay_out)
{
    const i64 y = own_warp();
    if (y >= work.side.plane_rows)
        return;
    if (work.method == BY_DIGITS) {
        lay_out_digits(work, y);
    } else if (work.method == BY_STRASSEN) {
        lay_out_quarters(work, y);
    } else {
#pragma unroll 8
        for (int k = threadIdx.x % 32; k < work.plane_length; k += 32)
            ((Real *)work.side.operands)[y * work.plane_length + k] = moved_entry(work, y, k);
    }
}
