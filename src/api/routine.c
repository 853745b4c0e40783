#include "api/routine.h"

#include "api/call.h"
#include "core/bytes.h"
#include "lazy/evaluate.h"

#include <string.h>

void record_routine(const Launch *launch, const RoutineInput *inputs, const Yield *outputs,
                    const void *parameters, Node **results)
{
    static int64_t uses;
    Bytes block = {0};
    Node **nodes = NEW(Node *, launch->inputs + 1);
    bytes_append(&block, launch, sizeof *launch);
    for (int k = 0; k < launch->inputs; k++) {
        bytes_append(&block, &inputs[k].reach, sizeof inputs->reach);
        nodes[k] = record_storable(inputs[k].node);
    }
    bytes_append(&block, outputs, (size_t)launch->outputs * sizeof *outputs);
    bytes_append(&block, parameters, (size_t)launch->parameter_bytes);
    if (launch->outputs > 1) { /* results that belong together must not be taken for another use's */
        uses++;
        bytes_append(&block, &uses, sizeof uses);
    }
    if (!launch->inputs) /* a node without an input would count as computed */
        nodes[0] = record_number(PH_U8, 0);
    for (int k = 0; k < launch->outputs; k++) {
        ((Launch *)block.data)->result = k;
        results[k] = node_record_list(OP_ROUTINE, yield_shape(&outputs[k]), nodes, max64(launch->inputs, 1),
                                      block.data, block.size);
        if (k > 0) {
            results[k - 1]->sibling = results[k];
            results[k]->sibling = results[0];
        }
    }
    free((void *)nodes);
    bytes_free(&block);
}

Node *record_map(Launch launch, const RoutineInput *inputs, Shape result, const void *parameters)
{
    Yield output = yield_of(result);
    Node *node = NULL;
    launch.width = result.width;
    launch.height = result.height;
    launch.bands = launch.bands ? launch.bands : result.bands;
    launch.outputs = 1;
    launch.cpu_tile = launch.cpu_tile.width ? launch.cpu_tile : (TileSize){1024, 16};
    launch.gpu_tile[0] = launch.gpu_tile->width ? launch.gpu_tile[0] : (TileSize){128, 8};
    record_routine(&launch, inputs, &output, parameters, &node);
    return node;
}

Node *record_table(const void *samples, int64_t count, ph_type type)
{
    View view;
    Node *node = stored_at_driver((Shape){count, 1, 1, type}, &view, &call_fault);
    if (!call_try(node))
        return NULL;
    memcpy(view.data, samples, (size_t)(count * type_size(type)));
    return node;
}
