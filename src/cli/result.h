/* Handing over the one image that a command makes. */
#ifndef CLI_RESULT_H
#define CLI_RESULT_H

#include "cli/files.h"

/* Saves it, previews it and prints its figures, as far as the options ask, and frees its handle. Returns the
 * exit status. */
int deliver(const Files *files, ph_image result);

#endif
