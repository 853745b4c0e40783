/* Sharing the pairs of a block of A and a block of B among one rank's threads. */
#ifndef LINALG_PAIR_TILES_H
#define LINALG_PAIR_TILES_H

#include "comm/comm.h"
#include "linalg/pair_loops.h"

#include <phorus/kernel_matrix.h>

typedef struct {
    const PairLoops *loops;
    int64_t threads;
    int64_t tile_rows; /* at most */
    ph_strassen strassen;
    char *scratch; /* for each thread, a tile's */
} Tiler;

/* It takes about `memory` bytes at most. `rows` is the most that a block of A has. */
bool tiler_open(Tiler *tiler, int64_t rows, int64_t memory, Fault *fault);
void tiler_close(Tiler *tiler);

void tiler_find_norms(const Tiler *tiler, const Vectors *vectors, const void *centre);

/* The first with a NaN or an infinity, or NONE. */
int64_t tiler_first_nonfinite_row(const Tiler *tiler, const View *view);

/* Meanwhile the calling thread, which may be the only one that MPI allows, exchanges the messages. */
void tiler_run(const Tiler *tiler, const Pairs *pairs, const Message *messages, int64_t message_count);

#endif
