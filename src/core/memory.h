/* Memory for bookkeeping, which is small, so that running out of it ends the process with a message.
 * Pixels, and anything else whose size the user sets, come from allocators that report failure. */
#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

void *memory_zeroed(int64_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *memory_resize(void *block, int64_t count, size_t size) __attribute__((returns_nonnull));
void *memory_copy(const void *source, size_t size) __attribute__((returns_nonnull));

/* NULL stays NULL. */
char *string_copy(const char *text);
char *string_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#define NEW(Type, count) ((Type *)memory_zeroed(count, sizeof(Type)))
#define COUNT_OF(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

/* A growing array. All zeros is an empty one. */
#define ARRAY(Type)              \
    struct {                     \
        Type *items;             \
        int64_t count, capacity; \
    }

#define ARRAY_PUSH(array, ...)                                                                      \
    do {                                                                                            \
        if ((array).count == (array).capacity) {                                                    \
            (array).capacity = 2 * (array).capacity + 8;                                            \
            (array).items =                                                                         \
                memory_resize((array).items, (array).capacity, sizeof(__typeof__(*(array).items))); \
        }                                                                                           \
        (array).items[(array).count++] = (__VA_ARGS__);                                             \
    } while (0)

#define ARRAY_FREE(array) (free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t value, int64_t step)
{
    return (value + step - 1) / step;
}

static inline int64_t round_up(int64_t value, int64_t step)
{
    return divide_up(value, step) * step;
}

#endif
