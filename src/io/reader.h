/* Reading a raster's pixels. A reader serves one thread at a time, and readers may work side by side. */
#ifndef IO_READER_H
#define IO_READER_H

#include "io/raster.h"

typedef struct Reader Reader;

/* Spends the few milliseconds that the first reader would, on loading the formats. */
void reader_warm_up(void);

/* Fails if the data set has changed since `key` was made. `picks` are the raster's. */
Reader *reader_open(const char *name, const RasterKey *key, const int32_t *picks, Fault *fault);

/* Accepts NULL. */
void reader_close(Reader *reader);

/* Reads `rows` of the view's bands, which start at `first_band` of the raster, or are its MASK_BAND.
 * Between calls a reader keeps about one row of the file's blocks at most. */
bool reader_read(Reader *reader, int64_t first_band, const View *view, Range rows, Fault *fault);

#endif
