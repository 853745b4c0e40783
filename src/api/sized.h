/* A caller's arrays of structs that start with their size. */
#ifndef API_SIZED_H
#define API_SIZED_H

#include <stddef.h>

/* They lie as far apart as the first one says. Read it with ph_read_options. */
const void *sized_item(const void *array, size_t index);

#endif
