// Sums across the 32 threads of a warp, all of which must take part.
#pragma once

constexpr u32 WHOLE_WARP = ~0u;

// The sum of this thread's value and those of the threads before it.
template <class T> INLINE T warp_running_sum(T value)
{
    UNROLL
    for (int step = 1; step < 32; step *= 2) {
        T before = __shfl_up_sync(WHOLE_WARP, value, step);
        value = threadIdx.x % 32 >= step ? value + before : value;
    }
    return value;
}
