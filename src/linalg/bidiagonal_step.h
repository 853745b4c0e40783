/* One step of the bidiagonalisation, and the update that ends a panel of steps. */
#ifndef LINALG_BIDIAGONAL_STEP_H
#define LINALG_BIDIAGONAL_STEP_H

#include "linalg/bidiagonal.h"
#include "linalg/reflect.h"

enum { LINE = 8 /* numbers in a cache line */ };

/* A rank's seconds. */
typedef struct {
    double passes, finishing, updates;
} StepTimes;

typedef struct {
    const Bidiagonal *job;
    const ReflectLoops *loops;
    Sheet sheet;   /* of the ranks that are still at work */
    Sheet l;       /* the same rows */
    int64_t depth; /* of L and R */
    int64_t pitch; /* of R, of each thread's sums, and of the other vectors */
    double *r, *sums, *pivot, *room;
    StepNews *news;
    StepTimes times;
} Stepper;

int64_t stepper_pitch(int64_t columns);

/* Its `l` is for the caller to fill in. Close it in any case. */
bool stepper_open(Stepper *stepper, const Bidiagonal *job, int64_t widest_panel, Fault *fault);
void stepper_close(Stepper *stepper);

/* All ranks of the sheet call these. */
void stepper_step(Stepper *stepper, int64_t k);
void stepper_end_panel(Stepper *stepper, int64_t next);

#endif
