/* How a data set's pixels lie in its file. Call between gdal_enter and gdal_leave. */
#ifndef IO_LAYOUT_H
#define IO_LAYOUT_H

#include "io/gdal_common.h"
#include "io/raw.h"

/* Finds the layout of an uncompressed GeoTIFF or ENVI file; for others it is all zeros. If it is irregular,
 * returns its table, which the caller frees. */
int64_t *layout_find(GDALDatasetH dataset, const char *path, RawLayout *layout);
int64_t layout_table_length(const RawLayout *layout, int64_t bands);

/* See RasterKey. */
int64_t layout_block_rows(GDALDatasetH dataset, const char *path, const RawLayout *layout);

/* GDAL may read what is missing from a raw file as zeros, in silence. */
bool layout_check_length(GDALDatasetH dataset, const char *path, Fault *fault);

#endif
