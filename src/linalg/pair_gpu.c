/* The worker of linalg/pair_worker.h on a GPU. */
#include "comm/device_exchange.h"
#include "core/progress.h"
#include "linalg/pair_products.h"
#include "linalg/pair_worker.h"

#include <math.h>

enum { RESULT = 2, MOST_B_ROWS = 16384, MOST_A_ROWS = 1 << 20, LEAST_MEMORY = 1 << 20 };
static const int64_t MOST_PLANE_BYTES = 4LL << 30;

typedef struct {
    const CollectiveCall *call;
    Accelerator accelerator;
    DevicePairs pairs;
    View views[3];     /* of the blocks, and of the rows of the result that go with A's */
    char *blocks[3];   /* for those that are not on the device already */
    char *b_blocks[2]; /* for those of other ranks */
    Range b_in_block;  /* the rows that blocks[B] still holds */
    bool b_is_surveyed;
    ARRAY(void *) memory;
} Worker;

static void *take_memory(Worker *worker, int64_t bytes)
{
    ARRAY_PUSH(worker->memory, accelerator_allocate(&worker->accelerator, bytes));
    return worker->memory.items[worker->memory.count - 1];
}

static const View *whole_of(const Worker *worker, int buffer)
{
    return buffer == RESULT ? worker->call->outputs : &worker->call->inputs[buffer];
}

/* A quarter of the room is for each of A, B and the result, and the last for the planes. */
static void cut_blocks(const Worker *worker, int64_t block_rows[2])
{
    Shape shape = whole_of(worker, A)->shape;
    int64_t quarter = max64(worker->accelerator.room - pair_least_device_bytes(shape), LEAST_MEMORY) / 4;
    int64_t pitch = shape_pitch(shape);
    int64_t pairs = min64(quarter, MOST_PLANE_BYTES) / device_pairs_bytes_a_pair(shape.type);
    int64_t b_rows =
        min64(quarter / (3 * pitch + device_pairs_bytes_a_row(shape)), (int64_t)sqrt((double)pairs));
    if (comm_size() > 1)
        b_rows = min64(b_rows, MOST_STAGED_BYTES / 2 / pitch);
    block_rows[B] = pair_block_rows(whole_of(worker, B), min64(b_rows, MOST_B_ROWS));
    int64_t a_rows = min64(quarter / (pitch + device_pairs_bytes_a_row(shape)), pairs / block_rows[B]);
    a_rows = min64(a_rows, quarter / shape_pitch(whole_of(worker, RESULT)->shape));
    block_rows[A] = pair_block_rows(whole_of(worker, A), min64(a_rows, MOST_A_ROWS));
}

static PairSide side_of(Worker *worker, int input, int64_t rows)
{
    Shape shape = whole_of(worker, input)->shape;
    return (PairSide){.norms = take_memory(worker, rows * type_size(shape.type)),
                      .scales = take_memory(worker, rows * type_size(shape.type)),
                      .survey = take_memory(worker, sizeof(PairSurvey)),
                      .pitch = shape_pitch(shape) / type_size(shape.type),
                      .is_b = input == B};
}

static bool open_worker(void **self, const CollectiveCall *call, int64_t block_rows[2], Fault *fault)
{
    const PairRequest *request = call->parameters;
    Shape shape = call->inputs[A].shape;
    Worker *worker = *self = NEW(Worker, 1);
    *worker = (Worker){.call = call, .accelerator = accelerator_of(call)};
    accelerator_open(&worker->accelerator);
    cut_blocks(worker, block_rows);
    for (int buffer = A; buffer <= RESULT; buffer++)
        if (!call->on_device[buffer])
            worker->blocks[buffer] = take_memory(
                worker, shape_bytes_in_rows(whole_of(worker, buffer)->shape, block_rows[buffer == B]));
    for (int64_t i = 0; i < min64(comm_size() - 1, 2); i++)
        worker->b_blocks[i] = take_memory(worker, shape_bytes_in_rows(shape, block_rows[B]));
    PairWork work = {.centre = take_memory(worker, shape_pitch(shape)),
                     .result_pitch = call->outputs->pitch / type_size(call->outputs->shape.type),
                     .gamma = request->gamma,
                     .length = (int)shape.width,
                     .measure = (int)request->measure};
    work.a = side_of(worker, A, block_rows[A]);
    work.b = side_of(worker, B, block_rows[B]);
    work.nearest = take_memory(worker, block_rows[A] * (int64_t)sizeof(double));
    accelerator_clear(&worker->accelerator, work.centre, shape_pitch(shape));
    worker->pairs = (DevicePairs){
        .accelerator = &worker->accelerator, .type = shape.type, .strassen = request->strassen, .work = work};
    return accelerator_succeeded(&worker->accelerator, fault);
}

static void close_worker(void *self)
{
    Worker *worker = self;
    while (worker->memory.count)
        accelerator_release(&worker->accelerator, worker->memory.items[--worker->memory.count]);
    free((void *)worker->memory.items);
    free(worker);
}

static View own_block(const Worker *worker, int buffer, Range rows)
{
    const View *whole = whole_of(worker, buffer);
    return view_packed(worker->call->on_device[buffer] ? view_row(whole, 0, rows.begin)
                                                       : worker->blocks[buffer],
                       whole->shape, rows);
}

static PairSide *take_block(Worker *worker, int input, View view)
{
    PairSide *side = input == A ? &worker->pairs.work.a : &worker->pairs.work.b;
    worker->views[input] = view;
    side->vectors = view.data;
    side->rows = (int)range_length(view.rows);
    side->first_row = (int)view.rows.begin;
    return side;
}

static bool check_finite(Worker *worker, int input, Fault *fault)
{
    const View *view = &worker->views[input];
    uint64_t first = worker->pairs.surveys[input].first_nonfinite;
    if (!first)
        return true;
    int64_t y = view->rows.begin + (int64_t)~first / view->shape.width;
    int64_t x = (int64_t)~first % view->shape.width;
    int64_t size = type_size(view->shape.type);
    Scalar value = {0};
    accelerator_copy(&worker->accelerator, &value, view_row(view, 0, y) + x * size, size);
    return pair_refuse(worker->call, input, y, x, size == 4 ? isnan(value.f32) : isnan(value.f64), fault);
}

static bool load(void *self, int input, Range rows, bool checks, Fault *fault)
{
    Worker *worker = self;
    PairWork *work = &worker->pairs.work;
    View view = own_block(worker, input, rows);
    /* Blocks never overlap, so one is covered only if it is the same, or empty and so needs no reading. */
    bool there = worker->call->on_device[input] || (input == B && range_covers(worker->b_in_block, rows));
    if (!there && !worker->call->read(worker->call, input, &view, true, fault))
        return false;
    const PairSide *side = take_block(worker, input, view);
    if (input == A) {
        worker->views[RESULT] = own_block(worker, RESULT, rows);
        work->result = worker->views[RESULT].data;
        work->is_first = true;
        if (work->measure != PAIR_PRODUCT)
            device_pairs_find_centre(&worker->pairs);
    } else {
        worker->b_in_block = there ? worker->b_in_block : rows;
        worker->b_is_surveyed = true;
    }
    device_pairs_survey(&worker->pairs, side);
    return accelerator_succeeded(&worker->accelerator, fault) &&
           (!checks || check_finite(worker, input, fault));
}

/* A failure that comes after the ranks have agreed waits in the accelerator until the next call. */
static bool measure(void *self, const Range *next, Fault *fault)
{
    Worker *worker = self;
    Accelerator *accelerator = &worker->accelerator;
    const View b = worker->views[B];
    View coming =
        view_packed(worker->b_blocks[b.data == worker->b_blocks[0]], b.shape, next ? *next : b.rows);
    Message shift[2];
    pair_shift(&b, &coming, shift);
    DeviceExchange exchange = {
        .backend = accelerator->device, .direct = device_links() != NULL, .messages = shift, .count = 2};
    if (!worker->b_is_surveyed)
        device_pairs_survey(&worker->pairs, &worker->pairs.work.b);
    if (next &&
        !comm_agree(accelerator_succeeded(accelerator, fault) && device_exchange_prepare(&exchange, fault),
                    fault)) {
        device_exchange_cancel(&exchange);
        return false;
    }
    if (next)
        device_exchange_start(&exchange);
    device_pairs_measure(&worker->pairs);
    if (next) {
        Fault later;
        accelerator->failed |=
            !device_exchange_end(&exchange, accelerator->failed ? &later : &accelerator->fault);
        take_block(worker, B, coming);
        worker->b_is_surveyed = false;
    }
    accelerator_finish(accelerator);
    progress_advance((double)range_length(worker->views[A].rows) * (double)range_length(b.rows));
    return next || accelerator_succeeded(accelerator, fault);
}

static bool deliver(void *self, Fault *fault)
{
    const Worker *worker = self;
    return worker->call->on_device[RESULT] ||
           worker->call->write(worker->call, 0, &worker->views[RESULT], fault);
}

const PairWorker pair_worker_on_gpu = {open_worker, close_worker, load, measure, deliver};
