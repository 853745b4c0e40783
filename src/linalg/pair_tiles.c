#include "linalg/pair_tiles.h"

#include "core/pages.h"
#include "core/progress.h"

#include <omp.h>
#include <stdatomic.h>

enum {
    ROW_STEP = 12,
    MOST_TILE_ROWS = 256 * ROW_STEP,
    FEW_TILE_ROWS = 32 * ROW_STEP, /* with fewer, packing B would show */
    TILES_FOR_A_THREAD = 4,
    WORTH_THREADS = 1 << 16, /* samples */

    /* Where one level of Strassen is faster, as measured: see docs/performance.md. */
    STRASSEN_LENGTH = 512,
    STRASSEN_ROWS = 1024
};

bool tiler_open(Tiler *tiler, int64_t rows, int64_t memory, Fault *fault)
{
    tiler->tile_rows = min64(round_up(rows, ROW_STEP), MOST_TILE_ROWS);
    while (tiler->tile_rows > 4 * ROW_STEP &&
           tiler->threads * tiler->loops->scratch_bytes(tiler->tile_rows) > memory)
        tiler->tile_rows = round_up(tiler->tile_rows / 2, ROW_STEP);
    tiler->scratch =
        pages_allocate((size_t)(tiler->threads * tiler->loops->scratch_bytes(tiler->tile_rows)), fault);
    return tiler->scratch != NULL;
}

void tiler_close(Tiler *tiler)
{
    pages_release(tiler->scratch);
}

static int threads_for(const Tiler *tiler, const View *view)
{
    return range_length(view->rows) * view->shape.width < WORTH_THREADS ? 1 : (int)tiler->threads;
}

static Range share_of(Range range, int64_t granule, int64_t index, int64_t count)
{
    Range share = range_share(range_length(range), granule, index, count);
    return (Range){range.begin + share.begin, range.begin + share.end};
}

void tiler_find_norms(const Tiler *tiler, const Vectors *vectors, const void *centre)
{
    int threads = threads_for(tiler, &vectors->view);
#pragma omp parallel for num_threads(threads)
    for (int i = 0; i < threads; i++)
        tiler->loops->find_norms(vectors, share_of(vectors->view.rows, 1, i, threads), centre);
}

int64_t tiler_first_nonfinite_row(const Tiler *tiler, const View *view)
{
    int64_t first = view->rows.end;
#pragma omp parallel for num_threads(threads_for(tiler, view)) reduction(min : first)
    for (int64_t row = view->rows.begin; row < view->rows.end; row++)
        if (tiler->loops->find_nonfinite(view_row(view, 0, row), view->shape.width) != NONE)
            first = min64(first, row);
    return first < view->rows.end ? first : NONE;
}

static bool takes_strassen(const Tiler *tiler, const Pairs *pairs, Area tile)
{
    bool wins = pairs->a.view.shape.width >= STRASSEN_LENGTH && range_length(tile.rows) >= STRASSEN_ROWS &&
                4 * range_length(tile.columns) >= 3 * tiler->loops->tile_columns;
    return (tiler->strassen == PH_STRASSEN_AUTO ? wins : tiler->strassen == PH_STRASSEN_ON) &&
           tiler->loops->are_alike(&pairs->a, tile.rows) && tiler->loops->are_alike(&pairs->b, tile.columns);
}

/* A task is a tile, or for the nearest a whole row of tiles, since those share their results. */
typedef struct {
    int64_t down, across, tiles_in_a_task;
    atomic_int_fast64_t next;
} Tasks;

static void cut_tasks(const Tiler *tiler, const Pairs *pairs, Tasks *tasks)
{
    int64_t rows = range_length(pairs->a.view.rows);
    tasks->across = divide_up(range_length(pairs->b.view.rows), tiler->loops->tile_columns);
    tasks->tiles_in_a_task = pairs->measure == PAIR_NEAREST ? tasks->across : 1;
    if (!rows || !tasks->across)
        return;
    int64_t side_by_side = tasks->across / tasks->tiles_in_a_task;
    tasks->down = divide_up(rows, tiler->tile_rows);
    if (tiler->threads > 1)
        tasks->down = max64(tasks->down, min64(divide_up(TILES_FOR_A_THREAD * tiler->threads, side_by_side),
                                               divide_up(rows, FEW_TILE_ROWS)));
    /* The last round of tasks should leave no thread idle for long. */
    while (tasks->down * side_by_side % tiler->threads &&
           tasks->down * side_by_side < 2 * TILES_FOR_A_THREAD * tiler->threads &&
           tasks->down < divide_up(rows, 4 * ROW_STEP))
        tasks->down++;
}

static void take_tasks(const Tiler *tiler, const Pairs *pairs, Tasks *tasks, int64_t thread)
{
    enum { COLUMN_STEP = 128 };
    char *scratch = tiler->scratch + thread * tiler->loops->scratch_bytes(tiler->tile_rows);
    int64_t count = tasks->tiles_in_a_task;
    for (int64_t first = 0; (first = tasks->next++ * count) < tasks->down * tasks->across;)
        for (int64_t i = first; i < first + count; i++) {
            Area tile = {share_of(pairs->b.view.rows, COLUMN_STEP, i % tasks->across, tasks->across),
                         share_of(pairs->a.view.rows, ROW_STEP, i / tasks->across, tasks->down)};
            tiler->loops->run_tile(pairs, tile, takes_strassen(tiler, pairs, tile), scratch);
            progress_advance((double)range_length(tile.rows) * (double)range_length(tile.columns));
        }
}

void tiler_run(const Tiler *tiler, const Pairs *pairs, const Message *messages, int64_t message_count)
{
    Tasks tasks = {0};
    cut_tasks(tiler, pairs, &tasks);
    int couriers = message_count > 0;
#pragma omp parallel num_threads((int)tiler->threads + couriers)
    {
        int worker = omp_get_thread_num() - couriers;
        if (worker < 0)
            comm_exchange(messages, message_count);
        if (worker >= 0 || omp_get_num_threads() == 1)
            take_tasks(tiler, pairs, &tasks, max64(worker, 0));
    }
}
