/* Cannon's algorithm on a ring, which suits any number of ranks. A rank keeps its rows of A and of the
 * result. Blocks of B go round, and the next arrives while the last is multiplied. If a rank's rows of A do
 * not fit its memory, B goes round again for each block of them. */
#include "linalg/pair_ring.h"

#include "core/progress.h"
#include "linalg/nonfinite.h"
#include "linalg/pair_worker.h"

typedef struct {
    const CollectiveCall *call;
    const PairWorker *worker;
    void *self;
    int64_t block_rows[2];
} Ring;

const char *pair_input_name(PairMeasure measure, int64_t input)
{
    static const char *const names[2][2] = {{"A", "B"}, {"the matrix of descriptors", "the codebook"}};
    return names[measure == PAIR_NEAREST][input];
}

bool pair_refuse(const CollectiveCall *call, int input, int64_t row, int64_t column, bool is_nan,
                 Fault *fault)
{
    const PairRequest *request = call->parameters;
    return refuse_nonfinite(pair_input_name(request->measure, input), row, column, is_nan, fault);
}

static int64_t largest_share(const View *input)
{
    return divide_up(input->shape.height, comm_size());
}

int64_t pair_block_rows(const View *input, int64_t most)
{
    return divide_up(largest_share(input), divide_up(largest_share(input), max64(most, 1)));
}

static Message message_of(const View *block, int64_t neighbour, bool sending)
{
    return (Message){.peer = (comm_rank() + comm_size() + neighbour) % comm_size(),
                     .sending = sending,
                     .data = block->data,
                     .size = (size_t)(range_length(block->rows) * block->pitch)};
}

void pair_shift(const View *leaving, const View *coming, Message messages[2])
{
    messages[0] = message_of(coming, 1, false);
    messages[1] = message_of(leaving, -1, true);
}

static int64_t block_count(const Ring *ring, int input)
{
    return divide_up(largest_share(&ring->call->inputs[input]), ring->block_rows[input]);
}

/* Of a block that belongs to any rank. */
static Range rows_of(const Ring *ring, int input, int64_t rank, int64_t block)
{
    Range share = collective_share(ring->call->inputs[input].shape.height, rank, comm_size());
    int64_t begin = min64(share.begin + block * ring->block_rows[input], share.end);
    return (Range){begin, min64(begin + ring->block_rows[input], share.end)};
}

static bool all_load(const Ring *ring, int input, int64_t block, bool checks, Fault *fault)
{
    return comm_agree(
        ring->worker->load(ring->self, input, rows_of(ring, input, comm_rank(), block), checks, fault),
        fault);
}

/* Starts with this rank's own block of B, and goes on with that block of every other rank. */
static bool go_round(const Ring *ring, int64_t block, Fault *fault)
{
    bool ok = true;
    for (int64_t step = 1; ok && step <= comm_size(); step++) {
        Range next = rows_of(ring, B, (comm_rank() + step) % comm_size(), block);
        ok = ring->worker->measure(ring->self, step < comm_size() ? &next : NULL, fault);
    }
    return comm_agree(ok, fault);
}

static bool pair_ring(const CollectiveCall *call, Fault *fault)
{
    Ring ring = {.call = call, .worker = call->device ? &pair_worker_on_gpu : &pair_worker_on_cores};
    bool ok = comm_agree(ring.worker->open(&ring.self, call, ring.block_rows, fault), fault);
    progress_begin_part(1, (double)range_length(call->inputs[A].rows) * (double)call->inputs[B].shape.height);
    for (int64_t block = 0; ok && block < block_count(&ring, A); block++) {
        ok = all_load(&ring, A, block, true, fault);
        for (int64_t other = 0; ok && other < block_count(&ring, B); other++)
            ok = all_load(&ring, B, other, block == 0, fault) && go_round(&ring, other, fault);
        ok = ok && comm_agree(ring.worker->deliver(ring.self, fault), fault);
    }
    ring.worker->close(ring.self);
    return ok;
}

COLLECTIVE(pair_ring)
