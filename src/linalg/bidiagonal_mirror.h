/* The steps of linalg/bidiagonal_step.h on a GPU, which has its own copy of the sheet, and L and R. */
#ifndef LINALG_BIDIAGONAL_MIRROR_H
#define LINALG_BIDIAGONAL_MIRROR_H

#include "linalg/bidiagonal_step.h"

typedef struct {
    Stepper *stepper; /* for its sheet, its depth, its times, and its room for messages */
    Accelerator *accelerator;
    Sheet sheet, l; /* as the stepper's, but on the device */
    double *r, *sums, *pivot, *products, *partials;
    StepNews *news;
    BidiagonalEntry *entries;
} Mirror;

/* What it takes of the device, for this rank's rows of a sheet of that size. */
int64_t mirror_bytes(const Backend *device, int64_t rows, int64_t columns);

/* A failure is kept in the job's accelerator. */
void mirror_open(Mirror *mirror, Stepper *stepper);
void mirror_close(const Mirror *mirror);

/* Between panels: copies the stepper's sheet to the device, or back. */
void mirror_send_sheet(Mirror *mirror);
void mirror_fetch_sheet(const Mirror *mirror);

/* All ranks of the sheet call these. */
void mirror_step(const Mirror *mirror, int64_t k);
void mirror_end_panel(const Mirror *mirror, int64_t next);

#endif
