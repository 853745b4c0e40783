/* The worker of linalg/pair_worker.h on a host's cores. */
#include "core/pages.h"
#include "core/simd_sets.h"
#include "core/spill.h"
#include "linalg/crew.h"
#include "linalg/pair_tiles.h"
#include "linalg/pair_worker.h"

#include <math.h>
#include <string.h>

enum { LARGEST_A_BLOCK = 256 << 20, LARGEST_B_BLOCK = 64 << 20, VECTOR_ROOM = 64 };

typedef struct {
    const CollectiveCall *call;
    Tiler tiler;
    Pairs pairs;
    char *a_block, *b_blocks[2];
    void *centre;
    ARRAY(void *) memory;
} Worker;

static const PairLoops *loops_for(ph_type type, int simd_level)
{
    static const PairLoops *const loops[][SIMD_LEVELS] = {BY_SIMD_LEVEL(&pair_loops_f32),
                                                          BY_SIMD_LEVEL(&pair_loops_f64)};
    return loops[type == PH_F64][simd_level];
}

static bool is_in_memory(const View *input)
{
    return input->data && !spill_holds(input->data);
}

/* After a failure it returns NULL and allocates nothing. */
static void *take_memory(Worker *worker, int64_t bytes, bool *ok, Fault *fault)
{
    void *block = *ok ? pages_allocate((size_t)bytes + VECTOR_ROOM, fault) : NULL;
    ARRAY_PUSH(worker->memory, block);
    *ok = block != NULL;
    return block;
}

/* Stored images may take three quarters of the budget, so this keeps within the rest. */
static bool open_worker(void **self, const CollectiveCall *call, int64_t block_rows[2], Fault *fault)
{
    const PairRequest *request = call->parameters;
    Shape shape = call->inputs[A].shape;
    Worker *worker = *self = NEW(Worker, 1);
    *worker =
        (Worker){.call = call,
                 .tiler = {.loops = loops_for(shape.type, call->simd_level),
                           .threads = call->threads,
                           .strassen = request->strassen},
                 .pairs = {.measure = request->measure, .gamma = request->gamma, .result = call->outputs}};
    int64_t memory = crew_least(call->memory);
    int64_t row_bytes = shape_pitch(shape) + (int64_t)sizeof(Nearest);
    block_rows[A] = pair_block_rows(&call->inputs[A], min64(memory / 8, LARGEST_A_BLOCK) / row_bytes);
    block_rows[B] = pair_block_rows(&call->inputs[B], min64(memory / 32, LARGEST_B_BLOCK) / row_bytes);

    Pairs *pairs = &worker->pairs;
    int64_t size = type_size(shape.type);
    int64_t b_bytes = shape_bytes_in_rows(shape, block_rows[B]);
    bool ok = tiler_open(&worker->tiler, block_rows[A], memory / 16, fault);
    if (!is_in_memory(&call->inputs[A]))
        worker->a_block = take_memory(worker, shape_bytes_in_rows(shape, block_rows[A]), &ok, fault);
    if (!is_in_memory(&call->inputs[B]) || comm_size() > 1)
        worker->b_blocks[0] = take_memory(worker, b_bytes, &ok, fault);
    if (comm_size() > 1)
        worker->b_blocks[1] = take_memory(worker, b_bytes, &ok, fault);
    if (pairs->measure == PAIR_NEAREST)
        pairs->nearest = take_memory(worker, block_rows[A] * (int64_t)sizeof(Nearest), &ok, fault);
    pairs->a.norms = take_memory(worker, block_rows[A] * size, &ok, fault);
    pairs->b.norms = take_memory(worker, block_rows[B] * size, &ok, fault);
    pairs->centre = worker->centre = take_memory(worker, shape.width * size, &ok, fault);
    if (ok)
        memset(worker->centre, 0, (size_t)(shape.width * size));
    return ok;
}

static void close_worker(void *self)
{
    Worker *worker = self;
    tiler_close(&worker->tiler);
    while (worker->memory.count)
        pages_release(worker->memory.items[--worker->memory.count]);
    free((void *)worker->memory.items);
    free(worker);
}

static bool check_finite(const Worker *worker, int input, const View *view, Fault *fault)
{
    int64_t y = tiler_first_nonfinite_row(&worker->tiler, view);
    if (y == NONE)
        return true;
    const void *row = view_row(view, 0, y);
    int64_t x = worker->tiler.loops->find_nonfinite(row, view->shape.width);
    double value = view->shape.type == PH_F32 ? ((const float *)row)[x] : ((const double *)row)[x];
    return pair_refuse(worker->call, input, y, x, isnan(value), fault);
}

static bool load(void *self, int input, Range rows, bool checks, Fault *fault)
{
    Worker *worker = self;
    Pairs *pairs = &worker->pairs;
    const View *whole = &worker->call->inputs[input];
    View *view = input == A ? &pairs->a.view : &pairs->b.view;
    *view = view_packed(input == A ? worker->a_block : worker->b_blocks[0], whole->shape, rows);
    if (is_in_memory(whole))
        view->data = view_row(whole, 0, rows.begin);
    else if (!worker->call->read(worker->call, input, view, false, fault))
        return false;
    if (checks && !check_finite(worker, input, view, fault))
        return false;
    if (input == B)
        return true;
    if (pairs->measure != PAIR_PRODUCT)
        worker->tiler.loops->find_centre(view, worker->centre);
    tiler_find_norms(&worker->tiler, &pairs->a, pairs->centre);
    for (int64_t i = 0; pairs->nearest && i < range_length(rows); i++)
        pairs->nearest[i] = (Nearest){INFINITY, INT32_MAX};
    return true;
}

static bool measure(void *self, const Range *next, Fault *fault)
{
    Worker *worker = self;
    View *b = &worker->pairs.b.view;
    View coming =
        view_packed(worker->b_blocks[b->data != worker->b_blocks[1]], b->shape, next ? *next : b->rows);
    Message shift[2];
    pair_shift(b, &coming, shift);
    tiler_find_norms(&worker->tiler, &worker->pairs.b, worker->centre);
    tiler_run(&worker->tiler, &worker->pairs, shift, next ? COUNT_OF(shift) : 0);
    *b = coming;
    (void)fault;
    return true;
}

static bool deliver(void *self, Fault *fault)
{
    const Pairs *pairs = &((const Worker *)self)->pairs;
    Range rows = pairs->a.view.rows;
    for (int64_t i = 0; pairs->nearest && i < range_length(rows); i++)
        *(int32_t *)view_row(pairs->result, 0, rows.begin + i) = (int32_t)pairs->nearest[i].index;
    (void)fault;
    return true;
}

const PairWorker pair_worker_on_cores = {open_worker, close_worker, load, measure, deliver};
