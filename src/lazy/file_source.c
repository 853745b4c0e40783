#include "lazy/file_source.h"

#include "comm/comm.h"
#include "lazy/runtime.h"

#include <string.h>

static FileSource *sources;

static Node *add_node(FileSource *source, int64_t first_band, int64_t bands)
{
    Shape shape = source->raster.shape;
    shape.bands = bands;
    shape.type = first_band == MASK_BAND ? PH_U8 : shape.type;
    Node *node = node_record(OP_FILE, shape, NULL, &(FileBands){source, first_band}, sizeof(FileBands));
    ARRAY_PUSH(source->nodes, node);
    return node;
}

Step file_source_step(const Raster *raster, StepKind kind)
{
    Step step = {.kind = kind, .stamp = raster->key.stamp, .text = raster->name};
    step.text_bytes = (int64_t)strlen(raster->name) + 1;
    return step;
}

static bool every_rank_sees(const Raster *raster)
{
    Bytes plan = {0};
    Step probe = file_source_step(raster, STEP_PROBE);
    plan_append(&plan, &probe);
    Fault unseen;
    bool seen = runtime_run(&plan, NULL, &unseen);
    bytes_free(&plan);
    return seen;
}

Node *file_source_open(Raster raster)
{
    FileSource *source = NEW(FileSource, 1);
    *source = (FileSource){.raster = raster, .next = sources};
    source->shared = runtime.settings.lazy && (comm_size() == 1 || every_rank_sees(&raster));
    if (sources)
        sources->previous = source;
    sources = source;
    return add_node(source, 0, raster.shape.bands);
}

Node *file_source_band(const Node *node, int64_t band)
{
    FileSource *source = ((const FileBands *)node->parameters)->source;
    for (int64_t i = 0; i < source->nodes.count; i++) {
        Node *other = source->nodes.items[i];
        if (other->shape.bands == 1 && ((const FileBands *)other->parameters)->first_band == band)
            return other;
    }
    /* A program that goes through the bands of such a file would decode it again for each. */
    enum { FEW_BANDS = 3 };
    if (band != MASK_BAND && source->raster.interleaved && ++source->bands_picked > FEW_BANDS &&
        shape_bytes(node->shape) < runtime_storage_budget())
        return NULL;
    return add_node(source, band, 1);
}

void file_source_forget(const Node *node)
{
    FileSource *source = ((const FileBands *)node->parameters)->source;
    for (int64_t i = 0; i < source->nodes.count; i++)
        if (source->nodes.items[i] == node)
            source->nodes.items[i] = source->nodes.items[--source->nodes.count];
    if (source->nodes.count)
        return;
    *(source->previous ? &source->previous->next : &sources) = source->next;
    if (source->next)
        source->next->previous = source->previous;
    ARRAY_FREE(source->nodes);
    raster_free(&source->raster);
    free(source);
}

Node *file_source_endangered(const Output *output)
{
    for (FileSource *source = sources; source; source = source->next)
        if (output_replaces(output, &source->raster))
            return source->nodes.items[0];
    return NULL;
}
