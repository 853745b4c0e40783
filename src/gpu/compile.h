/* From source to machine code, by NVRTC, through a cache on disk. None of this needs a GPU. */
#ifndef GPU_COMPILE_H
#define GPU_COMPILE_H

#include "core/bytes.h"
#include "core/fault.h"

/* `architecture` is 90 for compute capability 9.0. */
bool compiler_supports(int architecture);
bool compile_kernel(const char *source, int architecture, Bytes *cubin, Fault *fault);

#endif
