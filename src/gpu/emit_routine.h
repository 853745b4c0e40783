/* The kernel that runs a routine's function on each tile. */
#ifndef GPU_EMIT_ROUTINE_H
#define GPU_EMIT_ROUTINE_H

#include "gpu/emit.h"

/* The phases share one source. */
Kernel emit_routine(const Task *task, int phase);

#endif
