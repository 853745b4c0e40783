/* A collective's use of its rank's device. A rank that fails must still keep its appointments, so the first
 * failure is kept here, and the calls after it do nothing. */
#ifndef LINALG_ACCELERATOR_H
#define LINALG_ACCELERATOR_H

#include "core/collective.h"
#include "core/device_algebra.h"

typedef struct {
    const Backend *device;
    int64_t room; /* the bytes that the device of every rank has to spare */
    bool failed;
    Fault fault;
} Accelerator;

/* Collective. */
Accelerator accelerator_of(const CollectiveCall *call);
void accelerator_open(Accelerator *accelerator);

/* NULL after a failure. */
void *accelerator_allocate(Accelerator *accelerator, int64_t bytes);
void accelerator_release(const Accelerator *accelerator, void *block);
void accelerator_clear(Accelerator *accelerator, void *block, int64_t bytes);

/* Either side may be in host memory, which is done with on return. */
void accelerator_copy(Accelerator *accelerator, void *to, const void *from, int64_t bytes);
void accelerator_multiply(Accelerator *accelerator, const Product *product);
void accelerator_launch(Accelerator *accelerator, const AlgebraKernel *kernel, const void *parameter);
void accelerator_finish(Accelerator *accelerator);

/* Waits, and passes on any failure. */
bool accelerator_succeeded(Accelerator *accelerator, Fault *fault);

#endif
