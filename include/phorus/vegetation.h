/* Vegetation indices. */
#ifndef PHORUS_VEGETATION_H
#define PHORUS_VEGETATION_H

#include <phorus/types.h>

/* (nir - red) / (nir + red) as f32, and nodata where the sum is 0. */
PH_API ph_image ph_ndvi(ph_image red, ph_image nir);

#endif
