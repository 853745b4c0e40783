/* Blocks that lie in a temporary file, and are used as memory is. However they are accessed, only a bounded
 * part of them stays in the process: the system keeps the rest in its cache or on disk. */
#ifndef CORE_SPILL_H
#define CORE_SPILL_H

#include "core/fault.h"

#include <stddef.h>
#include <stdint.h>

/* `resident` is about how many bytes of all such blocks may be in the process at once. */
void *spill_allocate(size_t bytes, int64_t resident, Fault *fault);
void spill_release(void *block);

#endif
