/* Distances and kernels between two sets of vectors, and bags of words. A matrix is a one-band image whose
 * rows are the vectors. These calls compute at once, on the ranks' cores or GPUs, and refuse NaN, nodata and
 * infinities. */
#ifndef PHORUS_KERNEL_MATRIX_H
#define PHORUS_KERNEL_MATRIX_H

#include <phorus/types.h>

typedef enum ph_matrix_kernel {
    PH_MATRIX_DISTANCE = 0, /* |a - b| */
    PH_MATRIX_RBF = 1,      /* exp(-gamma |a - b|^2) */
    PH_MATRIX_LINEAR = 2    /* a . b */
} ph_matrix_kernel;

/* One level of Strassen's method. Even if it is on, it is not used among vectors of very different norms. */
typedef enum ph_strassen {
    PH_STRASSEN_AUTO = 0, /* at the sizes where it is faster */
    PH_STRASSEN_OFF = 1,
    PH_STRASSEN_ON = 2
} ph_strassen;

typedef struct ph_kernel_matrix_options {
    size_t size;
    ph_matrix_kernel kernel;
    double gamma; /* of the RBF; by default 1 over the length of a vector */
    ph_type type; /* PH_F32 or PH_F64; by default f32 if that holds the values of both inputs */
    ph_strassen strassen;
} ph_kernel_matrix_options;

/* Row i and column j of the result belong to row i of `a` and row j of `b`. Equal rows have the distance 0.
 */
PH_API ph_image ph_kernel_matrix(ph_image a, ph_image b);
PH_API ph_image ph_kernel_matrix_with(ph_image a, ph_image b, const ph_kernel_matrix_options *options);

/* A column of i32: for each descriptor, the row of the codebook that is nearest, or the first of equals. The
 * distances are not stored. */
PH_API ph_image ph_nearest_codewords(ph_image descriptors, ph_image codebook);

/* In u32, a row for each image and a column for each of the codewords, with how many of its descriptors have
 * that word. `owners` is a row or a column that gives each descriptor's image, from 0. */
PH_API ph_image ph_word_histograms(ph_image words, int64_t codewords, ph_image owners);

#endif
