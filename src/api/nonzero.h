/* For operations that ask only whether a pixel is 0. */
#ifndef API_NONZERO_H
#define API_NONZERO_H

#include "api/value.h"

/* A storable u8 node that is 0 just where the value is, and at nodata unless `at_nodata`. */
static inline Node *value_nonzero(const Value *value, bool at_nodata)
{
    return record_storable(truth_of(value_filled(value, at_nodata)));
}

#endif
