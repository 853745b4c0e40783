/* The creation options that phorus gives a driver where the user has not. */
#ifndef IO_CREATION_OPTIONS_H
#define IO_CREATION_OPTIONS_H

#include "io/gdal_common.h"
#include "io/raster.h"

/* Takes over `options`. */
char **options_with_defaults(const char *driver, const char *path, Shape shape, char **options);

/* Whether GDAL should make a COG's overviews in tiles of 64 pixels, not its usual 128. */
bool options_have_small_overviews(char **options);

/* GDAL's cache must hold a few of the file's blocks, or compressed ones would be written twice. */
int64_t options_cache_needed(const char *driver, Shape shape, char **options);

#endif
