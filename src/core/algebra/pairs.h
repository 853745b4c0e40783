/* What the kernel matrix shares with its GPU kernels. Vectors are first moved by a centre and laid out as the
 * operands of some products. Each product gives a plane, and the planes together give the dot products. */
#ifndef CORE_ALGEBRA_PAIRS_H
#define CORE_ALGEBRA_PAIRS_H

typedef enum { PAIR_DISTANCE, PAIR_RBF, PAIR_PRODUCT, PAIR_NEAREST } PairMeasure;

typedef enum {
    BY_ONE_PRODUCT,
    BY_STRASSEN, /* seven products of half the rows and half the length */

    /* An f32 row becomes whole numbers of 31 bits, by a power of two of its own, and those become four signed
     * bytes. Plane s is the exact sum of the products of digits i and j with i + j = s, counting from the
     * highest. B's digits lie in reverse, so that this is one product of s + 1 times the length. */
    BY_DIGITS
} PairMethod;

enum { STRASSEN_PLANES = 7, DIGITS = 4, DIGIT_BITS = 8 * DIGITS - 2, CENTRE_SAMPLES = 15 };

/* A warp takes a row, or a run of so many of a plane's columns. */
enum { PAIR_THREADS = 256, PAIR_WARPS = PAIR_THREADS / 32, PAIR_RUN = 128 };

/* The bits of each are combined as a maximum, so zeros are the start. */
typedef struct {
    unsigned long long first_nonfinite; /* the complement of row x length + column */
    unsigned long long least_norm;      /* the complement of a double's bits */
    double most_norm;
    double peak; /* the length times a row's scale squared, over its norm */
} PairSurvey;

typedef struct {
    const void *vectors;
    void *norms, *scales; /* a scale is the power of two above a row's largest entry */
    void *operands;
    PairSurvey *survey;
    long long pitch; /* of the vectors; like the others, it counts samples */
    int rows, first_row;
    int plane_rows; /* of an operand, with zeros beyond the vectors */
    int is_b;
} PairSide;

typedef struct {
    PairSide side; /* the one that a kernel for one side takes */
    PairSide a, b;
    void *centre;
    const void *planes;
    void *result;    /* for the nearest, each row's index */
    double *nearest; /* and its distance */
    long long result_pitch;
    double gamma;
    int length, plane_length;
    int method, measure;
    int is_first; /* of the blocks of B that this block of A meets */
} PairWork;

#endif
