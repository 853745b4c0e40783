/* Carrying out a STEP_STAGE on this rank: at once if its buffers are stored and fit, and otherwise streamed.
 */
#ifndef LAZY_STAGES_H
#define LAZY_STAGES_H

#include "lazy/blocks.h"

/* Streamed stages that wait, so that small ones can share blocks. */
typedef ARRAY(Job) Waiting;

bool stages_run(Waiting *waiting, const Step *step, Summary *summaries, Fault *fault);

/* Must come before any other kind of step, and at the end. It runs them if `ok`, and forgets them. */
bool stages_flush(Waiting *waiting, bool ok, Fault *fault);

#endif
