/* ph_summed_area. */
#include "core/routines/summed_area.h"
#include "api/call.h"
#include "api/column_scan.h"
#include "api/promotion.h"

#include <phorus/propagate.h>

/* Sums that outgrow 64 bits wrap, and then have no bounds. */
static Promotion promote_sums(const Value *value)
{
    static const ph_type types[] = {PH_U32, PH_I32, PH_U64, PH_I64};
    Shape shape = value->pixels->shape;
    if (type_is_real(shape.type))
        return (Promotion){.type = PH_F64};
    Bounds each = bounds_of(value);
    long double pixels = (long double)(shape.width * shape.height);
    Bounds sums = {fminl(each.lowest, 0) * pixels, fmaxl(each.highest, 0) * pixels, true};
    for (int i = 0; i < COUNT_OF(types); i++)
        if (sums.lowest >= type_lowest(types[i]) && sums.highest <= type_highest(types[i]))
            return (Promotion){types[i], sums};
    return (Promotion){.type = sums.lowest < 0 ? PH_I64 : PH_U64};
}

ph_image ph_summed_area(ph_image image)
{
    call_begin(__func__);
    const Value *value = call_operand(image);
    if (!value)
        return call_failure();
    Promotion sums = promote_sums(value);
    Node *pixels = record_storable(value->valid ? value_filled(value, 0) : value->pixels);
    Node *totals = record_chunk_totals(pixels, SCAN_SUM_VALID_DOWN, AREA_CHUNK, sums.type);
    RoutineInput inputs[] = {{.node = pixels},
                             {record_column_scan(totals, SCAN_SUM_DOWN), {.over = AREA_CHUNK}}};
    Shape shape = pixels->shape;
    shape.type = sums.type;
    TileSize chunk = {(int32_t)shape.width, AREA_CHUNK};
    Launch launch = {.name = "summed_area.sum_areas",
                     .granule = AREA_CHUNK,
                     .gpu_threads = AREA_THREADS,
                     .cpu_tile = chunk,
                     .gpu_tile = {chunk},
                     .inputs = 2};
    return call_result((Value){.pixels = record_map(launch, inputs, shape, NULL),
                               .metadata = metadata_of_new_values(value->metadata),
                               .bounds = sums.bounds});
}
