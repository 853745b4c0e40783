/* What does a rank's work for the ring of linalg/pair_ring.c: its cores, or its GPU. A worker holds a block
 * of A and a block of B, either of which may be empty. */
#ifndef LINALG_PAIR_WORKER_H
#define LINALG_PAIR_WORKER_H

#include "comm/comm.h"
#include "core/collective.h"
#include "linalg/pair_ring.h"

enum { A, B };

typedef struct {
    /* Collective. Fills in the most rows that a block of each may have, by pair_block_rows. Close it in any
     * case. */
    bool (*open)(void **self, const CollectiveCall *call, int64_t block_rows[2], Fault *fault);
    void (*close)(void *self);

    /* Takes some of this rank's own rows as its block. */
    bool (*load)(void *self, int input, Range rows, bool checks, Fault *fault);

    /* Measures the pairs of its blocks. Unless `next` is NULL, it meanwhile passes its block of B on by
     * pair_shift, and gets those rows in its place. It is then collective, and fails on all ranks or none. */
    bool (*measure)(void *self, const Range *next, Fault *fault);

    /* Once its block of A has met all of B. */
    bool (*deliver)(void *self, Fault *fault);
} PairWorker;

extern const PairWorker pair_worker_on_cores, pair_worker_on_gpu;

/* Cuts a rank's share into even blocks of at most that many rows, or of one. */
int64_t pair_block_rows(const View *input, int64_t most);

void pair_shift(const View *leaving, const View *coming, Message messages[2]);

/* Always false. */
bool pair_refuse(const CollectiveCall *call, int input, int64_t row, int64_t column, bool is_nan,
                 Fault *fault);

#endif
