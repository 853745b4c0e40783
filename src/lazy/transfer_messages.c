#include "lazy/transfer_messages.h"

TransferShare transfer_share(const Step *step)
{
    TransferShare share = {0};
    for (const Piece *piece = step->pieces; piece < step->pieces + step->piece_count; piece++) {
        share.rows_out += piece->from == comm_rank() ? range_length(piece->rows) : 0;
        if (piece->to == comm_rank()) {
            share.rows_in += range_length(piece->rows);
            share.incoming = range_hull(share.incoming, piece->rows);
        }
    }
    return share;
}

bool transfer_brings(const Step *step, Range rows)
{
    for (const Piece *piece = step->pieces; piece < step->pieces + step->piece_count; piece++)
        if (piece->to == comm_rank() && !range_empty(range_meet(piece->rows, rows)))
            return true;
    return false;
}

/* By piece. The pieces that reach one rank form a chain, from the latest. */
typedef struct {
    const Piece *earlier;
    int64_t round, first_message;
} Arrival;

TransferMessages transfer_messages(const Step *step, const View *view)
{
    TransferMessages list = {0};
    Arrival *arrivals = NEW(Arrival, step->piece_count);
    const Piece **latest = NEW(const Piece *, comm_size());
    for (const Piece *piece = step->pieces; piece < step->pieces + step->piece_count; piece++) {
        const Piece *source = latest[piece->from];
        while (source && !range_covers(source->rows, piece->rows))
            source = arrivals[source - step->pieces].earlier;
        const Arrival *awaited = source ? &arrivals[source - step->pieces] : NULL;
        int64_t round = awaited ? awaited->round + 1 : 0;
        arrivals[piece - step->pieces] = (Arrival){latest[piece->to], round, list.messages.count};
        latest[piece->to] = piece;
        bool sending = piece->from == comm_rank();
        for (int64_t band = 0; (sending || piece->to == comm_rank()) && band < view->shape.bands; band++) {
            ARRAY_PUSH(list.rounds, round);
            ARRAY_PUSH(list.messages, (Message){sending ? piece->to : piece->from, sending,
                                                view_row(view, band, piece->rows.begin),
                                                (size_t)(range_length(piece->rows) * view->pitch),
                                                sending && awaited ? awaited->first_message + band + 1 : 0});
        }
    }
    free((void *)latest);
    free(arrivals);
    return list;
}

void transfer_messages_free(TransferMessages *list)
{
    ARRAY_FREE(list->messages);
    ARRAY_FREE(list->rounds);
}
