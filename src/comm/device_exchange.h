/* An exchange of messages that lie on the device. It goes by the direct links, or else by MPI through pinned
 * memory, since MPI may not know CUDA. Either way the device can compute meanwhile. */
#ifndef COMM_DEVICE_EXCHANGE_H
#define COMM_DEVICE_EXCHANGE_H

#include "comm/device_links.h"

/* The most that one exchange should pin. */
enum { MOST_STAGED_BYTES = 160 << 20 };

typedef struct {
    const Backend *backend;
    bool direct; /* the same on all ranks */
    const Message *messages;
    int64_t count;

    /* By message, or NULL for zeros. Both ends give a message the same round, which is later than that of any
     * that it waits for. */
    const int64_t *rounds;
    Message *staged;
} DeviceExchange;

/* Waits for the device's earlier work. All ranks then agree, and either cancel, or start and later end. Only
 * one exchange may be under way. */
bool device_exchange_prepare(DeviceExchange *exchange, Fault *fault);
void device_exchange_cancel(DeviceExchange *exchange);
void device_exchange_start(const DeviceExchange *exchange);
bool device_exchange_end(DeviceExchange *exchange, Fault *fault);

/* Gives the pinned memory back. */
void device_exchange_close(const Backend *backend);

#endif
