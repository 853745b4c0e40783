#include "lazy/execute.h"

#include "comm/comm.h"
#include "core/spill.h"
#include "lazy/move.h"
#include "lazy/runtime.h"
#include "lazy/stages.h"
#include "lazy/store.h"
#include "lazy/transfer.h"

#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool move(const Step *step, Fault *fault)
{
    Range rows = step->works[comm_rank()].rows;
    bool writes = step->ports->writes;
    bool on_device = writes && store_only_on_device(step->buffers->id);
    View view;
    return range_empty(rows) || (store_view(*step->buffers, on_device ? SIDE_DEVICE : SIDE_HOST,
                                            writes ? (Range){0, 0} : rows, &view, fault) &&
                                 move_rows(step->ports, step->text, &view, on_device, rows, fault));
}

static bool probe(const Step *step, Fault *fault)
{
    Channel channel = {.port = *step->ports, .text = step->text};
    return comm_rank() == 0 || channel_close(&channel, channel_open(&channel, fault), fault);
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

static bool run_alone(const Step *step, Fault *fault)
{
    return step->kind == STEP_MOVE    ? move(step, fault)
           : step->kind == STEP_PROBE ? probe(step, fault)
                                      : release(step, fault);
}

/* With no step, it ends what earlier ones have started. */
static bool compute(Waiting *waiting, const Step *step, Summary *summaries, bool ok, Fault *fault)
{
    double start = now();
    ok = step ? ok && stages_run(waiting, step, summaries, fault) : stages_flush(waiting, ok, fault);
    runtime.effort.compute_seconds += now() - start;
    return ok;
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
        runtime.counters.effort.blocks += all[rank].blocks;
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
    Waiting waiting = {0};
    for (size_t offset = 0; plan_next(plan, &offset, &step);) {
        bool summarises = step.kind == STEP_STAGE && step.stage.code[step.stage.length - 1].op == OP_SUMMARY;
        if (summarises && !partial) {
            bands = step.stage.grid.bands;
            partial = NEW(Summary, bands);
        }
        spill_begin_work();
        ok =
            compute(&waiting, step.kind == STEP_STAGE ? &step : NULL, summarises ? partial : NULL, ok, fault);
        if (step.kind != STEP_TRANSFER && step.kind != STEP_COMBINE) {
            ok = ok && (step.kind == STEP_STAGE || run_alone(&step, fault));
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
    ok = comm_agree(compute(&waiting, NULL, NULL, ok, fault) && finish(fault), fault);
    if (ok && partial)
        merge_at_driver(partial, bands);
    count_effort();
    if (ok && summaries)
        *summaries = partial;
    else
        free(partial);
    return ok;
}
