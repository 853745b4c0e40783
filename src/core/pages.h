/* Large blocks of host memory, for pixels. Freed blocks are reused, since fresh pages cost more to fault in
 * than most operations cost to run. Not for use inside parallel regions. */
#ifndef CORE_PAGES_H
#define CORE_PAGES_H

#include "core/fault.h"

#include <stddef.h>

/* Aligned to a cache line, and not cleared. */
void *pages_allocate(size_t bytes, Fault *fault);
void pages_release(void *block);

/* Returns the blocks that wait for reuse to the system. */
void pages_trim(void);

#endif
