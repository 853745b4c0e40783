#include "core/stage.h"

#include "core/outline.h"

int64_t stage_granule(const Stage *stage)
{
    if (stage->routine)
        return max64(stage_launch(stage)->granule, 1);
    return stage->fft_margin ? fft_step(stage->fft_margin) : 1;
}

Combine stage_combines(const Stage *stage, const Instruction *instruction)
{
    if (instruction->op != OP_OUTPUT)
        return COMBINE_NONE;
    return (Combine)((const Yield *)stage_parameters(stage, instruction))->combine;
}

View view_packed(char *data, Shape shape, Range rows)
{
    return (View){data, shape, rows, shape_pitch(shape), shape_pitch(shape) * range_length(rows)};
}

ph_kernel_image view_as_image(const View *view)
{
    return (ph_kernel_image){.origin = (uintptr_t)view->data - (uint64_t)(view->rows.begin * view->pitch),
                             .pitch = view->pitch,
                             .band_pitch = view->band_pitch,
                             .width = (int)view->shape.width,
                             .height = (int)view->shape.height,
                             .bands = (int)view->shape.bands,
                             .type = (int)view->shape.type,
                             .first_row = (int)view->rows.begin,
                             .end_row = (int)view->rows.end};
}

ph_kernel_image *stage_images(const Stage *stage, const View *buffers)
{
    ph_kernel_image *images = NEW(ph_kernel_image, stage->length);
    for (int64_t i = 0; i < stage->length; i++) {
        images[i] = view_as_image(&buffers[stage->code[i].buffer]);
        images[i].contended = stage_combines(stage, &stage->code[i]) != COMBINE_NONE;
    }
    return images;
}

Range stage_rows_used(const Stage *stage, const Instruction *instruction, const Work *work,
                      int64_t buffer_height)
{
    Range rows = work->rows;
    int64_t position = instruction - stage->code;
    if (instruction->op == OP_INPUT)
        return routine_rows_read(stage->routine, stage_launch(stage), position, rows, buffer_height);
    if (instruction->op == OP_OUTPUT)
        return routine_rows_written(stage_launch(stage), position - stage_launch(stage)->inputs, rows);
    if (instruction->op == OP_STORE || range_empty(rows))
        return rows;
    Range grown = range_grow(rows, instruction->margin_y);
    Range inside = range_meet(grown, (Range){0, stage->grid.height});
    if (instruction->op == OP_LOAD)
        return inside;
    if (instruction->op == OP_FFT_CONVOLVE)
        grown = range_grow(rows, stage->fft_margin);
    if (instruction->op == OP_WARP) {
        const Warp *warp = stage_parameters(stage, instruction);
        grown = affine_reach(&warp->to_source, 1, (Range){0, stage->grid.width}, inside);
        if (work->culled)
            grown = outline_source_rows(&work->footprint, instruction->margin_x, instruction->margin_y,
                                        &warp->to_source, grown);
    }
    const Border *border = stage_parameters(stage, instruction); /* filters and warps start with theirs */
    return border_fold_range(grown, buffer_height, (ph_border)border->mode);
}

bool stage_is_local(const Stage *stage, const Instruction *instruction, int64_t buffer_height)
{
    int64_t granule = stage_granule(stage);
    int64_t granules = divide_up(stage->grid.height, granule);
    int64_t few = max64(2 * granule + 256, buffer_height / 8);
    bool local = !stage_combines(stage, instruction);
    for (int64_t place = 0; local && place <= 2; place++) {
        int64_t y = (granules - 1) * place / 2 * granule;
        Work work = {.rows = {y, min64(y + granule, stage->grid.height)}};
        local = range_length(stage_rows_used(stage, instruction, &work, buffer_height)) <= few;
    }
    return local && (instruction->op != OP_INPUT ||
                     ((const Reach *)stage_parameters(stage, instruction))->kind != REACH_ANYWHERE);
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
