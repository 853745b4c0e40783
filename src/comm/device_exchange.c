#include "comm/device_exchange.h"

/* Pinning takes far longer than a copy, so the memory is kept. */
static struct {
    char *block;
    int64_t bytes;
} pinned;

void device_exchange_close(const Backend *backend)
{
    if (pinned.block)
        backend->release_pinned(pinned.block);
    pinned.block = NULL;
    pinned.bytes = 0;
}

static bool pin_at_least(const Backend *backend, int64_t bytes, Fault *fault)
{
    if (bytes <= pinned.bytes)
        return true;
    if (!backend->finish(fault)) /* the last exchange's uploads may be under way */
        return false;
    device_exchange_close(backend);
    bytes = round_up(bytes, 1 << 20);
    pinned.block = backend->allocate_pinned((size_t)bytes, fault);
    pinned.bytes = pinned.block ? bytes : 0;
    return pinned.block != NULL;
}

static int64_t bytes_to_pin(const Message *messages, int64_t count)
{
    int64_t bytes = 0;
    for (const Message *message = messages; message < messages + count; message++)
        bytes += message->after ? 0 : (int64_t)message->size;
    return bytes;
}

static bool stage(DeviceExchange *exchange, Fault *fault)
{
    const Message *messages = exchange->messages;
    if (!pin_at_least(exchange->backend, max64(bytes_to_pin(messages, exchange->count), 1), fault))
        return false;
    Message *staged = exchange->staged = NEW(Message, exchange->count);
    char *next = pinned.block;
    for (int64_t i = 0; i < exchange->count; i++) {
        staged[i] = messages[i];
        if (messages[i].after) { /* passed on from where it arrives */
            int64_t source = messages[i].after - 1;
            staged[i].data =
                (char *)staged[source].data + ((char *)messages[i].data - (char *)messages[source].data);
            continue;
        }
        if (messages[i].sending && !exchange->backend->copy(next, messages[i].data, messages[i].size, fault))
            return false;
        staged[i].data = next;
        next += messages[i].size;
    }
    return true;
}

bool device_exchange_prepare(DeviceExchange *exchange, Fault *fault)
{
    return (exchange->direct || stage(exchange, fault)) && exchange->backend->finish(fault);
}

void device_exchange_cancel(DeviceExchange *exchange)
{
    free(exchange->staged);
    exchange->staged = NULL;
}

void device_exchange_start(const DeviceExchange *exchange)
{
    Message *group = NEW(Message, exchange->count);
    for (int64_t round = 0, left = exchange->direct ? exchange->count : 0; left; round++) {
        Fault fault;
        int64_t count = 0;
        for (int64_t i = 0; i < exchange->count; i++)
            if ((exchange->rounds ? exchange->rounds[i] : 0) == round)
                group[count++] = exchange->messages[i];
        if (count && !device_links()->exchange(group, count, &fault))
            device_links_wait(false, &fault);
        left -= count;
    }
    free(group);
}

bool device_exchange_end(DeviceExchange *exchange, Fault *fault)
{
    if (exchange->direct) {
        Fault fatal;
        device_links_wait(true, &fatal);
        return true;
    }
    comm_exchange_and_part(exchange->staged, exchange->count);
    bool ok = true;
    for (int64_t i = 0; ok && i < exchange->count; i++) {
        const Message *message = &exchange->messages[i];
        ok = message->sending ||
             exchange->backend->copy(message->data, exchange->staged[i].data, message->size, fault);
    }
    device_exchange_cancel(exchange);
    return ok;
}
