#include "lazy/transfer.h"

#include "comm/device_exchange.h"
#include "comm/topology.h"
#include "core/pages.h"
#include "core/trace.h"
#include "lazy/lanes.h"
#include "lazy/runtime.h"
#include "lazy/store.h"
#include "lazy/transfer_messages.h"

#include <inttypes.h>
#include <stdio.h>

static const char staged_name[] = "MPI through pinned memory";

/* This rank's part in the latest transfer. */
static struct {
    Step step;
    TransferMessages list;
    DeviceExchange on_device; /* has a back end while rows on the device are under way */
    double start;
} latest;

static double seconds_exchanging;

double transfer_take_seconds(void)
{
    double seconds = seconds_exchanging;
    seconds_exchanging = 0;
    return seconds;
}

static const char *name_of(const Step *step)
{
    static const char *const names[] = {"scatter", "gather", "broadcast", "halo exchange"};
    return step->kind == STEP_COMBINE ? "combine" : names[step->transfer];
}

/* What is scattered starts in the driver's host memory. NCCL would combine across a slow link many times. */
static bool is_meant_for_links(const Step *step)
{
    return device_links() &&
           (step->kind == STEP_COMBINE ? topology_cluster_count() == 1 : step->transfer != TRANSFER_SCATTER);
}

static bool can_stay_on_device(BufferName name, Range incoming)
{
    return (store_has_copy(name.id, SIDE_DEVICE) || !store_has_copy(name.id, SIDE_HOST)) &&
           store_bytes_for_device(name, incoming) <= store_device_room();
}

/* Collective, since both ends of a message must take the same way. */
static bool goes_by_links(const Step *step, bool suits_this_rank)
{
    if (!is_meant_for_links(step))
        return false;
    if (comm_all(suits_this_rank))
        return true;
    if (runtime.settings.explain && comm_rank() == 0)
        fprintf(stderr, "  %s #%" PRId64 " goes by MPI after all, since a rank keeps it in host memory\n",
                name_of(step), step->buffers->id);
    return false;
}

/* Large transfers pass through the buffer's copy on the host, which may spill. */
static bool is_staged(const Step *step, const TransferShare *share)
{
    return store_only_on_device(step->buffers->id) && can_stay_on_device(*step->buffers, share->incoming) &&
           !(step->transfer == TRANSFER_GATHER && comm_rank() == 0) &&
           shape_bytes_in_rows(step->buffers->shape, share->rows_in + share->rows_out) <=
               min64(MOST_STAGED_BYTES, max64(lanes_budget(), LANES_SLACK));
}

static bool prepare(const Step *step, const TransferShare *share, bool direct, Fault *fault)
{
    Side side = direct || is_staged(step, share) ? SIDE_DEVICE : SIDE_HOST;
    View view;
    if (!store_view(*step->buffers, side, share->incoming, &view, fault))
        return false;
    latest.list = transfer_messages(step, &view);
    if (side == SIDE_HOST)
        return true;
    latest.on_device = (DeviceExchange){.backend = runtime.backend,
                                        .direct = direct,
                                        .messages = latest.list.messages.items,
                                        .count = latest.list.messages.count,
                                        .rounds = latest.list.rounds.items};
    return device_exchange_prepare(&latest.on_device, fault);
}

static void forget_latest(void)
{
    device_exchange_cancel(&latest.on_device);
    transfer_messages_free(&latest.list);
    latest.on_device = (DeviceExchange){0};
}

static void conclude_latest(void)
{
    const DeviceExchange *device = &latest.on_device;
    TransferShare share = transfer_share(&latest.step);
    int64_t row_bytes = shape_bytes_in_rows(latest.step.buffers->shape, 1);
    runtime.effort.bytes_to_device += device->backend && !device->direct ? share.rows_in * row_bytes : 0;
    seconds_exchanging += clock_seconds() - latest.start;
    trace_span(latest.start, name_of(&latest.step), "#%" PRId64 ": %" PRId64 " bytes in, %" PRId64 " out%s%s",
               latest.step.buffers->id, share.rows_in * row_bytes, share.rows_out * row_bytes,
               device->backend ? ", by " : "",
               device->direct    ? device_links()->name
               : device->backend ? staged_name
                                 : "");
    forget_latest();
}

bool transfer_settle(bool ok, Fault *fault)
{
    Fault later;
    if (!latest.on_device.backend)
        return ok;
    ok = device_exchange_end(&latest.on_device, ok ? fault : &later) && ok;
    conclude_latest();
    return ok;
}

bool transfer_run(const Step *step, bool ok, Fault *fault)
{
    TransferShare share = transfer_share(step);
    bool involved = share.rows_in || share.rows_out;
    bool direct = goes_by_links(step, !ok || !involved || can_stay_on_device(*step->buffers, share.incoming));
    if (!comm_agree(ok && (!involved || prepare(step, &share, direct, fault)), fault)) {
        forget_latest();
        return false;
    }
    latest.step = *step;
    latest.start = clock_seconds();
    if (latest.on_device.backend) {
        device_exchange_start(&latest.on_device);
    } else {
        comm_exchange_and_part(latest.list.messages.items, latest.list.messages.count);
        conclude_latest();
    }
    return true;
}

static bool needs_rows_under_way(const Step *step, Range rows)
{
    const Stage *stage = &step->stage;
    BufferName name = *latest.step.buffers;
    Work work = step->works[comm_rank()];
    work.rows = rows;
    for (const Instruction *use = stage->code; use < stage->code + stage->length; use++)
        if (use->buffer != NONE && step->buffers[use->buffer].id == name.id &&
            (instruction_writes(use) ||
             transfer_brings(&latest.step, stage_rows_used(stage, use, &work, name.shape.height))))
            return true;
    return false;
}

/* A bank takes far longer than its halo, and would do its setting up three times. */
Range transfer_interior(const Step *stage_step)
{
    const Range all = stage_step->works[comm_rank()].rows;
    if (!latest.on_device.backend || stage_step->stage.fft_margin)
        return (Range){0, 0};
    const int64_t granule = stage_granule(&stage_step->stage);
    const int64_t most = range_length(all) / 4;
    Range rows = all;
    while (rows.begin - all.begin <= most &&
           needs_rows_under_way(stage_step, (Range){rows.begin, min64(rows.begin + granule, all.end)}))
        rows.begin += granule;
    for (int64_t last = all.begin + (range_length(all) - 1) / granule * granule;
         all.end - rows.end <= most && last >= rows.begin &&
         needs_rows_under_way(stage_step, (Range){last, rows.end});
         last -= granule)
        rows.end = last;
    bool worthwhile = 2 * range_length(rows) >= range_length(all) && !range_empty(rows);
    return worthwhile && !needs_rows_under_way(stage_step, rows) ? rows : (Range){0, 0};
}

bool transfer_combine(const Step *step, bool ok, Fault *fault)
{
    Shape shape = step->buffers->shape;
    Range all = {0, shape.height};
    bool direct = goes_by_links(step, !ok || can_stay_on_device(*step->buffers, all));
    View view = {0};
    void *room = NULL;
    ok =
        ok && store_view(*step->buffers, direct ? SIDE_DEVICE : SIDE_HOST, all, &view, fault) &&
        (direct ? runtime.backend->finish(fault)
                : (room = pages_allocate(comm_combine_room(view_samples(&view), shape.type), fault)) != NULL);
    ok = comm_agree(ok, fault);
    if (ok) {
        double start = clock_seconds();
        if (direct)
            device_links_wait(
                device_links()->combine(view.data, view_samples(&view), shape.type, step->combine, fault),
                fault);
        else
            comm_combine(view.data, view_samples(&view), shape.type, step->combine, room);
        seconds_exchanging += clock_seconds() - start;
        trace_span(start, name_of(step), "#%" PRId64 "%s%s", step->buffers->id, direct ? ", by " : "",
                   direct ? device_links()->name : "");
    }
    pages_release(room);
    return ok;
}

const char *transfer_transport(void)
{
    return comm_size() == 1                      ? "none"
           : device_links()                      ? device_links()->name
           : store_compute_side() == SIDE_DEVICE ? staged_name
                                                 : "MPI";
}

static int64_t bytes_between_clusters(const Step *step)
{
    int64_t clusters = topology_cluster_count();
    Shape shape = step->buffers->shape;
    int64_t bytes = step->kind == STEP_COMBINE ? clusters * (clusters - 1) * shape_bytes(shape) : 0;
    for (const Piece *piece = step->pieces; piece < step->pieces + step->piece_count; piece++)
        if (topology_cluster(piece->from) != topology_cluster(piece->to))
            bytes += shape_bytes_in_rows(shape, range_length(piece->rows));
    return bytes;
}

void transfer_explain(Bytes *text, const Step *step)
{
    bytes_print(text, "  %s #%" PRId64 ": %" PRId64 " bytes by %s", name_of(step), step->buffers->id,
                step_bytes_moved(step),
                device_links() && !is_meant_for_links(step) ? "MPI" : transfer_transport());
    if (topology_cluster_count() > 1)
        bytes_print(text, ", %" PRId64 " of them between clusters", bytes_between_clusters(step));
    bytes_print(text, "\n");
}
