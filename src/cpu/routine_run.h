/* Runs a routine: threads take its tiles in turn. */
#ifndef CPU_ROUTINE_RUN_H
#define CPU_ROUTINE_RUN_H

#include "core/stage.h"

bool routine_run(const Stage *stage, Range rows, const View *buffers, int simd_level, int64_t threads,
                 Fault *fault);

#endif
