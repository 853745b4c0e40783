/* How an attempt at a task ended. */
#ifndef JOBS_STATE_OUTCOME_H
#define JOBS_STATE_OUTCOME_H

#include <phorus/jobs_run.h>

/* Receipts and notes store this as it lies in memory, so a change needs a new version of both. */
typedef struct {
    int64_t attempt;
    int64_t status; /* PH_TASK_DONE, PH_TASK_FAILED or PH_TASK_INTERRUPTED */
    double seconds, cpu_seconds;
    int64_t peak_memory;
    uint64_t inputs, outputs; /* stamps, from just before it and just after */
    char message[512];
} Outcome;

enum { RECEIPT_VERSION = 1 };
#define RECEIPT_PATTERN ".[0-9]*.receipt"

/* A receipt keeps a success from the moment that the task ends until the state has it, in case the master
 * dies in between. Without one the task would only be repeated, so a failure to write it is ignored. */
void receipt_write(const char *folder, const Outcome *outcome);
bool receipt_read(const char *folder, int64_t attempt, Outcome *outcome);
void receipt_remove(const char *folder, int64_t attempt);

/* If the database has been deleted or has lost its end, their numbers will be given out again. */
void receipts_remove_all(const char *folder);

#endif
