/* Resampling along each axis apart. The variant is the interpolation.
 * An integer output holds rounded results. */
#include "core/routines/common.h"
#include "core/routines/interpolation.h"

/* The edge before result pixel i lies at i * times / over + shift, where source pixel j covers j to j + 1.
 * As a fraction, the scale puts edges that should meet exactly together. */
typedef struct {
    double times, over, shift;
    double inverse;   /* over / times */
    long long others; /* the most pixels that a result reads, besides its base */
} Axis;

typedef struct {
    Axis x, y;
    unsigned long long border_bits; /* a sample of the source's type */
} Stretch;

/* What one result reads along an axis. */
typedef struct {
    int base;
    double beyond; /* from the base to the point, or for AREA to the far edge */
} Stencil;

SHARED double axis_position(const Axis *axis, double at)
{
    return at * axis->times / axis->over + axis->shift;
}

SHARED Stencil stencil_at(const Axis *axis, int interpolation, int index)
{
    double point = axis_position(axis, interpolation == AREA ? index : index + 0.5);
    if (interpolation == BILINEAR || interpolation == CUBIC)
        point -= 0.5;
    double base = floor(point);
    Stencil stencil = {(int)base, (interpolation == AREA ? axis_position(axis, index + 1) : point) - base};
    return stencil;
}

/* From the base to other pixel k. */
SHARED int other_offset(int interpolation, int k)
{
    return interpolation != CUBIC ? k + 1 : k ? k : -1;
}

SHARED double other_weight(const Axis *axis, int interpolation, Stencil stencil, int k)
{
    double t = stencil.beyond;
    if (interpolation == CUBIC)
        return k == 0 ? CUBIC_BEFORE(t) : k == 1 ? CUBIC_NEXT(t) : CUBIC_LAST(t);
    if (interpolation == BILINEAR)
        return t;
    double covered = t - (k + 1);
    return covered <= 0 ? 0 : (covered < 1 ? covered : 1) * axis->inverse;
}

/* The CPU's vectors may read this many samples past the end of a line. */
enum { RESIZE_LINE_PADDING = 64 };

/* The bytes that the CPU needs for a tile of that width. */
SHARED long long resize_scratch(const Axis *axis, long long width)
{
    long long line = (long long)((double)width / axis->inverse) + axis->others + 4;
    return (width + 16) * (8 + 8 * axis->others) + 8 * (2 * line + RESIZE_LINE_PADDING);
}
