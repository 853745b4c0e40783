/* A lane is a thread that takes blocks of rows through a memory of its own. On a GPU it has a stream too, so
 * that one lane's upload overlaps another's kernel and a third's download. */
#ifndef LAZY_LANES_H
#define LAZY_LANES_H

#include "core/fault.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *host;   /* pinned, if the lane uses the device */
    char *device; /* or NULL */
} Lane;

typedef struct {
    int64_t lanes, runs;
    int64_t host_bytes, device_bytes; /* for each lane */
    bool uses_device;

    /* Called once for each run. It must wait for what it starts on the device. */
    bool (*work)(void *context, const Lane *lane, int64_t run, Fault *fault);
    void *context;
} LaneWork;

/* How many lanes are worth having, how large a block each should take, and what all may take together. */
int64_t lanes_wanted(bool uses_device);
int64_t lanes_block_bytes(bool uses_device);
int64_t lanes_budget(void);

/* What a lone lane may take in any case, where keeping to a small budget would cost much time. */
enum { LANES_SLACK = 40 << 20 };

bool lanes_run(const LaneWork *work, Fault *fault);
void lanes_close(void);

#endif
