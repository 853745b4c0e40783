/* Choosing a GDAL driver, and handing it an image. Call between gdal_enter and gdal_leave. */
#ifndef IO_ENCODE_H
#define IO_ENCODE_H

#include "io/gdal_common.h"
#include "io/output.h"

/* NULL if no driver is meant, or if it cannot hold such an image. */
GDALDriverH encode_driver(const Destination *destination, Shape shape, Fault *fault);

bool encode_is_direct(GDALDriverH driver, char **creation_options, const Picture *picture);

/* A hollow file, which must be direct, has room for its pixels and all else. */
bool encode(GDALDriverH driver, const char *path, char **creation_options, const Picture *picture,
            bool hollow, Fault *fault);

#endif
