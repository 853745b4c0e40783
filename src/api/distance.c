/* ph_distance_transform. */
#include "core/routines/distance.h"
#include "api/call.h"
#include "api/column_scan.h"
#include "api/nonzero.h"

#include <phorus/propagate.h>

static void record_zeros(Node *image, Node *summaries[3])
{
    Shape shape = image->shape;
    Launch launch = {.name = "distance.find_zeros",
                     .width = shape.width,
                     .height = shape.height,
                     .bands = shape.bands,
                     .granule = DISTANCE_CHUNK,
                     .cpu_tile = {4096, DISTANCE_CHUNK},
                     .gpu_tile = {{1024, DISTANCE_CHUNK}},
                     .inputs = 1,
                     .outputs = 3};
    Yield yield =
        yield_of((Shape){shape.width, divide_up(shape.height, DISTANCE_CHUNK), shape.bands, PH_U32});
    yield.rows_per_granule = 1;
    record_routine(&launch, &(RoutineInput){.node = image}, (Yield[]){yield, yield, yield}, NULL, summaries);
}

static Node *record_distances(Node *image)
{
    Node *summaries[3];
    record_zeros(image, summaries);
    Reach own_chunk = {.over = DISTANCE_CHUNK};
    RoutineInput inputs[] = {{summaries[0], own_chunk},
                             {record_column_scan(summaries[1], SCAN_MAX_DOWN), own_chunk},
                             {record_column_scan(summaries[2], SCAN_MAX_UP), own_chunk}};
    Shape shape = image->shape;
    shape.type = PH_F32;
    bool small = shape.width <= SMALL_DISTANCE_WIDTH && shape.height <= SMALL_DISTANCE_HEIGHT;
    Launch launch = {.name = "distance.measure_rows",
                     .granule = DISTANCE_CHUNK,
                     .variant = small ? DISTANCE_SMALL : DISTANCE_LARGE,
                     .gpu_threads = 128,
                     .cpu_scratch = 26 * shape.width + 1024,
                     .gpu_shared = small ? 4 * shape.width : 0,
                     .cpu_tile = {(int32_t)shape.width, DISTANCE_CHUNK},
                     .gpu_tile = {{(int32_t)shape.width, 1}},
                     .inputs = 3};
    return record_map(launch, inputs, shape, NULL);
}

ph_image ph_distance_transform(ph_image image)
{
    call_begin(__func__);
    const Value *value = call_operand(image);
    if (!value)
        return call_failure();
    Value result = value_masked(record_distances(value_nonzero(value, true)), value_validity(value));
    result.metadata = metadata_of_new_values(value->metadata);
    return call_result(result);
}
