/* What the bidiagonalisation shares with its GPU kernels. linalg/bidiagonal_step.c explains L and R. Both C
 * and CUDA C++ read the files of this folder. */
#ifndef CORE_ALGEBRA_REFLECT_H
#define CORE_ALGEBRA_REFLECT_H

#include "core/routines/common.h"

enum { WIDEST_PANEL = 64, DEEPEST = 2 * WIDEST_PANEL };

/* What step k finds. Its reflections are I - tau w w', where w starts with a 1: in row k for the left one,
 * and in column k + 1 for the right one. If the sheet keeps them, the rest of w is left_scale times column k
 * below the diagonal, or row k. */
typedef struct {
    double diagonal, above;
    double left_tau, left_scale, right_tau;
} BidiagonalEntry;

/* The head of what the owner of a step's row tells the others. y and v follow it. */
typedef struct {
    BidiagonalEntry entry;
    double r_times_v[DEEPEST];
} StepNews;

typedef struct {
    double image; /* what the first entry becomes */
    double tau, scale;
} Reflection;

/* What is this small is dropped, well before its squares could underflow and spoil the reflection. */
SHARED Reflection reflection_of(double first, double other_squares)
{
    const double negligible = 1e-200;
    Reflection reflection = {first, 0, 0};
    if (other_squares >= negligible) {
        reflection.image = -copysign(sqrt(first * first + other_squares), first);
        reflection.tau = (reflection.image - first) / reflection.image;
        reflection.scale = 1 / (first - reflection.image);
    }
    return reflection;
}

/* In a pass, a team of threads takes a row, and each keeps so many of its entries in registers. The kernels
 * that follow give a block a run of columns. */
enum { REFLECT_THREADS = 512, REFLECT_ENTRIES = 16, SMALLEST_TEAM = DEEPEST, REFLECT_RUN = 32 };

/* A step on the GPU. Columns count from the start of column k's cache line, and the pointers start there.
 * A row of sums has DEEPEST for the columns of L, the last of which gives the squares, and then A's. */
typedef struct {
    double *rows, *l; /* this rank's, from row k on */
    long long pitch, l_pitch;
    double *r;
    long long r_pitch;
    double *partials; /* a row of sums for each team, with the pitch DEEPEST + width */
    double *sums, *pivot;
    double *products; /* for each row of R and then the pivot row, one for each run */
    StepNews *news;
    BidiagonalEntry *entry;
    int count, width, lead, depth;
    int team, teams, runs;
    int has_pivot, backwards, keeps_reflections;
} ReflectStep;

#endif
