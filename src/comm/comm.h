/* Ranks, and what passes between them. With one rank each call is local, and MPI is never started. */
#ifndef COMM_COMM_H
#define COMM_COMM_H

#include "core/bytes.h"
#include "core/routine.h"

/* `communicator` is NULL, or the Fortran handle of one that the program hands over. */
bool comm_start(int *argc, char ***argv, const int64_t *communicator, Fault *fault);
void comm_stop(void);

int64_t comm_rank(void);
int64_t comm_size(void);

/* The calls below are collective. */

typedef struct {
    int64_t rank, size; /* among the ranks of this host */
    int64_t alike;      /* how many of them gave the same key */
} HostRanks;

HostRanks comm_host_ranks(uint64_t key);

/* From rank 0. The others wait without using a core. */
void comm_broadcast(Bytes *bytes);

/* Whether every rank is ok. If not, each gets the fault of the first that is not. */
bool comm_agree(bool ok, Fault *fault);

/* Rank 0 gets each rank's `size` bytes in turn. */
void comm_gather(const void *mine, void *all, size_t size);

/* In place, for samples of u32, i32, u64 or i64. */
void comm_combine(void *samples, int64_t count, ph_type type, Combine combine);

typedef struct {
    int64_t peer;
    bool sending;
    void *data;
    size_t size;
} Message;

/* Messages between two ranks are matched in the order of their lists. */
void comm_exchange(const Message *messages, int64_t count);

#endif
