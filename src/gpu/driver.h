/* What gpu/device.c shares with the files that call NVIDIA's other libraries. */
#ifndef GPU_DRIVER_H
#define GPU_DRIVER_H

#include "core/fault.h"

#include <cuda.h>
#include <stdint.h>

/* Comes before any call to CUDA, since any of the program's threads may be the one that evaluates. */
bool driver_enter(Fault *fault);
bool driver_succeeded(CUresult result, const char *doing, Fault *fault);

/* This thread's. */
CUstream driver_stream(void);

/* No two GPUs have the same. */
uint64_t driver_identity(void);

#endif
