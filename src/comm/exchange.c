/* comm_exchange. Messages travel in parts, and only so many at a time. Each part that arrives is then a sign
 * of life, however slow the link, and a heartbeat never queues behind a whole image. */
#include "comm/comm.h"

#include "comm/watch.h"
#include "comm/world.h"
#include "core/clock.h"
#include "core/memory.h"
#include "core/stage.h"

enum { WINDOW_BYTES = 32 << 20, WINDOW_PARTS = 512 };

/* Many ranks may share a slow link. Parts this small also go at once, without a round trip to ask leave. */
static int64_t part_bytes(int64_t peer)
{
    return topology_cluster(peer) == topology_cluster(world.rank) ? 2 << 20 : 60 << 10;
}

/* The messages that go one way between this rank and one peer. */
typedef struct {
    int64_t current, last; /* NONE when all have been started */
    size_t offset;
    int64_t bytes_under_way, parts_under_way;
} Queue;

typedef struct {
    int64_t queue, next; /* the next message of that queue, or NONE */
    size_t bytes_left;
} Progress;

typedef struct {
    int64_t message, bytes;
} Part;

typedef struct {
    const Message *messages;
    Progress *progress; /* by message */
    ARRAY(Queue) queues;
    ARRAY(Part) parts;
    ARRAY(MPI_Request) requests; /* by part */
    ARRAY(int) finished;         /* as many, for MPI to fill in */
} Exchange;

static void form_queues(Exchange *exchange, int64_t count)
{
    int64_t *queue_after = NEW(int64_t, 2 * world.size); /* by peer and direction; 0 if it has none yet */
    for (int64_t i = 0; i < count; i++) {
        const Message *message = &exchange->messages[i];
        int64_t *number = &queue_after[2 * message->peer + message->sending];
        if (!message->size)
            continue;
        if (*number && exchange->queues.items) {
            Queue *queue = &exchange->queues.items[*number - 1];
            exchange->progress[queue->last].next = i;
            queue->last = i;
        } else {
            ARRAY_PUSH(exchange->queues, (Queue){.current = i, .last = i});
            *number = exchange->queues.count;
        }
        exchange->progress[i] = (Progress){*number - 1, NONE, message->size};
    }
    free(queue_after);
}

/* The analyser does not see where the requests are completed. */
/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
static void start_parts(Exchange *exchange, Queue *queue)
{
    while (queue->current != NONE && queue->bytes_under_way < WINDOW_BYTES &&
           queue->parts_under_way < WINDOW_PARTS) {
        const Message *message = &exchange->messages[queue->current];
        if (message->after && exchange->progress[message->after - 1].bytes_left)
            return;
        MPI_Request request = MPI_REQUEST_NULL;
        char *data = (char *)message->data + queue->offset;
        int bytes = (int)min64((int64_t)(message->size - queue->offset), part_bytes(message->peer));
        if (message->sending)
            MPI_Isend(data, bytes, MPI_BYTE, (int)message->peer, TAG_EXCHANGE, world.ranks, &request);
        else
            MPI_Irecv(data, bytes, MPI_BYTE, (int)message->peer, TAG_EXCHANGE, world.ranks, &request);
        ARRAY_PUSH(exchange->requests, request);
        ARRAY_PUSH(exchange->parts, (Part){queue->current, bytes});
        ARRAY_PUSH(exchange->finished, 0);
        queue->bytes_under_way += bytes;
        queue->parts_under_way++;
        queue->offset += (size_t)bytes;
        if (queue->offset == message->size) {
            queue->current = exchange->progress[queue->current].next;
            queue->offset = 0;
        }
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void note_finished(Exchange *exchange, Part part)
{
    const Message *message = &exchange->messages[part.message];
    Progress *progress = &exchange->progress[part.message];
    Queue *queue = &exchange->queues.items[progress->queue];
    progress->bytes_left -= (size_t)part.bytes;
    queue->bytes_under_way -= part.bytes;
    queue->parts_under_way--;
    if (!message->sending)
        watch_heard_from(message->peer);
}

/* Returns whether any had finished. */
static bool retire_parts(Exchange *exchange)
{
    int finished = 0;
    world_lock();
    for (int try = 0; try < 2 && !finished; try++) /* Open MPI looks first, and only then makes progress */
        MPI_Testsome((int)exchange->requests.count, exchange->requests.items, &finished,
                     exchange->finished.items, MPI_STATUSES_IGNORE);
    world_unlock();
    if (!finished)
        return false;
    int64_t kept = 0;
    for (int64_t i = 0; i < exchange->parts.count; i++) {
        if (exchange->requests.items[i] == MPI_REQUEST_NULL) {
            note_finished(exchange, exchange->parts.items[i]);
            continue;
        }
        exchange->requests.items[kept] = exchange->requests.items[i];
        exchange->parts.items[kept++] = exchange->parts.items[i];
    }
    exchange->requests.count = exchange->parts.count = exchange->finished.count = kept;
    return true;
}

void comm_exchange(const Message *messages, int64_t count)
{
    Exchange exchange = {.messages = messages, .progress = NEW(Progress, count)};
    form_queues(&exchange, count);
    for (;;) {
        world_lock();
        for (int64_t i = 0; i < exchange.queues.count; i++)
            start_parts(&exchange, &exchange.queues.items[i]);
        world_unlock();
        if (!exchange.parts.count)
            break;
        for (double since = clock_seconds(); !retire_parts(&exchange);)
            world_pause(since);
    }
    free(exchange.progress);
    ARRAY_FREE(exchange.queues);
    ARRAY_FREE(exchange.parts);
    ARRAY_FREE(exchange.requests);
    ARRAY_FREE(exchange.finished);
}

/* Within a host, MPI may queue its receipts for many messages, and send them only during this rank's next
 * call. The peer would wait for them until then, so each stays until the other says that it is done. */
void comm_exchange_and_part(const Message *messages, int64_t count)
{
    enum { MANY = 8 };
    int64_t *parts = NEW(int64_t, world.size);
    char *words = NEW(char, world.size);
    ARRAY(Message) farewells = {0};
    for (const Message *message = messages; message < messages + count; message++)
        parts[message->peer] += divide_up((int64_t)message->size, part_bytes(message->peer));
    for (int64_t peer = 0; peer < world.size; peer++)
        if (parts[peer] >= MANY && topology_host(peer) == topology_host(world.rank)) {
            ARRAY_PUSH(farewells, (Message){peer, true, &words[world.rank], 1, 0});
            ARRAY_PUSH(farewells, (Message){peer, false, &words[peer], 1, 0});
        }
    comm_exchange(messages, count);
    comm_exchange(farewells.items, farewells.count);
    ARRAY_FREE(farewells);
    free(words);
    free(parts);
}

void comm_send(int64_t peer, const void *data, size_t size)
{
    comm_exchange(&(Message){.peer = peer, .sending = true, .data = (void *)data, .size = size}, 1);
}

void comm_receive(int64_t peer, void *data, size_t size)
{
    comm_exchange(&(Message){.peer = peer, .data = data, .size = size}, 1);
}
