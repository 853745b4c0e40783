#include "cpu/layout.h"

#include "cpu/primitives.h"

bool layout_takes_scalar(const Stage *stage, const Instruction *instruction)
{
    return op_is_pixel(instruction->op) && instruction->operand[1] != NONE &&
           stage->code[instruction->operand[1]].op == OP_CONSTANT;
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
    if (reader->op == OP_CONVOLVE)
        above = filter_radius_y(stage_parameters(stage, reader));
    return value->margin_y - reader->margin_y + above + 1;
}

/* Sets each ring's rows: 0 where the value needs none. */
static void count_rows(const Stage *stage, Layout *layout)
{
    int64_t latest_filter = NONE;
    for (int64_t i = 0; i < stage->length; i++) {
        const Instruction *reader = &stage->code[i];
        layout->margin_y = max64(layout->margin_y, reader->margin_y);
        if (reader->op == OP_CONVOLVE) {
            const Filter *filter = stage_parameters(stage, reader);
            layout->tallest_filter = max64(layout->tallest_filter, filter->height);
        }
        if (reader->op == OP_FFT_CONVOLVE)
            latest_filter = i;
        for (int k = 0; k < 3; k++) {
            int32_t operand = reader->operand[k];
            if (operand == NONE || stage->code[operand].op == OP_LOAD ||
                (k == 1 && layout_takes_scalar(stage, reader)))
                continue;
            /* A bank does a whole tile from one filter up to the next. */
            int64_t rows = operand <= latest_filter ? fft_step(stage->fft_margin)
                                                    : rows_read_back(stage, &stage->code[operand], reader);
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

Layout layout_plan(const Stage *stage, int64_t strip_width)
{
    Layout layout = {.rings = NEW(Ring, stage->length)};
    count_rows(stage, &layout);
    int32_t *last_use = stage_last_uses(stage);
    Block *blocks = NEW(Block, stage->length); /* those that can be reused */
    Blocks spare = {0};
    Blocks spare_after_filter = {0};
    for (int64_t i = 0; i < stage->length; i++) {
        const Instruction *instruction = &stage->code[i];
        Ring *ring = &layout.rings[i];
        int64_t size = type_size(instruction->type);
        int64_t left = round_up(instruction->margin_x * size, 64);
        ring->offset = NONE;
        ring->pitch = (divide_up(2 * left + strip_width * size + ROW_PADDING, 64) | 1) * 64;
        if (instruction->op == OP_FFT_CONVOLVE)
            while (spare_after_filter.count)
                ARRAY_PUSH(spare, spare_after_filter.items[--spare_after_filter.count]);
        if (ring->rows) {
            bool tile = stage->fft_margin && ring->rows > 1;
            Block block =
                take_block(&spare, ring->pitch * (tile ? fft_step(stage->fft_margin) : ring->rows), &layout);
            ring->offset = block.start + left;
            if (ring->rows == 1 || tile)
                blocks[i] = block;
        }
        for (int k = 0; k < 3; k++) {
            int32_t operand = instruction->operand[k];
            if (operand == NONE || last_use[operand] != i || !blocks[operand].bytes)
                continue;
            if (layout.rings[operand].rows == 1)
                ARRAY_PUSH(spare, blocks[operand]);
            else
                ARRAY_PUSH(spare_after_filter, blocks[operand]);
            blocks[operand].bytes = 0;
        }
    }
    ARRAY_FREE(spare);
    ARRAY_FREE(spare_after_filter);
    free(blocks);
    free(last_use);
    return layout;
}

void layout_free(Layout *layout)
{
    free(layout->rings);
}
