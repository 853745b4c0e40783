#include "core/routines/transpose.h"
#include "gpu/routines/sampling.cuh"

// A 64 x 64 tile goes through shared memory, so that both its loads and its stores are along rows.
INLINE void turn(const Call &call, Tile tile)
{
    constexpr int SIDE = 64, N = sizeof(Out0) < 4 ? 4 / sizeof(Out0) : 1;
    __shared__ __align__(8) Out0 turned[SIDE][SIDE + N];
    const Transposition by = *(const Transposition *)call.parameters;
    const Plane plane = plane_of(call.inputs[0], tile.band);
    const int y = threadIdx.x % SIDE;
    const int column = by.column + by.column_step * min(tile.top + y, tile.bottom - 1);
    UNROLL
    for (int k = 0; k < SIDE * SIDE / THREADS / N; k++) {
        const int x = (threadIdx.x / SIDE + k * THREADS / SIDE) * N;
        Pack<Out0, N> pack;
        EACH pack.sample[i] =
            __ldg(pixel<Out0>(plane, column, by.row + by.row_step * min(tile.left + x + i, tile.right - 1)));
        *(Pack<Out0, N> *)&turned[y][x] = pack;
    }
    __syncthreads();
    UNROLL
    for (int k = 0; k < SIDE * SIDE / THREADS / N; k++) {
        const int x = threadIdx.x * N % SIDE, row = (threadIdx.x + k * THREADS) * N / SIDE;
        if (tile.left + x < tile.right && tile.top + row < tile.bottom)
            *(Pack<Out0, N> *)(ROW(Out0, call.outputs, tile.band, tile.top + row) + tile.left + x) =
                *(const Pack<Out0, N> *)&turned[row][x];
    }
}
