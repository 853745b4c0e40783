/* A stage with filters or warps: one phase for each extension, which fills its tile in shared memory, and a
 * last one for the results. See device/tiles.cuh. */
#include "gpu/emit.h"

#include <inttypes.h>
#include <math.h>
#include <phorus/geometry.h>

typedef struct {
    int64_t width, height, pitch;
    int64_t offset; /* in shared memory; NONE if filters read the plane instead */
} Tile;

typedef struct {
    Emitter *emitter;
    const Stage *stage;
    int64_t width, height; /* of the results' tile */
    Tile *tiles;           /* by instruction */
    int32_t *tile_of;      /* by instruction: a finished extension that holds its values, or NONE */
    bool *needed;
} Tiling;

/* Extensions of buffers go last, and without if need be: the planner has left room for the others. */
static int64_t lay_out(Tiling *tiling, int64_t room)
{
    int64_t bytes = 0;
    for (int of_buffers = 0; of_buffers < 2; of_buffers++)
        for (int64_t i = 0; i < tiling->stage->length; i++) {
            const Instruction *instruction = &tiling->stage->code[i];
            if (instruction->op != OP_EXTEND || (instruction->buffer != NONE) != of_buffers)
                continue;
            Tile *tile = &tiling->tiles[i];
            tile->width = tiling->width + 2 * (int64_t)instruction->margin_x;
            tile->height = tiling->height + 2 * (int64_t)instruction->margin_y;
            tile->pitch = tile->width | 1;
            /* Threads that round a region up to whole groups of four read a little past the last row. */
            int64_t size =
                round_up(((tile->height + 3) * tile->pitch + 3) * type_size(instruction->type), 16);
            tile->offset = of_buffers && bytes + size > room ? NONE : bytes;
            bytes += tile->offset == NONE ? 0 : size;
        }
    return bytes;
}

static void choose_tile(Tiling *tiling)
{
    static const int64_t sizes[][2] = {
        {64, 64}, {64, 32}, {32, 32}, {SMALLEST_TILE_WIDTH, SMALLEST_TILE_HEIGHT}};
    int64_t limit = tiling->emitter->task->shared_limit;
    /* With two blocks or more on a multiprocessor, one computes while another waits at a barrier. */
    for (int64_t blocks = 2; blocks >= 1; blocks--)
        for (int i = 0; i < COUNT_OF(sizes); i++) {
            tiling->width = sizes[i][0];
            tiling->height = sizes[i][1];
            if (lay_out(tiling, INT64_MAX) <= limit / blocks - 1024)
                return;
        }
}

static void print_border(Emitter *emitter, const Instruction *instruction)
{
    const Border *border = stage_parameters(emitter->task->stage, instruction);
    bytes_print(emitter->text, "%d, ARGUMENT(%s, %zu)", (int)border->mode, type_name(instruction->type),
                emit_argument(emitter, &border->value, sizeof border->value));
}

/* `region` is the instruction whose margins the phase covers; the results have none. */
static void print_tile_pixel(const Tiling *tiling, int32_t extension, const Instruction *region, int64_t dx,
                             int64_t dy)
{
    const Instruction *source = &tiling->stage->code[extension];
    bytes_print(tiling->emitter->text, "tile%d[(row[i] + %" PRId64 ") * %" PRId64 " + column[i] + %" PRId64,
                extension, source->margin_y - region->margin_y + dy, tiling->tiles[extension].pitch,
                source->margin_x - region->margin_x + dx);
}

static void emit_convolution(const Tiling *tiling, int64_t index, const Instruction *region)
{
    Emitter *emitter = tiling->emitter;
    const Instruction *instruction = &tiling->stage->code[index];
    const Filter *filter = stage_parameters(tiling->stage, instruction);
    const char *type = type_name(instruction->type);
    int32_t source = instruction->operand[0];
    size_t taps =
        emit_argument(emitter, filter_taps(filter),
                      (size_t)((int64_t)filter->width * filter->height * type_size(instruction->type)));
    int32_t name = emit_declare(emitter, index);
    if (tiling->tiles[source].offset == NONE) {
        bytes_print(emitter->text,
                    "EACH v%d[i] = convolve_from_plane(ARGUMENT(Plane, %zu), x[i] - %d, y[i] - %d, "
                    "&ARGUMENT(%s, %zu), %d, %d, ",
                    name, emit_plane(emitter, &tiling->stage->code[source]), filter->left, filter->top, type,
                    taps, filter->width, filter->height);
        print_border(emitter, instruction);
        bytes_print(emitter->text, ");\n");
        return;
    }
    bytes_print(emitter->text,
                "convolve<%d, %d>(v%d, &ARGUMENT(%s, %zu), [&](int i, int dx, int dy) { return ",
                filter->width, filter->height, name, type, taps);
    print_tile_pixel(tiling, source, region, -filter->left, -filter->top);
    bytes_print(emitter->text, " + dy * %" PRId64 " + dx]; });\n", tiling->tiles[source].pitch);
}

static void emit_warp(Emitter *emitter, int64_t index)
{
    const Instruction *instruction = &emitter->task->stage->code[index];
    const Warp *warp = stage_parameters(emitter->task->stage, instruction);
    size_t plane = emit_plane(emitter, instruction);
    const double *m = warp->to_source.m;
    const char *stored = type_name(emitter->task->buffers[instruction->buffer].shape.type);
    int32_t name = emit_declare(emitter, index);
    if (warp_copies_rows(warp))
        bytes_print(
            emitter->text, "shift_pixels(v%d, ARGUMENT(Plane, %zu), ARGUMENT(Shift, %zu), ", name, plane,
            emit_argument(emitter, (int[]){(int)m[0], (int)m[2], (int)m[4], (int)m[5]}, 4 * sizeof(int)));
    else
        bytes_print(emitter->text, "warp<%d>(v%d, ARGUMENT(Plane, %zu), ARGUMENT(Affine, %zu), ",
                    (int)warp->interpolation, name, plane, emit_argument(emitter, m, sizeof warp->to_source));
    bytes_print(emitter->text, "x, y, %d, ARGUMENT(%s, %zu));\n", (int)warp->border.mode, stored,
                emit_argument(emitter, &warp->border.value, sizeof warp->border.value));
}

static bool in_tile(const Tiling *tiling, int64_t index, const Instruction *region)
{
    const Instruction *tile =
        tiling->tile_of[index] == NONE ? NULL : &tiling->stage->code[tiling->tile_of[index]];
    return tile && tile->margin_x >= region->margin_x && tile->margin_y >= region->margin_y;
}

/* Marks what the phase computes, given its ends, and returns the pattern that suits it. */
static const char *find_needed(const Tiling *tiling, const Instruction *region)
{
    int64_t along_x = 0;
    int64_t along_y = 0;
    bool warps = false;
    bool reads_tiles = false;
    for (int64_t i = tiling->stage->length - 1; i >= 0; i--) {
        const Instruction *instruction = &tiling->stage->code[i];
        if (!tiling->needed[i])
            continue;
        if (in_tile(tiling, i, region)) {
            reads_tiles = true;
        } else if (instruction->op == OP_CONVOLVE) {
            const Filter *filter = stage_parameters(tiling->stage, instruction);
            along_x += (int64_t)(filter->width - 1) * filter->height;
            along_y += (int64_t)(filter->height - 1) * filter->width;
            reads_tiles = true;
        } else {
            warps = warps || (instruction->op == OP_WARP &&
                              !warp_copies_rows(stage_parameters(tiling->stage, instruction)));
            for (int k = 0; k < 3 && instruction->operand[k] != NONE; k++)
                tiling->needed[instruction->operand[k]] = true;
        }
    }
    return warps && !reads_tiles ? "PATCHES" : along_x > along_y ? "ACROSS" : "DOWN";
}

static void begin_phase(const Tiling *tiling, const Instruction *region)
{
    Emitter *emitter = tiling->emitter;
    int64_t width = tiling->width + 2 * (int64_t)region->margin_x;
    int64_t height = tiling->height + 2 * (int64_t)region->margin_y;
    bytes_print(emitter->text,
                "{ using Phase = Region<%s, %" PRId64 ", %" PRId64 ">;\n"
                "for (int item = threadIdx.x; item < Phase::items; item += blockDim.x) {\n"
                "int column[N], row[N], x[N], y[N]; bool live[N]; Phase::locate(item, column, row);\n"
                "EACH { x[i] = x0 - %d + column[i]; y[i] = y0 - %d + row[i]; "
                "live[i] = column[i] < %" PRId64 " && row[i] < %" PRId64 "; }\n",
                find_needed(tiling, region), width, height, region->margin_x, region->margin_y, width,
                height);
    if (region->op == OP_STORE)
        bytes_print(emitter->text, "EACH live[i] = live[i] && x[i] < frame.width && y[i] < frame.end_row;\n");
    for (int64_t i = 0; i < tiling->stage->length; i++) {
        if (!tiling->needed[i])
            continue;
        tiling->needed[i] = false;
        if (in_tile(tiling, i, region)) {
            bytes_print(emitter->text, "EACH v%d[i] = ", emit_declare(emitter, i));
            print_tile_pixel(tiling, tiling->tile_of[i], region, 0, 0);
            bytes_print(emitter->text, "];\n");
        } else if (tiling->stage->code[i].op == OP_CONVOLVE) {
            emit_convolution(tiling, i, region);
        } else if (tiling->stage->code[i].op == OP_WARP) {
            emit_warp(emitter, i);
        } else {
            emit_simple(emitter, i);
        }
    }
}

static void emit_extension(Tiling *tiling, int32_t index)
{
    Emitter *emitter = tiling->emitter;
    const Instruction *extension = &tiling->stage->code[index];
    const Tile *tile = &tiling->tiles[index];
    int32_t operand = extension->operand[0];
    bytes_print(emitter->text, "auto *tile%d = (%s *)(shared + %" PRId64 ");\n", index,
                type_name(extension->type), tile->offset);
    if (operand != NONE)
        tiling->needed[operand] = true;
    begin_phase(tiling, extension);
    bytes_print(emitter->text, "EACH if (live[i]) ");
    print_tile_pixel(tiling, index, extension, 0, 0);
    if (operand == NONE) {
        bytes_print(emitter->text, "] = sample(ARGUMENT(Plane, %zu), x[i], y[i], ",
                    emit_plane(emitter, extension));
        print_border(emitter, extension);
        bytes_print(emitter->text, ");\n}}\n__syncthreads();\n");
        return;
    }
    bytes_print(emitter->text,
                "] = v%d[i];\n}}\nfill_border<%" PRId64 ", %" PRId64 ", %" PRId64
                ">(tile%d, frame, x0 - %d, y0 - %d, ",
                emitter->names[operand], tile->width, tile->height, tile->pitch, index, extension->margin_x,
                extension->margin_y);
    print_border(emitter, extension);
    bytes_print(emitter->text, ");\n__syncthreads();\n");
    tiling->tile_of[operand] = index;
}

static void set_culling(const Tiling *tiling, Frame *frame)
{
    const Work *work = tiling->emitter->task->work;
    frame->culled = work->culled;
    for (int axis = 0; axis < 2; axis++) {
        const double *m = axis ? &work->footprint.to_result.m[3] : work->footprint.to_result.m;
        Range wanted = axis ? work->footprint.rows : work->footprint.columns;
        double half_width = (double)(tiling->width - 1) / 2;
        double half_height = (double)(tiling->height - 1) / 2;
        double to_centre = m[0] * half_width + m[1] * half_height + m[2];
        double slack = fabs(m[0]) * (half_width + WARP_SLACK) + fabs(m[1]) * (half_height + WARP_SLACK);
        frame->along_x[axis] = m[0];
        frame->along_y[axis] = m[1];
        frame->low[axis] = (double)wanted.begin - slack - to_centre;
        frame->high[axis] = (double)(wanted.end - 1) + slack - to_centre;
    }
}

void emit_tiled(Emitter *emitter)
{
    const Stage *stage = emitter->task->stage;
    Kernel *kernel = emitter->kernel;
    Tiling tiling = {emitter,
                     stage,
                     0,
                     0,
                     NEW(Tile, stage->length),
                     NEW(int32_t, stage->length),
                     NEW(bool, stage->length)};
    choose_tile(&tiling);
    kernel->shared_bytes = lay_out(&tiling, emitter->task->shared_limit);
    kernel->threads = min64(tiling.width * tiling.height / 4, 256);
    kernel->blocks = divide_up(stage->grid.width, tiling.width) *
                     divide_up(range_length(emitter->task->work->rows), tiling.height);
    set_culling(&tiling, (Frame *)kernel->arguments.data);
    Bytes body = {0};
    emitter->text = &body;
    bytes_print(&body,
                "const int across = (frame.width - 1) / %" PRId64 " + 1;\n"
                "const int x0 = blockIdx.x %% across * %" PRId64
                ", y0 = frame.first_row + blockIdx.x / across * %" PRId64 ";\n"
                "if (tile_is_culled(frame, x0, y0)) return;\n",
                tiling.width, tiling.width, tiling.height);
    for (int64_t i = 0; i < stage->length; i++)
        tiling.tile_of[i] = NONE;
    for (int32_t i = 0; i < stage->length; i++)
        if (stage->code[i].op == OP_EXTEND && tiling.tiles[i].offset != NONE)
            emit_extension(&tiling, i);
    for (int64_t i = 0; i < stage->length; i++)
        tiling.needed[i] = stage->code[i].op == OP_STORE;
    begin_phase(&tiling, &(Instruction){.op = OP_STORE});
    bytes_print(&body, "}}\n");
    emit_kernel(kernel, "tiles.cuh", &body);
    emitter->text = NULL;
    bytes_free(&body);
    free(tiling.tiles);
    free(tiling.tile_of);
    free(tiling.needed);
}
