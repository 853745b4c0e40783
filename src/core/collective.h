/* A collective is a function that every rank runs at once, with its own rows of the
 * inputs and outputs. Unlike a routine it may exchange messages, through comm/comm.h. A rank that fails must
 * still keep its appointments, so do what can fail first, and then comm_agree. All ranks agree again after
 * it returns. */
#ifndef CORE_COLLECTIVE_H
#define CORE_COLLECTIVE_H

#include "core/backend.h"
#include "core/bytes.h"

typedef struct CollectiveCall CollectiveCall;

struct CollectiveCall {
    /* Their `rows` are this rank's share, which may be empty. An input that streams has no `data`: it is only
     * there through `read`. The outputs' rows must all be written. Either may have spilled. */
    const View *inputs, *outputs;
    int64_t input_count, output_count;
    const void *parameters;
    Bytes *answer; /* what the driver appends here goes to the caller; NULL on other ranks */
    int64_t threads, memory;
    int simd_level; /* 0 for portable, 1 for AVX2, 2 for AVX-512 */

    const Backend *device; /* NULL on all ranks, unless they have devices that can do the work */
    int64_t device_room;   /* the bytes that this rank's has to spare */
    const bool *on_device; /* by input and then output: whether its view is of the device's memory */

    /* Copies `to->rows` of this rank's share of an input that is not on the device, to a view of its shape.
     * In host memory that may have any pitch. */
    bool (*read)(const CollectiveCall *call, int64_t input, const View *to, bool to_device, Fault *fault);

    /* Likewise from the device, to an output that is not there. */
    bool (*write)(const CollectiveCall *call, int64_t output, const View *from, Fault *fault);
};

typedef bool CollectiveFunction(const CollectiveCall *call, Fault *fault);

static inline Range collective_share(int64_t height, int64_t rank, int64_t ranks)
{
    return range_share(height, 1, rank, ranks);
}

void collective_register(const char *name, CollectiveFunction *function);
CollectiveFunction *collective_find(const char *name);

/* Makes the function known on every rank, by its own name. */
#define COLLECTIVE(function)                                           \
    __attribute__((constructor)) static void register_##function(void) \
    {                                                                  \
        collective_register(#function, function);                      \
    }

#endif
