/* The recursive Gaussian along one axis. Over ph_gauss's window of 2 radius + 1 pixels, its weights are close
 * to a sum of three cosines, and a sum weighted by a cosine is the state of an undamped resonator that has
 * been fed the pixels.
 *
 * The results come in blocks as long as the window, counted from the image's edge. All the windows of a block
 * hold its pivot, the pixel `radius` after its first. One pass goes back from the pivot and another forward
 * from the next pixel, and a result adds one state of each. No pixel is ever taken out of a sum, so none
 * leaves a trace beyond its window. */
#ifndef CORE_ROUTINES_SLIDING_GAUSS_H
#define CORE_ROUTINES_SLIDING_GAUSS_H

#include "core/routines/common.h"

enum { RESONATORS = 3 };

/* A step is Reinsch's, which stays accurate at low frequencies:
 *     slope += pull x level + gain x pixel;  level += slope
 * and the weighted sum is that of from_level x level + from_slope x slope. */
typedef struct {
    double pull[RESONATORS], from_level[RESONATORS], from_slope[RESONATORS];
    double gain; /* a power of two, so small that no state overflows */
    long long radius;
} SlidingGauss;

/* Lines that are filtered side by side. */
enum { CPU_LINE_BYTES = 128, GPU_LINES = 128 };

#endif
