/* Finding the first extreme sample, and counting those that are not zero. */
#include "core/routines/samples.h"

/* The least of the words (32 bits of a key) << 32 | (a pixel's index) is the first extreme. So that an index
 * fits, each block of rows has a word of its own. A key of 64 bits is found half at a time.
 * In that second pass, an unsigned for each band follows, with the upper half. */
typedef struct {
    int largest; /* keys are inverted */
    int rows_per_word;
    int shift; /* of the bits of the key that are wanted */
    int upper_half_known;
} Search;

/* The word for a tile's first extreme, or all ones. It belongs in column tile.top / rows_per_word. */
SHARED unsigned long long search_word(const Call *call, Tile tile, unsigned long long key, int x, int y)
{
    const Search *search = (const Search *)call->parameters;
    if (search->upper_half_known && key >> 32 != ((const unsigned *)(search + 1))[tile.band])
        return ~0ULL;
    long long row = y - tile.top + tile.top % search->rows_per_word;
    return key >> search->shift << 32 | (unsigned long long)(row * call->width + x);
}
