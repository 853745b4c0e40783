#include "lazy/runtime.h"

#include "comm/device_exchange.h"
#include "core/module.h"
#include "core/pages.h"
#include "core/progress.h"
#include "core/trace.h"
#include "cpu/cpu.h"
#include "cpu/team.h"
#include "io/janitor.h"
#include "io/reader.h"
#include "io/staging.h"
#include "lazy/balance.h"
#include "lazy/checkup.h"
#include "lazy/execute.h"
#include "lazy/explain.h"
#include "lazy/lanes.h"
#include "lazy/own_work.h"
#include "lazy/store.h"
#include "lazy/timeline.h"

#include <string.h>

Runtime runtime;
void (*runtime_errand)(void);

/* The module needs NVIDIA's driver, so on most hosts it does not load. */
static const Backend *open_gpu(int64_t local_rank, Fault *fault)
{
#ifdef GPU_MODULE
    OpenGpu *open = (OpenGpu *)module_symbol(GPU_MODULE, OPEN_GPU_SYMBOL, fault);
    if (open)
        return open(PH_VERSION, local_rank, fault);
    if (strstr(fault->message, "libcuda.so"))
        fault_set(fault, "NVIDIA's driver is not installed");
    else if (strstr(fault->message, GPU_MODULE ": cannot open"))
        fault_set(fault, "the GPU module (the package phorus-cuda) is not installed");
#else
    (void)local_rank;
    fault_set(fault, "phorus was built without CUDA");
#endif
    return NULL;
}

static void close_backend(const Backend *backend)
{
    device_links_close();
    device_exchange_close(backend);
    if (backend && backend->close)
        backend->close();
}

/* All ranks use the same kind of device, so that the bits do not depend on who computes what. */
static const Backend *open_backend(HostRanks host, Fault *fault)
{
    const Settings *settings = &runtime.settings;
    fault_set(&runtime.gpu_note, "none was looked for, since PHORUS_DEVICE is cpu");
    if (settings->device != DEVICE_CPU) {
        const Backend *gpu = open_gpu(host.rank, fault);
        fault_set(&runtime.gpu_note, gpu ? "%s" : "none, since %s", gpu ? gpu->description : fault->message);
        if (comm_agree(gpu != NULL, fault))
            return gpu;
        if (gpu)
            fault_set(&runtime.gpu_note, "%s, unused since another rank has none", gpu->description);
        close_backend(gpu);
    }
    if (settings->device == DEVICE_GPU) {
        fault_set(fault, "PHORUS_DEVICE is gpu, but there is no GPU to use: %s", fault->message);
        return NULL;
    }
    const Backend *cpu = cpu_open(settings->simd, settings->threads, fault);
    return comm_agree(cpu != NULL, fault) ? cpu : NULL;
}

/* A launcher may not pass the environment on to other hosts, so the driver's settings fill in. */
static void adopt_driver_settings(Settings *mine)
{
    Settings driver = *mine;
    comm_broadcast_fixed(&driver, sizeof driver);
    driver.threads = mine->threads ? mine->threads : driver.threads;
    driver.memory = mine->memory ? mine->memory : driver.memory;
    *mine = driver;
}

bool runtime_start(int *argc, char ***argv, const int64_t *communicator, bool leave_gpus, Fault *fault)
{
    runtime = (Runtime){0};
    if (!comm_start(argc, argv, communicator, fault) ||
        !comm_agree(settings_read(&runtime.settings, fault), fault) || !timeline_start(fault))
        return false;
    janitor_want(comm_size() > 1);
    staging_survive_size_limit(true);
    if (leave_gpus && runtime.settings.device == DEVICE_AUTO)
        runtime.settings.device = DEVICE_CPU;
    adopt_driver_settings(&runtime.settings);
    HostRanks host = comm_host_ranks(affinity_hash());
    int64_t stated_memory = runtime.settings.memory ? runtime.settings.memory : INT64_MAX;
    settings_share_host(&runtime.settings, host.size, host.alike);
    team_start(runtime.settings.threads);
    runtime.backend = open_backend(host, fault);
    pages_set_budget(runtime.settings.memory);
    if (runtime.backend && runtime.backend->allocate) /* the rest is for contexts, banks and other programs */
        runtime.device_budget = min64(stated_memory, runtime.backend->memory / 10 * 9 /
                                                         comm_host_ranks(runtime.backend->identity).alike);
    if (runtime.backend &&
        !(device_links_open(runtime.backend, runtime.settings.transport, fault) && balance_start(fault))) {
        close_backend(runtime.backend);
        runtime.backend = NULL;
    }
    return runtime.backend != NULL;
}

bool runtime_is_worker(void)
{
    return comm_rank() != 0;
}

/* No plan is as short. */
void runtime_summon(Errand errand)
{
    comm_broadcast(&(Bytes){(char *)&errand, sizeof errand, sizeof errand});
}

static void run_errand(const Bytes *message)
{
    Errand errand;
    memcpy(&errand, message->data, sizeof errand);
    if (errand == ERRAND_JOBS) {
        runtime_errand();
    } else if (errand == ERRAND_TIMELINE) {
        timeline_send();
    } else {
        Checkup checkup = checkup_run();
        checkup_free(&checkup);
    }
}

static void trace_plan(double start, const Bytes *plan)
{
    trace_span(start, "plan", "%zu bytes", plan->size);
}

void runtime_serve(void)
{
    Bytes plan = {0};
    reader_warm_up(); /* while the driver opens its first file */
    for (comm_broadcast(&plan); plan.size; comm_broadcast(&plan)) {
        Fault reported_by_driver;
        if (plan.size == sizeof(Errand)) {
            run_errand(&plan);
            continue;
        }
        double start = clock_seconds();
        execute_plan(&plan, NULL, &reported_by_driver);
        trace_plan(start, &plan);
    }
    bytes_free(&plan);
}

void runtime_send_on_errand(void)
{
    runtime_summon(ERRAND_JOBS);
}

bool runtime_run(Bytes *plan, Summary **summaries, Fault *fault)
{
    if (!plan->size)
        return true;
    runtime.counters.bytes_between_ranks += (int64_t)plan->size * (comm_size() - 1);
    if (runtime.settings.explain)
        explain_plan(plan);
    double start = clock_seconds();
    comm_broadcast(plan);
    if (comm_size() > 1)
        trace_span(start, "send the plan", "%zu bytes", plan->size);
    progress_begin_plan(own_work_in_plan(plan));
    bool ok = execute_plan(plan, summaries, fault);
    progress_end_plan();
    trace_plan(start, plan);
    return ok;
}

void runtime_stop(void)
{
    if (runtime.backend && !runtime_is_worker())
        comm_broadcast(&(Bytes){0}); /* an empty plan dismisses the workers */
    balance_stop();
    timeline_close();
    lanes_close();
    store_close();
    close_backend(runtime.backend);
    runtime.backend = NULL;
    staging_survive_size_limit(false);
    comm_stop();
}
