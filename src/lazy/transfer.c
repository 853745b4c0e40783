#include "lazy/transfer.h"

#include "comm/comm.h"
#include "core/pages.h"
#include "lazy/runtime.h"
#include "lazy/store.h"

typedef struct {
    ARRAY(Message) messages;
    ARRAY(char *) on_device; /* by message, if they are staged */
    char *staging;
} Exchange;

static bool stage_through_host(Exchange *exchange, Fault *fault)
{
    size_t bytes = 0;
    for (int64_t i = 0; i < exchange->messages.count; i++)
        bytes += exchange->messages.items[i].size;
    char *next = exchange->staging = pages_allocate_image(bytes, fault);
    for (int64_t i = 0; next && i < exchange->messages.count; i++) {
        Message *message = &exchange->messages.items[i];
        ARRAY_PUSH(exchange->on_device, message->data);
        if (message->sending && !runtime.backend->copy(next, message->data, message->size, fault))
            return false;
        message->data = next;
        next += message->size;
    }
    return next != NULL;
}

static bool prepare(const Step *step, Exchange *exchange, Fault *fault)
{
    int64_t me = comm_rank();
    Range incoming = {0, 0};
    bool involved = false;
    for (const Piece *piece = step->pieces; piece < step->pieces + step->piece_count; piece++) {
        involved = involved || piece->from == me || piece->to == me;
        if (piece->to == me)
            incoming = range_hull(incoming, piece->rows);
    }
    if (!involved)
        return true;
    bool gathering_here = step->transfer == TRANSFER_GATHER && me == 0;
    Side side = store_only_on_device(step->buffers->id) && !gathering_here ? SIDE_DEVICE : SIDE_HOST;
    View view;
    if (!store_view(*step->buffers, side, incoming, &view, fault))
        return false;
    for (const Piece *piece = step->pieces; piece < step->pieces + step->piece_count; piece++)
        for (int64_t band = 0; (piece->from == me || piece->to == me) && band < view.shape.bands; band++)
            ARRAY_PUSH(exchange->messages,
                       (Message){piece->from == me ? piece->to : piece->from, piece->from == me,
                                 view_row(&view, band, piece->rows.begin),
                                 (size_t)(range_length(piece->rows) * view.pitch)});
    return side == SIDE_HOST || stage_through_host(exchange, fault);
}

static bool upload_received(const Exchange *exchange, Fault *fault)
{
    for (int64_t i = 0; i < exchange->on_device.count; i++) {
        const Message *message = &exchange->messages.items[i];
        if (message->sending)
            continue;
        if (!runtime.backend->copy(exchange->on_device.items[i], message->data, message->size, fault))
            return false;
        runtime.effort.bytes_to_device += (int64_t)message->size;
    }
    return true;
}

TransferOutcome transfer_run(const Step *step, bool ok, Fault *fault)
{
    Exchange exchange = {0};
    TransferOutcome outcome = TRANSFER_CANCELLED;
    if (comm_agree(ok && prepare(step, &exchange, fault), fault)) {
        comm_exchange(exchange.messages.items, exchange.messages.count);
        outcome = upload_received(&exchange, fault) ? TRANSFER_DONE : TRANSFER_FAILED_HERE;
    }
    pages_release(exchange.staging);
    ARRAY_FREE(exchange.messages);
    ARRAY_FREE(exchange.on_device);
    return outcome;
}

TransferOutcome transfer_combine(const Step *step, bool ok, Fault *fault)
{
    Shape shape = step->buffers->shape;
    View view = {0};
    if (!comm_agree(ok && store_view(*step->buffers, SIDE_HOST, (Range){0, shape.height}, &view, fault),
                    fault))
        return TRANSFER_CANCELLED;
    comm_combine(view.data, shape_bytes(shape) / type_size(shape.type), shape.type, step->combine);
    return TRANSFER_DONE;
}
