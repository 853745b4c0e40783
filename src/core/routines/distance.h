/* The distance transform. find_zeros sums up each column of each chunk of rows as three u32 images:
 *   a bit for each row that is 0;  1 + the last such row;  the image's height less the first such row.
 * The last two are 0 if there is none. measure_rows takes the first, and the largest of the others over the
 * chunks above and below. */
#include "core/routines/common.h"

enum { DISTANCE_CHUNK = 32 };

/* On the GPU, a row of a small image fits in shared memory, and its squares fit in 32 bits. */
enum { DISTANCE_LARGE, DISTANCE_SMALL };
enum { SMALL_DISTANCE_WIDTH = 12000, SMALL_DISTANCE_HEIGHT = 32768 };

/* Farther than any pixel is from another, and yet its square can be added to. */
enum { NO_ZERO = 0x7fffffff };

typedef struct {
    const unsigned *zeros, *above, *below;
    int y, height;
} ColumnZeros;

SHARED ColumnZeros column_zeros(const Call *call, int band, int y)
{
    int chunk = y / DISTANCE_CHUNK;
    ColumnZeros columns = {ROW(unsigned, &call->inputs[0], band, chunk),
                           ROW(unsigned, &call->inputs[1], band, chunk),
                           ROW(unsigned, &call->inputs[2], band, chunk), y, call->height};
    return columns;
}
