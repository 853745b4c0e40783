#include "core/routines/product.h"
#include "cpu/routines/samples.h"

static void multiply(const Call *call, Tile tile)
{
    const double nodata = *(const int *)call->parameters ? 1 : NAN;
    double values[PRODUCT_LANES];
    double lanes[PRODUCT_LANES];
    long long exponent = 0;
    for (int i = 0; i < PRODUCT_LANES; i++)
        lanes[i] = 1;
    EACH_RUN (run, tile, PRODUCT_LANES) {
        load_doubles(values, call->inputs, mask_after(call, 1), run);
        for (int i = 0; i < run.count; i++)
            lanes[i] *= take_exponent(isnan(values[i]) ? nodata : values[i], &exponent);
    }
    for (int i = 0; i < PRODUCT_LANES; i++)
        lanes[i] = take_exponent(lanes[i], &exponent);
    for (int half = PRODUCT_LANES / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            lanes[i] *= lanes[i + half];
    ROW(double, call->outputs, tile.band, tile.top / PRODUCT_TILE_HEIGHT)
    [tile.left / PRODUCT_TILE_WIDTH] = CANONICAL(lanes[0]);
    emit_sum(call->outputs + 1, tile.band, 0, 0, (uint64_t)exponent);
}
ROUTINE(product, multiply, NULL)
