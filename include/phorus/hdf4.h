/* Writing HDF4 files of named arrays, as NASA's products are. GDAL reads these, but cannot make them. */
#ifndef PHORUS_HDF4_H
#define PHORUS_HDF4_H

#include <phorus/types.h>

/* A text, or else `count` numbers that are stored as `type`. A list of these ends with a NULL name. */
typedef struct ph_hdf4_attribute {
    const char *name, *text;
    ph_type type;
    const double *values;
    size_t count;
} ph_hdf4_attribute;

typedef struct ph_hdf4_array {
    size_t size;
    const char *name;
    ph_type type;                 /* any but the 64-bit integers */
    int64_t width, height, bands; /* with one band, it has two dimensions */
    const void *const *planes;    /* each band's packed rows; a band that is NULL holds the _FillValue */

    /* These may be NULL. */
    const char *band_dimension, *row_dimension, *column_dimension;
    const ph_hdf4_attribute *attributes;
} ph_hdf4_array;

typedef struct ph_hdf4_options {
    size_t size;
    const ph_hdf4_attribute *attributes; /* of the whole file */
    bool compress;                       /* deflate each array */
} ph_hdf4_options;

/* The file appears complete or not at all. It fails if phorus was built without the HDF4 library. */
PH_API int ph_save_hdf4(const ph_hdf4_array *arrays, size_t count, const char *path,
                        const ph_hdf4_options *options);

#endif
