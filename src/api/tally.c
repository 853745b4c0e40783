#include "api/tally.h"

#include "api/call.h"
#include "core/routines/variance.h"
#include "lazy/evaluate.h"

static RoutineInput over_grid(Node *node, Shape grid)
{
    grid.bands = node->shape.bands;
    return (RoutineInput){.node = record_spread(node, grid)};
}

int tally_inputs(const Value *value, const Value *second, RoutineInput inputs[3])
{
    Shape grid = (second && value->pixels->uniform ? second : value)->pixels->shape;
    Node *mask = both_valid(value->valid, second ? second->valid : NULL);
    int count = 0;
    inputs[count++] = over_grid(value->pixels, grid);
    if (second)
        inputs[count++] = over_grid(second->pixels, grid);
    if (mask)
        inputs[count++] = over_grid(mask, grid);
    return count;
}

static TileSize tile_of(Shape grid, int64_t pixels)
{
    int64_t width = min64(grid.width, 8 * MOMENT_SEGMENT);
    int64_t height = min64(pixels, 1 << 20) / width;
    return (TileSize){(int32_t)width, (int32_t)max64(min64(height, MAX_SIDE / grid.width), 1)};
}

Launch tally_launch(Launch launch, Shape grid, int64_t totals)
{
    int64_t samples = grid.width * grid.height * grid.bands;
    launch.width = grid.width;
    launch.height = grid.height;
    launch.bands = grid.bands;
    launch.outputs = 1;
    launch.cpu_tile = tile_of(grid, max64(max64(samples / 256, 1 << 16), 16 * totals));
    launch.gpu_tile[0] = tile_of(
        grid, min64(max64(max64(samples / 1024, 1 << 12), min64(16 * totals, samples / 128)), 1 << 16));
    return launch;
}

Node *record_tally(Launch launch, const Value *value, Yield totals, const void *parameters)
{
    RoutineInput inputs[3];
    Node *result = NULL;
    launch.inputs = tally_inputs(value, NULL, inputs);
    launch = tally_launch(launch, value->pixels->shape, totals.width * totals.height);
    value_mark_read(value);
    record_routine(&launch, inputs, &totals, parameters, &result);
    return result;
}

bool tally_read(Node *totals, View *view)
{
    return call_try(evaluate_to_view(totals, view, &call_fault));
}
