/* What the host passes to kernels. Both C and CUDA C++ read this file. */
#ifndef GPU_DEVICE_ARGUMENTS_H
#define GPU_DEVICE_ARGUMENTS_H

/* One band of a buffer. */
typedef struct {
    unsigned long long origin; /* where row 0 would be */
    long long pitch;
    int width, height, first_row, end_row;
} Plane;

/* The first argument of every stage. */
typedef struct {
    int width, height, first_row, end_row;
    long long culled;
    /* A tile is needed if, for both k, low[k] <= along_x[k] x + along_y[k] y <= high[k] at its corner. */
    double along_x[2], along_y[2], low[2], high[2];
    unsigned long long summary;
} Frame;

enum { FFT_THREADS = 512, EXCHANGE_PITCH = 129 };
enum { PAIR_CLEAN, PAIR_WITH_NODATA, PAIR_DIRECT };

typedef struct {
    unsigned long long nodata[2][128][2]; /* a bit for each pixel of each tile, margins included */
    int kind, has_negative;
} PairNotes;

typedef struct {
    int width, height, left, top;
    short symmetric, nonnegative;
    int segment;                      /* which run of pixel operations follows it */
    unsigned taps, segment_arguments; /* offsets in the arguments */
    unsigned long long spectrum;      /* offset in kernel_spectra */
} BankFilter;

/* A bank's second argument. Its filters follow it. */
typedef struct {
    Plane source;
    int border;
    float border_value;
    int margin, filters;
} Bank;

/* The pairs of tiles that one launch covers, and the memory that it works in. */
typedef struct {
    unsigned long long arguments, kernel_spectra, pair_spectra, pair_notes;
    unsigned long long slots, exchanges; /* for what does not fit in shared memory; by block */
    int first_pair, pairs;
} Batch;

#endif
