#include "gpu/emit_routine.h"

#include <ctype.h>
#include <inttypes.h>
#include <phorus/kernel_definition.h>
#include <stdio.h>
#include <string.h>

enum { NAMED_TYPES = 4 };

/* The start of the arguments. The source below declares the same. */
typedef struct {
    ph_kernel_call call;
    int tile_width, tile_height, first_row, end_row;
    unsigned across, tiles;
} Grid;

static void print_types(Bytes *source, const char *prefix, const Instruction *code, int64_t count)
{
    for (int64_t k = 0; k < NAMED_TYPES; k++)
        bytes_print(source, "using %s%" PRId64 " = %s;\n", prefix, k,
                    type_name(k < count ? code[k].type : PH_U8));
}

static void print_user_runner(Bytes *source, const ph_kernel_definition *definition, int inputs)
{
    int widest = 0;
    bool given = false;
    for (const ph_kernel_slot *slot = definition->slots; slot < definition->slots + inputs; slot++) {
        widest = slot->detail > widest ? slot->detail : widest;
        given = given || slot->detail == SLOT_RADIUS_GIVEN;
    }
    bytes_print(source,
                "enum { INPUTS = %d, SLOTS = %d, PER_BAND = %d, WIDEST_RADIUS = %d, RADIUS_IS_GIVEN = %d };\n"
                "#include \"gpu/routines/user.cuh\"\n",
                inputs, definition->slot_count, definition->per_band, widest, given);
}

/* Last, and in a namespace, so that the user's names and macros may be ours too. */
static void print_user_kernel(Bytes *source, const ph_kernel_definition *definition)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    bytes_print(source, "#undef INLINE\n#undef UNROLL\n#undef EACH\n#undef ARGUMENT\n#undef REAL\n#undef "
                        "SHARED\n#undef ROW\nnamespace ph_user {\n");
    for (int slot = 0; slot < definition->slot_count; slot++)
        bytes_print(source, "enum { ph_slot_%s = %d };\n", definition->slots[slot].name, slot);
    size_t start = source->size;
    bytes_print(source, "#line 1 \"%s\"\n%s}\n", definition->name, definition->source);
    for (char *mark = source->data + start; (mark = strstr(mark, byte_order_mark));)
        memset(mark, ' ', strlen(byte_order_mark));
}

static void print_source(Kernel *kernel, const Stage *stage, size_t images, size_t parameters)
{
    const Launch *launch = stage_launch(stage);
    Bytes *source = &kernel->source;
    const char *function = stage->routine->source ? "ph_kernel_run" : strchr(launch->name, '.') + 1;
    bytes_print(source, "#include \"common.cuh\"\nenum { THREADS = %" PRId64 ", VARIANT = %d };\n",
                kernel->threads, launch->variant);
    print_types(source, "In", stage->code, launch->inputs);
    print_types(source, "Out", stage->code + launch->inputs, launch->outputs);
    bytes_print(source, "#include \"gpu/routines/common.cuh\"\n");
    if (stage->routine->source)
        print_user_runner(source, stage->routine->definition, launch->inputs);
    else
        bytes_print(source, "#include \"gpu/routines/%.*s.cuh\"\n", (int)(function - 1 - launch->name),
                    launch->name);

    /* By address, the size need not be in the source, so that tables of any length share a kernel. */
    bytes_print(
        source,
        "struct PhGrid { Call call; int width, height, first_row, end_row; u32 across, tiles; };\n"
        "struct PhArguments { u64 words[%zu]; };\n"
        "extern \"C\" __global__ void __launch_bounds__(THREADS) %s(%s)\n{\n"
        "const char *arguments = (const char *)&block;\nconst PhGrid &grid = ARGUMENT(PhGrid, 0);\n"
        "Call call = grid.call;\ncall.inputs = &ARGUMENT(Image, %zu);\n"
        "call.outputs = call.inputs + %d;\ncall.parameters = arguments + %zu;\n"
        "const u32 tile = blockIdx.x %% grid.tiles;\n"
        "const int x = tile %% grid.across * grid.width, y = grid.first_row + tile / grid.across * "
        "grid.height;\n"
        "%s(call, Tile{x, y, x + min(grid.width, call.width - x), y + min(grid.height, grid.end_row - y), "
        "int(blockIdx.x / grid.tiles)});\n}\n",
        kernel->arguments_by_value ? kernel->arguments.size / 8 : 1, kernel->entry,
        kernel->arguments_by_value ? "const __grid_constant__ PhArguments block"
                                   : "const PhArguments &__restrict__ block",
        images, launch->inputs, parameters, function);
    if (stage->routine->source)
        print_user_kernel(source, stage->routine->definition);
}

Kernel emit_routine(const Task *task, int phase)
{
    const Stage *stage = task->stage;
    const Launch *launch = stage_launch(stage);
    Range rows = task->work->rows;
    TileSize size = launch->gpu_tile[phase];
    int64_t across = divide_up(launch->width, size.width);
    int64_t tiles = across * divide_up(range_length(rows), size.height);
    Kernel kernel = {.blocks = tiles * launch->bands,
                     .threads = launch->gpu_threads ? launch->gpu_threads : 256,
                     .shared_bytes = launch->gpu_shared};
    Grid grid = {routine_call(launch), size.width,       size.height,    (int)rows.begin,
                 (int)rows.end,        (unsigned)across, (unsigned)tiles};
    grid.call.phase = phase;
    snprintf(kernel.entry, sizeof kernel.entry, "ph_of_%s", launch->name);
    for (char *letter = kernel.entry; *letter; letter++)
        if (!isascii(*letter) || !isalnum(*letter))
            *letter = '_';
    bytes_append(&kernel.arguments, &grid, sizeof grid);

    ph_kernel_image *images = stage_images(stage, task->buffers);
    size_t images_at = bytes_append(&kernel.arguments, images, (size_t)stage->length * sizeof *images);
    free(images);
    size_t parameters_at =
        bytes_append(&kernel.arguments, launch_parameters(launch), (size_t)launch->parameter_bytes);
    size_t used = bytes_append(&kernel.arguments, NULL, 0);
    bytes_append(&kernel.arguments, NULL, (size_t)round_up((int64_t)used, 1024) - used);
    kernel.arguments_by_value = kernel.arguments.size <= PARAMETER_BYTES;
    print_source(&kernel, stage, images_at, parameters_at);
    return kernel;
}

Kernel emit_algebra(const char *family, ph_type type)
{
    Kernel kernel = {0};
    bytes_print(&kernel.source,
                "#include \"common.cuh\"\nusing Real = %s;\n#include \"gpu/algebra/%s.cuh\"\n",
                type_name(type), family);
    return kernel;
}
