/* The loops over pairs of vectors, for each instruction set and real type. */
#ifndef LINALG_PAIR_LOOPS_H
#define LINALG_PAIR_LOOPS_H

#include "core/algebra/pairs.h"
#include "core/stage.h"

typedef struct {
    long double square; /* of the distance */
    int64_t index;
} Nearest;

/* Rows of a matrix, with the squares of their distances from the centre. */
typedef struct {
    View view;
    void *norms; /* from the view's first row, with room for a vector more */
} Vectors;

typedef struct {
    Vectors a, b;
    const void *centre; /* is taken from all vectors, so that an offset which they share does not cancel */
    PairMeasure measure;
    double gamma;
    const View *result; /* a row for each of A and a column for each of B; unused for PAIR_NEAREST */
    Nearest *nearest;   /* the best so far, from the first row of `a` */
} Pairs;

typedef struct {
    int64_t tile_columns; /* at most */
    int64_t (*scratch_bytes)(int64_t tile_rows);

    /* The column of the first NaN or infinity, or NONE. */
    int64_t (*find_nonfinite)(const void *row, int64_t length);
    void (*find_centre)(const View *view, void *centre);
    void (*find_norms)(const Vectors *vectors, Range rows, const void *centre);

    /* The tile's rows are A's, and its columns are rows of B. */
    void (*run_tile)(const Pairs *pairs, Area tile, bool strassen, void *scratch);

    /* Whether the norms of those rows are so alike that Strassen's sums of them lose little. */
    bool (*are_alike)(const Vectors *vectors, Range rows);
} PairLoops;

extern const PairLoops pair_loops_f32_0, pair_loops_f32_1, pair_loops_f32_2;
extern const PairLoops pair_loops_f64_0, pair_loops_f64_1, pair_loops_f64_2;

#endif
