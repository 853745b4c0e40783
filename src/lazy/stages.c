#include "lazy/stages.h"

#include "comm/comm.h"
#include "core/progress.h"
#include "core/spill.h"
#include "core/trace.h"
#include "lazy/lanes.h"
#include "lazy/own_work.h"
#include "lazy/runtime.h"
#include "lazy/store.h"
#include "lazy/stream.h"
#include "lazy/transfer.h"

#include <inttypes.h>

/* How this rank's part of the stage uses one buffer. */
typedef struct {
    Range written;
    bool spread; /* a few rows of the stage use many of its rows */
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
            uses[use->buffer].written = stage_rows_used(stage, use, &step->works[comm_rank()], height);
        uses[use->buffer].spread = uses[use->buffer].spread || !stage_is_local(stage, use, height);
    }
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
        BufferName name = step->buffers[use->buffer];
        Range all = {0, name.shape.height};
        ph_type type = name.shape.type;
        Combine combine = stage_combines(stage, use);
        Side side =
            store_bytes_for_device(name, all) <= store_device_room() ? store_compute_side() : SIDE_HOST;
        if (!store_view(name, side, all, &view, fault))
            return false;
        if (side == SIDE_HOST)
            combine_start(combine, type, view.data, view_samples(&view));
        else if (!runtime.backend->fill(view.data, combine_identity(combine, type).u64, type_size(type),
                                        view_samples(&view), fault))
            return false;
    }
    return true;
}

/* What does not fit the device passes through it from host memory, and what is spilled comes from its file.
 */
static bool find_lead(BufferName name, const Use *use, const Work *work, Lead *lead, Fault *fault)
{
    Side side = store_compute_side();
    *lead = (Lead){.view = {.shape = name.shape}, .windowed = name.id == NONE};
    if (name.id == NONE)
        return true;
    if (side == SIDE_HOST && work->culled && !range_empty(use->written))
        store_pack_footprint(name, work);
    if (side == SIDE_DEVICE && !use->spread &&
        store_bytes_for_device(name, use->written) > store_device_room())
        side = SIDE_HOST;
    if (!store_view(name, side, use->written, &lead->view, fault))
        return false;
    lead->windowed = side != store_compute_side() || (!use->spread && spill_holds(lead->view.data));
    if (lead->windowed)
        lead->port = port_of_view(&lead->view, !range_empty(use->written));
    return true;
}

/* What cannot pass through the device in blocks pushes other images out. */
static bool make_room(const Step *step, const Use *uses, Fault *fault)
{
    int64_t bytes = 0;
    for (int64_t slot = 0; store_compute_side() == SIDE_DEVICE && slot < step->buffer_count; slot++)
        bytes += uses[slot].spread ? store_bytes_for_device(step->buffers[slot], uses[slot].written) : 0;
    return store_make_room(bytes, step->buffers, step->buffer_count, fault);
}

static bool needs_streaming(const Job *job, const Use *uses)
{
    int64_t scratch = 0;
    for (int64_t slot = 0; slot < job->lead_count; slot++) {
        const Lead *lead = &job->leads[slot];
        if (lead->port.kind != PORT_NONE)
            return true;
        if (lead->windowed)
            scratch += shape_bytes_in_rows(lead->view.shape, range_length(uses[slot].written));
    }
    return scratch > (store_compute_side() == SIDE_DEVICE ? store_device_room() : lanes_budget());
}

static void trace_job(double start, const Job *job, const char *manner)
{
    const Stage *stage = &job->stage;
    trace_span(start,
               stage->routine      ? stage->routine->name
               : stage->fft_margin ? "bank"
                                   : "stage",
               "%" PRId64 "x%" PRId64 "x%" PRId64 ", rows %" PRId64 " to %" PRId64 "%s", stage->grid.width,
               stage->grid.height, stage->grid.bands, job->work.rows.begin, job->work.rows.end - 1, manner);
}

static void begin_progress(const Job *jobs, int64_t count)
{
    double work = 0;
    int64_t rows = 0;
    for (const Job *job = jobs; job < jobs + count; job++) {
        work += job->own_work;
        rows += range_length(job->work.rows);
    }
    progress_begin_part(work, (double)rows);
}

static bool run_rows(const Job *job, const View *views, Range rows, const char *manner, Fault *fault)
{
    Job part = *job;
    part.work.rows = rows;
    if (range_empty(rows))
        return true;
    double start = clock_seconds();
    bool ok = runtime.backend->run(&job->stage, &part.work, views, job->summaries, fault);
    trace_job(start, &part, manner);
    return ok;
}

/* The interior, if there is one, is computed while the halos travel. */
static bool run_around(const Job *job, const View *views, Range interior, Fault *fault)
{
    Range all = job->work.rows;
    if (range_empty(interior))
        return run_rows(job, views, all, "", fault);
    return transfer_settle(run_rows(job, views, interior, ", during a transfer", fault), fault) &&
           run_rows(job, views, (Range){all.begin, interior.begin}, "", fault) &&
           run_rows(job, views, (Range){interior.end, all.end}, "", fault);
}

/* Whether it can run without moving or streaming any image. */
static bool has_room(const Step *step, const Use *uses)
{
    int64_t bytes = 0;
    for (int64_t slot = 0; slot < step->buffer_count; slot++)
        bytes += store_bytes_for_device(step->buffers[slot], range_grow(uses[slot].written, HALO_ROOM)) +
                 shape_bytes_in_rows(step->buffers[slot].shape, 2 * HALO_ROOM);
    return !step->port_count && bytes <= store_device_room();
}

static bool run_whole(const Job *job, const Use *uses, Range interior, Fault *fault)
{
    Side side = store_compute_side();
    View *views = NEW(View, job->lead_count);
    bool ok = true;
    for (int64_t slot = 0; ok && slot < job->lead_count; slot++) {
        views[slot] = job->leads[slot].view;
        ok = !job->leads[slot].windowed ||
             store_allocate(views[slot].shape, uses[slot].written, side, &views[slot], fault);
    }
    begin_progress(job, 1);
    ok = ok && run_around(job, views, interior, fault);
    for (int64_t slot = 0; slot < job->lead_count; slot++)
        if (job->leads[slot].windowed)
            store_free(&views[slot], side);
    free(views);
    return ok;
}

bool stages_flush(Waiting *waiting, bool ok, Fault *fault)
{
    if (ok && waiting->count) {
        begin_progress(waiting->items, waiting->count);
        double start = clock_seconds();
        ok = stream_jobs(waiting->items, waiting->count, fault);
        trace_job(start, waiting->items, waiting->count > 1 ? ", streamed with others" : ", streamed");
    }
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
    Range interior = transfer_interior(step);
    if (!range_empty(interior) && !has_room(step, uses))
        interior = (Range){0, 0};
    bool alone = stage->fft_margin;
    for (int64_t slot = 0; slot < step->buffer_count;
         slot++) /* it may read what those that wait will write */
        alone = alone || (step->buffers[slot].id != NONE && range_empty(uses[slot].written));
    bool ok = !range_empty(interior) || transfer_settle(true, fault);
    ok = ok && (!alone || (stages_flush(waiting, true, fault) && make_room(step, uses, fault)));
    Job job = {
        *stage,    step->works[comm_rank()], step->text, NEW(Lead, step->buffer_count), step->buffer_count,
        summaries, own_work_in_step(step)};
    for (int64_t slot = 0; ok && slot < step->buffer_count; slot++)
        ok = find_lead(step->buffers[slot], &uses[slot], &job.work, &job.leads[slot], fault);
    for (const Port *port = step->ports; port < step->ports + step->port_count; port++)
        job.leads[port->slot].port = *port;
    if (ok && needs_streaming(&job, uses)) {
        ARRAY_PUSH(*waiting, job);
        ok = transfer_settle(true, fault);
    } else {
        ok = ok && run_whole(&job, uses, interior, fault);
        free(job.leads);
    }
    free(uses);
    return alone ? stages_flush(waiting, ok, fault) : ok;
}
