#include "cpu/strip.h"

#include "core/pages.h"

#include <string.h>

Strip *strips_new(const Cpu *cpu, const Stage *stage, const Layout *layout, const View *buffers,
                  int64_t count, int64_t strip_width, int64_t extra, Fault *fault)
{
    int64_t border_bytes = 0;
    for (const Instruction *instruction = stage->code; instruction < stage->code + stage->length;
         instruction++)
        if (instruction->op == OP_EXTEND)
            border_bytes =
                max64(border_bytes, (strip_width + 2 * (int64_t)instruction->margin_x) * 8 + ROW_PADDING);
    int64_t each = round_up(layout->bytes + round_up(extra, 64) + border_bytes, 64);
    char *scratch = pages_allocate((size_t)(each * count), fault);
    if (!scratch)
        return NULL;
    Strip *strips = NEW(Strip, count);
    for (int64_t i = 0; i < count; i++, scratch += each) {
        /* Padding is computed on too, and stray bytes there could be slow denormals. */
        memset(scratch, 0, (size_t)layout->bytes);
        memset(scratch + each - border_bytes, 0, (size_t)border_bytes);
        strips[i] = (Strip){.primitives = cpu->primitives,
                            .stage = stage,
                            .layout = layout,
                            .buffers = buffers,
                            .scratch = scratch,
                            .places = NEW(Place, stage->length),
                            .filter_rows = NEW(const void *, layout->tallest_filter),
                            .border_row = scratch + layout->bytes + round_up(extra, 64)};
    }
    return strips;
}

void strips_free(Strip *strips, int64_t count)
{
    if (!strips)
        return;
    pages_release(strips->scratch);
    for (int64_t i = 0; i < count; i++) {
        free(strips[i].places);
        free((void *)strips[i].filter_rows);
    }
    free(strips);
}

void *strip_extra(const Strip *strip)
{
    return strip->scratch + strip->layout->bytes;
}

void strip_begin(Strip *strip, int64_t band, Range columns, int64_t first_row)
{
    strip->band = band;
    strip->columns = columns;
    for (int64_t i = 0; i < strip->stage->length; i++) {
        const Instruction *instruction = &strip->stage->code[i];
        const Ring *ring = &strip->layout->rings[i];
        int64_t size = type_size(instruction->type);
        if (instruction->op == OP_LOAD) { /* read where it lies */
            const View *buffer = &strip->buffers[instruction->buffer];
            char *first = view_row(buffer, instruction_band(instruction, band), buffer->rows.begin);
            strip->places[i] =
                (Place){first + columns.begin * size, buffer->rows.begin, -1, buffer->pitch, size};
        } else if (ring->offset != NONE) {
            strip->places[i] =
                (Place){strip->scratch + ring->offset, first_row, ring->rows - 1, ring->pitch, size};
        }
    }
}

static void fill(char *out, const Scalar *value, int64_t size, int64_t count)
{
    for (int64_t i = 0; size == 4 && i < count; i++)
        ((uint32_t *)out)[i] = value->u32;
    for (int64_t i = 0; size == 8 && i < count; i++)
        ((uint64_t *)out)[i] = value->u64;
    for (int64_t i = 0; size == 2 && i < count; i++)
        ((uint16_t *)out)[i] = value->u16;
    if (size == 1)
        memset(out, value->u8, (size_t)count);
}

/* `in` points at pixel `in_x` of a row that is `width` long. */
static void extend_row(char *out, const char *in, int64_t in_x, int64_t width, int64_t size,
                       const Border *border, Range columns)
{
    Range inside = range_meet(columns, (Range){0, width});
    for (int64_t x = columns.begin; x < columns.end; x++) {
        char *to = out + (x - columns.begin) * size;
        if (x == inside.begin && !range_empty(inside)) {
            memcpy(to, in + (x - in_x) * size, (size_t)(range_length(inside) * size));
            x = inside.end - 1;
            continue;
        }
        int64_t from = border_fold(x, width, (ph_border)border->mode);
        const void *sample = from < 0 ? (const void *)&border->value : in + (from - in_x) * size;
        if (size == 4)
            memcpy(to, sample, 4);
        else
            memcpy(to, sample, (size_t)size);
    }
}

void read_bordered(char *out, const View *buffer, int64_t band, const Border *border, Range columns,
                   int64_t y)
{
    int64_t size = type_size(buffer->shape.type);
    y = border_fold(y, buffer->shape.height, (ph_border)border->mode);
    if (y < 0)
        fill(out, &border->value, size, range_length(columns));
    else
        extend_row(out, view_row(buffer, band, y), 0, buffer->shape.width, size, border, columns);
}

static void convolve(Strip *strip, int64_t index, Range columns, int64_t y)
{
    const Instruction *instruction = &strip->stage->code[index];
    const Filter *filter = stage_parameters(strip->stage, instruction);
    int32_t source = instruction->operand[0];
    int64_t height = strip->stage->grid.height;
    bool has_outside_rows = strip->stage->code[source].buffer != NONE;
    bool border_filled = false;
    for (int64_t j = 0; j < filter->height; j++) {
        int64_t row = y - filter->top + j;
        if (!has_outside_rows && (row = border_fold(row, height, (ph_border)filter->border.mode)) < 0) {
            if (!border_filled)
                fill(strip->border_row, &filter->border.value, type_size(instruction->type),
                     range_length(columns) + filter->width);
            border_filled = true;
            strip->filter_rows[j] = strip->border_row;
        } else {
            strip->filter_rows[j] = strip_at(strip, source, columns.begin - filter->left, row);
        }
    }
    strip->primitives->convolve(instruction->type, strip_at(strip, index, columns.begin, y),
                                strip->filter_rows, filter, range_length(columns));
}

static void pixel(const Strip *strip, int64_t index, Range columns, int64_t y)
{
    const Stage *stage = strip->stage;
    const Instruction *instruction = &stage->code[index];
    PixelRow row = {.op = instruction->op,
                    .result_type = instruction->type,
                    .out = strip_at(strip, index, columns.begin, y),
                    .count = columns.end - columns.begin};
    const Instruction *operand = instruction;
    for (int k = 0; k < 3 && instruction->operand[k] != NONE; k++) {
        operand = &stage->code[instruction->operand[k]];
        if (k == 1 && operand->op == OP_CONSTANT) {
            row.b_is_scalar = true;
            row.operand[k] = stage_constant(stage, operand, strip->band);
        } else {
            row.operand[k] = strip_at(strip, instruction->operand[k], columns.begin, y);
        }
    }
    strip->primitives->pixel[operand->type](&row);
}

void strip_step(Strip *strip, int64_t index, Range columns, int64_t y)
{
    const Stage *stage = strip->stage;
    const Instruction *instruction = &stage->code[index];
    if (op_is_pixel(instruction->op)) {
        pixel(strip, index, columns, y);
        return;
    }
    const View *buffer = instruction->buffer == NONE ? NULL : &strip->buffers[instruction->buffer];
    int64_t band = instruction_band(instruction, strip->band);
    int32_t operand = instruction->operand[0];
    int64_t x = columns.begin;
    int64_t count = range_length(columns);
    switch (instruction->op) {
    case OP_CONSTANT:
        if (strip->places[index].base)
            fill(strip_at(strip, index, x, y), stage_constant(stage, instruction, strip->band),
                 strip->places[index].size, count);
        break;
    case OP_EXTEND:
        if (buffer)
            read_bordered(strip_at(strip, index, x, y), buffer, band, stage_parameters(stage, instruction),
                          columns, y);
        else
            extend_row(strip_at(strip, index, x, y), strip_at(strip, operand, x, y), x, stage->grid.width,
                       strip->places[index].size, stage_parameters(stage, instruction), columns);
        break;
    case OP_CONVOLVE:
        convolve(strip, index, columns, y);
        break;
    case OP_WARP:
        strip->primitives->warp(strip_at(strip, index, x, y), buffer, band,
                                stage_parameters(stage, instruction), columns, y);
        break;
    case OP_SUMMARY:
        strip->primitives->summarise(instruction->type, &strip->summary, strip_at(strip, operand, x, y),
                                     count);
        break;
    case OP_STORE:
        strip->primitives->store(instruction->type,
                                 view_row(&strip->buffers[instruction->buffer], band, y) +
                                     x * strip->places[operand].size,
                                 strip_at(strip, operand, x, y), count);
        break;
    default: /* loads take no work, and a bank runs its own filters */
        break;
    }
}
