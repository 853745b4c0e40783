// Folding over a warp. Every lane gets the same bits.
#pragma once

template <class T, class Fold> INLINE T warp_fold(T value, Fold fold)
{
    UNROLL
    for (int half = 16; half > 0; half /= 2)
        value = fold(value, __shfl_xor_sync(~0U, value, half));
    return value;
}

template <class T> INLINE T warp_sum(T value)
{
    return warp_fold(value, [](T a, T b) { return a + b; });
}

template <class T> INLINE T warp_max(T value)
{
    return warp_fold(value, [](T a, T b) { return max(a, b); });
}
