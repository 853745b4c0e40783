#include "core/bytes.h"

#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void reserve(Bytes *bytes, size_t size)
{
    if (bytes->data && size <= bytes->capacity)
        return;
    bytes->capacity = 2 * size + 256;
    bytes->data = memory_resize(bytes->data, (int64_t)bytes->capacity, 1);
}

size_t bytes_append(Bytes *bytes, const void *data, size_t size)
{
    size_t offset = (size_t)round_up((int64_t)bytes->size, 8);
    reserve(bytes, offset + size);
    memset(bytes->data + bytes->size, 0, offset - bytes->size);
    if (data)
        memcpy(bytes->data + offset, data, size);
    else
        memset(bytes->data + offset, 0, size);
    bytes->size = offset + size;
    return offset;
}

void bytes_print(Bytes *bytes, const char *format, ...)
{
    for (size_t wanted = 128;;) {
        reserve(bytes, bytes->size + wanted);
        size_t room = bytes->capacity - bytes->size;
        va_list arguments;
        va_start(arguments, format);
        size_t length = (size_t)max64(vsnprintf(bytes->data + bytes->size, room, format, arguments), 0);
        va_end(arguments);
        if (length < room) {
            bytes->size += length;
            return;
        }
        wanted = length + 1;
    }
}

void bytes_free(Bytes *bytes)
{
    free(bytes->data);
    *bytes = (Bytes){0};
}

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size)
{
    const char *next = data;
    uint64_t words[4];
    uint64_t lanes[4] = {0}; /* independent, so that they overlap in the processor */
    seed = hash_word(seed, size);
    if (size >= sizeof words) {
        for (; size >= sizeof words; size -= sizeof words, next += sizeof words) {
            memcpy(words, next, sizeof words);
            for (int i = 0; i < 4; i++)
                lanes[i] = hash_word(lanes[i], words[i]);
        }
        for (int i = 0; i < 4; i++)
            seed = hash_word(seed, lanes[i]);
    }
    for (; size >= sizeof *words; size -= sizeof *words, next += sizeof *words) {
        memcpy(words, next, sizeof *words);
        seed = hash_word(seed, *words);
    }
    for (; size; size--)
        seed = hash_word(seed, (unsigned char)*next++);
    return seed;
}
