// From products to distances, kernels and nearest rows, by the rules of linalg/simd/pair_measures.inc.
#include "gpu/algebra/pair_operands.cuh"

constexpr Real EPSILON = sizeof(Real) == 4 ? 0x1p-23 : 0x1p-52;
constexpr Real TINY = sizeof(Real) == 4 ? 0x1p-103 : 0x1p-970;
constexpr Real CANCELLED = Real(1) / 16;

// The whole warp takes the two vectors as they were given.
struct Pair {
    const Real *a, *b;
    int length;

    template <class Term> INLINE double sum(Term term) const
    {
        constexpr int N = 4;
        double sums[N] = {};
        for (int k = threadIdx.x % 32; k < length; k += 32 * N)
            EACH if (k + 32 * i < length) sums[i] += term(double(a[k + 32 * i]), double(b[k + 32 * i]));
        return warp_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }

    // A power of two that brings the largest of those near 1.
    template <class Term> INLINE int exponent(Term term) const
    {
        double largest = 0;
        for (int k = threadIdx.x % 32; k < length; k += 32)
            largest = max(largest, fabs(term(double(a[k]), double(b[k]))));
        largest = warp_max(largest);
        return largest > 0 && isfinite(largest) ? ilogb(largest) : 0;
    }
};

// Safe from overflow and underflow, as is the next.
__device__ __noinline__ double direct_distance(Pair pair)
{
    const double quick = pair.sum([](double a, double b) { return (a - b) * (a - b); });
    if (sizeof(Real) == 4 || (quick > TINY && isfinite(quick)))
        return sqrt(quick);
    const int shift = pair.exponent([](double a, double b) { return a - b; });
    return ldexp(
        sqrt(pair.sum([&](double a, double b) { return ldexp(a - b, -shift) * ldexp(a - b, -shift); })),
        shift);
}

__device__ __noinline__ double direct_product(Pair pair)
{
    const int of_a = pair.exponent([](double a, double) { return a; });
    const int of_b = pair.exponent([](double, double b) { return b; });
    return ldexp(pair.sum([&](double a, double b) { return ldexp(a, -of_a) * ldexp(b, -of_b); }),
                 of_a + of_b);
}

INLINE Pair pair_at(const PairWork &work, i64 y, int x)
{
    return {row_of(work.a, y), row_of(work.b, x), work.length};
}

template <class T> INLINE T in_plane(const PairWork &work, int plane, i64 y, int x)
{
    return x < work.b.plane_rows
               ? __ldcs((const T *)work.planes + (i64(plane) * work.a.plane_rows + y) * work.b.plane_rows + x)
               : T(0);
}

// Not for Strassen's planes.
template <int METHOD> INLINE Real product_at(const PairWork &work, i64 y, int x)
{
    if (METHOD == BY_ONE_PRODUCT)
        return in_plane<Real>(work, 0, y, x);
    Real sum = 0;
    UNROLL
    for (int plane = DIGITS - 1; plane >= 0; plane--)
        sum = fma(sum, Real(1) / 256, Real(in_plane<int>(work, plane, y, x)));
    constexpr Real unit = Real(1) / (1 << 2 * (DIGIT_BITS - 8 * (DIGITS - 1)));
    return sum *
           (unit * ((const Real *)work.a.scales)[y] * ((const Real *)work.b.scales)[min(x, work.b.rows - 1)]);
}

INLINE Real both_norms(const PairWork &work, i64 y, int x)
{
    return ((const Real *)work.a.norms)[y] + ((const Real *)work.b.norms)[min(x, work.b.rows - 1)];
}

INLINE Real &result_at(const PairWork &work, i64 y, int x)
{
    return ((Real *)work.result)[y * work.result_pitch + work.b.first_row + x];
}

// Returns whether the pair must be computed again.
INLINE bool deliver(const PairWork &work, i64 y, int x, Real product)
{
    if (y >= work.a.rows || x >= work.b.rows)
        return false;
    if (work.measure == PAIR_PRODUCT)
        return !isfinite(result_at(work, y, x) = product);
    const Real both = both_norms(work, y, x), square = both - 2 * product;
    result_at(work, y, x) = work.measure == PAIR_RBF ? exp(Real(-work.gamma) * square) : sqrt(square);
    return !(square > CANCELLED * both + TINY && isfinite(square));
}

// The warp's lanes have neighbouring columns of one row.
INLINE void compute_again(const PairWork &work, i64 y, int x, bool wanted)
{
    for (u32 lanes = __ballot_sync(~0U, wanted); lanes; lanes &= lanes - 1) {
        const int lane = __ffs(lanes) - 1;
        const Pair pair = pair_at(work, y, x - threadIdx.x % 32 + lane);
        const double direct = work.measure == PAIR_PRODUCT ? direct_product(pair) : direct_distance(pair);
        if (lane == threadIdx.x % 32)
            result_at(work, y, x) =
                work.measure == PAIR_RBF ? exp(Real(-work.gamma * direct * direct)) : Real(direct);
    }
}

// A thread takes N columns of the planes, and each of Strassen's gives a pair in every quarter of the result.
template <int METHOD> INLINE void finish_run(const PairWork &work)
{
    constexpr int N = PAIR_RUN / 32, QUARTERS = METHOD == BY_STRASSEN ? 4 : 1;
    const u32 runs = (work.b.plane_rows + PAIR_RUN - 1) / PAIR_RUN;
    const int y = u32(own_warp()) / runs, x = u32(own_warp()) % runs * PAIR_RUN + threadIdx.x % 32;
    if (y >= min(work.a.plane_rows, work.a.rows))
        return;
    auto row = [&](int k) { return y + k % QUARTERS / 2 * work.a.plane_rows; };
    auto column = [&](int k) { return x + k / QUARTERS * 32 + k % QUARTERS % 2 * work.b.plane_rows; };
    u32 unsound = 0;
    if constexpr (METHOD == BY_STRASSEN) {
#pragma unroll 1
        for (int i = 0; i < N && x + 32 * i < work.b.plane_rows; i++) {
            Real m[STRASSEN_PLANES];
            UNROLL
            for (int plane = 0; plane < STRASSEN_PLANES; plane++)
                m[plane] = in_plane<Real>(work, plane, y, x + 32 * i);
            const Real products[] = {m[0] + m[3] - m[4] + m[6], m[2] + m[4], m[1] + m[3],
                                     m[0] - m[1] + m[2] + m[5]};
            UNROLL
            for (int k = 0; k < QUARTERS; k++)
                unsound |= deliver(work, row(k), column(k) + 32 * i, products[k]) << (QUARTERS * i + k);
        }
    } else {
        Real products[N];
        EACH products[i] = product_at<METHOD>(work, y, column(i));
        EACH unsound |= deliver(work, y, column(i), products[i]) << i;
    }
    if (!__ballot_sync(~0U, unsound))
        return;
#pragma unroll 1
    for (int k = 0; k < N * QUARTERS; k++)
        compute_again(work, row(k), column(k), unsound >> k & 1);
}

// Products only rule rows of B out, with a margin for the worst of their rounding, in any order of adding.
// Direct sums decide among the rest, so the winner does not depend on blocks or ranks.
template <int METHOD> INLINE void choose_in_row(const PairWork &work)
{
    const i64 y = own_warp();
    if (y >= work.a.rows)
        return;
    int *result = (int *)work.result + y * work.result_pitch;
    const Real margin = (METHOD == BY_DIGITS ? 64 : work.length + 64) * EPSILON;
    const double infinity = __longlong_as_double(0x7ffLL << 52);
    double distance = work.is_first ? infinity : work.nearest[y];
    int index = work.is_first ? highest<int> : *result;
    auto bound = [&](int x, Real sign) {
        const Real both = both_norms(work, y, x), square = both - 2 * product_at<METHOD>(work, y, x);
        return isfinite(square) ? square + sign * (margin * both + TINY) : sign * Real(infinity);
    };
    Real ceiling = Real(distance * distance) * (1 + 4 * EPSILON) + TINY;
#pragma unroll 4
    for (int x = threadIdx.x % 32; x < work.b.rows; x += 32)
        ceiling = min(ceiling, bound(x, 1));
    ceiling = -warp_max(-ceiling);
    for (int first = 0; first < work.b.rows; first += 32) {
        const int x = first + threadIdx.x % 32;
        for (u32 lanes = __ballot_sync(~0U, x < work.b.rows && !(bound(x, -1) > ceiling)); lanes;
             lanes &= lanes - 1) {
            const int rival = first + __ffs(lanes) - 1;
            const double found = direct_distance(pair_at(work, y, rival));
            if (found < distance || (found == distance && work.b.first_row + rival < index))
                distance = found, index = work.b.first_row + rival;
        }
    }
    __syncwarp();
    if (threadIdx.x % 32 == 0)
        work.nearest[y] = distance, *result = index;
}

KERNEL(finish_one_product)
{
    finish_run<BY_ONE_PRODUCT>(work);
}

KERNEL(finish_strassen)
{
    finish_run<BY_STRASSEN>(work);
}

KERNEL(finish_digits)
{
    finish_run<BY_DIGITS>(work);
}

KERNEL(choose_nearest)
{
    if (work.method == BY_DIGITS)
        choose_in_row<BY_DIGITS>(work);
    else
        choose_in_row<BY_ONE_PRODUCT>(work);
}
