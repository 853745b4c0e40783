/* Compiled kernels, kept between runs in a folder that is private to the user. A cache that is damaged,
 * missing or not writable only costs time. */
#ifndef GPU_DISK_CACHE_H
#define GPU_DISK_CACHE_H

#include "core/bytes.h"

#include <stdbool.h>

/* `context` stands for all else that the code depends on. */
bool disk_cache_read(uint64_t context, const char *source, Bytes *cubin);
void disk_cache_write(uint64_t context, const char *source, const Bytes *cubin);

#endif
