/* The kernel that runs a routine's function on each tile. */
#ifndef GPU_EMIT_ROUTINE_H
#define GPU_EMIT_ROUTINE_H

#include "gpu/emit.h"

/* The phases share one source. */
Kernel emit_routine(const Task *task, int phase);

/* Only the source, which has all the kernels of a family: see core/device_algebra.h. */
Kernel emit_algebra(const char *family, ph_type type);

#endif
