/* The sums of products of every pair of bands, over the pixels that a one-band mask leaves.
 *
 * Bands are centred and scaled into [-1, 1], and one more band, of ones, gives their sums.
 * Products are added in f64 over tiles that are anchored to the image. Each such sum then becomes a coarse
 * and a fine integer, which can be added in any order. Those of bands i >= j lie in row i, at 2 j and 2 j
 * + 1. */
#include "core/routines/samples.h"

enum { PRODUCTS_TILE_WIDTH = 256, PRODUCTS_TILE_HEIGHT = 16, PRODUCTS_TILE_BITS = 12 };

/* On the CPU, pairs are taken in blocks of this many rows and columns, and scratch holds each band's run. */
enum { PAIR_ROWS = 4, PAIR_COLUMNS = 3, SPARE_BANDS = 4, RUN_PITCH = PRODUCTS_TILE_WIDTH + 8 };

/* On the GPU, VARIANT is the number of bands up to this. Beyond, it is the side of a block of pairs. */
enum { FEW_BANDS = 8 };

typedef struct {
    double centre, scale;
} BandScale;

/* The parameters. A BandScale for each band follows. */
typedef struct {
    double coarse, fine; /* powers of two: the steps in one, and in a coarse step */
} FixedPoint;

SHARED double scaled_sample(const Call *call, int band, double sample)
{
    BandScale own = ((const BandScale *)((const FixedPoint *)call->parameters + 1))[band];
    return (sample - own.centre) * own.scale;
}

/* Adding this leaves the nearest integer in the low bits. */
#define ROUNDER 0x1.8p52

SHARED void to_fixed_point(const Call *call, double sum, unsigned long long parts[2])
{
    const FixedPoint *steps = (const FixedPoint *)call->parameters;
    double coarse = sum * steps->coarse + ROUNDER;
    double fine = (sum * steps->coarse - (coarse - ROUNDER)) * steps->fine + ROUNDER;
    parts[0] = bits_of_double(coarse) - bits_of_double(ROUNDER);
    parts[1] = bits_of_double(fine) - bits_of_double(ROUNDER);
}
