/* Recording operations over a window. Results are borrowed nodes. */
#ifndef API_WINDOW_H
#define API_WINDOW_H

#include "api/value.h"

enum { MAX_WINDOW_SIDE = 1 << 16, MAX_WINDOW_PIXELS = 1 << 22 };

typedef struct {
    int64_t width, height;
    ph_border border;
    double border_value;
    const uint8_t *mask;   /* NULL for the whole rectangle */
    const double *heights; /* may be NULL */
    bool reflected;        /* it covers p - q, not p + q */
    bool skips_nodata;     /* for a rank or a variance */
    double percent;        /* of a rank */
} Window;

/* Fails the call unless the size and the border are allowed. `separable`: it will be applied as two lines. */
bool window_check(const Window *window, bool separable);

/* `op` takes an Element. Minima, maxima and sums of rectangles are split into short passes. */
Node *window_apply(Op op, Node *image, const Window *window);

/* Whether a window over the image could meet nodata. */
bool window_may_meet_nodata(const Value *value, const Window *window);

/* A mask over the image's grid, and the window with the border that suits that mask. */
Node *window_mask(const Value *value, const Window *window, Window *for_mask);

#endif
