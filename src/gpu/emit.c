#include "gpu/emit.h"

#include <inttypes.h>

enum { WIDEST_ACCESS = 16 };

/* Every GPU has 48 KiB of shared memory for a block. */
const StageLimits emit_limits = {
    .operations = 256, .margin = 24, .tile_bytes = 46 << 10, .reduces_filters = false};

size_t emit_argument(Emitter *emitter, const void *data, size_t size)
{
    return bytes_append(&emitter->kernel->arguments, data, size) - emitter->argument_base;
}

Plane plane_of(const Task *task, const Instruction *instruction)
{
    const View *view = &task->buffers[instruction->buffer];
    int64_t offset =
        instruction_band(instruction, task->band) * view->band_pitch - view->rows.begin * view->pitch;
    return (Plane){(uintptr_t)view->data + (uint64_t)offset,
                   view->pitch,
                   (int)view->shape.width,
                   (int)view->shape.height,
                   (int)view->rows.begin,
                   (int)view->rows.end};
}

size_t emit_plane(Emitter *emitter, const Instruction *instruction)
{
    Plane plane = plane_of(emitter->task, instruction);
    return emit_argument(emitter, &plane, sizeof plane);
}

int run_for_plane(const Emitter *emitter, const Instruction *instruction)
{
    Plane plane = plane_of(emitter->task, instruction);
    return (plane.origin | (uint64_t)plane.pitch) % WIDEST_ACCESS ? 1 : emitter->run;
}

int32_t emit_declare(Emitter *emitter, int64_t index)
{
    bytes_print(emitter->text, "Wide<%s> v%d[N]; ", type_name(emitter->task->stage->code[index].type),
                emitter->names_used);
    return emitter->names[index] = emitter->names_used++;
}

/* Whether a narrow result must be cut to its type. The types of sums and products hold them. */
static bool may_wrap(const Instruction *instruction)
{
    TypeRule rule = op_table[instruction->op].rule;
    bool grows = rule == RULE_SUM || rule == RULE_DIFFERENCE || rule == RULE_PRODUCT || rule == RULE_NEGATION;
    return rule == RULE_LEFT_SHIFT || (grows && instruction->type != PH_I16);
}

static void emit_pixel_operation(Emitter *emitter, int64_t index)
{
    const Stage *stage = emitter->task->stage;
    const Instruction *instruction = &stage->code[index];
    int32_t name = emit_declare(emitter, index);
    ph_type from = instruction->type;
    bytes_print(emitter->text, "EACH { using Result = %s; ", type_name(instruction->type));
    for (int k = 0; k < 3 && instruction->operand[k] != NONE; k++) {
        from = stage->code[instruction->operand[k]].type;
        bytes_print(emitter->text, "auto %c = v%d[i]; ", 'a' + k, emitter->names[instruction->operand[k]]);
    }
    bool widens = instruction->op == OP_CAST && type_common(from, instruction->type) == instruction->type;
    const OpInfo *info = &op_table[widens ? OP_COPY : instruction->op];
    bytes_print(emitter->text, "v%d[i] = %s(%s); }\n", name,
                may_wrap(instruction) ? "Result" : "Wide<Result>",
                type_is_real(from) ? info->for_reals : info->for_integers);
}

static void emit_generator(Emitter *emitter, int64_t index)
{
    const Task *task = emitter->task;
    const Generator *generator = stage_parameters(task->stage, &task->stage->code[index]);
    bytes_print(emitter->text, "EACH v%d[i] = ", emit_declare(emitter, index));
    if (generator->kind == GENERATE_NOISE) {
        size_t seed = emit_argument(emitter, &generator->seed, sizeof generator->seed);
        bytes_print(emitter->text,
                    "noise_at(noise_row_key(ARGUMENT(u64, %zu), ARGUMENT(int, %zu), y[i]), x[i]);\n", seed,
                    emit_argument(emitter, &task->band, sizeof task->band));
    } else if (generator->kind == GENERATE_POINT) {
        int32_t point[2] = {(int32_t)generator->x,
                            generator->band == task->band ? (int32_t)generator->y : INT32_MIN};
        size_t at = emit_argument(emitter, point, sizeof point);
        bytes_print(emitter->text, "x[i] == ARGUMENT(int2, %zu).x && y[i] == ARGUMENT(int2, %zu).y;\n", at,
                    at);
    } else {
        bytes_print(emitter->text, "%c[i];\n", generator->kind == GENERATE_X ? 'x' : 'y');
    }
}

void emit_simple(Emitter *emitter, int64_t index)
{
    const Task *task = emitter->task;
    const Instruction *instruction = &task->stage->code[index];
    const char *type = type_name(instruction->type);
    if (instruction->op == OP_CONSTANT) {
        size_t value =
            emit_argument(emitter, stage_constant(task->stage, instruction, task->band), sizeof(Scalar));
        bytes_print(emitter->text, "EACH v%d[i] = ARGUMENT(%s, %zu);\n", emit_declare(emitter, index), type,
                    value);
    } else if (instruction->op == OP_LOAD) {
        size_t plane = emit_plane(emitter, instruction);
        bytes_print(emitter->text, "load<%s, %d>(v%d, ARGUMENT(Plane, %zu), x, y);\n", type,
                    run_for_plane(emitter, instruction), emit_declare(emitter, index), plane);
    } else if (instruction->op == OP_STORE) {
        bytes_print(emitter->text, "store<%s, %d>(v%d, ARGUMENT(Plane, %zu), x, y, live);\n", type,
                    run_for_plane(emitter, instruction), emitter->names[instruction->operand[0]],
                    emit_plane(emitter, instruction));
    } else if (instruction->op == OP_SUMMARY) {
        if (instruction->operand[1] != NONE)
            bytes_print(emitter->text, "EACH live[i] = live[i] && v%d[i];\n",
                        emitter->names[instruction->operand[1]]);
        bytes_print(emitter->text, "summariser.add(v%d, live);\n", emitter->names[instruction->operand[0]]);
    } else if (instruction->op == OP_GENERATE) {
        emit_generator(emitter, index);
    } else {
        emit_pixel_operation(emitter, index);
    }
}

static const Instruction *summary_of(const Stage *stage)
{
    const Instruction *last = &stage->code[stage->length - 1];
    return last->op == OP_SUMMARY ? last : NULL;
}

void emit_kernel(const Emitter *emitter, const char *header, const Bytes *body)
{
    Kernel *kernel = emitter->kernel;
    const Instruction *summary = summary_of(emitter->task->stage);
    size_t words = bytes_append(&kernel->arguments, NULL, 0) / 8;
    kernel->arguments_by_value = words * 8 <= PARAMETER_BYTES;
    bytes_print(&kernel->source, "#include \"%s\"\nstruct Arguments { u64 words[%zu]; };\n", header, words);
    bytes_print(&kernel->source, "extern \"C\" __global__ void __launch_bounds__(%" PRId64 ") stage(%s)\n{\n",
                kernel->threads,
                kernel->arguments_by_value ? "const __grid_constant__ Arguments block"
                                           : "const Arguments &__restrict__ block");
    bytes_print(&kernel->source,
                "const char *arguments = (const char *)&block;\nconst Frame &frame = ARGUMENT(Frame, 0);\n");
    if (summary)
        bytes_print(&kernel->source, "Summariser<%s> summariser;\n", type_name(summary->type));
    bytes_print(&kernel->source, "%s%s}\n", body->data, summary ? "summariser.finish(frame);\n" : "");
}

/* Sets the run so that the widest plane takes the widest access, and returns a thread's pixels. A real
 * summary needs the lanes of core/summary.h instead. */
static int choose_flat_pixels(Emitter *emitter)
{
    enum { SHORT_STAGE = 16 };
    const Stage *stage = emitter->task->stage;
    const Instruction *summary = summary_of(stage);
    if (summary && type_is_real(summary->type))
        return SUM_SEGMENT / SUM_LANES;
    int64_t narrowest = 8;
    int64_t widest = 1;
    for (int64_t i = 0; i < stage->length; i++)
        if (stage->code[i].buffer != NONE) {
            narrowest = min64(narrowest, type_size(stage->code[i].type));
            widest = max64(widest, type_size(stage->code[i].type));
        }
    int pixels = narrowest == 1 && widest < 8 && stage->length <= SHORT_STAGE ? 16 : 8;
    emitter->run = (int)min64(pixels, WIDEST_ACCESS / widest);
    return pixels;
}

/* A stage of pixel operations. A warp takes one segment of a row at a time. */
static void emit_flat(Emitter *emitter)
{
    const Task *task = emitter->task;
    const Stage *stage = task->stage;
    const int pixels = choose_flat_pixels(emitter);
    const int64_t across = divide_up(stage->grid.width, 32 * pixels);
    const int64_t segments = across * range_length(task->work->rows);
    const uint64_t counts[] = {(uint64_t)segments, (uint64_t)across, UINT64_MAX / (uint64_t)across};
    Bytes body = {0};
    emitter->text = &body;
    /* A product stands for the division, which would take longer than a short stage. */
    bytes_print(&body,
                "constexpr int N = %d, RUN = %d; const u64 *counts = &ARGUMENT(u64, %zu);\n"
                "for (u32 at = blockIdx.x * WARPS + threadIdx.x / 32; at < u32(counts[0]); at += gridDim.x * "
                "WARPS) {\n"
                "const u32 row = __umul64hi(at + 1, counts[2]), segment = at - row * u32(counts[1]);\n"
                "int x[N], y[N]; bool live[N];\n"
                "EACH { x[i] = segment * 32 * N + (i / RUN * 32 + threadIdx.x %% 32) * RUN + i %% RUN; "
                "y[i] = frame.first_row + row; live[i] = x[i] < frame.width; }\n",
                pixels, emitter->run, emit_argument(emitter, counts, sizeof counts));
    for (int64_t i = 0; i < stage->length; i++)
        emit_simple(emitter, i);
    bytes_print(&body, "}\n");
    Kernel *kernel = emitter->kernel;
    kernel->threads = 256;
    /* Each block of a summary ends in atomics on one place, so there are few of them. */
    kernel->blocks = min64(divide_up(segments, kernel->threads / 32),
                           task->multiprocessors * (summary_of(stage) ? 8 : 1024));
    emit_kernel(emitter, "summary.cuh", &body);
    emitter->text = NULL;
    bytes_free(&body);
}

Kernel emit_stage(const Task *task)
{
    const Stage *stage = task->stage;
    Kernel kernel = {0};
    Emitter emitter = {.task = task, .kernel = &kernel, .names = NEW(int32_t, stage->length), .run = 1};
    Frame frame = {.width = (int)stage->grid.width,
                   .height = (int)stage->grid.height,
                   .first_row = (int)task->work->rows.begin,
                   .end_row = (int)task->work->rows.end,
                   .summary = task->summary};
    emit_argument(&emitter, &frame, sizeof frame);
    bool tiled = false;
    for (int64_t i = 0; i < stage->length; i++)
        tiled = tiled || stage->code[i].op == OP_EXTEND || stage->code[i].op == OP_WARP;
    if (stage->fft_margin)
        emit_bank(&emitter);
    else if (tiled)
        emit_tiled(&emitter);
    else
        emit_flat(&emitter);
    free(emitter.names);
    return kernel;
}

void kernel_free(Kernel *kernel)
{
    bytes_free(&kernel->source);
    bytes_free(&kernel->arguments);
}
