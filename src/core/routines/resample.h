/* Resampling at points that a matrix or two images give. The variant is the interpolation.
 * An integer output holds rounded results, and a second output, if there is one, their mask. */
#include "core/routines/common.h"
#include "core/routines/interpolation.h"

typedef struct {
    double m[9];
    unsigned long long border_bits; /* a sample of the source's type */
    int across, down;               /* the bilinear samples that AREA takes in a pixel */
} Projection;

/* No image is wider, and a window round such a coordinate fits 32 bits. */
#define FARTHEST 1073741832.0

/* Where sample `index` of `count` lies, from the centre of its pixel. */
SHARED double subsample_offset(int index, int count)
{
    return (index + 0.5) / count - 0.5;
}

/* A coordinate within FARTHEST at which the border gives the same. NaN if there is none. */
SHARED double brought_near(double at, int length, bool periodic)
{
    if (fabs(at) <= FARTHEST)
        return at;
    if (at - at != 0)
        return at - at;
    if (!periodic)
        return at < 0 ? -FARTHEST : FARTHEST;
    at = fmod(at, 2.0 * length);
    return at > length ? at - 2.0 * length : at < -length ? at + 2.0 * length : at;
}
