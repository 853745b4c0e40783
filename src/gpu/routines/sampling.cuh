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

template <bool FIRST, class A, class B> struct Choose {
    using type = A;
};
template <class A, class B> struct Choose<false, A, B> {
    using type = B;
};

// The type that interpolation gives. An output of another type is rounded from it.
using Real = Choose<sizeof(Out0) == 8, f64, f32>::type;

// Adding 1.5 x 2^23 rounds into the low bits.
template <class T> INLINE Out0 as_output(T value)
{
    if constexpr (is_real<T> && sizeof(Out0) <= 2)
        return Out0(__float_as_int(fminf(fmaxf(value == value ? value : 0, lowest<Out0>), highest<Out0>) +
                                   12582912.0f));
    else
        return canonical(value);
}

// Samples that one instruction loads or stores.
template <class T, int COUNT> struct alignas(sizeof(T) * COUNT) Pack {
    T sample[COUNT];
};
