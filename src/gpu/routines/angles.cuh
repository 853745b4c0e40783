#include "core/routines/angles.h"
#include "gpu/routines/samples.cuh"

// A warp takes 32 pixels of a row. It reads them band by band, and turns a few bands at a time in shared
// memory, so that both its reads and its writes are coalesced.
INLINE void units(const Call &call, Tile tile)
{
    constexpr int N = UNIT_PADDING;
    static_assert(2 * N == 32);
    __shared__ f32 turned[THREADS / 32][32][N + 1];
    const int bands = call.inputs->bands, pitch = unit_pitch(&call, call.outputs), lane = threadIdx.x % 32;
    const int across = (tile.right - tile.left + 31) / 32;
    const Image *mask = mask_after(call, 1);
    auto &own = turned[threadIdx.x / 32];
    for (int run = threadIdx.x / 32; run < across * (tile.bottom - tile.top); run += THREADS / 32) {
        const int left = tile.left + run % across * 32, x = min(left + lane, tile.right - 1);
        const int y = tile.top + run / across;
        auto fetch = [&](int first, f64(&values)[N]) {
            EACH values[i] = Samples<In0, 1>(call.inputs, mask, min(first + i, bands - 1), x, y).as<f64>(0);
        };
        f64 values[N], sum = 0;
        for (int band = 0; band < bands; band += N) {
            fetch(band, values);
            EACH sum += band + i < bands ? values[i] * values[i] : 0;
        }
        const f64 scale = sum > 0 && double_is_finite(sum) ? 1 / sqrt(sum) : not_a_number<f64>();
        for (int band = 0; band < pitch; band += N) {
            fetch(band, values);
            __syncwarp();
            EACH own[lane][i] = band + i < bands ? f32(values[i] * scale) : 0.0F;
            __syncwarp();
            EACH if (const int pixel = 2 * i + lane / N; left + pixel < tile.right)
                ROW(f32, call.outputs, 0, y)[(left + pixel) * pitch + band + lane % N] = own[pixel][lane % N];
        }
    }
}

// Four threads share a pair, and each reads 16 bytes at a time. A warp goes round together, for the shuffles.
INLINE void chords(const Call &call, Tile tile)
{
    constexpr int N = 4, TEAM = UNIT_PADDING / N;
    const int pitch = unit_pitch(&call, call.inputs), bands = call.outputs->bands;
    const int width = tile.right - tile.left, count = width * (tile.bottom - tile.top) * bands;
    for (int start = 0; start < count; start += THREADS / TEAM) {
        const int item = min(start + int(threadIdx.x) / TEAM, count - 1), band = item % bands;
        const int x = tile.left + item / bands % width, y = tile.top + item / bands / width;
        const f32 *a = unit_at(&call, pitch, ROW(const int, &call.inputs[1], band, y)[x], y);
        const f32 *b = unit_at(&call, pitch, ROW(const int, &call.inputs[2], band, y)[x], y);
        f32 sum = !a || !b ? not_a_number<f32>() : a == b ? *a - *b : 0.0F;
        for (int at = threadIdx.x % TEAM * N; a && b && a != b && at < pitch; at += UNIT_PADDING) {
            const Pack<f32, N> u = *(const Pack<f32, N> *)(a + at), v = *(const Pack<f32, N> *)(b + at);
            EACH sum = fmaf(u.at[i] - v.at[i], u.at[i] - v.at[i], sum);
        }
        for (int half = TEAM / 2; half > 0; half /= 2)
            sum += __shfl_xor_sync(~0U, sum, half);
        if (threadIdx.x % TEAM == 0)
            ROW(f32, call.outputs, band, y)[x] = canonical(sum);
    }
}
