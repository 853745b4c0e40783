/* The weights of interpolation. A result is the pixel at or before the point, plus weighted differences from
 * that pixel, so that a flat picture stays exactly flat. */
#ifndef CORE_ROUTINES_INTERPOLATION_H
#define CORE_ROUTINES_INTERPOLATION_H

enum { BILINEAR, NEAREST, CUBIC, AREA }; /* as ph_interpolation */

/* Keys' kernel with a = -0.5, for the pixels at -1, 1 and 2, where the point is at t. */
#define CUBIC_BEFORE(t) (0.5F * (t) * ((t)-1) * (1 - (t)))
#define CUBIC_NEXT(t) ((t) * (0.5F + (t) * (2 - 1.5F * (t))))
#define CUBIC_LAST(t) (0.5F * (t) * ((t)-1) * (t))

#endif
