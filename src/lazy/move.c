#include "lazy/move.h"

#include "lazy/lanes.h"
#include "lazy/runtime.h"

typedef struct {
    Channel channel;
    const View *view;
    Range rows;
    int64_t runs, granule;
    int64_t block_rows; /* 0 for a view on the host, which needs no staging */
} Move;

static bool copy_bands(const View *to, const View *from, Range rows, Fault *fault)
{
    bool ok = true;
    for (int64_t band = 0; ok && band < to->shape.bands; band++)
        ok = runtime.backend->copy(view_row(to, band, rows.begin), view_row(from, band, rows.begin),
                                   (size_t)(range_length(rows) * to->pitch), fault);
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
            ok = copy_bands(&staged, move->view, staged.rows, fault) &&
                 channel_move(&channel, &staged, staged.rows, fault);
        else
            ok = channel_move(&channel, &staged, staged.rows, fault) &&
                 copy_bands(move->view, &staged, staged.rows, fault);
    }
    return channel_close(&channel, ok, fault);
}

bool move_rows(const Port *port, const char *text, const View *view, bool on_device, Range rows, Fault *fault)
{
    if (range_empty(rows))
        return true;
    bool reads_file = port->kind == PORT_FILE && !port->writes;
    int64_t row_bytes = view->pitch * view->shape.bands;
    int64_t block = min64(lanes_block_bytes(on_device), lanes_budget());
    Move move = {{.port = *port, .text = text},
                 view,
                 rows,
                 .granule = reads_file ? max64(port->key.block_rows, 1) : 1};
    move.block_rows = on_device ? min64(max64(block / row_bytes, 1), range_length(rows)) : 0;

    /* A reader holds a row of its file's blocks. */
    int64_t lane_bytes = (move.block_rows + move.granule) * row_bytes;
    int64_t lanes = min64(lanes_wanted(on_device), range_length(rows) * row_bytes / max64(lane_bytes, block));
    move.runs = reads_file && !port->key.block_rows ? 1 : max64(min64(lanes, lanes_budget() / lane_bytes), 1);
    return lanes_run(
        &(LaneWork){move.runs, move.runs, move.block_rows * row_bytes, 0, on_device, move_run, &move}, fault);
}
