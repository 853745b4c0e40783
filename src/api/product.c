/* The product of an image's samples: see core/routines/product.h. */
#include "core/routines/product.h"
#include "api/call.h"
#include "api/tally.h"
#include "lazy/evaluate.h"

/* Replaces the factors by fewer, and adds to each band's exponent. */
static bool multiply_tiles(Value *factors, int first_level, long long *exponents)
{
    Shape shape = factors->pixels->shape;
    RoutineInput inputs[3];
    Launch launch = {.name = "product.multiply",
                     .width = shape.width,
                     .height = shape.height,
                     .bands = shape.bands,
                     .granule = PRODUCT_TILE_HEIGHT,
                     .cpu_tile = {PRODUCT_TILE_WIDTH, PRODUCT_TILE_HEIGHT},
                     .gpu_tile = {{PRODUCT_TILE_WIDTH, PRODUCT_TILE_HEIGHT}},
                     .inputs = tally_inputs(factors, NULL, inputs),
                     .outputs = 2,
                     .parameter_bytes = sizeof first_level};
    const Yield outputs[] = {{divide_up(shape.width, PRODUCT_TILE_WIDTH),
                              divide_up(shape.height, PRODUCT_TILE_HEIGHT), shape.bands, PH_F64, COMBINE_NONE,
                              1},
                             {1, 1, shape.bands, PH_I64, COMBINE_ADD, 0}};
    Node *results[2];
    View view;
    record_routine(&launch, inputs, outputs, &first_level, results);
    if (!call_try(evaluate(results, 2, &call_fault)) || !tally_read(results[1], &view))
        return false;
    for (int64_t band = 0; band < shape.bands; band++)
        exponents[band] += *(const long long *)view_row(&view, band, 0);
    *factors = (Value){.pixels = results[0]};
    return true;
}

bool compute_product(const Value *value, bool per_band, double *results)
{
    int64_t bands = value->pixels->shape.bands;
    long long *exponents = NEW(long long, bands);
    Value factors = *value;
    View view;
    value_mark_read(value);
    bool ok = multiply_tiles(&factors, true, exponents);
    while (ok && factors.pixels->shape.width * factors.pixels->shape.height > 1)
        ok = multiply_tiles(&factors, false, exponents);
    ok = ok && tally_read(factors.pixels, &view);
    double mantissa = 1;
    long long exponent = 0;
    for (int64_t band = 0; ok && band < bands; band++) {
        exponent = (per_band ? 0 : exponent) + exponents[band];
        mantissa =
            take_exponent((per_band ? 1 : mantissa) * *(const double *)view_row(&view, band, 0), &exponent);
        results[per_band ? band : 0] = isnan(mantissa) ? NAN : restore_exponent(mantissa, exponent);
    }
    free(exponents);
    return ok;
}
