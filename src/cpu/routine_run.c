#include "cpu/routine_run.h"

#include "core/pages.h"
#include "core/progress.h"
#include "cpu/excerpt.h"
#include "cpu/team.h"

#include <omp.h>
#include <stdatomic.h>

/* A thread combines into a copy of its own, unless that is too large to stay in cache. */
enum { LARGEST_PRIVATE_COPY = 2 << 20 };

static bool is_private(const Yield *yield)
{
    return yield->combine && shape_bytes(yield_shape(yield)) <= LARGEST_PRIVATE_COPY;
}

static int64_t bytes_for_a_thread(const Launch *launch)
{
    int64_t bytes = round_up(launch->cpu_scratch, 64);
    for (const Yield *yield = launch_yields(launch); yield < launch_yields(launch) + launch->outputs; yield++)
        bytes += is_private(yield) ? shape_bytes(yield_shape(yield)) : 0;
    return bytes;
}

/* A routine that turns its source takes tiles of any size. */
static void run_tiles(const Stage *stage, ph_kernel_function *function, const ph_kernel_call *call,
                      const View *buffers, Range rows, atomic_int_fast64_t *next_job)
{
    bool excerpted = stage_wants_excerpts(stage, buffers);
    TileSize size = excerpted ? (TileSize){EXCERPT_SIDE, EXCERPT_SIDE} : stage_launch(stage)->cpu_tile;
    int64_t across = divide_up(stage->grid.width, size.width);
    int64_t tiles = across * divide_up(range_length(rows), size.height);
    double rows_a_tile = (double)range_length(rows) / (double)(tiles * stage->grid.bands);
    for (int64_t job = 0; tiles && (job = (*next_job)++) < tiles * stage->grid.bands;) {
        int64_t x = job % across * size.width;
        int64_t y = rows.begin + job % tiles / across * size.height;
        Area piece = {{x, min64(x + size.width, stage->grid.width)}, {y, min64(y + size.height, rows.end)}};
        Excerpts excerpts = excerpted ? excerpts_take(stage, buffers, job / tiles, piece) : (Excerpts){0};
        if (excerpted)
            *(ph_kernel_image *)call->inputs = view_as_image(&excerpts.buffers[stage->code->buffer]);
        function(call, (ph_kernel_tile){(int)x, (int)y, (int)piece.columns.end, (int)piece.rows.end,
                                        (int)(job / tiles)});
        excerpts_free(&excerpts);
        progress_advance(rows_a_tile);
    }
}

static void run_thread(const Stage *stage, ph_kernel_function *function, Range rows, const View *buffers,
                       char *memory, atomic_int_fast64_t *next_job)
{
    const Launch *launch = stage_launch(stage);
    const Yield *yields = launch_yields(launch);
    ph_kernel_image *images = stage_images(stage, buffers);
    ph_kernel_image *outputs = images + launch->inputs;
    View *copies = NEW(View, launch->outputs);
    char *next = memory + round_up(launch->cpu_scratch, 64);
    for (int k = 0; k < launch->outputs; k++) {
        if (!is_private(&yields[k]))
            continue;
        Shape shape = yield_shape(&yields[k]);
        copies[k] = view_packed(next, shape, (Range){0, shape.height});
        combine_start((Combine)yields[k].combine, shape.type, next,
                      shape_bytes(shape) / type_size(shape.type));
        outputs[k] = view_as_image(&copies[k]);
        next += shape_bytes(shape);
    }
    ph_kernel_call call = routine_call(launch);
    call.inputs = images;
    call.outputs = outputs;
    call.parameters = launch_parameters(launch);
    call.scratch = memory;
    run_tiles(stage, function, &call, buffers, rows, next_job);
    for (int k = 0; k < launch->outputs; k++) {
        const View *whole = &buffers[stage->code[launch->inputs + k].buffer];
        Shape shape = copies[k].shape;
#pragma omp critical(phorus_combine)
        for (int64_t band = 0; copies[k].data && band < shape.bands; band++)
            combine_samples((Combine)yields[k].combine, shape.type, view_row(whole, band, 0),
                            view_row(&copies[k], band, 0), copies[k].band_pitch / type_size(shape.type));
    }
    free(copies);
    free(images);
}

bool routine_run(const Stage *stage, Range rows, const View *buffers, int simd_level, int64_t threads,
                 Fault *fault)
{
    const Launch *launch = stage_launch(stage);
    threads = min64(threads, divide_up(launch->width, launch->cpu_tile.width) *
                                 divide_up(range_length(rows), launch->cpu_tile.height) * launch->bands);
    int64_t each = bytes_for_a_thread(launch);
    char *memory = pages_allocate((size_t)(each * threads), fault);
    if (!memory)
        return false;
    atomic_int_fast64_t next_job = 0;
#pragma omp parallel num_threads(team_for(threads))
    if (omp_get_thread_num() < threads)
        run_thread(stage, stage->routine->cpu[simd_level], rows, buffers,
                   memory + each * omp_get_thread_num(), &next_job);
    pages_release(memory);
    return true;
}
