/* The CPU back end, posing as a device with 64 MiB of its own, so that hosts without a GPU test what moves
 * between the two. Its addresses are marked, and so crash the host if that uses one. Link with
 * --wrap=cpu_open. */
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

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
const Backend *__real_cpu_open(SimdChoice simd, int64_t threads, Fault *fault);

const Backend *__wrap_cpu_open(SimdChoice simd, int64_t threads, Fault *fault)
{
    static Backend device;
    cpu = __real_cpu_open(simd, threads, fault);
    device = (Backend){"cpu",    "a mock device", cpu->limits, DEVICE_BYTES,    run,  finish,    NULL,
                       allocate, release,         copy,        allocate_pinned, free, use_stream};
    return &device;
}
/* NOLINTEND(bugprone-reserved-identifier) */
