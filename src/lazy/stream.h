/* Running stages a block at a time: from their ports into a lane's memory, through the back end, and out. */
#ifndef LAZY_STREAM_H
#define LAZY_STREAM_H

#include "lazy/blocks.h"

/* No job may read what another writes. */
bool stream_jobs(const Job *jobs, int64_t count, Fault *fault);

#endif
