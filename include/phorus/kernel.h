/* Running your own kernels. To write one, see kernel_body.h. */
#ifndef PHORUS_KERNEL_H
#define PHORUS_KERNEL_H

#include <phorus/types.h>

/* A field left 0 takes its default. */
typedef struct ph_kernel_size {
    int64_t width, height; /* only for a scatter; the grid's by default */
    int64_t bands;         /* by default as declared */
} ph_kernel_size;

typedef struct ph_kernel_options {
    size_t size;
    const void *parameters; /* copied at the call, so it must hold no pointer */
    size_t parameter_bytes;
    ph_border border;
    double border_value;                /* for PH_BORDER_CONSTANT */
    int64_t reach;                      /* of the windows that are declared with PH_GIVEN */
    const ph_kernel_size *output_sizes; /* one for each output */

    /* The grid is that of the first input that is not declared PH_ANYWHERE. If there is none, give it here.
     */
    int64_t width, height;
} ph_kernel_options;

/* Records a use of the kernel, and gives a handle for each output: error images if it fails. Inputs are
 * converted to their declared types. Nodata reads as NaN, or as 0 in an integer type. */
PH_API int ph_run_kernel(const char *name, const ph_image *inputs, size_t input_count, ph_image *outputs,
                         size_t output_count, const ph_kernel_options *options);

/* The same for a kernel with one output. */
PH_API ph_image ph_kernel(const char *name, const ph_image *inputs, size_t input_count,
                          const ph_kernel_options *options);

#endif
