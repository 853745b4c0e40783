#include "cpu/excerpt.h"

#include "core/pages.h"
#include "core/spill.h"

enum { LARGEST_EXCERPT = 8 << 20 };

static bool has_area(const Stage *stage, const Instruction *use)
{
    return use->op == OP_WARP || (use == stage->code && stage->routine && stage->routine->area_read);
}

static bool is_wanted(const Stage *stage, const View *buffers, const Instruction *use)
{
    bool wanted = has_area(stage, use) && spill_holds(buffers[use->buffer].data);
    for (const Instruction *other = stage->code; wanted && other < stage->code + stage->length; other++)
        wanted = other == use || other->buffer != use->buffer;
    return wanted;
}

bool stage_wants_excerpts(const Stage *stage, const View *buffers)
{
    for (const Instruction *use = stage->code; use < stage->code + stage->length; use++)
        if (is_wanted(stage, buffers, use))
            return true;
    return false;
}

static Area area_read(const Stage *stage, const Instruction *use, Shape source, Area piece)
{
    Area read;
    ph_border border = PH_BORDER_MIRROR;
    if (stage->routine) {
        read = stage->routine->area_read(stage_launch(stage), piece);
        border = (ph_border)launch_reaches(stage_launch(stage))->border;
    } else {
        const Warp *warp = stage_parameters(stage, use);
        Range columns = range_grow(piece.columns, use->margin_x);
        Range rows = range_grow(piece.rows, use->margin_y);
        read = (Area){affine_reach(&warp->to_source, 0, columns, rows),
                      affine_reach(&warp->to_source, 1, columns, rows)};
        border = (ph_border)warp->border.mode;
    }
    return (Area){border_fold_range(read.columns, source.width, border),
                  border_fold_range(read.rows, source.height, border)};
}

/* Vector loops also read columns whose values they throw away, so a whole row's room lies on either side. */
static void *take(View *view, int64_t band, Area area)
{
    int64_t size = type_size(view->shape.type);
    area.rows = range_meet(area.rows, view->rows);
    int64_t pitch = spread_pitch(range_length(area.columns) * size);
    int64_t bytes = pitch * range_length(area.rows);
    Fault ignored;
    char *block = range_empty(area.rows) || range_empty(area.columns) || bytes > LARGEST_EXCERPT
                      ? NULL
                      : pages_allocate((size_t)(bytes + 2 * view->pitch), &ignored);
    if (block && spill_copy((SpillCopy){view_row(view, band, area.rows.begin) + area.columns.begin * size,
                                        block + view->pitch, view->pitch, pitch, range_length(area.rows),
                                        range_length(area.columns) * size, false},
                            &ignored))
        *view = (View){block + view->pitch - area.columns.begin * size, view->shape, area.rows, pitch, 0};
    return block;
}

Excerpts excerpts_take(const Stage *stage, const View *buffers, int64_t band, Area piece)
{
    int64_t count = 0;
    for (const Instruction *use = stage->code; use < stage->code + stage->length; use++)
        count = max64(count, use->buffer + 1);
    Excerpts excerpts = {.buffers = memory_copy(buffers, (size_t)count * sizeof *buffers)};
    for (const Instruction *use = stage->code; use < stage->code + stage->length; use++)
        if (is_wanted(stage, buffers, use))
            ARRAY_PUSH(excerpts.blocks, take(&excerpts.buffers[use->buffer], instruction_band(use, band),
                                             area_read(stage, use, buffers[use->buffer].shape, piece)));
    return excerpts;
}

void excerpts_free(Excerpts *excerpts)
{
    for (int64_t i = 0; i < excerpts->blocks.count; i++)
        pages_release(excerpts->blocks.items[i]);
    ARRAY_FREE(excerpts->blocks);
    free(excerpts->buffers);
}
