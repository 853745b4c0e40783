#include "lazy/move.h"

#include "core/spill.h"
#include "core/trace.h"
#include "lazy/lanes.h"
#include "lazy/runtime.h"

#include <inttypes.h>

typedef struct {
    Channel channel;
    const View *view;
    Range rows;
    int64_t runs, granule;
    int64_t block_rows; /* 0 for a view in the host's memory, which needs no staging */
    bool on_device;
} Move;

/* Between the view and a lane's memory. */
static bool exchange(const Move *move, const View *staged, bool to_view, Fault *fault)
{
    Range rows = staged->rows;
    if (!move->on_device)
        return channel_move(&(Channel){.port = port_of_view(move->view, to_view)}, staged, rows, fault);
    bool ok = true;
    for (int64_t band = 0; ok && band < staged->shape.bands; band++)
        ok = runtime.backend->copy(view_row(to_view ? move->view : staged, band, rows.begin),
                                   view_row(to_view ? staged : move->view, band, rows.begin),
                                   (size_t)staged->band_pitch, fault);
    return ok && runtime.backend->finish(fault);
}

static bool move_run(void *context, const Lane *lane, int64_t run, Fault *fault)
{
    const Move *move = context;
    Channel channel = move->channel;
    int64_t start = move->rows.begin - (move->rows.begin + channel.port.key.top) % move->granule;
    Range share = range_share(move->rows.end - start, move->granule, run, move->runs);
    Range rows = range_meet((Range){start + share.begin, start + share.end}, move->rows);
    bool ok = move->block_rows || channel_move(&channel, move->view, rows, fault);
    for (int64_t y = rows.begin; ok && move->block_rows && y < rows.end; y += move->block_rows) {
        View staged =
            view_packed(lane->host, move->view->shape, (Range){y, min64(y + move->block_rows, rows.end)});
        if (channel.port.writes)
            ok = exchange(move, &staged, false, fault) && channel_move(&channel, &staged, staged.rows, fault);
        else
            ok = channel_move(&channel, &staged, staged.rows, fault) && exchange(move, &staged, true, fault);
    }
    return channel_close(&channel, ok, fault);
}

bool move_rows(const Port *port, const char *text, const View *view, bool on_device, Range rows, Fault *fault)
{
    if (range_empty(rows))
        return true;
    if (on_device && !port->writes)
        runtime.effort.bytes_to_device += shape_bytes_in_rows(view->shape, range_length(rows));
    bool reads_file = port->kind == PORT_FILE && !port->writes;
    int64_t row_bytes = view->pitch * view->shape.bands;
    int64_t block = min64(lanes_block_bytes(on_device), lanes_budget());
    Move move = {{.port = *port, .text = text},
                 view,
                 rows,
                 .granule = reads_file ? max64(port->key.block_rows, 1) : 1};
    move.on_device = on_device;
    move.block_rows =
        on_device || spill_holds(view->data) ? min64(max64(block / row_bytes, 1), range_length(rows)) : 0;

    /* A reader holds a row of its file's blocks. */
    int64_t lane_bytes = (move.block_rows + move.granule) * row_bytes;
    int64_t lanes = min64(lanes_wanted(on_device), range_length(rows) * row_bytes / max64(lane_bytes, block));
    move.runs = reads_file && !port->key.block_rows ? 1 : max64(min64(lanes, lanes_budget() / lane_bytes), 1);
    double start = clock_seconds();
    bool ok = lanes_run(
        &(LaneWork){move.runs, move.runs, move.block_rows * row_bytes, 0, on_device, move_run, &move}, fault);
    trace_span(start,
               port->kind != PORT_FILE ? "copy"
               : port->writes          ? "write"
                                       : "read",
               "rows %" PRId64 " to %" PRId64, rows.begin, rows.end - 1);
    return ok;
}
