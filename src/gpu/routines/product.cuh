#include "core/routines/product.h"
#include "gpu/routines/samples.cuh"

// A thread is a lane.
INLINE void multiply(const Call &call, Tile tile)
{
    static_assert(THREADS == PRODUCT_LANES);
    constexpr int N = PRODUCT_TILE_WIDTH / PRODUCT_LANES;
    __shared__ double lanes[PRODUCT_LANES];
    const double nodata = *(const int *)call.parameters ? 1 : not_a_number<double>();
    double product = 1;
    i64 exponent = 0;
    for (int y = tile.top; y < tile.bottom; y++) {
        double values[N];
        EACH
        {
            int x = tile.left + i * THREADS + threadIdx.x;
            values[i] = x < tile.right
                            ? Samples<In0, 1>(call.inputs, mask_after(call, 1), tile.band, x, y).as<double>(0)
                            : 1;
        }
        EACH product *= take_exponent(values[i] == values[i] ? values[i] : nodata, &exponent);
    }
    lanes[threadIdx.x] = take_exponent(product, &exponent);
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            lanes[threadIdx.x] *= lanes[threadIdx.x + half];
    }
    exponent = block_sum(exponent);
    if (threadIdx.x)
        return;
    ROW(double, call.outputs, tile.band, tile.top / PRODUCT_TILE_HEIGHT)
    [tile.left / PRODUCT_TILE_WIDTH] = canonical(lanes[0]);
    add_to_total(call.outputs + 1, tile.band, 0, 0, exponent);
}
