/* The GPU back end: the module's entry, and running a stage band by band. */
#include "core/backend.h"
#include "gpu/cublas_algebra.h"
#include "gpu/emit_routine.h"
#include "gpu/nccl_links.h"

#include <stdio.h>
#include <string.h>

/* Each multiprocessor gets this many pairs in a launch, which bounds the memory for their spectra. */
enum { PAIRS_PER_BLOCK = 12 };

static const DeviceInfo *device;

static void *upload(const Bytes *bytes, Fault *fault)
{
    void *block = device_allocate(bytes->size, fault);
    if (block && device_copy(block, bytes->data, bytes->size, fault))
        return block;
    device_release(block);
    return NULL;
}

static bool launch_bank(const Task *task, const Kernel *kernel, const void *arguments, Fault *fault)
{
    int64_t step = fft_step(task->stage->fft_margin);
    int64_t pairs =
        divide_up(task->stage->grid.width, 2 * step) * divide_up(range_length(task->work->rows), step);
    int64_t blocks = device->multiprocessors;
    int64_t at_once = min64(pairs, PAIRS_PER_BLOCK * blocks);
    Batch batch = {.arguments = (uintptr_t)arguments};
    const struct {
        unsigned long long *address;
        int64_t bytes;
    } parts[] = {{&batch.kernel_spectra, kernel->kernel_spectra_bytes},
                 {&batch.pair_spectra, at_once * FFT_SIZE * FFT_SIZE * 8},
                 {&batch.slots, blocks * kernel->slot_bytes_per_block},
                 {&batch.exchanges, exchange_fits(device->shared_limit) ? 0 : blocks * FFT_EXCHANGE_BYTES},
                 {&batch.pair_notes, at_once * (int64_t)sizeof(PairNotes)}};
    int64_t bytes = 0;
    for (int i = 0; i < COUNT_OF(parts); i++) {
        *parts[i].address = (uint64_t)bytes;
        bytes += parts[i].bytes;
    }
    void *memory = device_allocate((size_t)bytes, fault);
    for (int i = 0; i < COUNT_OF(parts); i++)
        *parts[i].address += (uintptr_t)memory;
    Kernel spectra = emit_spectra(device->shared_limit);
    bool ok =
        memory && device_launch(&spectra, "transform_kernels", min64(blocks, kernel->filters), &batch, fault);
    for (; ok && batch.first_pair < pairs; batch.first_pair += batch.pairs) {
        batch.pairs = (int)min64(at_once, pairs - batch.first_pair);
        ok = device_launch(&spectra, "transform_pairs", min64(blocks, batch.pairs), &batch, fault) &&
             device_launch(kernel, "stage", min64(blocks, batch.pairs), &batch, fault);
    }
    kernel_free(&spectra);
    device_release(memory);
    return ok;
}

static bool launch_and_free(const Task *task, Kernel kernel, Fault *fault)
{
    const char *entry = task->stage->routine ? kernel.entry : "stage";
    bool ok = false;
    if (kernel.arguments_by_value) {
        ok = device_launch(&kernel, entry, kernel.blocks, kernel.arguments.data, fault);
    } else {
        void *arguments = upload(&kernel.arguments, fault);
        ok = arguments &&
             (task->stage->fft_margin ? launch_bank(task, &kernel, arguments, fault)
                                      : device_launch(&kernel, entry, kernel.blocks, &arguments, fault));
        device_release(arguments);
    }
    kernel_free(&kernel);
    return ok;
}

static bool run_routine(const Task *task, Fault *fault)
{
    bool ok = true;
    for (int phase = 0; ok && phase < MAX_PHASES && stage_launch(task->stage)->gpu_tile[phase].width; phase++)
        ok = launch_and_free(task, emit_routine(task, phase), fault);
    return ok;
}

static bool run(const Stage *stage, const Work *work, const View *buffers, Summary *summaries, Fault *fault)
{
    Task task = {stage, work, buffers, 0, 0, device->shared_limit, device->multiprocessors};
    if (stage->routine)
        return run_routine(&task, fault);
    Bytes partial = {0};
    bytes_append(&partial, NULL, summaries ? (size_t)stage->grid.bands * sizeof *summaries : 0);
    Summary *on_device = summaries ? upload(&partial, fault) : NULL;
    bool ok = !summaries || on_device;
    for (; ok && task.band < stage->grid.bands; task.band++) {
        task.summary = on_device ? (uintptr_t)(on_device + task.band) : 0;
        ok = launch_and_free(&task, emit_stage(&task), fault);
    }
    ok = ok &&
         (!summaries || (device_copy(partial.data, on_device, partial.size, fault) && device_finish(fault)));
    for (int64_t band = 0; ok && summaries && band < stage->grid.bands; band++)
        summary_merge(&summaries[band], (const Summary *)partial.data + band);
    device_release(on_device);
    bytes_free(&partial);
    return ok;
}

static void close_gpu(void)
{
    algebra_close();
    device_close();
}

__attribute__((visibility("default"))) OpenGpu phorus_open_gpu;

const Backend *phorus_open_gpu(const char *version, int64_t local_rank, Fault *fault)
{
    static Backend backend = {
        .name = "gpu",
        .run = run,
        .finish = device_finish,
        .close = close_gpu,
        .allocate = device_allocate,
        .release = device_release,
        .copy = device_copy,
        .allocate_pinned = device_allocate_pinned,
        .release_pinned = device_release_pinned,
        .use_stream = device_use_stream,
        .fill = device_fill,
#ifdef HAVE_NCCL
        .links = &nccl_links,
#endif
    };
    if (strcmp(version, PH_VERSION) != 0) {
        fault_set(fault, "the GPU module is from phorus %s, but the library is %s", PH_VERSION, version);
        return NULL;
    }
    device = device_open(local_rank, fault);
    if (!device)
        return NULL;
    backend.limits = emit_limits;
    backend.memory = device->memory;
    backend.identity = device->identity;
    backend.algebra = algebra_of(device);
    snprintf(backend.description, sizeof backend.description, "%s", device->name);
    return &backend;
}
