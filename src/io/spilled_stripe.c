#include "io/spilled_stripe.h"

#include "core/pages.h"
#include "core/spill.h"

#include <string.h>

static bool move(char *place, char *piece, int64_t bytes, bool writes)
{
    Fault ignored;
    if (spill_holds(place))
        return spill_copy((SpillCopy){place, piece, .rows = 1, .bytes = bytes, .writes = writes}, &ignored);
    memcpy(writes ? place : piece, writes ? piece : place, (size_t)bytes);
    return true;
}

static Range columns_from(const Stripe *stripe, int64_t x)
{
    return (Range){x, min64((x / stripe->piece_width + 1) * stripe->piece_width, stripe->columns.end)};
}

/* Pieces lie one after another, with no gaps between their rows. */
static char *place_of(const SpilledStripe *spilled, Range columns, int64_t band, int64_t y)
{
    const Stripe *stripe = &spilled->stripe;
    int64_t height = range_length(stripe->rows);
    int64_t before = (columns.begin - stripe->columns.begin) * height * range_length(stripe->bands);
    int64_t within = ((band - stripe->bands.begin) * height + y - stripe->rows.begin) * range_length(columns);
    return spilled->block + (before + within) * type_size(stripe->type);
}

static char *piece_new(const Stripe *stripe)
{
    return NEW(char, stripe->piece_width *range_length(stripe->rows) * type_size(stripe->type));
}

static bool same_place(const Stripe *a, const Stripe *b)
{
    return a->rows.begin == b->rows.begin && a->bands.begin == b->bands.begin && a->bands.end == b->bands.end;
}

bool stripe_spill(SpilledStripe *spilled, const Stripe *stripe, PieceDecoder *decode, void *context)
{
    if (spilled->block && same_place(&spilled->stripe, stripe))
        return true;
    stripe_release(spilled);
    Fault ignored;
    int64_t height = range_length(stripe->rows);
    int64_t size = type_size(stripe->type);
    int64_t bytes = range_length(stripe->columns) * height * range_length(stripe->bands) * size;
    spilled->stripe = *stripe;
    spilled->block = pages_allocate_image((size_t)bytes, &ignored);
    View piece = {.data = piece_new(stripe), .rows = stripe->rows};
    bool ok = spilled->block != NULL;
    for (int64_t x = stripe->columns.begin; ok && x < stripe->columns.end; x = columns_from(stripe, x).end) {
        Range columns = columns_from(stripe, x);
        piece.shape = (Shape){range_length(columns), height, 1, stripe->type};
        piece.pitch = range_length(columns) * size;
        piece.band_pitch = piece.pitch * height;
        for (int64_t band = stripe->bands.begin; ok && band < stripe->bands.end; band++)
            ok = decode(context, band, columns, &piece) &&
                 move(place_of(spilled, columns, band, stripe->rows.begin), piece.data, piece.band_pitch,
                      true);
    }
    free(piece.data);
    if (!ok)
        stripe_release(spilled);
    return ok;
}

bool stripe_read(const SpilledStripe *spilled, Range rows, const View *view, int64_t top)
{
    const Stripe *stripe = &spilled->stripe;
    int64_t size = type_size(stripe->type);
    char *piece = piece_new(stripe);
    bool ok = true;
    for (int64_t x = stripe->columns.begin; ok && x < stripe->columns.end; x = columns_from(stripe, x).end) {
        Range columns = columns_from(stripe, x);
        int64_t pitch = range_length(columns) * size;
        for (int64_t band = stripe->bands.begin; ok && band < stripe->bands.end; band++) {
            ok = move(place_of(spilled, columns, band, rows.begin), piece, range_length(rows) * pitch, false);
            for (int64_t y = rows.begin; ok && y < rows.end; y++)
                memcpy(view_row(view, band - stripe->bands.begin, y - top) +
                           (x - stripe->columns.begin) * size,
                       piece + (y - rows.begin) * pitch, (size_t)pitch);
        }
    }
    free(piece);
    return ok;
}

void stripe_release(SpilledStripe *spilled)
{
    if (spilled->block)
        pages_release(spilled->block);
    spilled->block = NULL;
}
