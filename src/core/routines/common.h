/* What built-in routines use on both back ends. Both C and CUDA C++ read the files of this folder. */
#ifndef CORE_ROUTINES_COMMON_H
#define CORE_ROUTINES_COMMON_H

#include <phorus/kernel_call.h>

#ifdef __CUDACC__
#define SHARED __device__ __forceinline__
#else
#include <math.h>
#include <stdbool.h>
#define SHARED static inline __attribute__((always_inline))
#endif

typedef ph_kernel_call Call;
typedef ph_kernel_image Image;
typedef ph_kernel_tile Tile;

/* The start of a row. One band stands for any. */
SHARED char *image_row(const Image *image, int band, long long y)
{
    long long offset = (image->bands == 1 ? 0 : band) * image->band_pitch + y * image->pitch;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the origin lies outside the block, so it is no pointer */
    return (char *)(image->origin + (unsigned long long)offset);
}

#define ROW(Type, image, band, y) ((Type *)image_row(image, band, y))

#endif
