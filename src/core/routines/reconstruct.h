/* One round of a reconstruction by dilation. Each granule, of call->reach rows, raises its pixels as far as
 * it can, given the rows on either side as they were.
 *
 * STIRRED has a u8 for each square cell, which is not 0 if the cell's neighbours may have something new to
 * take from it. The first round is told that all have, and the last is the one after which none has. */
#include "core/routines/common.h"

enum { STATE, STIRRED, LIMIT }; /* the inputs; the outputs are the first two */

typedef struct {
    int connectivity, is_first;
    int cell;        /* its side; also the variant */
    int queue_slots; /* in the CPU's scratch, after a row of pixels; a power of two */
} Round;

typedef struct {
    int x, y;
} Place;
