#include "cpu/layout.h"

#include "cpu/primitives.h"

/* A pixel operation takes a constant second operand as a number, which needs no row. */
static bool takes_scalar(const Stage *stage, const Instruction *instruction)
{
    return op_is_pixel(instruction->op) && instruction->operand[1] != NONE &&
           stage->code[instruction->operand[1]].op == OP_CONSTANT;
}

static bool read_alike(const Stage *stage, const Instruction *a, const Instruction *b)
{
    if (a->op != OP_CONVOLVE || b->op != OP_CONVOLVE || a->operand[0] != b->operand[0] ||
        a->margin_x != b->margin_x || a->margin_y != b->margin_y)
        return false;
    const Filter *first = stage_parameters(stage, a);
    const Filter *second = stage_parameters(stage, b);
    return first->width == second->width && first->height == second->height && first->left == second->left &&
           first->top == second->top;
}

static int64_t power_of_two_from(int64_t count)
{
    int64_t power = 1;
    while (power < count)
        power *= 2;
    return power;
}

/* When a value makes row y + its margin, a reader makes row y + its own, smaller margin. */
static int64_t rows_read_back(const Stage *stage, const Instruction *value, const Instruction *reader)
{
    int64_t above = 0;
    if (op_is_window(reader->op))
        above = filter_radius_y(stage_parameters(stage, reader));
    return value->margin_y - reader->margin_y + above + 1;
}

/* Sets each ring's rows: 0 where the value needs none. */
static void count_rows(const Stage *stage, int64_t bank_rows, Layout *layout)
{
    int64_t latest_filter = NONE;
    for (int64_t i = 0; i < stage->length; i++) {
        const Instruction *reader = &stage->code[i];
        layout->margin_y = max64(layout->margin_y, reader->margin_y);
        if (op_is_window(reader->op)) {
            const Filter *filter = stage_parameters(stage, reader);
            layout->tallest_filter = max64(layout->tallest_filter, filter->height);
        }
        if (reader->op == OP_FFT_CONVOLVE)
            latest_filter = i;
        for (int k = 0; k < 3; k++) {
            int32_t operand = reader->operand[k];
            if (operand == NONE || (stage->code[operand].op == OP_LOAD && !bank_rows) ||
                (k == 1 && takes_scalar(stage, reader)))
                continue;
            int64_t rows =
                operand < latest_filter ? bank_rows : rows_read_back(stage, &stage->code[operand], reader);
            layout->rings[operand].rows = max64(layout->rings[operand].rows, power_of_two_from(rows));
        }
    }
}

typedef struct {
    int64_t start, bytes;
} Block;

typedef ARRAY(Block) Blocks;

static Block take_block(Blocks *spare, int64_t bytes, Layout *layout)
{
    for (int64_t i = spare->count - 1; i >= 0; i--)
        if (spare->items[i].bytes == bytes) {
            Block block = spare->items[i];
            spare->items[i] = spare->items[--spare->count];
            return block;
        }
    layout->bytes += bytes;
    return (Block){layout->bytes - bytes, bytes};
}

/* A value with its extension's margins is computed straight into the extension's ring. Returns, by
 * instruction, whether it is one of such a pair. */
static bool *share_rings(const Stage *stage, Ring *rings)
{
    bool *shared = NEW(bool, stage->length);
    for (int64_t i = 0; i < stage->length; i++) {
        const Instruction *extension = &stage->code[i];
        int32_t operand = extension->op == OP_EXTEND ? extension->operand[0] : NONE;
        if (operand == NONE || shared[operand] || !rings[operand].rows ||
            stage->code[operand].margin_x != extension->margin_x ||
            stage->code[operand].margin_y != extension->margin_y)
            continue;
        shared[i] = shared[operand] = true;
        rings[operand].rows = max64(rings[operand].rows, rings[i].rows);
    }
    return shared;
}

Layout layout_plan(const Stage *stage, int64_t strip_width, int64_t bank_rows)
{
    Layout layout = {.rings = NEW(Ring, stage->length)};
    count_rows(stage, bank_rows, &layout);
    bool *shared = share_rings(stage, layout.rings);
    int32_t *last_use = stage_last_uses(stage);
    Block *blocks = NEW(Block, stage->length); /* those that can be reused */
    Blocks spare = {0};
    for (int64_t i = 0; i < stage->length; i++) {
        const Instruction *instruction = &stage->code[i];
        Ring *ring = &layout.rings[i];
        int64_t size = type_size(instruction->type);
        int64_t left = round_up(instruction->margin_x * size, 64);
        ring->offset = NONE;
        ring->runs_next = i + 1 < stage->length && !(i > 0 && ring[-1].runs_next) &&
                          read_alike(stage, instruction, instruction + 1);
        ring->pitch = spread_pitch(2 * left + strip_width * size + ROW_PADDING);
        if (shared[i] && instruction->op == OP_EXTEND) {
            ring->offset = layout.rings[instruction->operand[0]].offset;
            ring->rows = layout.rings[instruction->operand[0]].rows;
        } else if (ring->rows) {
            Block block = take_block(
                &spare, ring->pitch * (bank_rows ? min64(ring->rows, bank_rows) : ring->rows), &layout);
            ring->offset = block.start + left;
            if ((ring->rows == 1 && !shared[i]) || bank_rows)
                blocks[i] = block;
        }
        for (int k = 0; k < 3; k++) {
            int32_t operand = instruction->operand[k];
            if (operand == NONE || last_use[operand] != i || !blocks[operand].bytes)
                continue;
            ARRAY_PUSH(spare, blocks[operand]);
            blocks[operand].bytes = 0;
        }
    }
    ARRAY_FREE(spare);
    free(blocks);
    free(shared);
    free(last_use);
    return layout;
}

void layout_free(Layout *layout)
{
    free(layout->rings);
}
