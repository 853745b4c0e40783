// What the geometric routines share.
#include "warp.cuh"

INLINE Plane plane_of(const Image &image, int band)
{
    return {u64(image_row(&image, band, 0)),
            image.pitch,
            image.width,
            image.height,
            image.first_row,
            image.end_row};
}

// Samples that one instruction loads or stores. Rows are padded to 8 bytes at least.
template <class T, int COUNT> struct alignas(sizeof(T) * COUNT) Pack {
    T sample[COUNT];
};
