#include "linalg/accelerator.h"

#include "comm/comm.h"
#include "linalg/crew.h"

Accelerator accelerator_of(const CollectiveCall *call)
{
    return (Accelerator){.device = call->device, .room = crew_least(call->device_room)};
}

void accelerator_open(Accelerator *accelerator)
{
    accelerator->failed = accelerator->failed || !accelerator->device->algebra->open(&accelerator->fault);
}

void *accelerator_allocate(Accelerator *accelerator, int64_t bytes)
{
    void *block =
        accelerator->failed ? NULL : accelerator->device->allocate((size_t)bytes, &accelerator->fault);
    accelerator->failed = !block;
    return block;
}

void accelerator_release(const Accelerator *accelerator, void *block)
{
    if (block)
        accelerator->device->release(block);
}

void accelerator_clear(Accelerator *accelerator, void *block, int64_t bytes)
{
    accelerator->failed =
        accelerator->failed || !accelerator->device->fill(block, 0, 4, bytes / 4, &accelerator->fault);
}

void accelerator_copy(Accelerator *accelerator, void *to, const void *from, int64_t bytes)
{
    accelerator->failed =
        accelerator->failed || !accelerator->device->copy(to, from, (size_t)bytes, &accelerator->fault);
}

void accelerator_multiply(Accelerator *accelerator, const Product *product)
{
    accelerator->failed =
        accelerator->failed || !accelerator->device->algebra->multiply(product, &accelerator->fault);
}

void accelerator_launch(Accelerator *accelerator, const AlgebraKernel *kernel, const void *parameter)
{
    accelerator->failed =
        accelerator->failed || !accelerator->device->algebra->launch(kernel, parameter, &accelerator->fault);
}

void accelerator_finish(Accelerator *accelerator)
{
    accelerator->failed = accelerator->failed || !accelerator->device->finish(&accelerator->fault);
}

bool accelerator_succeeded(Accelerator *accelerator, Fault *fault)
{
    accelerator_finish(accelerator);
    if (accelerator->failed)
        *fault = accelerator->fault;
    return !accelerator->failed;
}
