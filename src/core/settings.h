/* The PHORUS_* environment variables, and the share of the machine that is this process's to use. */
#ifndef CORE_SETTINGS_H
#define CORE_SETTINGS_H

#include "core/fault.h"

#include <stdint.h>

typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU } DeviceChoice;
typedef enum { SIMD_AUTO, SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512 } SimdChoice;
typedef enum { TRANSPORT_AUTO, TRANSPORT_MPI, TRANSPORT_NCCL } TransportChoice;

enum { MAX_STREAMS = 256 };

typedef struct {
    DeviceChoice device;
    SimdChoice simd;
    TransportChoice transport;
    int64_t threads, streams, memory; /* 0 where the user has not set them */
    bool lazy, explain;
} Settings;

bool settings_read(Settings *settings, Fault *fault);

/* Fills in the threads and memory that the user left open. `core_sharers` of the host's `local_ranks` may
 * run on the same cores as this one. */
void settings_share_host(Settings *settings, int64_t local_ranks, int64_t core_sharers);

/* Equal for processes that may run on the same set of cores. */
uint64_t affinity_hash(void);

#endif
