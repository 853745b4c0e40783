/* The singular value decomposition of a matrix, which is an image of one band. These calls compute at once,
 * in f64, on the cores or GPUs of all ranks. Results at different numbers of ranks or threads are equal to
 * rounding.
 */
#ifndef PHORUS_SVD_H
#define PHORUS_SVD_H

#include <phorus/types.h>

/* For a matrix of m rows and n columns: one row of min(m, n) values, the largest first. */
PH_API ph_image ph_singular_values(ph_image matrix);

/* The same values S, with matrix = U diag(S) Vt. U has m rows and a column for each value, and Vt a row of n
 * for each, whose largest entry is positive. Either pointer may be NULL. On failure all three are errors. */
PH_API ph_image ph_svd(ph_image matrix, ph_image *u, ph_image *vt);

typedef enum ph_svd_strategy {
    PH_SVD_ADAPTIVE = 0, /* as the work shrinks, it goes to fewer ranks, and the others sleep */
    PH_SVD_FIXED = 1     /* all ranks work to the end */
} ph_svd_strategy;

typedef struct ph_svd_report {
    size_t size; /* set this */
    double norm; /* the root of the sum of the squares of all singular values, whatever the count */

    /* Of the bidiagonalisation. */
    double seconds;
    double rank_seconds; /* added up over the ranks, each until it was released */
    int64_t handovers, last_ranks;
    int64_t panel_width; /* after a quarter of the steps */
    bool on_gpu;         /* not if the ranks have none, or if the matrix does not fit them */
} ph_svd_report;

typedef struct ph_svd_options {
    size_t size;
    int64_t count; /* of the largest values, and their vectors; by default all */
    ph_svd_strategy strategy;
    int64_t panel_width; /* steps between updates of the matrix, up to 64; by default it is tuned */

    /* For principal components. */
    ph_image *mean; /* if set, each column's mean is first taken from it, and this gets the row of means */
    bool scale_u;   /* `u` gets U diag(S): each row's coordinates along the rows of Vt */

    ph_svd_report *report;
} ph_svd_options;

PH_API ph_image ph_svd_with(ph_image matrix, ph_image *u, ph_image *vt, const ph_svd_options *options);

#endif
