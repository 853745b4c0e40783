/* Linear algebra on the GPU: cuBLAS for the products, and our own kernels for the rest. */
#ifndef GPU_CUBLAS_ALGEBRA_H
#define GPU_CUBLAS_ALGEBRA_H

#include "core/device_algebra.h"
#include "gpu/device.h"

const DeviceAlgebra *algebra_of(const DeviceInfo *device);
void algebra_close(void);

#endif
