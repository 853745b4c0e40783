/* A tile is a whole granule. Raster sweeps go up and down it until one raises few enough pixels for a queue,
 * which then finishes the work. */
#include "core/routines/reconstruct.h"
#include "cpu/routines/common.h"

typedef struct {
    Image state, limit;
    Tile tile;
    int type, slant; /* by how many columns pixels that touch may differ */
    size_t row_bytes;
    void *saved_row;
    Place *queue; /* of raised pixels, whose neighbours may have to follow */
    uint32_t head, tail, slots;
    int64_t patience;
    bool unfinished; /* the queue has lost pixels, or has given way */
} Flood;

INLINE void enqueue(Flood *flood, int x, int y)
{
    if (flood->tail - flood->head == flood->slots)
        flood->unfinished = true;
    else
        flood->queue[flood->tail++ & (flood->slots - 1)] = (Place){x, y};
}

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))

/* NOLINTBEGIN(bugprone-narrowing-conversions): `?:` widens narrow types, but gives one of its operands */

static void raise_from_row(const Flood *flood, int y, const void *other_row)
{
    int64_t last = flood->tile.right - 1;
    int64_t slant = last ? flood->slant : 0;
    WITH_TYPE(flood->type, {
        T *restrict row = ROW(T, &flood->state, flood->tile.band, y);
        const T *limit = ROW(T, &flood->limit, flood->tile.band, y);
        const T *other = other_row;
        for (int64_t x = 1; x < last; x++) {
            T sides = LARGER(other[x - slant], other[x + slant]);
            T own = LARGER(other[x], row[x]);
            T both = LARGER(sides, own);
            row[x] = SMALLER(both, limit[x]);
        }
        for (int end = 0; end < 2; end++) {
            int64_t x = end ? last : 0;
            T near = LARGER(other[x], other[end ? x - slant : slant]);
            T both = LARGER(near, row[x]);
            row[x] = SMALLER(both, limit[x]);
        }
    })
}

/* Carries values along a row, rightwards if `step` is 1. A quick look finds the pieces where nothing moves.
 */
INLINE void raise_along_row(const Flood *flood, int y, int64_t step)
{
    enum { PIECE = 32 };
    int64_t width = flood->tile.right;
    WITH_TYPE(flood->type, {
        T *row = ROW(T, &flood->state, flood->tile.band, y);
        const T *limit = ROW(T, &flood->limit, flood->tile.band, y);
        for (int64_t done = 1; done < width; done += PIECE) {
            int64_t count = min64(PIECE, width - done);
            int64_t x = step > 0 ? done : width - 1 - done;
            int64_t left = step > 0 ? x : x - (PIECE - 1);
            uint8_t moves = count < PIECE;
            for (int64_t i = left; count == PIECE && i < left + PIECE; i++)
                moves |= (uint8_t)((row[i] < row[i - step]) & (row[i] < limit[i]));
            if (!moves)
                continue;
            for (T carried = row[x - step]; count > 0; count--, x += step) {
                carried = LARGER(carried, row[x]);
                row[x] = carried = SMALLER(carried, limit[x]);
            }
        }
    })
}

/* Raises the neighbours of the queue's pixels. Sweeps fill open ground far sooner, and the queue follows a
 * winding path far sooner, so it gives way to them after a while that doubles each time. */
static void drain(Flood *shared)
{
    static const Place steps[] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    Flood flood = *shared;
    Tile tile = flood.tile;
    int64_t turns = flood.patience;
    WITH_TYPE(
        flood.type, while (flood.head != flood.tail && turns-- > 0) {
            Place from = flood.queue[flood.head++ & (flood.slots - 1)];
            T value = ROW(T, &flood.state, tile.band, from.y)[from.x];
            for (int k = 0; k < 4 + 4 * flood.slant; k++) {
                int x = from.x + steps[k].x;
                int y = from.y + steps[k].y;
                if (x < 0 || x >= tile.right || y < tile.top || y >= tile.bottom)
                    continue;
                T *pixel = ROW(T, &flood.state, tile.band, y) + x;
                T limit = ROW(T, &flood.limit, tile.band, y)[x];
                T raised = SMALLER(value, limit);
                if (raised > *pixel) {
                    *pixel = raised;
                    enqueue(&flood, x, y);
                }
            }
        })
    flood.unfinished |= flood.head != flood.tail;
    flood.patience *= turns < 0 ? 2 : 1;
    *shared = flood;
}

/* NOLINTEND(bugprone-narrowing-conversions) */

static char *state_row(const Flood *flood, int y)
{
    return image_row(&flood->state, flood->tile.band, y);
}

/* Queues the pixels of a row that are not as they were. */
static void enqueue_changes(Flood *flood, int y, const char *before)
{
    const char *row = state_row(flood, y);
    int shift = __builtin_ctzll((uint64_t)type_size((ph_type)flood->type));
    for (size_t at = 0; at < flood->row_bytes && !flood->unfinished; at += 8) {
        uint64_t words[2];
        memcpy(&words[0], row + at, 8);
        memcpy(&words[1], before + at, 8);
        for (uint64_t changes = words[0] ^ words[1]; changes;) {
            int byte = __builtin_ctzll(changes) / 8 >> shift << shift;
            if (at + (size_t)byte < flood->row_bytes)
                enqueue(flood, (int)((at + (size_t)byte) >> shift), y);
            changes &= ~(UINT64_MAX >> (64 - (8 << shift)) << 8 * byte);
        }
    }
}

static void sweep_down(Flood *flood, bool queueing)
{
    for (int y = flood->tile.top; y < flood->tile.bottom; y++) {
        if (queueing && !flood->unfinished)
            memcpy(flood->saved_row, state_row(flood, y), flood->row_bytes);
        if (y > flood->tile.top)
            raise_from_row(flood, y, state_row(flood, y - 1));
        raise_along_row(flood, y, 1);
        if (queueing)
            enqueue_changes(flood, y, flood->saved_row);
    }
}

static void sweep_up(const Flood *flood)
{
    for (int y = flood->tile.bottom - 1; y >= flood->tile.top; y--) {
        if (y + 1 < flood->tile.bottom)
            raise_from_row(flood, y, state_row(flood, y + 1));
        raise_along_row(flood, y, -1);
    }
}

/* After a sweep each way, only a pixel that the second has raised can have more to give. */
static void settle(Flood *flood, bool is_first)
{
    if (is_first)
        sweep_down(flood, false);
    else
        drain(flood);
    for (bool again = is_first || flood->unfinished; again; again = flood->unfinished) {
        flood->head = flood->tail;
        flood->unfinished = false;
        sweep_up(flood);
        sweep_down(flood, true);
        if (!flood->unfinished)
            drain(flood);
    }
}

static void raise_granules(const Call *call, Tile tile)
{
    const Round *round = call->parameters;
    const Image *before = &call->inputs[STATE];
    size_t row_bytes = (size_t)(call->width * type_size((ph_type)before->type));
    Flood flood = {.state = call->outputs[STATE],
                   .limit = call->inputs[LIMIT],
                   .tile = tile,
                   .type = before->type,
                   .slant = round->connectivity == 8,
                   .row_bytes = row_bytes,
                   .saved_row = call->scratch,
                   .queue = (Place *)((char *)call->scratch + round_up((int64_t)row_bytes, 64)),
                   .slots = (uint32_t)round->queue_slots,
                   .patience = round->queue_slots};
    const Image *stirred = &call->outputs[STIRRED];
    for (int y = tile.top; y < tile.bottom; y++)
        memcpy(state_row(&flood, y), image_row(before, tile.band, y), row_bytes);
    for (int y = tile.top / round->cell; y < (tile.top + (int64_t)call->reach) / round->cell; y++)
        memset(image_row(stirred, tile.band, y), 0, (size_t)stirred->width);
    const struct {
        int own, beyond;
        bool is_seam;
    } edges[] = {{tile.top, tile.top - 1, tile.top > 0},
                 {tile.bottom - 1, tile.bottom, tile.bottom < call->height}};
    for (int k = 0; k < 2; k++)
        if (edges[k].is_seam) {
            raise_from_row(&flood, edges[k].own, image_row(before, tile.band, edges[k].beyond));
            enqueue_changes(&flood, edges[k].own, image_row(before, tile.band, edges[k].own));
        }
    settle(&flood, round->is_first);
    for (int k = 0; k < 2; k++)
        if (edges[k].is_seam && memcmp(state_row(&flood, edges[k].own),
                                       image_row(before, tile.band, edges[k].own), row_bytes) != 0)
            memset(image_row(stirred, tile.band, edges[k].own / round->cell), 1, (size_t)stirred->width);
}
ROUTINE(reconstruct, raise_granules, NULL)
