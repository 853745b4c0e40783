/* Geometric operations. The georeferencing follows the pixels. */
#ifndef PHORUS_GEOMETRY_H
#define PHORUS_GEOMETRY_H

#include <phorus/types.h>

typedef enum ph_interpolation {
    PH_BILINEAR = 0, /* gives f32, or f64 if f32 cannot hold the input */
    PH_NEAREST = 1,  /* keeps the type */
    PH_CUBIC = 2,    /* Keys' kernel with a = -0.5; real, as bilinear is */
    PH_AREA = 3      /* the mean of what a result's pixel covers, for shrinking; real */
} ph_interpolation;

typedef struct ph_warp_options {
    size_t size;
    ph_border border;
    double border_value; /* for PH_BORDER_CONSTANT */
    ph_interpolation interpolation;
    int64_t width, height; /* of the result; by default the source's, unless the call says otherwise */
    bool skip_nodata;      /* interpolate among the valid neighbours alone */
} ph_warp_options;

/* Turns the picture about its centre by `angle` radians from +x towards +y: clockwise on a screen. The
 * default canvas is the smallest that loses no corner. */
PH_API ph_image ph_rotate(ph_image image, double angle);
PH_API ph_image ph_rotate_with(ph_image image, double angle, const ph_warp_options *options);

/* Moves the picture right by dx and down by dy. */
PH_API ph_image ph_translate(ph_image image, double dx, double dy);
PH_API ph_image ph_translate_with(ph_image image, double dx, double dy, const ph_warp_options *options);

/* Stretches the picture to a size, so that its outer edges stay its edges. ph_scale rounds the size that its
 * factors give. The options' size must be 0. */
PH_API ph_image ph_resize(ph_image image, int64_t width, int64_t height);
PH_API ph_image ph_resize_with(ph_image image, int64_t width, int64_t height, const ph_warp_options *options);
PH_API ph_image ph_scale(ph_image image, double factor_x, double factor_y);
PH_API ph_image ph_scale_with(ph_image image, double factor_x, double factor_y,
                              const ph_warp_options *options);

/* Pixel (x, y) of the result is the source at (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]). */
PH_API ph_image ph_affine(ph_image image, const double to_source[6]);
PH_API ph_image ph_affine_with(ph_image image, const double to_source[6], const ph_warp_options *options);

/* The same, with both divided by m[6] x + m[7] y + m[8]. The result is placed by control points. */
PH_API ph_image ph_perspective(ph_image image, const double to_source[9]);
PH_API ph_image ph_perspective_with(ph_image image, const double to_source[9],
                                    const ph_warp_options *options);

/* Each pixel is the source at the position that the one-band images `x` and `y` hold there. The result has
 * their size and georeferencing, and is nodata where they are. Not for PH_AREA. */
PH_API ph_image ph_remap(ph_image image, ph_image x, ph_image y);
PH_API ph_image ph_remap_with(ph_image image, ph_image x, ph_image y, const ph_warp_options *options);

/* The calls below copy pixels, and keep the type. */

/* The rectangle must lie within the image. */
PH_API ph_image ph_crop(ph_image image, int64_t x, int64_t y, int64_t width, int64_t height);

/* Adds that many pixels of the border on each side. Of the options, only the border applies. */
PH_API ph_image ph_pad(ph_image image, int64_t left, int64_t top, int64_t right, int64_t bottom);
PH_API ph_image ph_pad_with(ph_image image, int64_t left, int64_t top, int64_t right, int64_t bottom,
                            const ph_warp_options *options);

PH_API ph_image ph_flip_x(ph_image image); /* left becomes right */
PH_API ph_image ph_flip_y(ph_image image); /* top becomes bottom */
PH_API ph_image ph_transpose(ph_image image);

/* Each sample of the integer image `index` names a pixel of `image`, as y * width + x, and is replaced by it.
 * An index that names none gives nodata. One band of either fits any number of the other. */
PH_API ph_image ph_take(ph_image image, ph_image index);

/* A look-up table: ph_take from `count` values, which are converted to `type`. NaN is nodata. */
PH_API ph_image ph_lookup(ph_image index, const double *table, int64_t count, ph_type type);

#endif
