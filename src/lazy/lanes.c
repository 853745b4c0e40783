#include "lazy/lanes.h"

#include "core/pages.h"
#include "cpu/cpu.h"
#include "lazy/runtime.h"

#include <stdatomic.h>

/* On the CPU a block stays in a core's cache. The GPU's figures are the best that were measured: see
 * docs/performance.md. Staging by the host is what takes the time, so streams beyond its threads add nothing.
 */
enum { CPU_BLOCK = 1 << 20, GPU_BLOCK = 4 << 20, FEWEST_STREAMS = 3, MOST_STREAMS = 16 };

/* Pinning takes far longer than a copy, so the memory is kept. */
static struct {
    char *block;
    int64_t bytes;
} pinned;

typedef struct {
    const LaneWork *work;
    char *host, *device;
    atomic_int_fast64_t next_run;
    atomic_bool failed;
    Fault *fault;
} Crew;

int64_t lanes_wanted(bool uses_device)
{
    const Settings *settings = &runtime.settings;
    if (!uses_device)
        return settings->threads;
    return settings->streams ? settings->streams
                             : min64(max64(settings->threads, FEWEST_STREAMS), MOST_STREAMS);
}

int64_t lanes_block_bytes(bool uses_device)
{
    return uses_device ? GPU_BLOCK : CPU_BLOCK;
}

int64_t lanes_budget(void)
{
    int64_t host = runtime.settings.memory / 8;
    return runtime.device_budget ? min64(host, runtime.device_budget / 4) : host;
}

void lanes_close(void)
{
    if (pinned.block)
        runtime.backend->release_pinned(pinned.block);
    pinned.block = NULL;
    pinned.bytes = 0;
}

static char *pinned_memory(int64_t bytes, Fault *fault)
{
    if (bytes > pinned.bytes) {
        lanes_close();
        bytes = round_up(bytes, 4 << 20);
        pinned.block = runtime.backend->allocate_pinned((size_t)bytes, fault);
        pinned.bytes = pinned.block ? bytes : 0;
    }
    return pinned.block;
}

static void run_lane(void *context, int64_t index)
{
    Crew *crew = context;
    const LaneWork *work = crew->work;
    Lane lane = {crew->host + index * round_up(work->host_bytes, 256),
                 crew->device ? crew->device + index * round_up(work->device_bytes, 256) : NULL};
    Fault fault;
    bool ok = !work->uses_device || runtime.backend->use_stream(index, &fault);
    for (int64_t run = 0; ok && !crew->failed && (run = crew->next_run++) < work->runs;)
        ok = work->work(work->context, &lane, run, &fault);
    if (!ok && !atomic_exchange(&crew->failed, true))
        *crew->fault = fault;
    if (work->uses_device) {
        runtime.backend->finish(&fault); /* after a failure, copies may still be using the lane's memory */
        runtime.backend->use_stream(NONE, &fault);
    }
}

bool lanes_run(const LaneWork *work, Fault *fault)
{
    const Backend *backend = runtime.backend;
    int64_t host_bytes = max64(work->lanes * round_up(work->host_bytes, 256), 1);
    Crew crew = {.work = work, .fault = fault};
    crew.host =
        work->uses_device ? pinned_memory(host_bytes, fault) : pages_allocate((size_t)host_bytes, fault);
    bool ok = crew.host != NULL;
    if (ok && work->device_bytes)
        ok = (crew.device =
                  backend->allocate((size_t)(work->lanes * round_up(work->device_bytes, 256)), fault));
    ok = ok && (!work->uses_device || backend->finish(fault));
    if (ok)
        cpu_run_lanes(work->lanes, run_lane, &crew);
    if (crew.device)
        backend->release(crew.device);
    if (!work->uses_device)
        pages_release(crew.host);
    return ok && !crew.failed;
}
