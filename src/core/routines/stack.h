#include "core/routines/common.h"

/* The parameters: one for each band of the result. */
typedef struct {
    int input, band;
} BandSource;
