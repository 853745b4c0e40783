/* Carrying out a STEP_TRANSFER or a STEP_COMBINE. */
#ifndef LAZY_TRANSFER_H
#define LAZY_TRANSFER_H

#include "lazy/plan.h"

/* Every rank must call, even one that has already failed: `ok` says whether it has not. If one has, all
 * return false with its fault. Rows on a device may still be under way on return. */
bool transfer_run(const Step *step, bool ok, Fault *fault);

/* Waits for those. It must come before the rank's next message, and before anything moves or frees their
 * buffer, even after a failure. Returns `ok`, unless it fails. */
bool transfer_settle(bool ok, Fault *fault);

/* The part of a stage's rows that can be computed before that. Empty if it is not worth it. */
Range transfer_interior(const Step *stage_step);

/* Likewise for a STEP_COMBINE. */
bool transfer_combine(const Step *step, bool ok, Fault *fault);

/* The name of what carries the rows. */
const char *transfer_transport(void);

/* Appends the line of PHORUS_EXPLAIN for either kind of step. */
void transfer_explain(Bytes *text, const Step *step);

/* The seconds that this rank has spent in transfers since the last call, once all ranks were ready. */
double transfer_take_seconds(void);

#endif
