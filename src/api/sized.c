/* The structs that start with their size, which a caller may have from another release. */
#include "api/sized.h"

#include "api/call.h"

#include <string.h>

enum { LARGEST_STRUCT = 4096 };

/* 0 if it cannot be one. */
static size_t stated_size(const void *given)
{
    size_t size = 0;
    memcpy(&size, given, sizeof size);
    return size >= sizeof size && size <= LARGEST_STRUCT ? size : 0;
}

/* The copy states its own size, so that it can be passed on. */
const char *ph_read_options(void *defaults, size_t size, const void *given)
{
    if (given) {
        size_t given_size = stated_size(given);
        if (!given_size)
            return "a struct's first field must hold its size: {.size = sizeof options, ...}";
        for (size_t i = size; i < given_size; i++)
            if (((const char *)given)[i])
                return "a struct uses a field from a later release than this one, " PH_VERSION;
        memcpy(defaults, given, given_size < size ? given_size : size);
    }
    memcpy(defaults, &size, sizeof size);
    return NULL;
}

const char *ph_write_report(void *given, const void *report, size_t size)
{
    if (!given)
        return NULL;
    size_t given_size = stated_size(given);
    if (!given_size)
        return "the struct for the results must start with its size: {.size = sizeof results}";
    if (report) {
        memset(given, 0, given_size);
        memcpy(given, report, given_size < size ? given_size : size);
        memcpy(given, &given_size, sizeof given_size);
    }
    return NULL;
}

bool call_options(void *options, size_t size, const void *given)
{
    const char *problem = ph_read_options(options, size, given);
    return call_check(!problem, "%s", problem);
}

const void *sized_item(const void *array, size_t index)
{
    return (const char *)array + index * stated_size(array);
}
