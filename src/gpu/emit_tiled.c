/* A stage with filters or warps: one phase for each extension, which fills its tile in shared memory, and a
 * last one for the results. See device/tiles.cuh. */
#include "gpu/tiling.h"

#include <inttypes.h>
#include <math.h>
#include <phorus/geometry.h>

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

/* `phase` is the instruction whose margins are covered; the results have none. */
static bool in_tile(const Tiling *tiling, int64_t index, const Instruction *phase)
{
    const Instruction *tile =
        tiling->tile_of[index] == NONE ? NULL : &tiling->stage->code[tiling->tile_of[index]];
    return tile && tile->margin_x >= phase->margin_x && tile->margin_y >= phase->margin_y;
}

typedef struct {
    int64_t along_x, along_y; /* the reads that neighbours in that direction could share */
    int64_t code_size;        /* for each pixel */
    bool warps, reads_tiles;
} Demand;

static int64_t code_size_of(const Tiling *tiling, const Instruction *instruction)
{
    Op op = instruction->op;
    int64_t size = op_is_window(op) ? window_code_size(tiling, instruction)
                   : op == OP_WARP || op == OP_MOD || op_is_approximate(op) ? 48
                   : op == OP_HYPOT || op == OP_SQRT || op == OP_DIV        ? 8
                                                                            : op != OP_CONSTANT;
    return type_size(instruction->type) == 8 ? 2 * size : size;
}

/* Marks what the phase computes, given its ends. */
static Demand find_needed(const Tiling *tiling, const Instruction *phase)
{
    Demand demand = {0};
    for (int64_t i = tiling->stage->length - 1; i >= 0; i--) {
        const Instruction *instruction = &tiling->stage->code[i];
        if (!tiling->needed[i])
            continue;
        if (in_tile(tiling, i, phase)) {
            demand.reads_tiles = true;
            continue;
        }
        demand.code_size += code_size_of(tiling, instruction);
        if (op_is_window(instruction->op)) {
            const Filter *filter = stage_parameters(tiling->stage, instruction);
            demand.along_x += (int64_t)(filter->width - 1) * filter->height;
            demand.along_y += (int64_t)(filter->height - 1) * filter->width;
            demand.reads_tiles = true;
        } else {
            demand.warps = demand.warps || (instruction->op == OP_WARP &&
                                            !warp_copies_rows(stage_parameters(tiling->stage, instruction)));
            for (int k = 0; k < 3 && instruction->operand[k] != NONE; k++)
                tiling->needed[instruction->operand[k]] = true;
        }
    }
    return demand;
}

/* A larger block shares more reads and overheads, but takes more registers and longer to compile. */
static void print_pattern(Tiling *tiling, Demand demand)
{
    Emitter *emitter = tiling->emitter;
    enum { LIGHT_CODE = 48 };
    bool patches = demand.warps && !demand.reads_tiles;
    bool light = demand.code_size <= LIGHT_CODE;
    bool down = demand.along_y > demand.along_x;
    tiling->columns = patches || (down && !light) ? 1 : 4;
    tiling->rows = down || light ? 4 : 1;
    emitter->run = tiling->columns;
    if (patches)
        bytes_print(emitter->text, "{ using Phase = Patches<");
    else
        bytes_print(emitter->text, "{ using Phase = Blocks<%d, %d, ", tiling->columns, tiling->rows);
    bytes_print(emitter->text, "%" PRId64 ", %" PRId64 ">;\n", tiling->region->width, tiling->region->height);
}

static void begin_phase(Tiling *tiling, const Instruction *phase, const Tile *region)
{
    Emitter *emitter = tiling->emitter;
    tiling->region = region;
    print_pattern(tiling, find_needed(tiling, phase));
    bytes_print(emitter->text,
                "constexpr int N = Phase::N;\n#pragma unroll 1\n"
                "for (int item = threadIdx.x; item < Phase::items; item += THREADS) {\n"
                "int column[N], row[N], x[N], y[N]; bool live[N]; Phase::locate(item, column, row);\n"
                "EACH { x[i] = x0 - %" PRId64 " + column[i]; y[i] = y0 - %" PRId64 " + row[i]; "
                "live[i] = x[i] < frame.width && y[i] < frame.end_row; }\n",
                region->left, region->top);
    for (int64_t i = 0; i < tiling->stage->length; i++) {
        if (!tiling->needed[i])
            continue;
        tiling->needed[i] = false;
        if (in_tile(tiling, i, phase))
            emit_tile_read(tiling, i);
        else if (op_is_window(tiling->stage->code[i].op))
            emit_window(tiling, i);
        else if (tiling->stage->code[i].op == OP_WARP)
            emit_warp(emitter, i);
        else
            emit_simple(emitter, i);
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
    if (operand == NONE) {
        emitter->run = 4;
        bytes_print(emitter->text,
                    "read_plane<%d, %" PRId64 ", %" PRId64 ", THREADS>(tile%d, ARGUMENT(Plane, %zu), ",
                    run_for_plane(emitter, extension), tile->width, tile->height, index,
                    emit_plane(emitter, extension));
    } else {
        tiling->needed[operand] = true;
        begin_phase(tiling, extension, tile);
        bytes_print(emitter->text,
                    "write_tile<%d, %" PRId64 ">(tile%d, v%d, column, row);\n}}\nfill_border<%" PRId64
                    ", %" PRId64 ">(tile%d, frame, ",
                    tiling->columns, tile->width, index, emitter->names[operand], tile->width, tile->height,
                    index);
        tiling->tile_of[operand] = index;
    }
    bytes_print(emitter->text, "x0 - %" PRId64 ", y0 - %" PRId64 ", ", tile->left, tile->top);
    emit_border(emitter, extension);
    bytes_print(emitter->text, ");\n__syncthreads();\n");
}

static void set_culling(const Tiling *tiling, Frame *frame)
{
    const Work *work = tiling->emitter->task->work;
    frame->culled = work->culled;
    for (int axis = 0; axis < 2; axis++) {
        const double *m = axis ? &work->footprint.to_result.m[3] : work->footprint.to_result.m;
        Range wanted = axis ? work->footprint.rows : work->footprint.columns;
        double half_width = (double)(tiling->results.width - 1) / 2;
        double half_height = (double)(tiling->results.height - 1) / 2;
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
    Tiling tiling = {.emitter = emitter,
                     .stage = stage,
                     .tiles = NEW(Tile, stage->length),
                     .tile_of = NEW(int32_t, stage->length),
                     .needed = NEW(bool, stage->length)};
    kernel->shared_bytes = tiling_lay_out(&tiling);
    kernel->threads = min64(tiling.results.width * tiling.results.height / 4, 256);
    kernel->blocks = divide_up(stage->grid.width, tiling.results.width) *
                     divide_up(range_length(emitter->task->work->rows), tiling.results.height);
    set_culling(&tiling, (Frame *)kernel->arguments.data);
    Bytes body = {0};
    emitter->text = &body;
    bytes_print(&body, "constexpr int THREADS = %" PRId64 ";\n", kernel->threads);
    bytes_print(&body,
                "const int across = (frame.width - 1) / %" PRId64 " + 1;\n"
                "const int x0 = blockIdx.x %% across * %" PRId64
                ", y0 = frame.first_row + blockIdx.x / across * %" PRId64 ";\n"
                "if (tile_is_culled(frame, x0, y0)) return;\n",
                tiling.results.width, tiling.results.width, tiling.results.height);
    for (int64_t i = 0; i < stage->length; i++)
        tiling.tile_of[i] = NONE;
    for (int32_t i = 0; i < stage->length; i++)
        if (stage->code[i].op == OP_EXTEND && tiling.tiles[i].offset != NONE)
            emit_extension(&tiling, i);
    for (int64_t i = 0; i < stage->length; i++)
        tiling.needed[i] = stage->code[i].op == OP_STORE || stage->code[i].op == OP_SUMMARY;
    begin_phase(&tiling, &(Instruction){.op = OP_STORE}, &tiling.results);
    bytes_print(&body, "}}\n");
    emit_kernel(emitter, "tiles.cuh", &body);
    emitter->text = NULL;
    bytes_free(&body);
    free(tiling.tiles);
    free(tiling.tile_of);
    free(tiling.needed);
}
