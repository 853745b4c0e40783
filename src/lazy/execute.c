#include "lazy/execute.h"

#include "comm/comm.h"
#include "io/raster.h"
#include "lazy/runtime.h"
#include "lazy/store.h"
#include "lazy/transfer.h"

#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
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

static bool run_stage(const Step *step, Summary *summaries, Fault *fault)
{
    const Stage *stage = &step->stage;
    const Work *work = &step->works[comm_rank()];
    if (!stage->routine && (stage->code->op == OP_INPUT || stage->code->op == OP_OUTPUT))
        return FAIL(fault, "this rank's program has no kernel called %s", stage_launch(stage)->name);
    if (!start_combining(step, fault))
        return false;
    if (range_empty(work->rows))
        return true;
    double start = now();
    View *views = NEW(View, step->buffer_count);
    bool ok = true;
    for (const Instruction *use = stage->code; ok && use < stage->code + stage->length; use++) {
        if (use->buffer == NONE || views[use->buffer].data)
            continue;
        BufferName name = step->buffers[use->buffer];
        Range rows = instruction_writes(use) ? stage_rows_used(stage, use, work->rows, name.shape.height)
                                             : (Range){0, 0};
        ok = name.id == NONE
                 ? store_allocate(name.shape, rows, store_compute_side(), &views[use->buffer], fault)
                 : store_view(name, store_compute_side(), rows, &views[use->buffer], fault);
    }
    ok = ok && runtime.backend->run(stage, work, views, summaries, fault);
    for (int64_t slot = 0; slot < step->buffer_count; slot++)
        if (step->buffers[slot].id == NONE)
            store_free(&views[slot], store_compute_side());
    free(views);
    runtime.effort.compute_seconds += now() - start;
    return ok;
}

static bool read_file(const Step *step, Fault *fault)
{
    Range rows = step->works[comm_rank()].rows;
    View view;
    return range_empty(rows) || (store_view(*step->buffers, SIDE_HOST, rows, &view, fault) &&
                                 raster_read(step->text, step->stamp, step->first_band, &view, rows, fault));
}

static bool release(const Step *step, Fault *fault)
{
    for (const BufferName *buffer = step->buffers; buffer < step->buffers + step->buffer_count; buffer++) {
        View view;
        if (step->kind == STEP_RELEASE || comm_rank() != 0)
            store_release(buffer->id);
        else if (store_view(*buffer, SIDE_HOST, (Range){0, 0}, &view, fault))
            store_drop_device_copy(buffer->id);
        else
            return false;
    }
    return true;
}

static bool run_alone(const Step *step, Summary *summaries, Fault *fault)
{
    switch (step->kind) {
    case STEP_STAGE:
        return run_stage(step, summaries, fault);
    case STEP_READ:
        return read_file(step, fault);
    case STEP_PROBE:
        return comm_rank() == 0 || raster_visible(step->text, step->stamp) || FAIL(fault, "no such file");
    default:
        return release(step, fault);
    }
}

static bool finish(Fault *fault)
{
    double start = now();
    bool ok = !runtime.backend->finish || runtime.backend->finish(fault);
    runtime.effort.compute_seconds += now() - start;
    return ok;
}

static void merge_at_driver(Summary *summaries, int64_t bands)
{
    Summary *all = NEW(Summary, comm_rank() == 0 ? bands * comm_size() : 0);
    comm_gather(summaries, all, (size_t)bands * sizeof *all);
    for (int64_t i = bands; comm_rank() == 0 && i < bands * comm_size(); i++)
        summary_merge(&summaries[i % bands], &all[i]);
    runtime.counters.bytes_between_ranks += (comm_size() - 1) * bands * (int64_t)sizeof *all;
    free(all);
}

static void count_effort(void)
{
    Effort *all = NEW(Effort, comm_size());
    comm_gather(&runtime.effort, all, sizeof *all);
    double slowest = 0;
    for (int64_t rank = 0; rank < comm_size(); rank++) {
        runtime.counters.effort.bytes_to_device += all[rank].bytes_to_device;
        slowest = all[rank].compute_seconds > slowest ? all[rank].compute_seconds : slowest;
    }
    runtime.counters.effort.compute_seconds += slowest;
    runtime.effort = (Effort){0};
    free(all);
}

/* A rank that fails skips its own work, but goes on to the next point where all ranks meet. */
bool execute_plan(const Bytes *plan, Summary **summaries, Fault *fault)
{
    bool ok = true;
    Summary *partial = NULL;
    int64_t bands = 0;
    Step step;
    for (size_t offset = 0; plan_next(plan, &offset, &step);) {
        bool summarises = step.kind == STEP_STAGE && step.stage.code[step.stage.length - 1].op == OP_SUMMARY;
        if (summarises && !partial) {
            bands = step.stage.grid.bands;
            partial = NEW(Summary, bands);
        }
        if (step.kind != STEP_TRANSFER && step.kind != STEP_COMBINE) {
            ok = ok && run_alone(&step, summarises ? partial : NULL, fault);
            continue;
        }
        TransferOutcome outcome =
            (step.kind == STEP_COMBINE ? transfer_combine : transfer_run)(&step, ok, fault);
        if (outcome == TRANSFER_CANCELLED) {
            free(partial);
            return false;
        }
        ok = outcome == TRANSFER_DONE;
        runtime.counters.transfers[step.transfer] += step.kind == STEP_TRANSFER;
        runtime.counters.bytes_between_ranks += step_bytes_moved(&step);
    }
    ok = comm_agree(ok && finish(fault), fault);
    if (ok && partial)
        merge_at_driver(partial, bands);
    count_effort();
    if (ok && summaries)
        *summaries = partial;
    else
        free(partial);
    return ok;
}
