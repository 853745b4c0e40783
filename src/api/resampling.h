/* Recording a geometric operation: its nodata, its type, and the fastest way to do it. */
#ifndef API_RESAMPLING_H
#define API_RESAMPLING_H

#include "api/value.h"

#include <phorus/geometry.h>

typedef struct {
    ph_warp_options options; /* checked, and with the result's size filled in */
    double to_source[9];     /* the last row is 0, 0, 1 unless it is a true perspective */
    bool stretches;          /* the result's edges are the source's */
    Node *map_x, *map_y;     /* if set, they give the positions instead, in one real type */
} Resampling;

/* All but the result's metadata. */
Value resampled(const Value *value, const Resampling *resampling);

/* A routine that interpolates integers can round its results back to their type, with the bits that a cast
 * would give. If `value` is no such result, or has been computed, the pixels are NULL. */
Value resampled_in_place_of_cast(const Value *value, ph_type type);

#endif
