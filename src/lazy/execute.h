/* Running a plan, on every rank at once. */
#ifndef LAZY_EXECUTE_H
#define LAZY_EXECUTE_H

#include "lazy/plan.h"

/* All ranks return the same. If the plan ends in a summary, the driver gets one for each band in
 * *summaries, and frees them. */
bool execute_plan(const Bytes *plan, Summary **summaries, Fault *fault);

#endif
