/* Compiles the GPU's kernels on a host that cannot run them. */
#ifndef TESTS_GPU_STAND_IN_H
#define TESTS_GPU_STAND_IN_H

#include <stdint.h>

/* The CPU back end takes the GPU's limits, and hands each stage to the emitters before it runs it. */
void compile_for_gpu_too(int64_t shared_bytes);

#endif
