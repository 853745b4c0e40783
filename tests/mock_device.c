/* The CPU back end, posing as a device with 64 MiB of its own, so that hosts without a GPU test what moves
 * between the two. Its addresses are marked, and so crash the host if that uses one. Link with
 * --wrap=cpu_open. */
#include "comm/device_links.h"
#include "cpu/cpu.h"

#include <stdatomic.h>
#include <string.h>

enum { DEVICE_BYTES = 64 << 20, HEADER = 64 };
static const uintptr_t mark = (uintptr_t)1 << 60;
static const Backend *cpu;
static atomic_size_t used;

static char *unmarked(const void *address)
{
    return (char *)address - ((uintptr_t)address & mark);
}

static void *allocate_pinned(size_t bytes, Fault *fault)
{
    (void)fault;
    return aligned_alloc(HEADER, (size_t)round_up((int64_t)bytes, HEADER));
}

static void *allocate(size_t bytes, Fault *fault)
{
    char *block = used + bytes <= DEVICE_BYTES ? allocate_pinned(HEADER + bytes, fault) : NULL;
    if (!block) {
        fault_set(fault, "out of GPU memory");
        return NULL;
    }
    used += bytes;
    memcpy(block, &bytes, sizeof bytes);
    return block + HEADER + mark;
}

static void release(void *block)
{
    size_t bytes = 0;
    memcpy(&bytes, unmarked(block) - HEADER, sizeof bytes);
    used -= bytes;
    free(unmarked(block) - HEADER);
}

static bool copy(void *to, const void *from, size_t bytes, Fault *fault)
{
    (void)fault;
    memcpy(unmarked(to), unmarked(from), bytes);
    return true;
}

static bool finish(Fault *fault)
{
    (void)fault;
    return true;
}

static bool use_stream(int64_t stream, Fault *fault)
{
    (void)stream;
    return finish(fault);
}

static bool run(const Stage *stage, const Work *work, const View *buffers, Summary *summaries, Fault *fault)
{
    View *views = NEW(View, stage->length);
    bool ok = true;
    for (const Instruction *use = stage->code; ok && use < stage->code + stage->length; use++) {
        if (use->buffer == NONE)
            continue;
        const View *view = &buffers[use->buffer];
        views[use->buffer] = *view;
        views[use->buffer].data = unmarked(view->data);
        ok = !view->data || view->data != unmarked(view->data) ||
             FAIL(fault, "a kernel was given host memory");
    }
    ok = ok && cpu->run(stage, work, views, summaries, fault);
    free(views);
    return ok;
}

static bool fill(void *samples, uint64_t sample, int64_t size, int64_t count, Fault *fault)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(unmarked(samples) + i * size, &sample, (size_t)size);
    return finish(fault);
}

/* The links stand for NCCL. As there, a group waits for the one before it, and nothing has arrived until a
 * poll says so. TEST_LINKS is unset for ranks that share a device, "broken" for links that rank 1 cannot
 * join, and else "whole". */
static struct {
    ARRAY(Message) messages;
    ARRAY(int64_t) group_ends;
} queued;

static bool load_links(uint64_t *identity, Fault *fault)
{
    *identity = getenv("TEST_LINKS") ? (uint64_t)comm_rank() : 0;
    return finish(fault);
}

static bool make_ticket(void *ticket, Fault *fault)
{
    memset(ticket, 't', LINK_TICKET_BYTES);
    return finish(fault);
}

static bool join(const void *ticket, int64_t rank, int64_t size, Fault *fault)
{
    const char *state = getenv("TEST_LINKS");
    bool invited = ((const char *)ticket)[LINK_TICKET_BYTES - 1] == 't' && size == comm_size();
    return (invited && state && (rank != 1 || strcmp(state, "broken") != 0)) || FAIL(fault, "no route");
}

static bool exchange(const Message *messages, int64_t count, Fault *fault)
{
    for (const Message *m = messages; m < messages + count; m++) {
        if (m->data == unmarked(m->data))
            return FAIL(fault, "a link was given host memory");
        if (!m->sending)
            memset(unmarked(m->data), 0x5a, m->size);
        ARRAY_PUSH(queued.messages, (Message){m->peer, m->sending, unmarked(m->data), m->size, 0});
    }
    ARRAY_PUSH(queued.group_ends, queued.messages.count);
    return true;
}

static bool combine_all(void *samples, int64_t count, ph_type type, Combine combine, Fault *fault)
{
    void *room = memory_zeroed(1, comm_combine_room(count, type));
    comm_combine(unmarked(samples), count, type, combine, room);
    free(room);
    return finish(fault);
}

static void close_links(void)
{
    ARRAY_FREE(queued.messages);
    ARRAY_FREE(queued.group_ends);
}

static LinkState poll_links(Fault *fault)
{
    for (int64_t group = 0, first = 0; group < queued.group_ends.count;
         first = queued.group_ends.items[group++])
        comm_exchange(queued.messages.items + first, queued.group_ends.items[group] - first);
    close_links();
    (void)fault;
    return LINKS_IDLE;
}

static const DeviceLinks links = {"mock links", load_links,  make_ticket, join,
                                  exchange,     combine_all, poll_links,  close_links};

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
const Backend *__real_cpu_open(SimdChoice simd, int64_t threads, Fault *fault);

const Backend *__wrap_cpu_open(SimdChoice simd, int64_t threads, Fault *fault)
{
    static Backend device;
    cpu = __real_cpu_open(simd, threads, fault);
    device = (Backend){.name = "cpu",
                       .description = "a mock device",
                       .limits = cpu->limits,
                       .memory = DEVICE_BYTES,
                       .run = run,
                       .finish = finish,
                       .allocate = allocate,
                       .release = release,
                       .copy = copy,
                       .allocate_pinned = allocate_pinned,
                       .release_pinned = free,
                       .use_stream = use_stream,
                       .fill = fill,
                       .links = &links};
    return &device;
}
/* NOLINTEND(bugprone-reserved-identifier) */
