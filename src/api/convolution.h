/* Checking a convolution, choosing its method, and recording its passes. */
#ifndef API_CONVOLUTION_H
#define API_CONVOLUTION_H

#include "api/kernels.h"
#include "api/value.h"

#include <phorus/filter.h>

typedef struct {
    Kernel passes[2];
    int count;
    ph_filter_options options;
} Convolution;

/* The options are read from `given`. The value is borrowed, and empty if the call has failed. */
Value convolution_apply(const Value *value, Convolution convolution, const ph_filter_options *given);

#endif
