#include "lazy/stages.h"

#include "comm/comm.h"
#include "lazy/runtime.h"
#include "lazy/store.h"
#include "lazy/stream.h"

/* How this rank's part of the stage uses one buffer. */
typedef struct {
    Range written;
    bool spread; /* a few rows of the stage use many of its rows */
    int64_t bytes_for_device;
} Use;

static Use *find_uses(const Step *step)
{
    const Stage *stage = &step->stage;
    Use *uses = NEW(Use, step->buffer_count);
    for (const Instruction *use = stage->code; use < stage->code + stage->length; use++) {
        if (use->buffer == NONE)
            continue;
        int64_t height = step->buffers[use->buffer].shape.height;
        if (instruction_writes(use))
            uses[use->buffer].written = stage_rows_used(stage, use, step->works[comm_rank()].rows, height);
        uses[use->buffer].spread = uses[use->buffer].spread || !stage_is_local(stage, use, height);
    }
    for (int64_t slot = 0; store_compute_side() == SIDE_DEVICE && slot < step->buffer_count; slot++)
        uses[slot].bytes_for_device = store_bytes_for_device(step->buffers[slot], uses[slot].written);
    return uses;
}

/* A combined output starts as its identity, even on a rank that has no rows to add. */
static bool start_combining(const Step *step, Fault *fault)
{
    const Stage *stage = &step->stage;
    for (const Instruction *use = stage->code; use < stage->code + stage->length; use++) {
        View view;
        if (!stage_combines(stage, use) || step->buffers[use->buffer].id == NONE)
            continue;
        Shape shape = step->buffers[use->buffer].shape;
        if (!store_view(step->buffers[use->buffer], SIDE_HOST, (Range){0, shape.height}, &view, fault))
            return false;
        combine_start(stage_combines(stage, use), shape.type, view.data,
                      shape_bytes(shape) / type_size(shape.type));
    }
    return true;
}

static bool run_whole(const Step *step, const Use *uses, Summary *summaries, Fault *fault)
{
    Side side = store_compute_side();
    View *views = NEW(View, step->buffer_count);
    bool ok = true;
    for (int64_t slot = 0; ok && slot < step->buffer_count; slot++) {
        BufferName name = step->buffers[slot];
        ok = name.id == NONE ? store_allocate(name.shape, uses[slot].written, side, &views[slot], fault)
                             : store_view(name, side, uses[slot].written, &views[slot], fault);
    }
    ok = ok && runtime.backend->run(&step->stage, &step->works[comm_rank()], views, summaries, fault);
    for (int64_t slot = 0; slot < step->buffer_count; slot++)
        if (step->buffers[slot].id == NONE)
            store_free(&views[slot], side);
    free(views);
    return ok;
}

/* What does not fit the device passes through it from host memory. */
static bool find_lead(BufferName name, const Use *use, Lead *lead, Fault *fault)
{
    *lead = (Lead){.view = {.shape = name.shape}, .windowed = true};
    if (name.id == NONE)
        return true;
    lead->windowed = use->bytes_for_device > store_device_room() && !use->spread;
    if (!store_view(name, lead->windowed ? SIDE_HOST : store_compute_side(), use->written, &lead->view,
                    fault))
        return false;
    if (lead->windowed)
        lead->port = port_of_view(&lead->view, !range_empty(use->written));
    return true;
}

static bool add_job(Waiting *waiting, const Step *step, const Use *uses, Summary *summaries, Fault *fault)
{
    Lead *leads = NEW(Lead, step->buffer_count);
    ARRAY_PUSH(*waiting, (Job){step->stage, step->works[comm_rank()], step->text, leads, step->buffer_count,
                               summaries});
    for (int64_t slot = 0; slot < step->buffer_count; slot++)
        if (!find_lead(step->buffers[slot], &uses[slot], &leads[slot], fault))
            return false;
    for (const Port *port = step->ports; port < step->ports + step->port_count; port++)
        leads[port->slot].port = *port;
    return true;
}

bool stages_flush(Waiting *waiting, bool ok, Fault *fault)
{
    ok = ok && (!waiting->count || stream_jobs(waiting->items, waiting->count, fault));
    for (int64_t i = 0; i < waiting->count; i++)
        free(waiting->items[i].leads);
    ARRAY_FREE(*waiting);
    return ok;
}

bool stages_run(Waiting *waiting, const Step *step, Summary *summaries, Fault *fault)
{
    const Stage *stage = &step->stage;
    if (!stage->routine && (stage->code->op == OP_INPUT || stage->code->op == OP_OUTPUT))
        return FAIL(fault, "this rank's program has no kernel called %s", stage_launch(stage)->name);
    if (!start_combining(step, fault))
        return false;
    if (range_empty(step->works[comm_rank()].rows))
        return true;
    Use *uses = find_uses(step);
    int64_t bytes = 0;
    bool reads_stored = false;
    for (int64_t slot = 0; slot < step->buffer_count; slot++) {
        bytes += uses[slot].bytes_for_device;
        reads_stored = reads_stored || (step->buffers[slot].id != NONE && range_empty(uses[slot].written));
    }
    bool streamed = step->port_count || bytes > store_device_room();
    bool alone = !streamed || reads_stored || stage->fft_margin;
    bool ok = !alone || stages_flush(waiting, true, fault);
    ok = ok && (streamed ? add_job(waiting, step, uses, summaries, fault)
                         : run_whole(step, uses, summaries, fault));
    free(uses);
    return alone ? stages_flush(waiting, ok, fault) : ok;
}
