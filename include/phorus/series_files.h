/* Files that hold a series in time: CF netCDF, and AERONET's readings. Times are seconds since 1970. */
#ifndef PHORUS_SERIES_FILES_H
#define PHORUS_SERIES_FILES_H

#include <phorus/documents.h>

/* One band of each image. Only the name is needed. */
typedef struct ph_series_variable {
    size_t size;
    const char *name;
    int64_t band;
    ph_type type;               /* f32 by default; f64, i16 or i32. Nodata is NaN, or an integer's least. */
    const ph_field *attributes; /* such as long_name and units; ends with a NULL name */
    const char *const *flag_names; /* of its bits, from the lowest; ends with NULL */
} ph_series_variable;

typedef struct ph_series_options {
    size_t size;
    const ph_field *attributes; /* of the whole file */
    bool compress;
} ph_series_options;

/* Writes netCDF-4 with the dimensions time, lat and lon. The images lie on one grid of latitude and
 * longitude, and their times rise. A few rows are in memory at a time. The file appears complete or not at
 * all. */
PH_API int ph_save_series(const ph_image *images, const double *times, size_t count,
                          const ph_series_variable *variables, size_t variable_count, const char *path,
                          const ph_series_options *options);

typedef struct ph_aeronet_reading {
    const char *site;
    double latitude, longitude, time;
    double aod;
} ph_aeronet_reading;

/* The readings of a Version 3 direct-sun AOD file, in its order, ending with a NULL site. `wavelength` is in
 * um, and the AOD there comes from the nearest channel on each side, by Angstrom's law; a reading that lacks
 * one is left out. The result is one block, for free(), or NULL on failure. */
PH_API ph_aeronet_reading *ph_load_aeronet(const char *path, double wavelength);

#endif
