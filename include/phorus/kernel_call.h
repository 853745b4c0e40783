/* What the library hands to a compiled kernel. Kernels use the accessors of kernel_body.h, not these.
 * Both C and CUDA C++ read this file. */
#ifndef PHORUS_KERNEL_CALL_H
#define PHORUS_KERNEL_CALL_H

/* Rows start on a multiple of 64 bytes, and are padded to one.
 * Sample (x, y) of a band lies at origin + band * band_pitch + y * pitch + x * its size, if y is in
 * [first_row, end_row). */
typedef struct ph_kernel_image {
    unsigned long long origin;
    long long pitch, band_pitch;
    int width, height, bands, type;
    int first_row, end_row;
    int contended; /* other threads combine values into it too */
    int reserved;
} ph_kernel_image;

/* The pixels from (left, top) up to, but without, (right, bottom). */
typedef struct ph_kernel_tile {
    int left, top, right, bottom, band;
} ph_kernel_tile;

typedef struct ph_kernel_call {
    const ph_kernel_image *inputs, *outputs;
    const void *parameters;
    void *scratch; /* on the CPU, this thread's own */
    int input_count, output_count;
    int width, height; /* of the grid that the tiles cover */
    int variant, phase;
    int border, reach;
    double border_value;
} ph_kernel_call;

typedef void ph_kernel_function(const ph_kernel_call *call, ph_kernel_tile tile);

#endif
