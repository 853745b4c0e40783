/* The GPU that this rank uses, through CUDA's driver interface. A thread's work goes in order on one stream.
 */
#ifndef GPU_DEVICE_H
#define GPU_DEVICE_H

#include "gpu/emit.h"

typedef struct {
    char name[128];
    int64_t memory, multiprocessors, shared_limit;
    uint64_t identity;
    int architecture; /* 90 for compute capability 9.0 */
} DeviceInfo;

/* Ranks on one host take its GPUs in turn. */
const DeviceInfo *device_open(int64_t local_rank, Fault *fault);
void device_close(void);

void *device_allocate(size_t bytes, Fault *fault);
void device_release(void *block);

void *device_allocate_pinned(size_t bytes, Fault *fault);
void device_release_pinned(void *block);

/* See core/backend.h. */
bool device_use_stream(int64_t index, Fault *fault);
bool device_copy(void *to, const void *from, size_t bytes, Fault *fault);
bool device_fill(void *samples, uint64_t sample, int64_t size, int64_t count, Fault *fault);

/* Compiles the kernel's source if need be, and starts `function` with one parameter. */
bool device_launch(const Kernel *kernel, const char *function, int64_t blocks, const void *parameter,
                   Fault *fault);
bool device_finish(Fault *fault);

#endif
