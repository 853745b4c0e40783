/* What a compiled kernel tells the library about itself. phorus_add_kernel() writes the code that does so. */
#ifndef PHORUS_KERNEL_DEFINITION_H
#define PHORUS_KERNEL_DEFINITION_H

#include <phorus/kernel_call.h>
#include <phorus/types.h>

/* Of these structs and those of kernel_call.h, which are compiled into programs. A release runs kernels of
 * its own layout and of every earlier one. */
enum { PH_KERNEL_LAYOUT = 1 };

enum { PH_KERNEL_INPUT = 1, PH_KERNEL_OUTPUT = 2, PH_KERNEL_SCATTER = 3 };

typedef struct ph_kernel_slot {
    const char *name;
    int role, type;
    int detail; /* an input's reach, an output's bands, or how a scatter combines */
} ph_kernel_slot;

typedef struct ph_kernel_definition {
    int layout; /* PH_KERNEL_LAYOUT */
    const char *name, *source;
    ph_kernel_function *portable, *avx2, *avx512;
    const ph_kernel_slot *slots;
    int slot_count;
    bool per_band;
    const size_t *parameter_bytes; /* like the slots, it may be filled in after registering */
} ph_kernel_definition;

/* The definition must last until ph_finalize. It may be called before ph_init, and must be on every rank. */
PH_API void ph_register_kernel(const ph_kernel_definition *definition);

#endif
