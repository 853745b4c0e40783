/* Ranks, and what passes between them. With one rank each call is local, and MPI is never started. */
#ifndef COMM_COMM_H
#define COMM_COMM_H

#include "core/bytes.h"
#include "core/routine.h"

/* `communicator` is NULL, or the Fortran handle of one that the program hands over. Call comm_stop afterwards
 * even if it fails. */
bool comm_start(int *argc, char ***argv, const int64_t *communicator, Fault *fault);
void comm_stop(void);

/* In the order of comm/topology.h, which need not be the launcher's. The driver is 0 in both. */
int64_t comm_rank(void);
int64_t comm_size(void);

/* The MPI library's name and version. NULL if MPI has not been started. */
const char *comm_library(void);

/* After how many seconds a silent rank ends the job; 0 for never. */
double comm_timeout(void);

typedef struct {
    int64_t peer;
    bool sending;
    void *data;
    size_t size;
    int64_t after; /* if not 0, it waits until that message of the list, counting from 1, is complete */
} Message;

/* The one primitive that carries everything. Messages between two ranks are matched in the order of their
 * lists. */
void comm_exchange(const Message *messages, int64_t count);

/* For before a long computation. Each peer must make this call too, with all the messages between the two. */
void comm_exchange_and_part(const Message *messages, int64_t count);
void comm_send(int64_t peer, const void *data, size_t size);
void comm_receive(int64_t peer, void *data, size_t size);

/* The calls below are collective. A payload reaches each cluster and each host once. */

typedef struct {
    int64_t rank, size; /* among the ranks of this host */
    int64_t alike;      /* how many of them gave the same key */
} HostRanks;

HostRanks comm_host_ranks(uint64_t key);

/* From rank 0. The others wait without using a core. */
void comm_broadcast(Bytes *bytes);
void comm_broadcast_fixed(void *data, size_t size);

/* Whether every rank is ok. If not, each gets the fault of the first that is not. */
bool comm_agree(bool ok, Fault *fault);

/* The same for a choice, which has no fault to pass on. */
bool comm_all(bool holds);

/* Rank 0 gets each rank's `size` bytes in turn, or every rank does. */
void comm_gather(const void *mine, void *all, size_t size);
void comm_gather_to_all(const void *mine, void *all, size_t size);

/* In place, for samples of u32, i32, u64 or i64. The caller finds the room, while it can still fail. */
size_t comm_combine_room(int64_t count, ph_type type);
void comm_combine(void *samples, int64_t count, ph_type type, Combine combine, void *room);

/* What to add to this rank's clock_seconds to get the driver's. */
double comm_clock_offset(void);

#endif
