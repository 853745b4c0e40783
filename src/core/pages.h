/* Large blocks of host memory, for pixels. Freed blocks are reused, since fresh pages cost more to fault in
 * than most operations cost to run. */
#ifndef CORE_PAGES_H
#define CORE_PAGES_H

#include "core/fault.h"

#include <stddef.h>
#include <stdint.h>

/* The rank's budget. Images take three quarters of it before they spill, and spilled ones an eighth. */
void pages_set_budget(int64_t bytes);

/* Aligned to a cache line, and not cleared. An image that is over the budget lies in a temporary file. */
void *pages_allocate(size_t bytes, Fault *fault);
void *pages_allocate_image(size_t bytes, Fault *fault);
void pages_release(void *block);

/* Returns the blocks that wait for reuse to the system. */
void pages_trim(void);

#endif
