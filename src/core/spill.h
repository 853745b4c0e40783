/* Blocks that lie in a temporary file. They can be used as memory is, and then only a bounded part of them
 * stays in the process: the system keeps the rest in its cache or on disk. Copying rows in and out is
 * quicker. */
#ifndef CORE_SPILL_H
#define CORE_SPILL_H

#include "core/fault.h"

#include <stddef.h>
#include <stdint.h>

/* `resident` is about how many bytes of all such blocks may be in the process at once. */
void *spill_allocate(size_t bytes, int64_t resident, Fault *fault);
void spill_release(void *block);

/* Whether the address lies in such a block. */
bool spill_holds(const void *address);

/* Copies `rows` runs of `bytes` out of a block, or into it. */
typedef struct {
    char *spilled, *memory;
    int64_t spilled_pitch, memory_pitch, rows, bytes;
    bool writes;
} SpillCopy;

bool spill_copy(SpillCopy copy, Fault *fault);

/* Work that keeps coming back for the same pages is allowed more and more of them, until this is called. */
void spill_begin_work(void);

#endif
