/* Operations across the bands of each pixel. */
#ifndef API_ACROSS_H
#define API_ACROSS_H

#include "api/value.h"

/* The pixels of ph_reduce_across_bands, without their mask. */
Node *record_across_bands(const Value *value, ph_reduction reduction);

#endif
