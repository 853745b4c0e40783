/* Runs any stage but a bank: threads take strips of columns, and sweep down each one row by row. */
#ifndef CPU_SWEEP_H
#define CPU_SWEEP_H

#include "cpu/strip.h"

bool sweep_run(const Cpu *cpu, const Stage *stage, const Work *work, const View *buffers, Summary *summaries,
               Fault *fault);

#endif
