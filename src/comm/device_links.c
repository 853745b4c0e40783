#include "comm/device_links.h"

#include "comm/abandon.h"
#include "comm/world.h"
#include "core/clock.h"

static const DeviceLinks *opened;
static Fault note;

static bool devices_are_distinct(uint64_t identity, Fault *fault)
{
    uint64_t *all = NEW(uint64_t, comm_size());
    comm_gather_to_all(&identity, all, sizeof identity);
    int64_t first = 0;
    while (all[first] != identity)
        first++;
    free(all);
    return comm_agree(first == comm_rank() ||
                          FAIL(fault, "it shares a GPU with %s", topology_rank_name(first).text),
                      fault);
}

/* The ranks compare notes as they wait, so that none waits long for one that has failed. */
static bool all_become_idle(const DeviceLinks *links, bool ok, Fault *fault)
{
    for (double since = clock_seconds();; world_pause(since)) {
        LinkState state = ok ? links->poll(fault) : LINKS_FAILED;
        ok = state == LINKS_IDLE ||
             (state == LINKS_BUSY && (clock_seconds() - since < LINK_PATIENCE ||
                                      FAIL(fault, "it has not connected after %d s", LINK_PATIENCE)));
        if (!comm_agree(ok, fault))
            return false;
        if (comm_all(state == LINKS_IDLE))
            return true;
    }
}

/* Connections are made at their first use, when it would be too late to fall back. */
static bool try_neighbours(const Backend *backend, Fault *fault)
{
    enum { BYTES = 256 };
    char *block = backend->allocate(4 * BYTES, fault);
    bool ok = comm_agree(block && backend->fill(block, 0, 4, BYTES, fault) && backend->finish(fault), fault);
    if (ok && block) {
        int64_t next = (comm_rank() + 1) % comm_size();
        int64_t last = (comm_rank() + comm_size() - 1) % comm_size();
        Message trial[] = {{next, true, block, BYTES, 0},
                           {last, false, block + BYTES, BYTES, 0},
                           {last, true, block + 2 * BYTES, BYTES, 0},
                           {next, false, block + 3 * BYTES, BYTES, 0}};
        ok = all_become_idle(backend->links, backend->links->exchange(trial, COUNT_OF(trial), fault), fault);
    }
    if (!ok) /* before their memory goes */
        backend->links->close();
    if (block)
        backend->release(block);
    return ok;
}

static bool connect_all(const Backend *backend, Fault *fault)
{
    const DeviceLinks *links = backend->links;
    uint64_t identity = 0;
    char ticket[LINK_TICKET_BYTES] = {0};
    if (!comm_agree(links || FAIL(fault, "phorus was built without it"), fault) || !links ||
        !comm_agree(links->load(&identity, fault), fault) || !devices_are_distinct(identity, fault) ||
        !comm_agree(comm_rank() != 0 || links->make_ticket(ticket, fault), fault))
        return false;
    comm_broadcast_fixed(ticket, sizeof ticket);
    if (all_become_idle(links, links->join(ticket, comm_rank(), comm_size(), fault), fault))
        return try_neighbours(backend, fault);
    links->close();
    return false;
}

bool device_links_open(const Backend *backend, TransportChoice choice, Fault *fault)
{
    note = (Fault){""};
    if (comm_size() == 1 || (!backend->allocate && choice != TRANSPORT_NCCL))
        return true;
    if (!backend->allocate)
        fault_set(&note, "the ranks do not use GPUs");
    else if (choice == TRANSPORT_MPI)
        fault_set(&note, "PHORUS_TRANSPORT is mpi");
    else if (connect_all(backend, &note))
        opened = backend->links;
    return opened || choice != TRANSPORT_NCCL ||
           FAIL(fault, "PHORUS_TRANSPORT is nccl, but NCCL cannot be used: %s", note.message);
}

void device_links_close(void)
{
    if (opened)
        opened->close();
    opened = NULL;
}

const DeviceLinks *device_links(void)
{
    return opened;
}

const char *device_links_note(void)
{
    return opened || !*note.message ? NULL : note.message;
}

void device_links_wait(bool started, Fault *fault)
{
    LinkState state = LINKS_FAILED;
    for (double since = clock_seconds(); started && (state = opened->poll(fault)) == LINKS_BUSY;)
        world_pause(since);
    if (state == LINKS_FAILED)
        abandon_job("%s has failed on %s: %s", opened->name, topology_rank_name(comm_rank()).text,
                    fault->message);
}
