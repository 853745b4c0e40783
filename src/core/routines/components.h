/* Connected components. A granule of call->reach rows is labelled alone by label_runs, whose variant is the
 * connectivity. Its outputs:
 *   BITS   a bit for each pixel, in u32 words, and 0 beyond the image up to a multiple of 64;
 *   RUNS   what leads from each run of a row to its label, in a form that is the back end's own;
 *   SEAMS  the labels of the granule's first and last rows, and after the first row the number of labels.
 * paint_runs reads the first two, and RENUMBERING, which has a u64 row for each granule. */
#ifndef CORE_ROUTINES_COMPONENTS_H
#define CORE_ROUTINES_COMPONENTS_H

#include "core/routines/common.h"

enum { BITS, RUNS, SEAMS, RENUMBERING = SEAMS };

/* The GPU labels this many pixels in shared memory. */
enum { LABEL_TILE_WIDTH = 256, LABEL_TILE_HEIGHT = 32 };

/* A granule's label whose region has an earlier label, there or in another granule. */
typedef struct {
    unsigned long long own, number;
} JoinedLabel;

/* The start of a row of the renumbering. The joined labels follow it in rising order, and the rest take the
 * numbers from numbers_before + 1. */
typedef struct {
    unsigned long long numbers_before;
    unsigned labels, joined;
} Renumbering;

/* The places where a run starts and meets a run of the other row, given the pixel to the left of that row's
 * bits. Taken both ways round, that finds every pair of runs that touch. */
#define CONTACTS(starts, other, other_to_the_left, connectivity) \
    ((starts) & ((connectivity) == 8 ? (other) | (other) << 1 | (other_to_the_left) : (other)))

#endif
