/* Collectives, along one tree: from the driver to the first rank of each cluster, from there to the first
 * rank of each host, and on within the host. The ranks under any one are a run that starts with it. */
#include "comm/comm.h"

#include "comm/pack.h"
#include "comm/slices.h"
#include "comm/world.h"
#include "core/memory.h"
#include "core/stage.h"
#include "core/trace.h"

#include <math.h>
#include <string.h>

enum { RADIX = 4 };

static struct {
    int64_t parent;          /* NONE for the driver */
    int64_t end;             /* of the run under this rank */
    ARRAY(int64_t) children; /* rising */
} tree;

/* Without its lowest digit that is not 0. */
static int64_t above(int64_t index)
{
    int64_t place = 1;
    while (index % (place * RADIX) == 0)
        place *= RADIX;
    return index - index % (place * RADIX);
}

static int64_t parent_of(int64_t rank)
{
    int64_t host = topology_host(rank);
    int64_t host_start = topology_host_start(host);
    int64_t first_host = topology_host(topology_cluster_start(topology_cluster(rank)));
    if (rank > host_start)
        return host_start + above(rank - host_start);
    if (host > first_host)
        return topology_host_start(first_host + above(host - first_host));
    return rank ? 0 : NONE;
}

void world_plant_tree(void)
{
    tree.parent = parent_of(world.rank);
    tree.children.count = 0;
    for (tree.end = world.rank + 1; tree.end < world.size && parent_of(tree.end) >= world.rank; tree.end++)
        if (parent_of(tree.end) == world.rank)
            ARRAY_PUSH(tree.children, tree.end);
}

static bool in_my_cluster(int64_t rank)
{
    return rank != NONE && topology_cluster(rank) == topology_cluster(world.rank);
}

static void pass_down(void *data, size_t size, bool between_clusters)
{
    if (between_clusters ? tree.parent != NONE : in_my_cluster(tree.parent))
        comm_receive(tree.parent, data, size);
    Message *messages = NEW(Message, tree.children.count);
    int64_t count = 0;
    for (int64_t i = tree.children.count - 1; i >= 0; i--) /* the farthest first */
        if (between_clusters || in_my_cluster(tree.children.items[i]))
            messages[count++] = (Message){tree.children.items[i], true, data, size, 0};
    comm_exchange(messages, count);
    free(messages);
}

void comm_broadcast_fixed(void *data, size_t size)
{
    if (world.size > 1)
        pass_down(data, size, true);
}

void comm_broadcast(Bytes *bytes)
{
    enum { WORTH_PACKING = 16 << 10 };
    bool packs = world.rank == 0 && topology_cluster_count() > 1 && bytes->size >= WORTH_PACKING;
    Bytes packed = packs ? pack_words(bytes) : (Bytes){0};
    size_t sizes[] = {bytes->size, packed.size};
    comm_broadcast_fixed(sizes, sizeof sizes);
    if (world.rank != 0) {
        bytes->size = 0;
        bytes_append(bytes, NULL, sizes[0]);
        bytes_append(&packed, NULL, sizes[1]);
    }
    Bytes *sent = packed.size ? &packed : bytes;
    comm_broadcast_fixed(sent->data, sent->size);
    if (world.rank != 0 && packed.size)
        unpack_words(&packed, bytes);
    bytes_free(&packed);
}

/* The order of merging must not matter. */
typedef struct {
    void *data;
    size_t size;
    char *room; /* for the others' data */
    void (*merge)(void *into, const void *from, const void *context);
    const void *context;
} Reduction;

static size_t room_for(size_t size)
{
    int64_t other_clusters = in_my_cluster(tree.parent) ? 0 : topology_cluster_count() - 1;
    return size * (size_t)max64(other_clusters, tree.children.count > 0);
}

/* The clusters' first ranks swap their results, which takes half as long as going by the driver. */
static void reduce_between_clusters(const Reduction *reduction)
{
    int64_t others = topology_cluster_count() - 1;
    Message *messages = NEW(Message, 2 * others);
    for (int64_t i = 0; i < others; i++) {
        int64_t peer = topology_cluster_start(i + (i >= topology_cluster(world.rank)));
        messages[2 * i] =
            (Message){peer, false, reduction->room + (size_t)i * reduction->size, reduction->size, 0};
        messages[2 * i + 1] = (Message){peer, true, reduction->data, reduction->size, 0};
    }
    comm_exchange(messages, 2 * others);
    for (int64_t i = 0; i < others; i++)
        reduction->merge(reduction->data, messages[2 * i].data, reduction->context);
    free(messages);
}

static void reduce_to_all(const Reduction *reduction)
{
    for (int64_t i = 0; i < tree.children.count && in_my_cluster(tree.children.items[i]); i++) {
        comm_receive(tree.children.items[i], reduction->room, reduction->size);
        reduction->merge(reduction->data, reduction->room, reduction->context);
    }
    if (in_my_cluster(tree.parent))
        comm_send(tree.parent, reduction->data, reduction->size);
    else
        reduce_between_clusters(reduction);
    pass_down(reduction->data, reduction->size, false);
}

typedef struct {
    int64_t first_failed; /* the number of ranks if none has */
    Fault fault;
} Verdict;

static void merge_verdicts(void *into, const void *from, const void *context)
{
    (void)context;
    if (((const Verdict *)from)->first_failed < ((Verdict *)into)->first_failed)
        *(Verdict *)into = *(const Verdict *)from;
}

bool comm_agree(bool ok, Fault *fault)
{
    if (world.size == 1)
        return ok;
    double start = clock_seconds();
    Verdict verdict = {.first_failed = ok ? world.size : world.rank};
    if (!ok && world.rank == 0)
        verdict.fault = *fault;
    else if (!ok)
        fault_set(&verdict.fault, "on %s: %s", topology_rank_name(world.rank).text, fault->message);
    char *room = NEW(char, (int64_t)room_for(sizeof verdict));
    reduce_to_all(&(Reduction){&verdict, sizeof verdict, room, merge_verdicts, NULL});
    free(room);
    trace_span(start, "wait", "for the other ranks");
    if (verdict.first_failed < world.size)
        *fault = verdict.fault;
    return verdict.first_failed == world.size;
}

bool comm_all(bool holds)
{
    Fault unused = {""};
    return comm_agree(holds, &unused);
}

static void merge_samples(void *into, const void *from, const void *context)
{
    const Samples *samples = context;
    combine_samples(samples->combine, samples->type, into, from, samples->count);
}

enum { AT_ONCE = 1 << 19 }; /* samples, which bounds the room */

size_t comm_combine_room(int64_t count, ph_type type)
{
    size_t size = (size_t)(round_up(min64(count, AT_ONCE), world.size) * type_size(type));
    return world.size > 1 && combines_in_slices(count) ? size : room_for(size);
}

void comm_combine(void *samples, int64_t count, ph_type type, Combine combine, void *room)
{
    for (int64_t done = 0; world.size > 1 && done < count; done += AT_ONCE) {
        Samples part = {combine, type, min64(count - done, AT_ONCE)};
        char *data = (char *)samples + done * type_size(type);
        if (combines_in_slices(count))
            combine_in_slices(data, &part, room);
        else
            reduce_to_all(
                &(Reduction){data, (size_t)(part.count * type_size(type)), room, merge_samples, &part});
    }
}

void comm_gather(const void *mine, void *all, size_t size)
{
    char *run = world.rank == 0 ? all : memory_resize(NULL, tree.end - world.rank, size);
    memcpy(run, mine, size);
    if (world.size == 1)
        return;
    Message *messages = NEW(Message, tree.children.count);
    for (int64_t i = 0; i < tree.children.count; i++) {
        int64_t child = tree.children.items[i];
        int64_t end = i + 1 < tree.children.count ? tree.children.items[i + 1] : tree.end;
        messages[i] = (Message){child, false, run + (size_t)(child - world.rank) * size,
                                (size_t)(end - child) * size, 0};
    }
    comm_exchange(messages, tree.children.count);
    free(messages);
    if (run != all) {
        comm_send(tree.parent, run, (size_t)(tree.end - world.rank) * size);
        free(run);
    }
}

void comm_gather_to_all(const void *mine, void *all, size_t size)
{
    comm_gather(mine, all, size);
    comm_broadcast_fixed(all, (size_t)world.size * size);
}

HostRanks comm_host_ranks(uint64_t key)
{
    uint64_t *keys = NEW(uint64_t, world.size);
    comm_gather_to_all(&key, keys, sizeof key);
    int64_t start = topology_host_start(topology_host(world.rank));
    int64_t end = topology_host_start(topology_host(world.rank) + 1);
    HostRanks result = {world.rank - start, end - start, 0};
    for (int64_t rank = start; rank < end; rank++)
        result.alike += keys[rank] == key;
    free(keys);
    return result;
}

enum { CLOCK_READINGS = 8 };

/* From the quickest of a few round trips, in the middle of which the parent read the driver's time. */
static double ask_parent_for_time(void)
{
    double offset = 0;
    double quickest = INFINITY;
    for (int reading = 0; reading < CLOCK_READINGS; reading++) {
        double asked = clock_seconds();
        double time = 0;
        comm_send(tree.parent, &asked, sizeof asked);
        comm_receive(tree.parent, &time, sizeof time);
        double trip = clock_seconds() - asked;
        offset = trip < quickest ? time - asked - trip / 2 : offset;
        quickest = fmin(quickest, trip);
    }
    return offset;
}

static void tell_time(int64_t child, double offset)
{
    for (int reading = 0; reading < CLOCK_READINGS; reading++) {
        double time = 0;
        comm_receive(child, &time, sizeof time);
        time = clock_seconds() + offset;
        comm_send(child, &time, sizeof time);
    }
}

double comm_clock_offset(void)
{
    double offset = 0;
    int64_t host = topology_host(world.rank);
    if (world.rank != 0 && topology_host(tree.parent) == host)
        comm_receive(tree.parent, &offset, sizeof offset);
    else if (world.rank != 0)
        offset = ask_parent_for_time();
    for (int64_t i = 0; world.size > 1 && i < tree.children.count; i++)
        if (topology_host(tree.children.items[i]) == host)
            comm_send(tree.children.items[i], &offset, sizeof offset);
        else
            tell_time(tree.children.items[i], offset);
    return offset;
}
