/* Runs a bank: a thread transforms a pair of tiles once, and then takes it through every filter and the
 * pixel operations that follow each, while it is in cache. */
#ifndef CPU_BANK_H
#define CPU_BANK_H

#include "cpu/strip.h"

bool bank_run(const Cpu *cpu, const Stage *stage, const Work *work, const View *buffers, Fault *fault);

#endif
