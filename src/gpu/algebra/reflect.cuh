// A step of the bidiagonalisation, as in linalg/bidiagonal_step.c. Sums cascade from threads to warps, teams
// and blocks, always in one order.
#include "core/algebra/reflect.h"
#include "gpu/algebra/warp.cuh"

enum { THREADS = REFLECT_THREADS, WARPS = THREADS / 32, N = REFLECT_ENTRIES };

#define KERNEL(name) \
    extern "C" __global__ void __launch_bounds__(THREADS) name(const __grid_constant__ ReflectStep step)

// The row that a team takes in a round, or -1. The last rows of one step are still in cache for the next.
INLINE int row_in_round(const ReflectStep &step, int own_team, int round)
{
    const int place = round * step.teams + own_team;
    return place >= step.count ? -1 : step.backwards ? step.count - 1 - place : place;
}

// Columns that the registers did not hold are read a second time.
INLINE void sum_far_columns(const ReflectStep &step, int rounds, double *partial)
{
    __syncthreads();
    for (int x = N * THREADS + threadIdx.x; x < step.width; x += THREADS) {
        double sum = 0;
#pragma unroll 8
        for (int round = rounds - 1; round >= 0; round--) {
            const int y = row_in_round(step, blockIdx.x, round);
            if (y >= step.has_pivot)
                sum = fma(step.rows[y * step.pitch + x], step.l[y * step.l_pitch + step.depth + 1], sum);
        }
        partial[DEEPEST + x] = sum;
    }
}

// Gives each row the last right reflection, as far as its leading entry c, and adds c times it to the sums.
template <int team, bool FAR> INLINE void pass(const ReflectStep &step)
{
    __shared__ double2 of_warps[2][WARPS];
    const int member = threadIdx.x % team, depth = step.depth;
    const int own_team = (blockIdx.x * THREADS + threadIdx.x) / team,
              first_warp = (threadIdx.x - member) / 32;
    const int rounds = (step.count + step.teams - 1) / step.teams;
    const double *v_row = step.r + depth * step.r_pitch;
    const double tau = step.news->entry.right_tau;
    const double r_times_v = member < depth ? step.news->r_times_v[member] : 0;
    const double r_lead = member < depth ? step.r[member * step.r_pitch + step.lead] : 0;
    double v[N], sums[N] = {}, l_sum = 0;
    EACH v[i] =
        i * team + member >= step.lead && i * team + member < step.width ? v_row[i * team + member] : 0;
    for (int round = 0; round < rounds; round++) {
        const int y = row_in_round(step, own_team, round), next = row_in_round(step, own_team, round + 1);
        double *row = step.rows + y * step.pitch, *l_row = step.l + y * step.l_pitch;
        const int width = y < 0 ? 0 : step.width;
        double entries[N];
        EACH entries[i] = i * team + member < width ? row[i * team + member] : 0;
        double l = y >= 0 && member < depth ? l_row[member] : 0;
        if (next >= 0 && member * N < step.width) // a cache line each
            asm volatile("prefetch.global.L2 [%0];" ::"l"(step.rows + next * step.pitch + member * N));
        double halves[2] = {-l * r_times_v, 0};
        EACH halves[i % 2] = fma(entries[i], v[i], halves[i % 2]);
#pragma unroll 2
        for (int x = N * team + member; FAR && x < width; x += team)
            halves[0] = fma(row[x], v_row[x], halves[0]);
        const double2 own = {warp_sum(halves[0] + halves[1]),
                             warp_sum((member == step.lead ? entries[0] : 0) - l * r_lead)};
        if (member % 32 == 0)
            of_warps[round % 2][threadIdx.x / 32] = own;
        __syncthreads();
        double product = 0, lead = 0;
#pragma unroll 4
        for (int warp = first_warp; warp < first_warp + team / 32; warp++) {
            product += of_warps[round % 2][warp].x;
            lead += of_warps[round % 2][warp].y;
        }
        const double multiple = tau * product, c = lead - multiple, weight = y >= step.has_pivot ? c : 0;
        if (y >= 0 && (member == depth || member == depth + 1))
            l_row[member] = l = member == depth ? multiple : c;
        if (y >= 0 && member == step.lead && step.keeps_reflections)
            row[member] = c;
        l_sum = fma(weight, l, l_sum);
        EACH sums[i] = fma(weight, entries[i], sums[i]);
    }
    double *partial = step.partials + i64(own_team) * (DEEPEST + step.width);
    if (member < DEEPEST)
        partial[member] = l_sum;
    EACH if (i * team + member < step.width) partial[DEEPEST + i * team + member] = sums[i];
    if (FAR)
        sum_far_columns(step, rounds, partial);
}

KERNEL(pass_by_128)
{
    pass<128, false>(step);
}

KERNEL(pass_by_256)
{
    pass<256, false>(step);
}

KERNEL(pass_by_512)
{
    pass<512, false>(step);
}

KERNEL(pass_far)
{
    pass<512, true>(step);
}

// Each lane gets the sum, over the block's warps, of that lane's values.
INLINE double sum_over_warps(double value)
{
    __shared__ double values[WARPS][32];
    __syncthreads();
    values[threadIdx.x / 32][threadIdx.x % 32] = value;
    __syncthreads();
    double sum = 0;
    UNROLL
    for (int warp = 0; warp < WARPS; warp++)
        sum += values[warp][threadIdx.x % 32];
    return sum;
}

KERNEL(add_partials)
{
    const int x = blockIdx.x * REFLECT_RUN + threadIdx.x % 32, count = DEEPEST + step.width;
    double sum = 0;
#pragma unroll 9
    for (int team = threadIdx.x / 32; team < (x < count ? step.teams : 0); team += WARPS)
        sum += step.partials[i64(team) * count + x];
    sum = sum_over_warps(sum);
    if (threadIdx.x < 32 && x < count)
        step.sums[x] = sum;
}

INLINE Reflection left_reflection(const ReflectStep &step)
{
    return reflection_of(step.l[step.depth + 1], step.sums[step.depth + 1]);
}

// On the owner of row k: gives that row its left reflection, and R its next row.
KERNEL(reflect_pivot)
{
    constexpr int N = DEEPEST / WARPS;
    const int x = step.lead + 1 + blockIdx.x * REFLECT_RUN + threadIdx.x % 32, warp = threadIdx.x / 32;
    const bool inside = x < step.width;
    const double own_sum = inside ? step.sums[DEEPEST + x] : 0, own_entry = inside ? step.rows[x] : 0;
    const Reflection left = left_reflection(step);
    double r[N], from_sum = 0, from_pivot = 0;
    EACH
    {
        const int j = i * WARPS + warp;
        const bool used = inside && j <= step.depth;
        r[i] = used ? step.r[j * step.r_pitch + x] : 0;
        from_sum = fma(used ? step.sums[j] : 0, r[i], from_sum);
        from_pivot = fma(used ? step.l[j] : 0, r[i], from_pivot);
    }
    const double sum = own_sum - sum_over_warps(from_sum), before = own_entry - sum_over_warps(from_pivot);
    const double change = left.tau * (before + left.scale * sum), pivot = before - change;
    const double y = left.scale * change, beyond_first = x > step.lead + 1 ? pivot : 0;
    if (warp == 0 && inside) {
        step.pivot[x] = pivot;
        step.r[(step.depth + 1) * step.r_pitch + x] = y;
    }
    auto note = [&](int j, double value) {
        const double product = warp_sum(beyond_first * value);
        if (threadIdx.x % 32 == 0)
            step.products[j * step.runs + blockIdx.x] = product;
    };
    EACH if (i * WARPS + warp <= step.depth + 1)
        note(i * WARPS + warp, i * WARPS + warp <= step.depth ? r[i] : y);
    if (warp == WARPS - 1)
        note(step.depth + 2, pivot);
}

// Then: the news, and the right reflection's vector as another row of R. Block j takes row j's product.
KERNEL(reflect_right)
{
    const int j = blockIdx.x, depth = step.depth + 2, first = step.lead + 1;
    double squares = 0, product = 0;
    for (int run = threadIdx.x; run < step.runs; run += THREADS) {
        squares += step.products[depth * step.runs + run];
        product += j < depth ? step.products[j * step.runs + run] : 0;
    }
    const double head = step.runs ? step.pivot[first] : 0;
    const double r_first = step.runs && j < depth ? step.r[j * step.r_pitch + first] : 0;
    const Reflection left = left_reflection(step),
                     right = reflection_of(head, sum_over_warps(warp_sum(squares)));
    product = sum_over_warps(warp_sum(product));
    if (threadIdx.x == 0 && j < depth)
        step.news->r_times_v[j] = r_first + right.scale * product;
    if (threadIdx.x == 0 && j == 0)
        *step.entry = step.news->entry = {left.image, right.image, left.tau, left.scale, right.tau};
    for (int x = first + j * THREADS + threadIdx.x; x < step.width; x += gridDim.x * THREADS) {
        const double v = x == first ? 1 : right.scale * step.pivot[x];
        step.r[depth * step.r_pitch + x] = v;
        if (step.keeps_reflections)
            step.rows[x] = v;
    }
}
