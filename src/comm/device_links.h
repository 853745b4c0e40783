/* Direct links between the ranks' devices, which a back end may offer. */
#ifndef COMM_DEVICE_LINKS_H
#define COMM_DEVICE_LINKS_H

#include "comm/comm.h"
#include "core/backend.h"
#include "core/settings.h"

enum { LINK_TICKET_BYTES = 128, LINK_PATIENCE = 60 /* seconds, for making connections */ };

typedef enum { LINKS_IDLE, LINKS_BUSY, LINKS_FAILED } LinkState;

/* `join`, `exchange` and `combine` only start their work, which then goes on in order, beside the device's
 * other work. Their memory is the device's, and must be ready. */
struct DeviceLinks {
    const char *name;

    /* Ranks that get the same identity cannot be linked. */
    bool (*load)(uint64_t *identity, Fault *fault);
    bool (*make_ticket)(void *ticket, Fault *fault);
    bool (*join)(const void *ticket, int64_t rank, int64_t size, Fault *fault);
    bool (*exchange)(const Message *messages, int64_t count, Fault *fault);
    bool (*combine)(void *samples, int64_t count, ph_type type, Combine combine, Fault *fault);
    LinkState (*poll)(Fault *fault);
    void (*close)(void);
};

/* Collective. It fails only if the choice is TRANSPORT_NCCL, and that cannot be had. */
bool device_links_open(const Backend *backend, TransportChoice choice, Fault *fault);
void device_links_close(void);

/* NULL unless all ranks are linked. The note then says why, if they have devices. */
const DeviceLinks *device_links(void);
const char *device_links_note(void);

/* Waits for what has been started, unless `started` is false. The other ranks would wait for ever for a
 * transfer that broke off, so a failure ends the job. */
void device_links_wait(bool started, Fault *fault);

#endif
