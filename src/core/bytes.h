/* A growing run of bytes, for plans, constants and generated source. */
#ifndef CORE_BYTES_H
#define CORE_BYTES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *data;
    size_t size, capacity;
} Bytes;

/* Appends at the next multiple of 8, and returns that offset. A NULL `data` appends zeros. */
size_t bytes_append(Bytes *bytes, const void *data, size_t size);

/* Appends text, and keeps it terminated. */
void bytes_print(Bytes *bytes, const char *format, ...) __attribute__((format(printf, 2, 3)));
void bytes_free(Bytes *bytes);

/* Run states and histories store what these two give, so they must never change. */
uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);

static inline uint64_t hash_word(uint64_t seed, uint64_t word)
{
    uint64_t mixed = (seed ^ word) * 0x9e3779b97f4a7c15U + 1;
    return mixed ^ (mixed >> 29);
}

#endif
