/* Where a stage's tiles lie in shared memory. */
#include "gpu/tiling.h"

/* Rounding a tile's width up adds pixels that nobody needs, whose windows reach a little past other tiles. */
enum { GUARD_BYTES = 64 };

/* A phase is named by its extension, and the results' comes last. */
typedef struct {
    int64_t last_phase; /* that may read the value */
    bool loads;         /* working it out reads a plane, which needs runs that are aligned */
} Use;

static Use *find_uses(const Stage *stage)
{
    Use *uses = NEW(Use, stage->length);
    for (int64_t i = 0; i < stage->length; i++) {
        const Instruction *instruction = &stage->code[i];
        uses[i].loads =
            instruction->op == OP_LOAD || (instruction->op == OP_EXTEND && instruction->buffer != NONE);
        for (int k = 0; k < 3 && instruction->operand[k] != NONE && !op_is_window(instruction->op); k++)
            uses[i].loads = uses[i].loads || uses[instruction->operand[k]].loads;
    }
    for (int64_t i = stage->length - 1; i >= 0; i--) {
        const Instruction *reader = &stage->code[i];
        int64_t phase = reader->op == OP_EXTEND ? i : uses[i].last_phase ? uses[i].last_phase : stage->length;
        for (int k = 0; k < 3 && reader->operand[k] != NONE; k++)
            uses[reader->operand[k]].last_phase = max64(uses[reader->operand[k]].last_phase, phase);
    }
    for (int64_t i = 0; i < stage->length; i++) /* its tile also stands for its operand */
        if (stage->code[i].op == OP_EXTEND && stage->code[i].operand[0] != NONE)
            uses[i].last_phase = max64(uses[i].last_phase, uses[stage->code[i].operand[0]].last_phase);
    return uses;
}

typedef struct {
    Range bytes, phases;
} Booking;

typedef ARRAY(Booking) Bookings;

static Booking first_free(const Bookings *bookings, int64_t bytes, Range phases)
{
    Range place = {GUARD_BYTES, GUARD_BYTES + bytes};
    for (int64_t i = 0; i < bookings->count; i++) {
        const Booking *other = &bookings->items[i];
        if (!range_empty(range_meet(other->phases, phases)) &&
            !range_empty(range_meet(other->bytes, place))) {
            place = (Range){other->bytes.end, other->bytes.end + bytes};
            i = -1;
        }
    }
    return (Booking){place, phases};
}

/* Extensions of buffers go last, and without if need be: the planner has left room for the others. */
static int64_t place_tiles(Tiling *tiling, const Use *uses, int64_t room)
{
    Bookings bookings = {0};
    int64_t bytes = 0;
    for (int of_buffers = 0; of_buffers < 2; of_buffers++)
        for (int64_t i = 0; i < tiling->stage->length; i++) {
            const Instruction *instruction = &tiling->stage->code[i];
            if (instruction->op != OP_EXTEND || (instruction->buffer != NONE) != of_buffers)
                continue;
            Tile *tile = &tiling->tiles[i];
            tile->left = round_up(instruction->margin_x, uses[i].loads ? 4 : 1);
            tile->top = instruction->margin_y;
            tile->width = round_up(tile->left + tiling->results.width + instruction->margin_x, 4);
            tile->height = tiling->results.height + 2 * tile->top;
            Booking booking =
                first_free(&bookings, round_up(tile->width * tile->height * type_size(instruction->type), 16),
                           (Range){i, uses[i].last_phase + 1});
            tile->offset = of_buffers && booking.bytes.end + GUARD_BYTES > room ? NONE : booking.bytes.begin;
            if (tile->offset == NONE)
                continue;
            ARRAY_PUSH(bookings, booking);
            bytes = max64(bytes, booking.bytes.end + GUARD_BYTES);
        }
    ARRAY_FREE(bookings);
    return bytes;
}

static void choose_size(Tiling *tiling, const Use *uses, int64_t limit)
{
    /* With several blocks on a multiprocessor, one computes while another waits at a barrier. */
    const struct {
        int64_t width, height, blocks;
    } choices[] = {{128, 64, 10}, {128, 32, 5},
                   {64, 64, 2},   {64, 32, 2},
                   {32, 32, 2},   {SMALLEST_TILE_WIDTH, SMALLEST_TILE_HEIGHT, 2},
                   {64, 64, 1},   {64, 32, 1},
                   {32, 32, 1},   {SMALLEST_TILE_WIDTH, SMALLEST_TILE_HEIGHT, 1}};
    bool warps = false;
    for (int64_t i = 0; i < tiling->stage->length; i++)
        warps = warps || tiling->stage->code[i].op == OP_WARP;
    for (int i = warps ? 2 : 0; i < COUNT_OF(choices); i++) {
        tiling->results = (Tile){.width = choices[i].width, .height = choices[i].height};
        if (place_tiles(tiling, uses, INT64_MAX) <= limit / choices[i].blocks - 1024)
            return;
    }
}

int64_t tiling_lay_out(Tiling *tiling)
{
    enum { FOR_A_SUMMARY = 256 };
    int64_t limit = tiling->emitter->task->shared_limit - FOR_A_SUMMARY;
    Use *uses = find_uses(tiling->stage);
    choose_size(tiling, uses, limit);
    int64_t bytes = place_tiles(tiling, uses, limit);
    free(uses);
    return bytes;
}
