// A thread keeps the sums of four columns as it goes down the chunk, and the block adds them along each row.
#include "core/routines/summed_area.h"
#include "gpu/routines/warp_scan.cuh"

template <class T> struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Four
{
    T at[4];
};

enum { ROWS_TOGETHER = 4 };

INLINE void sum_areas(const Call &call, Tile tile)
{
    static_assert(THREADS == 32 * 32, "one warp adds up the warps");
    __shared__ Out0 warp_sums[ROWS_TOGETHER][32], before_warp[ROWS_TOGETHER][32], to_the_left[AREA_CHUNK];
    const Image in = call.inputs[0], out = call.outputs[0];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    if (threadIdx.x < AREA_CHUNK)
        to_the_left[threadIdx.x] = 0;
    for (int left = 0; left < tile.right; left += 4 * THREADS) {
        // What lies in a row's padding reaches only the sums to its right.
        int group = left / 4 + threadIdx.x;
        bool live = 4 * group < tile.right;
        Four<Out0> columns = {};
        if (live)
            columns = ROW(Four<Out0>, &call.inputs[1], tile.band, tile.top / AREA_CHUNK)[group];
        for (int top = tile.top; top < tile.bottom; top += ROWS_TOGETHER) {
            Four<In0> pixels[ROWS_TOGETHER] = {};
            Four<Out0> sums[ROWS_TOGETHER];
            Out0 before_thread[ROWS_TOGETHER];
            UNROLL
            for (int r = 0; r < ROWS_TOGETHER; r++)
                if (live && top + r < tile.bottom)
                    pixels[r] = ROW(Four<In0>, &in, tile.band, top + r)[group];
            UNROLL
            for (int r = 0; r < ROWS_TOGETHER; r++) {
                UNROLL
                for (int i = 0; i < 4; i++) {
                    In0 pixel = pixels[r].at[i];
                    columns.at[i] += pixel == pixel ? Out0(pixel) : Out0(0);
                    sums[r].at[i] = i ? sums[r].at[i - 1] + columns.at[i] : columns.at[i];
                }
                Out0 running = warp_running_sum(sums[r].at[3]);
                Out0 before = __shfl_up_sync(WHOLE_WARP, running, 1);
                before_thread[r] = lane ? before : 0;
                if (lane == 31)
                    warp_sums[r][warp] = running;
            }
            __syncthreads();
            if (warp < ROWS_TOGETHER) {
                Out0 &row_sum = to_the_left[top - tile.top + warp];
                Out0 start = row_sum, running = start + warp_running_sum(warp_sums[warp][lane]);
                Out0 before = __shfl_up_sync(WHOLE_WARP, running, 1);
                before_warp[warp][lane] = lane ? before : start;
                __syncwarp();
                if (lane == 31)
                    row_sum = running;
            }
            __syncthreads();
            UNROLL
            for (int r = 0; r < ROWS_TOGETHER; r++) {
                Out0 before = before_warp[r][warp] + before_thread[r];
                UNROLL
                for (int i = 0; i < 4; i++)
                    sums[r].at[i] = canonical(before + sums[r].at[i]);
                if (live && top + r < tile.bottom)
                    ROW(Four<Out0>, &out, tile.band, top + r)[group] = sums[r];
            }
        }
    }
}
