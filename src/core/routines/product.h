/* One level of a product. Each tile's mantissas are multiplied into one sample of the first output, which is
 * the next level's input, and exponents are added to the second. Pixel x goes to lane x % PRODUCT_LANES, and
 * the lanes are multiplied by halving. The parameter is an int: whether NaN is nodata, or came from 0 x
 * infinity. */
#include "core/routines/samples.h"

/* A lane's mantissas are too few to overflow. */
enum { PRODUCT_LANES = 256, PRODUCT_TILE_WIDTH = 8 * PRODUCT_LANES, PRODUCT_TILE_HEIGHT = 16 };
