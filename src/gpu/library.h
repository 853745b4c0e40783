/* NVIDIA's larger libraries, which are loaded only when they are needed. */
#ifndef GPU_LIBRARY_H
#define GPU_LIBRARY_H

#include "core/fault.h"

#include <stdint.h>

typedef struct {
    const char *name;
    void *pointer; /* to where its address goes */
} LibrarySymbol;

/* For a list of functions, as X(function): the members of a struct called `library`, and their rows. */
#define LIBRARY_MEMBER(function) __typeof__(function) *(function);
#define LIBRARY_SYMBOL(function) {LIBRARY_TEXT(function), &library.function},
#define LIBRARY_TEXT(word) #word

/* The file stays loaded. */
bool library_load(const char *file, const LibrarySymbol *symbols, int64_t count, Fault *fault);

#endif
