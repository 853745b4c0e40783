#include "gpu/device.h"

#include "core/settings.h"
#include "gpu/compile.h"
#include "gpu/driver.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    uint64_t hash;
    char *source;
    CUmodule module;
} Program;

static struct {
    DeviceInfo info;
    CUdevice device;
    CUcontext context;
    CUstream stream, lanes[MAX_STREAMS];
    CUmemoryPool pool;
    ARRAY(Program) programs;
} gpu;

static _Thread_local CUstream lane_stream;

static const char launching[] = "start a GPU kernel";

CUstream driver_stream(void)
{
    return lane_stream ? lane_stream : gpu.stream;
}

bool driver_succeeded(CUresult result, const char *doing, Fault *fault)
{
    const char *reason = NULL;
    if (result == CUDA_SUCCESS)
        return true;
    cuGetErrorString(result, &reason);
    return FAIL(fault, "cannot %s: %s", doing, reason ? reason : "CUDA gave no reason");
}

bool driver_enter(Fault *fault)
{
    return driver_succeeded(cuCtxSetCurrent(gpu.context), "use the GPU", fault);
}

uint64_t driver_identity(void)
{
    CUuuid uuid = {{0}};
    cuDeviceGetUuid(&uuid, gpu.device);
    return hash_bytes(0, &uuid, sizeof uuid);
}

static int attribute(CUdevice_attribute which)
{
    int value = 0;
    cuDeviceGetAttribute(&value, which, gpu.device);
    return value;
}

/* The pool keeps what is freed, since the next stage usually wants as much again. */
static bool create_pool(Fault *fault)
{
    CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = gpu.device}};
    cuuint64_t kept = (cuuint64_t)gpu.info.memory / 8;
    return driver_succeeded(cuMemPoolCreate(&gpu.pool, &properties), "manage the GPU's memory", fault) &&
           driver_succeeded(cuMemPoolSetAttribute(gpu.pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept),
                            "manage the GPU's memory", fault);
}

const DeviceInfo *device_open(int64_t local_rank, Fault *fault)
{
    static const char starting[] = "start CUDA";
    int count = 0;
    int driver = 0;
    size_t memory = 0;
    size_t unused = 0;
    if (!driver_succeeded(cuInit(0), starting, fault) ||
        !driver_succeeded(cuDeviceGetCount(&count), starting, fault) ||
        !driver_succeeded(count ? cuDeviceGet(&gpu.device, (int)(local_rank % count)) : CUDA_ERROR_NO_DEVICE,
                          starting, fault))
        return NULL;
    cuDriverGetVersion(&driver);
    if (driver / 1000 < CUDA_VERSION / 1000) {
        fault_set(fault, "NVIDIA's driver supports CUDA %d, but phorus was built with %d", driver / 1000,
                  CUDA_VERSION / 1000);
        return NULL;
    }
    cuDeviceGetName(gpu.info.name, sizeof gpu.info.name, gpu.device);
    cuDeviceTotalMem(&memory, gpu.device);
    gpu.info.memory = (int64_t)memory;
    gpu.info.identity = driver_identity();
    gpu.info.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    gpu.info.shared_limit = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    gpu.info.architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    /* Lets the tests run the paths that smaller GPUs take. */
    const char *limit = getenv("PHORUS_TEST_SHARED_MEMORY");
    if (limit)
        gpu.info.shared_limit = min64(gpu.info.shared_limit, max64(strtoll(limit, NULL, 10), 48 << 10));
    if (!compiler_supports(gpu.info.architecture)) {
        fault_set(fault, "this CUDA release cannot compile for the %s", gpu.info.name);
        return NULL;
    }
    if (driver_succeeded(cuDevicePrimaryCtxRetain(&gpu.context, gpu.device), starting, fault) &&
        driver_enter(fault) &&
        driver_succeeded(cuStreamCreate(&gpu.stream, CU_STREAM_NON_BLOCKING), starting, fault) &&
        create_pool(fault) && driver_succeeded(cuMemGetInfo(&unused, &memory), starting, fault)) {
        gpu.info.memory = (int64_t)unused;
        return &gpu.info;
    }
    device_close();
    return NULL;
}

void device_close(void)
{
    if (!gpu.context)
        return;
    cuCtxSetCurrent(gpu.context);
    if (gpu.stream) {
        cuStreamSynchronize(gpu.stream);
        cuStreamDestroy(gpu.stream);
    }
    for (int i = 0; i < MAX_STREAMS; i++)
        if (gpu.lanes[i])
            cuStreamDestroy(gpu.lanes[i]);
    for (int64_t i = 0; i < gpu.programs.count; i++) {
        cuModuleUnload(gpu.programs.items[i].module);
        free(gpu.programs.items[i].source);
    }
    ARRAY_FREE(gpu.programs);
    if (gpu.pool)
        cuMemPoolDestroy(gpu.pool);
    cuDevicePrimaryCtxRelease(gpu.device);
    memset(&gpu, 0, sizeof gpu);
}

void *device_allocate(size_t bytes, Fault *fault)
{
    CUdeviceptr block = 0;
    if (!driver_enter(fault))
        return NULL;
    CUresult result = cuMemAllocFromPoolAsync(&block, bytes ? bytes : 1, gpu.pool, driver_stream());
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        fault_set(fault, "out of GPU memory: cannot allocate %.1f MiB", (double)bytes / (1 << 20));
    else
        driver_succeeded(result, "allocate GPU memory", fault);
    return result == CUDA_SUCCESS ? (void *)block : NULL; /* NOLINT(performance-no-int-to-ptr) */
}

void device_release(void *block)
{
    if (block && cuCtxSetCurrent(gpu.context) == CUDA_SUCCESS)
        cuMemFreeAsync((CUdeviceptr)block, driver_stream());
}

void *device_allocate_pinned(size_t bytes, Fault *fault)
{
    void *block = NULL;
    return driver_enter(fault) &&
                   driver_succeeded(cuMemHostAlloc(&block, bytes, 0), "pin memory for the GPU", fault)
               ? block
               : NULL;
}

void device_release_pinned(void *block)
{
    if (cuCtxSetCurrent(gpu.context) == CUDA_SUCCESS)
        cuMemFreeHost(block);
}

bool device_use_stream(int64_t index, Fault *fault)
{
    bool ok =
        index == NONE || gpu.lanes[index] ||
        (driver_enter(fault) && driver_succeeded(cuStreamCreate(&gpu.lanes[index], CU_STREAM_NON_BLOCKING),
                                                 "make a stream on the GPU", fault));
    lane_stream = index == NONE ? NULL : gpu.lanes[index];
    return ok;
}

/* With pageable host memory, the driver stages or waits by itself. */
bool device_copy(void *to, const void *from, size_t bytes, Fault *fault)
{
    return !bytes ||
           (driver_enter(fault) &&
            driver_succeeded(cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, driver_stream()),
                             "copy to or from the GPU", fault));
}

bool device_fill(void *samples, uint64_t sample, int64_t size, int64_t count, Fault *fault)
{
    static const char filling[] = "fill GPU memory";
    CUdeviceptr first = (CUdeviceptr)samples;
    unsigned low = (unsigned)sample;
    unsigned high = (unsigned)(sample >> 32);
    return driver_enter(fault) &&
           driver_succeeded(cuMemsetD32Async(first, low, (size_t)(count * size / 4), driver_stream()),
                            filling, fault) &&
           (size == 4 || high == low ||
            driver_succeeded(cuMemsetD2D32Async(first + 4, 8, high, 1, (size_t)count, driver_stream()),
                             filling, fault));
}

static CUmodule module_for(const Bytes *source, Fault *fault)
{
    Program program = {.hash = hash_bytes(0, source->data, source->size)};
    for (const Program *known = gpu.programs.items; known < gpu.programs.items + gpu.programs.count; known++)
        if (known->hash == program.hash && strcmp(known->source, source->data) == 0)
            return known->module;
    Bytes cubin = {0};
    bool ok = compile_kernel(source->data, gpu.info.architecture, &cubin, fault) &&
              driver_succeeded(cuModuleLoadData(&program.module, cubin.data), "load a GPU kernel", fault);
    bytes_free(&cubin);
    if (!ok)
        return NULL;
    program.source = string_copy(source->data);
    ARRAY_PUSH(gpu.programs, program);
    return program.module;
}

/* A launch first sets local variables aside for every thread that the GPU can hold, however few it starts. */
static bool launched(CUresult result, CUfunction entry, const char *function, Fault *fault)
{
    enum { RESERVED_AT_START = 1024 };
    int bytes = 0;
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        cuFuncGetAttribute(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, entry);
    if (bytes <= RESERVED_AT_START)
        return driver_succeeded(result, launching, fault);
    double threads =
        (double)gpu.info.multiprocessors * attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    return FAIL(fault,
                "out of GPU memory: the kernel %s has %.1f KiB of local variables for each thread, which "
                "comes to %.1f GiB on this GPU; set PHORUS_DEVICE=cpu",
                function, (double)bytes / (1 << 10), bytes * threads / (1 << 30));
}

bool device_launch(const Kernel *kernel, const char *function, int64_t blocks, const void *parameter,
                   Fault *fault)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock); /* to the end, since the limit on shared memory belongs to the function */
    CUmodule module = driver_enter(fault) ? module_for(&kernel->source, fault) : NULL;
    CUfunction entry = NULL;
    bool ok =
        module && driver_succeeded(cuModuleGetFunction(&entry, module, function), launching, fault) &&
        (!kernel->shared_bytes ||
         driver_succeeded(cuFuncSetAttribute(entry, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                             (int)kernel->shared_bytes),
                          launching, fault)) &&
        launched(cuLaunchKernel(entry, (unsigned)blocks, 1, 1, (unsigned)kernel->threads, 1, 1,
                                (unsigned)kernel->shared_bytes, driver_stream(), (void **)&parameter, NULL),
                 entry, function, fault);
    pthread_mutex_unlock(&lock);
    return ok;
}

bool device_finish(Fault *fault)
{
    return driver_enter(fault) &&
           driver_succeeded(cuStreamSynchronize(driver_stream()), "finish the work on the GPU", fault);
}
