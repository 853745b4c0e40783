/* Householder's reduction of a sheet that is at least as tall as wide: A = Q B P', with B upper bidiagonal.
 */
#ifndef LINALG_BIDIAGONAL_H
#define LINALG_BIDIAGONAL_H

#include "core/algebra/reflect.h"
#include "linalg/accelerator.h"
#include "linalg/sheet.h"

typedef struct {
    int64_t panel_width; /* 0 to tune it */
    bool fixed;          /* all ranks work to the end */
    bool hasty;          /* for tests: fewer ranks after every panel */
} BidiagonalTactics;

typedef struct {
    double seconds, rank_seconds;
    int64_t handovers, last_ranks, panel_width;
    bool on_gpu;
} BidiagonalEffort;

typedef struct {
    Sheet *sheet; /* is overwritten, or else freed; its largest entry must be within 2^40 of 1, or 0 */
    BidiagonalTactics tactics;
    bool keeps_reflections;
    int64_t threads, memory;
    int simd_level;
    Accelerator *accelerator; /* NULL on all ranks, or open on all */
    const Parcels *parcels;
    BidiagonalEntry *entries; /* one for each column, on every rank */
    BidiagonalEffort effort;  /* on the driver */
} Bidiagonal;

/* Collective, and all ranks get the same outcome. */
bool bidiagonalise(Bidiagonal *job, Fault *fault);

#endif
