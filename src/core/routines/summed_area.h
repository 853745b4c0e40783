/* A tile is a whole chunk of rows. The second input has, for each chunk, the sums of the columns above it. */
#include "core/routines/common.h"

enum { AREA_CHUNK = 32, AREA_THREADS = 1024 };
