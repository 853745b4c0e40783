#include "lazy/execute.h"

#include "comm/comm.h"
#include "core/clock.h"
#include "core/progress.h"
#include "core/spill.h"
#include "lazy/balance.h"
#include "lazy/collective_step.h"
#include "lazy/file_source.h"
#include "lazy/move.h"
#include "lazy/own_work.h"
#include "lazy/runtime.h"
#include "lazy/stages.h"
#include "lazy/store.h"
#include "lazy/transfer.h"

/* This rank's, in the current plan. */
static struct {
    Timing timing;
    int64_t kind; /* of the last stage, which may still be waiting or running */
} timed;

static void count_computing(double start)
{
    double seconds = clock_seconds() - start;
    runtime.effort.compute_seconds += seconds;
    timed.timing.by_kind[timed.kind] += seconds;
}

/* Rows that this rank will itself compute on need no copy in host memory. */
static bool loads_to_device(const Step *step, Range rows)
{
    bool to_scatter = comm_size() > 1 && range_length(rows) == step->buffers->shape.height;
    return store_compute_side() == SIDE_DEVICE && !to_scatter &&
           !store_has_copy(step->buffers->id, SIDE_HOST) &&
           store_bytes_for_device(*step->buffers, rows) <= store_device_room() / 2;
}

static bool move(const Step *step, Fault *fault)
{
    Range rows = step->works[comm_rank()].rows;
    bool writes = step->ports->writes;
    bool on_device = writes ? store_only_on_device(step->buffers->id) : loads_to_device(step, rows);
    View view;
    progress_begin_part(own_work_in_step(step), 0);
    double start = clock_seconds();
    bool ok = range_empty(rows) || (store_view(*step->buffers, on_device ? SIDE_DEVICE : SIDE_HOST,
                                               writes ? (Range){0, 0} : rows, &view, fault) &&
                                    move_rows(step->ports, step->text, &view, on_device, rows, fault));
    timed.timing.by_kind[step_work_kind(step)] += clock_seconds() - start;
    return ok;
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
           : step->kind == STEP_PROBE ? port_probe(step, fault)
                                      : release(step, fault);
}

/* With no step, it ends what earlier ones have started. */
static bool compute(Waiting *waiting, const Step *step, Summary *summaries, bool ok, Fault *fault)
{
    double start = clock_seconds();
    timed.kind = step ? step_work_kind(step) : timed.kind;
    ok = step ? ok && stages_run(waiting, step, summaries, fault) : stages_flush(waiting, ok, fault);
    count_computing(start);
    return ok;
}

static bool finish(Fault *fault)
{
    double start = clock_seconds();
    bool ok = !runtime.backend->finish || runtime.backend->finish(fault);
    count_computing(start);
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

typedef struct {
    Effort effort;
    Timing timing;
} Report;

static void count_effort(const Bytes *plan, bool ok)
{
    int64_t reports = comm_rank() == 0 ? comm_size() : 0;
    Report *all = NEW(Report, reports);
    Timing *timings = NEW(Timing, reports);
    timed.timing.exchanging = transfer_take_seconds();
    comm_gather(&(Report){runtime.effort, timed.timing}, all, sizeof *all);
    double slowest = 0;
    for (int64_t rank = 0; rank < reports; rank++) {
        const Effort *effort = &all[rank].effort;
        runtime.counters.effort.bytes_to_device += effort->bytes_to_device;
        runtime.counters.effort.blocks += effort->blocks;
        slowest = effort->compute_seconds > slowest ? effort->compute_seconds : slowest;
        timings[rank] = all[rank].timing;
    }
    if (ok && reports)
        balance_learn(plan, timings);
    free(timings);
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
    timed.timing = (Timing){0};
    for (size_t offset = 0; plan_next(plan, &offset, &step);) {
        bool summarises = step.kind == STEP_STAGE && step.stage.code[step.stage.length - 1].op == OP_SUMMARY;
        if (summarises && !partial) {
            bands = step.stage.grid.bands;
            partial = NEW(Summary, bands);
        }
        spill_begin_work();
        ok = step.kind == STEP_STAGE && ok ? ok : transfer_settle(ok, fault);
        ok =
            compute(&waiting, step.kind == STEP_STAGE ? &step : NULL, summarises ? partial : NULL, ok, fault);
        if (step.kind == STEP_COLLECTIVE) {
            ok = collective_step_run(&step, ok, fault);
            continue;
        }
        if (step.kind != STEP_TRANSFER && step.kind != STEP_COMBINE) {
            ok = ok && (step.kind == STEP_STAGE || run_alone(&step, fault));
            continue;
        }
        if (!(step.kind == STEP_COMBINE ? transfer_combine : transfer_run)(&step, ok, fault)) {
            free(partial);
            return false;
        }
        runtime.counters.transfers[step.transfer] += step.kind == STEP_TRANSFER;
        runtime.counters.bytes_between_ranks += step_bytes_moved(&step);
    }
    ok = transfer_settle(ok, fault);
    ok = comm_agree(compute(&waiting, NULL, NULL, ok, fault) && finish(fault), fault);
    if (ok && partial)
        merge_at_driver(partial, bands);
    count_effort(plan, ok);
    if (ok && summaries)
        *summaries = partial;
    else
        free(partial);
    return ok;
}
