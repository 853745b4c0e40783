#include "gpu/nccl_links.h"

#include "core/clock.h"
#include "gpu/driver.h"
#include "gpu/library.h"

#include <nccl.h>
#include <sched.h>
#include <string.h>

_Static_assert(sizeof(ncclUniqueId) == LINK_TICKET_BYTES, "a ticket is NCCL's id");

#define FUNCTIONS(X)          \
    X(ncclGetUniqueId)        \
    X(ncclCommInitRankConfig) \
    X(ncclCommGetAsyncError)  \
    X(ncclCommAbort)          \
    X(ncclGetErrorString)     \
    X(ncclGroupStart)         \
    X(ncclGroupEnd)           \
    X(ncclSend)               \
    X(ncclRecv)               \
    X(ncclAllReduce)

static struct {
    FUNCTIONS(LIBRARY_MEMBER)
} library;

static ncclComm_t ranks;
static CUstream stream;

static bool accepted(ncclResult_t result, Fault *fault)
{
    return result == ncclSuccess || result == ncclInProgress ||
           FAIL(fault, "%s", library.ncclGetErrorString(result));
}

/* NCCL takes ranks with different NCCL_HOSTIDs to be on different hosts, even if they share a GPU. */
static bool load(uint64_t *identity, Fault *fault)
{
    const LibrarySymbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};
    const char *host = getenv("NCCL_HOSTID");
    *identity = hash_bytes(driver_identity(), host ? host : "", host ? strlen(host) : 0);
    return library_load("libnccl.so.2", symbols, COUNT_OF(symbols), fault);
}

static bool make_ticket(void *ticket, Fault *fault)
{
    return driver_enter(fault) && accepted(library.ncclGetUniqueId(ticket), fault);
}

/* No call blocks, so that a rank can give up on the others. */
static bool join(const void *ticket, int64_t rank, int64_t size, Fault *fault)
{
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    return driver_enter(fault) &&
           driver_succeeded(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "make a stream on the GPU",
                            fault) &&
           accepted(library.ncclCommInitRankConfig(&ranks, (int)size, *(const ncclUniqueId *)ticket,
                                                   (int)rank, &config),
                    fault);
}

/* Of NCCL's work on the host. */
static LinkState state_of_calls(Fault *fault)
{
    ncclResult_t state = ncclSuccess;
    if (!accepted(library.ncclCommGetAsyncError(ranks, &state), fault) || !accepted(state, fault))
        return LINKS_FAILED;
    return state == ncclInProgress ? LINKS_BUSY : LINKS_IDLE;
}

/* Until then, NCCL takes no other call. */
static bool reaches_stream(ncclResult_t result, Fault *fault)
{
    LinkState state = accepted(result, fault) ? LINKS_BUSY : LINKS_FAILED;
    for (double since = clock_seconds(); state == LINKS_BUSY; sched_yield()) {
        if (clock_seconds() - since > LINK_PATIENCE)
            return FAIL(fault, "it has not connected after %d s", LINK_PATIENCE);
        state = state_of_calls(fault);
    }
    return state == LINKS_IDLE;
}

static bool exchange(const Message *messages, int64_t count, Fault *fault)
{
    if (!driver_enter(fault) || !accepted(library.ncclGroupStart(), fault))
        return false;
    bool ok = true;
    for (const Message *m = messages; ok && m < messages + count; m++)
        ok = !m->size ||
             accepted(m->sending ? library.ncclSend(m->data, m->size, ncclUint8, (int)m->peer, ranks, stream)
                                 : library.ncclRecv(m->data, m->size, ncclUint8, (int)m->peer, ranks, stream),
                      fault);
    ncclResult_t ended = library.ncclGroupEnd();
    return ok && reaches_stream(ended, fault);
}

static bool combine_all(void *samples, int64_t count, ph_type type, Combine combine, Fault *fault)
{
    static const ncclDataType_t types[] = {
        [PH_U32] = ncclUint32, [PH_I32] = ncclInt32, [PH_U64] = ncclUint64, [PH_I64] = ncclInt64};
    static const ncclRedOp_t operations[] = {
        [COMBINE_ADD] = ncclSum, [COMBINE_MIN] = ncclMin, [COMBINE_MAX] = ncclMax};
    return driver_enter(fault) &&
           reaches_stream(library.ncclAllReduce(samples, samples, (size_t)count, types[type],
                                                operations[combine], ranks, stream),
                          fault);
}

static LinkState poll_links(Fault *fault)
{
    LinkState state = driver_enter(fault) ? state_of_calls(fault) : LINKS_FAILED;
    if (state != LINKS_IDLE)
        return state;
    CUresult result = cuStreamQuery(stream);
    return result == CUDA_ERROR_NOT_READY                         ? LINKS_BUSY
           : driver_succeeded(result, "finish a transfer", fault) ? LINKS_IDLE
                                                                  : LINKS_FAILED;
}

/* Unlike destroying, aborting waits for no other rank. */
static void close_links(void)
{
    Fault unreported;
    if (driver_enter(&unreported) && ranks)
        library.ncclCommAbort(ranks);
    if (stream)
        cuStreamDestroy(stream);
    ranks = NULL;
    stream = NULL;
}

const DeviceLinks nccl_links = {"NCCL",   load,        make_ticket, join,
                                exchange, combine_all, poll_links,  close_links};
