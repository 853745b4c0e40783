/* Keeping apart the files of images that are saved together, none of which is on the disk yet. */
#ifndef IO_BATCH_H
#define IO_BATCH_H

#include "io/output.h"

/* Fails if two of these checked destinations are one file. Sets `long_header` where a header would clash. */
bool batch_plan(Destination *destinations, int64_t count, Fault *fault);

/* Fails if two outputs have a file in common. Otherwise none will remove another's file as stale. */
bool batch_reconcile(Output *const *outputs, int64_t count, Fault *fault);

#endif
