/* Quick-looks. */
#ifndef CLI_PREVIEW_H
#define CLI_PREVIEW_H

#include <phorus/phorus.h>

/* An 8-bit picture of a one-band image, stretched to show its usual range. Nodata is black. */
ph_image preview_of(ph_image image);

#endif
