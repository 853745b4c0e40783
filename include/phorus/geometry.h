/* Geometric operations. The georeferencing follows the pixels. */
#ifndef PHORUS_GEOMETRY_H
#define PHORUS_GEOMETRY_H

#include <phorus/types.h>

typedef enum ph_interpolation {
    PH_BILINEAR = 0, /* gives f32, or f64 if f32 cannot hold the input */
    PH_NEAREST = 1   /* keeps the type */
} ph_interpolation;

typedef struct ph_warp_options {
    size_t size;
    ph_border border;
    double border_value; /* for PH_BORDER_CONSTANT */
    ph_interpolation interpolation;
    int64_t width, height; /* of the result; by default the smallest canvas that loses no corner */
    bool skip_nodata;      /* interpolate among the valid neighbours alone */
} ph_warp_options;

/* Turns the picture about its centre by `angle` radians from +x towards +y: clockwise on a screen. */
PH_API ph_image ph_rotate(ph_image image, double angle);
PH_API ph_image ph_rotate_with(ph_image image, double angle, const ph_warp_options *options);

#endif
