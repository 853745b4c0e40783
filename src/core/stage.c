#include "core/stage.h"

Range stage_rows_read(const Stage *stage, const Instruction *instruction, Range rows, int64_t buffer_height)
{
    Range grown = range_grow(rows, instruction->margin_y);
    Range inside = range_meet(grown, (Range){0, stage->grid.height});
    if (instruction->op == OP_LOAD)
        return inside;
    if (instruction->op == OP_FFT_CONVOLVE)
        grown = range_grow(rows, stage->fft_margin);
    if (instruction->op == OP_WARP) {
        const Warp *warp = stage_parameters(stage, instruction);
        grown = affine_reach(&warp->to_source, 1, (Range){0, stage->grid.width}, inside);
    }
    const Border *border = stage_parameters(stage, instruction); /* filters and warps start with theirs */
    return border_fold_range(grown, buffer_height, (ph_border)border->mode);
}

int32_t *stage_last_uses(const Stage *stage)
{
    int32_t *last = NEW(int32_t, stage->length);
    for (int32_t i = 0; i < stage->length; i++) {
        last[i] = i;
        for (int k = 0; k < 3; k++)
            if (stage->code[i].operand[k] != NONE)
                last[stage->code[i].operand[k]] = i;
    }
    return last;
}
