/* What a device offers to the collectives of linear algebra. Its work goes in order with the device's other
 * work, and all matrices lie on the device. */
#ifndef CORE_DEVICE_ALGEBRA_H
#define CORE_DEVICE_ALGEBRA_H

#include "core/backend.h"

/* Stored row by row. The pitch counts samples. */
typedef struct {
    const void *data;
    int64_t pitch;
    bool transposed;
} Factor;

/* C = alpha A B + beta C, where C is m x n, and A and B, after any transposing, are m x k and k x n. The type
 * is f32 or f64; or i8, for which C is i32 and exact, B is transposed, and all sizes are multiples of 16. */
typedef struct {
    ph_type type;
    int64_t m, n, k;
    double alpha, beta;
    Factor a, b, c;
} Product;

/* A kernel of gpu/algebra/FAMILY.cuh, in which `Real` is the type. Its one parameter is a struct from
 * core/algebra/FAMILY.h. */
typedef struct {
    const char *family, *function;
    ph_type type;
    int64_t blocks, threads;
} AlgebraKernel;

struct DeviceAlgebra {
    int64_t multiprocessors;
    bool has_integer_tensor_cores;

    /* Comes first, and is quick after the first time. */
    bool (*open)(Fault *fault);
    bool (*multiply)(const Product *product, Fault *fault);
    bool (*launch)(const AlgebraKernel *kernel, const void *parameter, Fault *fault);
};

#endif
