/* Cloud masks for Sentinel-2 and Landsat, after ACCA (Irish, 2000; Irish et al., 2006). */
#ifndef PHORUS_CLOUD_H
#define PHORUS_CLOUD_H

#include <phorus/catalog.h>

/* The values of a mask. It is u8 and has a palette, and its nodata is saved as 255. */
typedef enum ph_cloud_class {
    PH_CLASS_CLEAR = 0,
    PH_CLASS_CLOUD = 1,
    PH_CLASS_AMBIGUOUS = 2, /* perhaps thin cloud */
    PH_CLASS_SNOW = 3
} ph_cloud_class;

typedef enum ph_cloud_profile {
    PH_CLOUD_ACCA6 = 0,  /* the next, and then Fmask's tests on all six reflective bands */
    PH_CLOUD_ACCA = 1,   /* ACCA without its thermal tests: green, red, nir and swir1 */
    PH_CLOUD_THERMAL = 2 /* ACCA's first pass: those four, and the temperature */
} ph_cloud_profile;

typedef struct ph_cloud_threshold {
    const char *name;
    double value;
} ph_cloud_threshold;

/* Every threshold, with its default. The list ends with a NULL name. */
PH_API const ph_cloud_threshold *ph_cloud_thresholds(void);

/* Set `size`, and the call fills in the rest. */
typedef struct ph_cloud_cover {
    size_t size;
    int64_t valid, clear, cloud, ambiguous, snow; /* pixels */
    int64_t cold_cloud;                           /* of the thermal profile, before any clean-up */
    double cloud_cover, ambiguous_cover; /* shares of the valid pixels, 0 to 1; NaN if there are none */
    ph_pixel_box box;                    /* that was read; all 0 if the scene is empty */
} ph_cloud_cover;

typedef struct ph_cloud_options {
    size_t size;
    const ph_cloud_threshold *thresholds; /* those that differ from the defaults */
    size_t threshold_count;
    int64_t dilate; /* last of all, the cloud grows by a disc of this radius, in pixels */
    ph_cloud_profile profile;
    bool fill_holes; /* a pixel with at least 5 cloudy neighbours of 8 becomes cloud */

    /* The rest is for products. */
    bool coarse; /* work on Sentinel-2's 20 m grid, with means of 2 x 2 pixels */
    bool crop;   /* the mask covers the box alone, not the whole scene */

    /* Read only this box, in pixels of the finest band. By default the box of valid data is found. */
    bool use_box;
    ph_pixel_box box;

    /* Reflectance = (number + offset) / quantification. These two override Sentinel-2's metadata, and one
     * must be given for integers that have none. */
    bool use_offset;
    double offset;
    double quantification; /* 10000 by default */

    /* Where the results will be saved, ending with NULL. The call fails if one is a file that it reads. */
    const char *const *outputs;

    /* Further results, for those that are not NULL. */
    ph_cloud_cover *cover;
    ph_image *overlay; /* u8 red, green and blue, at most 2048 on a side: the scene with its classes tinted */
} ph_cloud_options;

/* The mask of a .SAFE folder, a Landsat MTL file or folder, a folder of band files, a zip or tar archive of
 * one of those, or a raster of six reflectances. It is computed at the call, and takes a byte for each pixel
 * of the box. */
PH_API ph_image ph_cloud(const char *product);
PH_API ph_image ph_cloud_with(const char *product, const ph_cloud_options *options);

/* Top-of-atmosphere reflectances from 0 to 1, and the brightness temperature in kelvin, on one grid. Those
 * that the profile does not use may be left out. */
typedef struct ph_cloud_bands {
    size_t size;
    ph_image blue, green, red, nir, swir1, swir2, temperature;
} ph_cloud_bands;

/* The rules and the clean-up alone, lazy like any other operation. */
PH_API ph_image ph_cloud_classify(const ph_cloud_bands *bands, const ph_cloud_options *options);

#endif
