/* Convolution kernels, and the weights of Gaussian ones. */
#ifndef API_KERNELS_H
#define API_KERNELS_H

#include <stdint.h>

typedef struct {
    const double *weights;
    int64_t width, height;
} Kernel;

/* The caller frees the weights. With a sigma_v of 0 the kernel is one row, along u. */
Kernel gaussian_kernel(double sigma_u, double sigma_v, double angle, int order_u, int order_v);

#endif
