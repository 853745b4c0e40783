#include "lazy/planner.h"

#include "comm/comm.h"
#include "lazy/file_source.h"
#include "lazy/lanes.h"
#include "lazy/runtime.h"

/* Each open file takes a descriptor, and a row of its blocks. */
static bool open_another(Readers *readers, const Port *port, Shape shape)
{
    Readers more = {readers->count + 1, readers->bytes + port_bytes_held(port, shape)};
    bool can = port->key.block_rows && more.count <= 2 * STREAMED_FILES &&
               more.bytes <= max64(lanes_budget(), LANES_SLACK);
    *readers = can ? more : *readers;
    return can;
}

bool planner_can_stream(const Entry *entry, int32_t group, const Stage *stage, int64_t slot, Readers *readers)
{
    const Node *node = entry->node;
    const FileSource *source = node->op == OP_FILE ? ((const FileBands *)node->parameters)->source : NULL;
    if (!source || entry->keep || entry->placement || !source->shared)
        return false;
    for (const Instruction *use = stage->code; use < stage->code + stage->length; use++)
        if (use->buffer == slot && !stage_is_local(stage, use, node->shape.height))
            return false;
    if (source->port.kind != PORT_FILE)
        return true;

    /* If a later stage needs the file too, storing it is better, as long as it fits. */
    bool fits =
        placement_bytes_per_rank() + shape_bytes(node->shape) / comm_size() <= runtime_storage_budget();
    return (entry->last_reader == group || !fits) && open_another(readers, &source->port, node->shape);
}
