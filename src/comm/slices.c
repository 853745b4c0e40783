#include "comm/slices.h"

#include "comm/world.h"

bool combines_in_slices(int64_t count)
{
    enum { WORTH_A_MESSAGE = 512 };
    return topology_host_count() == 1 && count >= WORTH_A_MESSAGE * world.size;
}

static Message slice_message(char *data, const Samples *all, int64_t owner, int64_t peer, bool sending)
{
    Range slice = range_share(all->count, 1, owner, world.size);
    int64_t size = type_size(all->type);
    return (Message){peer, sending, data + slice.begin * size, (size_t)(range_length(slice) * size), 0};
}

void combine_in_slices(char *data, const Samples *all, char *room)
{
    int64_t others = world.size - 1;
    Message own = slice_message(data, all, world.rank, world.rank, true);
    Message *messages = NEW(Message, 2 * others);
    for (int64_t i = 0; i < others; i++) {
        int64_t peer = (world.rank + 1 + i) % world.size;
        messages[2 * i] = (Message){peer, false, room + (size_t)i * own.size, own.size, 0};
        messages[2 * i + 1] = slice_message(data, all, peer, peer, true);
    }
    comm_exchange(messages, 2 * others);
    for (int64_t i = 0; i < others; i++) {
        int64_t peer = messages[2 * i].peer;
        combine_samples(all->combine, all->type, own.data, messages[2 * i].data,
                        (int64_t)own.size / type_size(all->type));
        messages[2 * i] = slice_message(data, all, peer, peer, false);
        messages[2 * i + 1] = slice_message(data, all, world.rank, peer, true);
    }
    comm_exchange(messages, 2 * others);
    free(messages);
}
