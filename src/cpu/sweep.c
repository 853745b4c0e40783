#include "cpu/sweep.h"

#include <omp.h>

/* Strips start on a summary's segments. Filters and warps read many rows at once, so theirs are narrow. */
enum { NARROW_STRIP = SUM_SEGMENT, WIDE_STRIP = 4 * SUM_SEGMENT };

/* Less work than this, in instructions times pixels, is not worth waking a thread for. */
enum { WORK_FOR_A_THREAD = 1 << 16 };

/* Each value runs ahead of the results by its margin, so the rows that a filter reads are always there. */
static void sweep(Strip *strip, const Work *work, Range rows)
{
    const Stage *stage = strip->stage;
    for (int64_t result_row = rows.begin - 2 * strip->layout->margin_y; result_row < rows.end; result_row++) {
        const Instruction *previous = NULL;
        Range columns = {0, 0};
        for (int64_t i = 0; i < stage->length; i++) {
            const Instruction *instruction = &stage->code[i];
            int64_t y = result_row + instruction->margin_y;
            bool extends = instruction->op == OP_EXTEND;
            bool outside = y < 0 || y >= stage->grid.height;
            if (y < rows.begin - instruction->margin_y ||
                (outside && !(extends && instruction->buffer != NONE)))
                continue;
            if (!previous || previous->margin_x != instruction->margin_x ||
                previous->margin_y != instruction->margin_y) {
                columns = range_grow(strip->columns, instruction->margin_x);
                if (work->culled)
                    columns = footprint_columns(&work->footprint, columns, (Range){y, y + 1},
                                                instruction->margin_x, instruction->margin_y);
                previous = instruction;
            }
            Range wanted = extends ? columns : range_meet(columns, (Range){0, stage->grid.width});
            if (!range_empty(wanted))
                strip_step(strip, i, wanted, y);
        }
    }
}

static int64_t strip_width_for(const Stage *stage)
{
    for (int64_t i = 0; i < stage->length; i++)
        if (stage->code[i].op == OP_WARP || stage->code[i].margin_y > 2)
            return NARROW_STRIP;
    return WIDE_STRIP;
}

/* Enough pieces to balance the threads, but tall enough to outweigh the rows that margins repeat. */
static int64_t piece_height(int64_t rows, int64_t strips, int64_t threads, int64_t margin_y)
{
    int64_t balanced = divide_up(rows, divide_up(threads == 1 ? 1 : 8 * threads, strips));
    int64_t one_each = divide_up(rows, divide_up(threads, strips));
    return min64(min64(max64(balanced, 24 * margin_y), one_each), max64(32, 48 * margin_y));
}

bool sweep_run(const Cpu *cpu, const Stage *stage, const Work *work, const View *buffers, Summary *summaries,
               Fault *fault)
{
    Shape grid = stage->grid;
    int64_t rows = range_length(work->rows);
    int64_t strip_width = min64(strip_width_for(stage), grid.width);
    Layout layout = layout_plan(stage, strip_width);
    double effort = (double)(grid.width * rows * grid.bands) * (double)stage->length / WORK_FOR_A_THREAD;
    int64_t threads = effort < (double)cpu->threads ? (int64_t)effort + 1 : cpu->threads;
    int64_t across = divide_up(grid.width, strip_width);
    int64_t height = piece_height(rows, across * grid.bands, threads, layout.margin_y);
    int64_t pieces = across * divide_up(rows, height);
    Strip *strips = strips_new(cpu, stage, &layout, buffers, threads, strip_width, 0, fault);
    bool ok = strips != NULL;
    if (ok) {
#pragma omp parallel for schedule(dynamic) num_threads((int)threads)
        for (int64_t job = 0; job < pieces * grid.bands; job++) {
            Strip *strip = &strips[omp_get_thread_num()];
            int64_t x = job % across * strip_width;
            int64_t y = work->rows.begin + job % pieces / across * height;
            strip_begin(strip, job / pieces, (Range){x, min64(x + strip_width, grid.width)}, y);
            sweep(strip, work, (Range){y, min64(y + height, work->rows.end)});
            if (summaries) {
#pragma omp critical(phorus_summary)
                summary_merge(&summaries[strip->band], &strip->summary);
                strip->summary = (Summary){0};
            }
        }
    }
    strips_free(strips, threads);
    layout_free(&layout);
    return ok;
}
