/* ph_components. */
#include "core/routines/components.h"
#include "api/connectivity.h"
#include "api/nonzero.h"
#include "api/routine.h"
#include "api/seams.h"
#include "comm/comm.h"
#include "lazy/evaluate.h"
#include "lazy/runtime.h"

#include <phorus/propagate.h>

/* The driver holds two rows of each granule, and a rank all the rows of at least one, so it grows as the
 * root of the height. A GPU would wait for the driver, so it takes fewer seams. The result is the same. */
static int32_t choose_granule(Shape shape)
{
    int64_t rows = 128;
    while (rows * rows < 4 * shape.height)
        rows *= 2;
    while (rows < 2048 && rows * comm_size() < shape.height &&
           32 * rows * shape.width * shape.bands < runtime.device_budget)
        rows *= 2;
    while (rows > 1 && rows * (shape.width + 64) > 1 << 30) /* so that 31 bits can name any of its runs */
        rows /= 2;
    return (int32_t)rows;
}

static void record_labels(Node *image, int32_t granule, int connectivity, Node *outputs[3])
{
    Shape shape = image->shape;
    int32_t width = (int32_t)shape.width;
    TileSize tile = {LABEL_TILE_WIDTH, (int32_t)min64(LABEL_TILE_HEIGHT, granule)};
    Launch launch = {
        .name = "components.label_runs",
        .width = width,
        .height = shape.height,
        .bands = shape.bands,
        .granule = granule,
        .reach = granule,
        .variant = connectivity,
        .cpu_tile = {width, granule},
        .gpu_tile = {tile, tile, {width, (int32_t)min64(8, granule)}, {width, granule}, {256, granule}},
        .inputs = 1,
        .outputs = 3};
    Yield yields[] = {
        [BITS] = yield_of((Shape){2 * divide_up(width, 64), shape.height, shape.bands, PH_U32}),
        [RUNS] = yield_of((Shape){divide_up(width, 2) + 1, shape.height, shape.bands, PH_U32}),
        [SEAMS] = yield_of((Shape){width + 1, 2 * divide_up(shape.height, granule), shape.bands, PH_U32})};
    yields[SEAMS].rows_per_granule = 2;
    record_routine(&launch, &(RoutineInput){.node = image}, yields, NULL, outputs);
}

/* NULL on failure. */
static Node *record_components(Node *image, int connectivity, Fault *fault)
{
    Shape shape = image->shape;
    int32_t granule = choose_granule(shape);
    Node *labels[3];
    record_labels(image, granule, connectivity, labels);
    View seams;
    int64_t most_labels = 0;
    if (!evaluate(labels, COUNT_OF(labels), fault) || !evaluate_to_view(labels[SEAMS], &seams, fault))
        return NULL;
    RoutineInput inputs[] = {
        [BITS] = {.node = labels[BITS]},
        [RUNS] = {.node = labels[RUNS]},
        [RENUMBERING] = {join_seams(&seams, connectivity, &most_labels, fault), {.over = granule}}};
    shape.type = shape.width * shape.height > UINT32_MAX ? PH_U64 : PH_U32;
    Launch launch = {.name = "components.paint_runs",
                     .granule = granule,
                     .reach = granule,
                     .cpu_scratch = (most_labels + 1) * (int64_t)sizeof(uint64_t),
                     .cpu_tile = {(int32_t)shape.width, granule},
                     .gpu_tile = {{1024, 4}},
                     .inputs = 3};
    return inputs[RENUMBERING].node ? record_map(launch, inputs, shape, NULL) : NULL;
}

ph_image ph_components_with(ph_image image, const ph_components_options *options)
{
    call_begin("ph_components");
    const Value *value = call_operand(image);
    ph_components_options chosen = {0};
    if (!value || !call_options(&chosen, sizeof chosen, options) || !call_connectivity(&chosen.connectivity))
        return call_failure();
    Node *labels = record_components(value_nonzero(value, false), chosen.connectivity, &call_fault);
    if (!call_try(labels))
        return call_failure();
    return call_result((Value){.pixels = labels,
                               .valid = value_validity(value),
                               .metadata = metadata_of_new_values(value->metadata)});
}

ph_image ph_components(ph_image image)
{
    return ph_components_with(image, NULL);
}
