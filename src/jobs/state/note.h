/* The files of a batch job, which are named after its ticket. A job never opens the state's database: it
 * leaves a note, and whoever follows it records that. */
#ifndef JOBS_STATE_NOTE_H
#define JOBS_STATE_NOTE_H

#include "jobs/state/outcome.h"
#include "jobs/state/system.h"

#define JOB_FOLDER "phorus-jobs"

/* A note's file holds this, in 8 bytes, and then the struct as it lies in memory. */
enum { NOTE_VERSION = 1 };

typedef struct {
    double start; /* since 1970 */
    char host[HOST_NAME_SIZE], processor[PROCESSOR_NAME_SIZE];
    Outcome outcome; /* PH_TASK_RUNNING until it ends; it has no attempt's number */
} Note;

/* `folder` is the state folder. The caller frees it. */
char *job_file(const char *folder, const char *ticket, const char *ending);

/* While its script exists. Removing that keeps a job from running, whatever the batch system does. */
bool job_is_wanted(const char *folder, const char *ticket);

bool note_write(const char *folder, const char *ticket, const Note *note, Fault *fault);

/* False if the job has not started. */
bool note_read(const char *folder, const char *ticket, Note *note);

#endif
