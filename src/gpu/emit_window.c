/* The operations that read a tile. See device/windows.cuh and device/elements.cuh. */
#include "gpu/tiling.h"

#include <inttypes.h>

/* Beyond these, members come from a table, since unrolled code would take too many registers. */
enum {
    MOST_LISTED = 256,
    MOST_LISTED_FOR_TWO_PASSES = 81,
    LARGEST_LISTED_WINDOW = 512,
    MOST_UNROLLED_TAPS = 128
};

static bool has_tile(const Tiling *tiling, const Instruction *instruction)
{
    return tiling->tiles[instruction->operand[0]].offset != NONE;
}

static bool is_listed(const Tiling *tiling, const Instruction *instruction)
{
    const Element *element = stage_parameters(tiling->stage, instruction);
    bool two_passes = instruction->op == OP_RANK || instruction->op == OP_WINDOW_VARIANCE;
    return has_tile(tiling, instruction) &&
           element->count <= (two_passes ? MOST_LISTED_FOR_TWO_PASSES : MOST_LISTED) &&
           (int64_t)element->filter.width * element->filter.height <= LARGEST_LISTED_WINDOW;
}

int64_t window_code_size(const Tiling *tiling, const Instruction *instruction)
{
    enum { A_LOOP = 1000 }; /* which gains nothing from more pixels a thread */
    const Element *element = stage_parameters(tiling->stage, instruction);
    if (instruction->op == OP_CONVOLVE) {
        int64_t taps = (int64_t)element->filter.width * element->filter.height;
        return has_tile(tiling, instruction) && taps <= MOST_UNROLLED_TAPS ? taps : A_LOOP;
    }
    if (!is_listed(tiling, instruction) || instruction->op == OP_WINDOW_VARIANCE)
        return A_LOOP;
    if (instruction->op == OP_RANK)
        return element_median_side(element) == 3 ? 20 : A_LOOP;
    return element->count;
}

void emit_border(Emitter *emitter, const Instruction *instruction)
{
    const Border *border = stage_parameters(emitter->task->stage, instruction);
    bytes_print(emitter->text, "%d, ARGUMENT(%s, %zu)", (int)border->mode, type_name(instruction->type),
                emit_argument(emitter, &border->value, sizeof border->value));
}

static void print_tile_window(const Tiling *tiling, int32_t extension, int64_t left, int64_t top)
{
    const Tile *tile = &tiling->tiles[extension];
    int64_t dx = tile->left - tiling->region->left - left;
    int64_t dy = tile->top - tiling->region->top - top;
    int64_t skew = dx & (tiling->columns - 1);
    bytes_print(tiling->emitter->text,
                "TileWindow<%s, %d, %" PRId64 ", %" PRId64 ">{tile%d + row[0] * %" PRId64
                " + column[0] + %" PRId64 "}",
                type_name(tiling->stage->code[extension].type), tiling->columns, tile->width, skew, extension,
                tile->width, dy * tile->width + dx - skew);
}

static void print_window(const Tiling *tiling, const Instruction *instruction)
{
    Emitter *emitter = tiling->emitter;
    const Filter *filter = stage_parameters(tiling->stage, instruction);
    if (has_tile(tiling, instruction)) {
        print_tile_window(tiling, instruction->operand[0], filter->left, filter->top);
        return;
    }
    bytes_print(emitter->text, "PlaneWindow<%s, %d>{ARGUMENT(Plane, %zu), x[0] - %d, y[0] - %d, %d, %d, ",
                type_name(instruction->type), tiling->columns,
                emit_plane(emitter, &tiling->stage->code[instruction->operand[0]]), filter->left, filter->top,
                filter->width + tiling->columns - 1, filter->height + tiling->rows - 1);
    emit_border(emitter, instruction);
    bytes_print(emitter->text, "}");
}

void emit_tile_read(const Tiling *tiling, int64_t index)
{
    Emitter *emitter = tiling->emitter;
    bytes_print(emitter->text, "copy_pixels(v%d, ", emit_declare(emitter, index));
    print_tile_window(tiling, tiling->tile_of[index], 0, 0);
    bytes_print(emitter->text, ");\n");
}

/* Declares `window`, `members`, and the `table` of members if the code reads one. */
static void print_element(const Tiling *tiling, const Instruction *instruction)
{
    Emitter *emitter = tiling->emitter;
    const Element *element = stage_parameters(tiling->stage, instruction);
    const Member *members = element_members(element);
    const int32_t width = element->filter.width;
    const bool listed = is_listed(tiling, instruction);
    if (!listed || element->has_heights)
        bytes_print(emitter->text, "const Member *table = &ARGUMENT(Member, %zu);\n",
                    emit_argument(emitter, members, (size_t)element->count * sizeof *members));
    if (!listed) {
        bytes_print(emitter->text, "TabledMembers members{table, %d}; const auto window = (", element->count);
    } else {
        bytes_print(emitter->text, "ListedMembers<%d", width);
        for (int32_t m = 0; m < element->count; m++)
            bytes_print(emitter->text, ", %d", members[m].y * width + members[m].x);
        bytes_print(emitter->text, "> members; const auto window = hold<%d, %d, N>(", width,
                    element->filter.height);
    }
    print_window(tiling, instruction);
    bytes_print(emitter->text, ");\n");
}

static void emit_over_element(const Tiling *tiling, const Instruction *instruction, int32_t name)
{
    Emitter *emitter = tiling->emitter;
    const Element *element = stage_parameters(tiling->stage, instruction);
    const Op op = instruction->op;
    bytes_print(emitter->text, "{ ");
    print_element(tiling, instruction);
    if (op == OP_RANK && element_median_side(element))
        bytes_print(emitter->text, "median<%d>(v%d, window", element_median_side(element), name);
    else if (op == OP_RANK)
        bytes_print(emitter->text, "rank<%s, %d>(v%d, window, members, ARGUMENT(f64, %zu)",
                    type_name(instruction->type), element->skips_nodata, name,
                    emit_argument(emitter, &element->percent, sizeof element->percent));
    else if (op == OP_WINDOW_VARIANCE)
        bytes_print(emitter->text, "variance<%d>(v%d, window, members", element->skips_nodata, name);
    else
        bytes_print(emitter->text, "fold_members<%s>(v%d, window, members, %s",
                    op == OP_ERODE    ? "ERODE"
                    : op == OP_DILATE ? "DILATE"
                                      : "WINDOW_SUM",
                    name, element->has_heights ? "table" : "nullptr");
    bytes_print(emitter->text, "); }\n");
}

void emit_window(const Tiling *tiling, int64_t index)
{
    Emitter *emitter = tiling->emitter;
    const Instruction *instruction = &tiling->stage->code[index];
    const Filter *filter = stage_parameters(tiling->stage, instruction);
    int32_t name = emit_declare(emitter, index);
    if (instruction->op != OP_CONVOLVE) {
        emit_over_element(tiling, instruction, name);
        return;
    }
    size_t bytes = (size_t)((int64_t)filter->width * filter->height * type_size(instruction->type));
    bytes_print(emitter->text, "convolve<%d, %d>(v%d, &ARGUMENT(%s, %zu), ", filter->width, filter->height,
                name, type_name(instruction->type), emit_argument(emitter, filter_taps(filter), bytes));
    print_window(tiling, instruction);
    bytes_print(emitter->text, ");\n");
}
