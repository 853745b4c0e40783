/* The pixels with the highest f64 scores, found without gathering the image. */
#ifndef APPS_HYPERSPECTRAL_LEADERS_H
#define APPS_HYPERSPECTRAL_LEADERS_H

#include "analysis.h"

enum { LEADERS = 256 };

typedef struct {
    int64_t count;
    int64_t indices[LEADERS + 1]; /* in no order, with one to spare */
    double bound;                 /* at least the score of every other pixel */
} Leaders;

/* As on a GPU, where skipping pixels saves less than it takes to work out which. */
bool sweeps_are_cheap(void);

/* Only scores above `floor`, which is at least 0, count. It may miss some, and the bound allows for those. */
bool find_leaders(Analysis *analysis, ph_image scores, double floor, Leaders *leaders);

/* A score that about that share of the pixels exceed, judged from a sample; 0 if too few are above 0. */
bool estimate_quantile(const Analysis *analysis, ph_image scores, double share, double *score);

#endif
