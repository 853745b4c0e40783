/* How internal functions fail: they fill in a Fault and return false or NULL. */
#ifndef CORE_FAULT_H
#define CORE_FAULT_H

#include <stdbool.h>

enum { FAULT_CAPACITY = 1024 };

typedef struct {
    char message[FAULT_CAPACITY];
} Fault;

void fault_set(Fault *fault, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For `return FAIL(fault, ...)`. A macro, so that compilers and analysers see the false. */
#define FAIL(fault, ...) (fault_set(fault, __VA_ARGS__), false)

#endif
