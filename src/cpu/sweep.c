#include "cpu/sweep.h"

#include "core/outline.h"
#include "core/progress.h"
#include "cpu/doubling.h"
#include "cpu/excerpt.h"
#include "cpu/shortcuts.h"
#include "cpu/team.h"

#include <omp.h>
#include <stdatomic.h>
#include <unistd.h>

/* Strips and chunks start on a summary's segments. A warp reads many rows at once, so its strips are narrow.
 */
enum { NARROW_STRIP = 2 * SUM_SEGMENT, WIDE_STRIP = 64 * SUM_SEGMENT, CHUNK_BYTES = 8 * SUM_SEGMENT };

/* A slim footprint touches little of a wide strip, and narrow ones would cut its short rows in two. */
enum { SLANTED_STRIP = 8 * NARROW_STRIP, SLANTED_RING_BYTES = 4 << 20 };

/* Rings lie outside the budget, so strips widen only while those of all threads take no more than this. */
enum { ALL_RING_BYTES = 64 << 20 };

/* A longer stage gains more from fewer calls than it loses in the first cache. */
enum { LONG_STAGE = 48 };

/* Results that are larger would leave the caches before anything read them. */
enum { STREAMED_BYTES = 8 << 20 };

/* Less work than this, in instructions times pixels, is not worth waking a thread for. */
enum { WORK_FOR_A_THREAD = 1 << 16 };

/* Neighbouring instructions that cover the same pixels. */
typedef struct {
    int64_t margin_x, margin_y;
    bool beyond_sides, beyond_ends; /* of the image */
    Range steps;
    Outline outline; /* if the work is culled */
} Phase;

typedef struct {
    ARRAY(Phase) phases;
    ARRAY(int32_t) steps; /* the instructions that have work to do */
    Outline outline;      /* of the results, if the work is culled */
} Sweep;

static Sweep plan_sweep(const Strip *strip, const Work *work)
{
    Sweep sweep = {0};
    for (int32_t i = 0; i < strip->stage->length; i++) {
        const Instruction *instruction = &strip->stage->code[i];
        if (strip_skips(strip, i))
            continue;
        bool extends = instruction->op == OP_EXTEND;
        Phase phase = {instruction->margin_x, instruction->margin_y, extends,
                       extends && instruction->buffer != NONE,
                       .steps = {sweep.steps.count, sweep.steps.count + 1}};
        Phase *last = sweep.phases.count ? &sweep.phases.items[sweep.phases.count - 1] : NULL;
        if (last && !extends && !last->beyond_sides && last->margin_x == phase.margin_x &&
            last->margin_y == phase.margin_y)
            last->steps.end++;
        else
            ARRAY_PUSH(sweep.phases, phase);
        ARRAY_PUSH(sweep.steps, i);
    }
    if (!work->culled)
        return sweep;
    sweep.outline = outline_of(&work->footprint, 0, 0);
    for (Phase *phase = sweep.phases.items; phase < sweep.phases.items + sweep.phases.count; phase++)
        phase->outline = outline_of(&work->footprint, phase->margin_x, phase->margin_y);
    return sweep;
}

/* Windows work from the caches, so meanwhile the next row of the stage's first input is fetched. */
static void aim_ahead(Strip *strip, int64_t result_row)
{
    const Instruction *first = strip->stage->code;
    if (first->op != OP_LOAD && first->op != OP_EXTEND)
        return;
    const View *buffer = &strip->buffers[first->buffer];
    int64_t y = result_row + first->margin_y + 1;
    if (y < buffer->rows.begin || y >= buffer->rows.end)
        return;
    Range columns = range_meet(range_grow(strip->columns, first->margin_x), (Range){0, buffer->shape.width});
    const char *row = view_row(buffer, instruction_band(first, strip->band), y);
    strip->ahead = row + columns.begin * strip->actions->out.size;
    strip->ahead_end = row + columns.end * strip->actions->out.size;
}

/* Each value runs ahead of the results by its margin, so the rows that a filter reads are always there. */
static void sweep_down(const Sweep *sweep, Strip *strip, const Work *work, Range rows)
{
    Shape grid = strip->stage->grid;
    for (int64_t result_row = rows.begin - 2 * strip->layout->margin_y; result_row < rows.end; result_row++) {
        if (!work->culled)
            aim_ahead(strip, result_row);
        for (const Phase *phase = sweep->phases.items; phase < sweep->phases.items + sweep->phases.count;
             phase++) {
            int64_t y = result_row + phase->margin_y;
            if (y < rows.begin - phase->margin_y || (!phase->beyond_ends && (y < 0 || y >= grid.height)))
                continue;
            Range columns = range_grow(strip->columns, phase->margin_x);
            if (work->culled)
                columns = outline_columns(&phase->outline, columns, y);
            if (!phase->beyond_sides)
                columns = range_meet(columns, (Range){0, grid.width});
            for (int64_t step = phase->steps.begin; !range_empty(columns) && step < phase->steps.end; step++)
                strip_step(strip, sweep->steps.items[step], columns, y);
        }
    }
}

/* With no margins, a row is done a chunk at a time, so that memory is read in long runs. */
static void sweep_across(const Sweep *sweep, Strip *strip, const Work *work, Range rows)
{
    for (int64_t y = rows.begin; y < rows.end; y++) {
        Range row = work->culled ? outline_columns(&sweep->outline, strip->columns, y) : strip->columns;
        for (int64_t x = row.begin; x < row.end; x = (x | strip->column_mask) + 1) {
            Range chunk = {x, min64((x | strip->column_mask) + 1, row.end)};
            for (int64_t step = 0; step < sweep->steps.count; step++)
                strip_step(strip, sweep->steps.items[step], chunk, y);
        }
    }
}

typedef struct {
    int64_t strip_width, chunk; /* a chunk of 0: rows are done whole */
    int64_t row_length;         /* of the part that is computed */
    bool streams;
} Cut;

/* Doubles the width for as long as the rings fit the room. */
static int64_t widened(const Stage *stage, int64_t width, int64_t widest, int64_t room)
{
    if (stage->grid.width <= width)
        return width;
    room = min64(room, ALL_RING_BYTES / team_size());
    Layout layout = layout_plan(stage, width, 0);
    for (int64_t bytes = 2 * layout.bytes; bytes <= room && width < widest; bytes *= 2)
        width *= 2;
    layout_free(&layout);
    return width;
}

/* Long runs are read from memory fastest, but the rings should fit half of the second cache. */
static int64_t width_for_windows(const Stage *stage, int64_t sample_bytes)
{
    static int64_t room;
    if (!room)
        room = max64(sysconf(_SC_LEVEL2_CACHE_SIZE), 512 << 10) / 2;
    return widened(stage, min64(NARROW_STRIP, CHUNK_BYTES / sample_bytes), WIDE_STRIP / sample_bytes, room);
}

static int64_t longest_row(const Work *work, Shape grid)
{
    return work->culled ? outline_least_pitch(&work->footprint, (Area){{0, grid.width}, work->rows})
                        : grid.width;
}

static Cut cut_for(const Stage *stage, const Work *work, bool excerpted)
{
    bool windows = false;
    bool warps = false;
    int64_t widest = 1;
    int64_t stored = 0;
    for (const Instruction *instruction = stage->code; instruction < stage->code + stage->length;
         instruction++) {
        windows = windows || instruction->op == OP_EXTEND;
        const Warp *warp = instruction->op == OP_WARP ? stage_parameters(stage, instruction) : NULL;
        warps = warps || (warp && !warp_copies_rows(warp) && !warp_doubles_rows(warp));
        widest = max64(widest, type_size(instruction->type));
        stored += instruction->op == OP_STORE ? type_size(instruction->type) : 0;
    }
    int64_t pixels = stage->grid.width * range_length(work->rows) * stage->grid.bands;
    Cut cut = {.row_length = longest_row(work, stage->grid), .streams = stored * pixels >= STREAMED_BYTES};
    if (warps || windows) {
        cut.strip_width = warps ? NARROW_STRIP : width_for_windows(stage, widest);
        if (work->culled && cut.row_length <= 2 * cut.strip_width && !excerpted)
            cut.strip_width = widened(stage, cut.strip_width, SLANTED_STRIP, SLANTED_RING_BYTES);
    } else {
        cut.strip_width = WIDE_STRIP;
        cut.chunk = (stage->length > LONG_STAGE ? 4 : 1) * CHUNK_BYTES / widest;
    }
    cut.strip_width = min64(cut.strip_width, stage->grid.width);
    return cut;
}

/* Enough pieces to balance the threads, but tall enough to outweigh the rows that margins repeat. */
static int64_t piece_height(int64_t rows, int64_t strips, int64_t threads, int64_t margin_y)
{
    int64_t balanced = divide_up(rows, divide_up(threads == 1 ? 1 : 8 * threads, strips));
    int64_t one_each = divide_up(rows, divide_up(threads, strips));
    return min64(min64(max64(balanced, 24 * margin_y), one_each), max64(32, 48 * margin_y));
}

/* Then the bands of a piece are best done in a row, while that input is in the cache. */
static bool shares_input_between_bands(const Stage *stage)
{
    for (int64_t i = 0; i < stage->length; i++)
        if (stage->code[i].op == OP_LOAD && stage->code[i].band != NONE)
            return true;
    return false;
}

bool sweep_run(const Cpu *cpu, const Stage *stage, const Work *work, const View *buffers, Summary *summaries,
               Fault *fault)
{
    Shortcuts shortcuts = shortcuts_find(stage);
    Stage shorter = *stage;
    shorter.code = shortcuts.code;
    stage = &shorter;
    Shape grid = stage->grid;
    int64_t rows = range_length(work->rows);
    bool excerpted = stage_wants_excerpts(stage, buffers);
    Cut cut = cut_for(stage, work, excerpted);
    excerpted = excerpted && !cut.chunk;
    int64_t strip_width = cut.strip_width;
    Layout layout = layout_plan(stage, cut.chunk ? min64(cut.chunk, strip_width) : strip_width, 0);
    double effort = (double)(grid.width * rows * grid.bands) * (double)stage->length / WORK_FOR_A_THREAD;
    int64_t threads = effort < (double)cpu->threads ? (int64_t)effort + 1 : cpu->threads;
    int64_t across = divide_up(grid.width, strip_width);
    int64_t height = excerpted ? EXCERPT_SIDE
                               : piece_height(rows, divide_up(cut.row_length, strip_width) * grid.bands,
                                              threads, layout.margin_y);
    int64_t pieces = across * divide_up(rows, height);
    bool bands_together = shares_input_between_bands(stage);
    Strip *strips = strips_new(cpu, stage, &layout, buffers, threads, strip_width, 0, fault);
    bool ok = strips != NULL;
    if (ok) {
        Sweep sweep = plan_sweep(strips, work);
        atomic_int_fast64_t next = 0;
#pragma omp parallel num_threads(team_for(threads))
        for (int64_t job = 0; omp_get_thread_num() < threads && (job = next++) < pieces * grid.bands;) {
            Strip *strip = &strips[omp_get_thread_num()];
            int64_t band = bands_together ? job % grid.bands : job / pieces;
            int64_t place = bands_together ? job / grid.bands : job % pieces;
            int64_t x = place % across * strip_width;
            int64_t y = work->rows.begin + place / across * height;
            strip->column_mask = cut.chunk - 1;
            strip->shortcuts = shortcuts.by_instruction;
            strip->streams = cut.streams;
            Area piece = {{x, min64(x + strip_width, grid.width)}, {y, min64(y + height, work->rows.end)}};
            piece.rows = work->culled ? outline_rows(&sweep.outline, piece) : piece.rows;
            if (!range_empty(piece.rows)) {
                Excerpts excerpts = excerpted ? excerpts_take(stage, buffers, band, piece) : (Excerpts){0};
                strip->buffers = excerpted ? excerpts.buffers : buffers;
                strip_begin(strip, band, piece.columns);
                (cut.chunk ? sweep_across : sweep_down)(&sweep, strip, work, piece.rows);
                excerpts_free(&excerpts);
                cpu->primitives->end_streams();
            }
            progress_advance((double)rows / (double)(pieces * grid.bands));
            if (summaries) {
#pragma omp critical(phorus_summary)
                summary_merge(&summaries[strip->band], &strip->summary);
                strip->summary = (Summary){0};
            }
        }
        ARRAY_FREE(sweep.phases);
        ARRAY_FREE(sweep.steps);
    }
    strips_free(strips, threads);
    layout_free(&layout);
    shortcuts_free(&shortcuts);
    return ok;
}
