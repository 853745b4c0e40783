// Minima, maxima, sums, variances and ranks over an element.
#include "windows.cuh"

#define ALWAYS __attribute__((always_inline))

// As in core/ops.h.
struct Member {
    int x, y;
    u64 height;
};

// The members of an element: `each` calls visit(number, dx, dy) for them in order.
template <int WIDTH, int... POSITIONS> struct ListedMembers {
    static constexpr int count = sizeof...(POSITIONS);

    template <class Visit> INLINE void each(Visit visit) const
    {
        int number = 0;
        (visit(number++, POSITIONS % WIDTH, POSITIONS / WIDTH), ...);
    }
};

struct TabledMembers {
    const Member *table;
    int count;

    template <class Visit> INLINE void each(Visit visit) const
    {
#pragma unroll 2
        for (int number = 0; number < count; number++)
            visit(number, table[number].x, table[number].y);
    }
};

// These pass NaN on.
template <bool GREATEST, class T> INLINE T extreme(T a, T b)
{
    if constexpr (!is_real<T>)
        return GREATEST ? max(a, b) : min(a, b);
#if __CUDA_ARCH__ >= 800
    if constexpr (is_real<T> && sizeof(T) == 4) {
        if constexpr (GREATEST)
            asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        else
            asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        return a;
    }
#endif
    return b != b || (GREATEST ? a < b : a > b) ? b : a;
}

enum Fold { ERODE, DILATE, WINDOW_SUM };

// `heights` may be null. Adding 0 turns -0 into +0.
template <Fold FOLD, class T, int N, class Window, class Members>
INLINE void fold_members(T (&results)[N], const Window &window, const Members &members, const Member *heights)
{
    T partial[N];
    members.each([&](int number, int dx, int dy) ALWAYS {
        EACH
        {
            T value = window.at(i, dx, dy);
            if (heights)
                value += *(const T *)&heights[number].height;
            partial[i] = number == 0          ? value
                         : FOLD == WINDOW_SUM ? partial[i] + value
                                              : extreme<FOLD == DILATE>(partial[i], value);
        }
    });
    EACH results[i] = FOLD == WINDOW_SUM ? partial[i] : partial[i] + 0;
}

#define NETWORK template <class T> INLINE
#define NAMED(name) network_##name
#define LESSER extreme<false>
#define GREATER extreme<true>
#include "median_networks.inc"

template <int SIDE, class T, int N, class Window> INLINE void median(T (&results)[N], const Window &window)
{
    EACH
    {
        T sorted[5][5];
        UNROLL
        for (int dx = 0; dx < SIDE; dx++) {
            T column[5];
            UNROLL
            for (int dy = 0; dy < SIDE; dy++)
                column[dy] = window.at(i, dx, dy);
            network_sort(column, SIDE);
            UNROLL
            for (int dy = 0; dy < SIDE; dy++)
                sorted[dy][dx] = column[dy];
        }
        results[i] = network_median_of_columns(sorted, SIDE) + 0;
    }
}

template <class T> INLINE T from_key(Word<T, 1> key)
{
    constexpr Word<T, 1> sign = Word<T, 1>(1) << (8 * sizeof(T) - 1);
    key = is_real<T> && key < sign ? ~key : is_signed<T> ? key ^ sign : key;
    return bits_at<T>(&key);
}

// The largest value that enough members reach, found a bit at a time. See cpu/simd/rank_loops.inc.
template <class T, bool SKIPS_NODATA, int N, class Window, class Members>
INLINE void rank(Wide<T> (&results)[N], const Window &window, const Members &members, double percent)
{
    int valid[N] = {}, needed[N];
    Word<T, 1> keys[N] = {};
    if constexpr (is_real<T>)
        members.each([&](int, int dx, int dy) ALWAYS { EACH valid[i] += !isnan(window.at(i, dx, dy)); });
    EACH
    {
        int count = SKIPS_NODATA ? valid[i] : members.count;
        needed[i] = count - rank_position(percent, count);
    }
#pragma unroll 1
    for (int bit = 8 * sizeof(T) - 1; bit >= 0; bit--) {
        int counts[N] = {};
        Wide<T> bars[N];
        EACH bars[i] = from_key<T>(keys[i] | Word<T, 1>(1) << bit);
        members.each([&](int, int dx, int dy) ALWAYS { EACH counts[i] += window.at(i, dx, dy) >= bars[i]; });
        EACH keys[i] |= Word<T, 1>(counts[i] >= needed[i]) << bit;
    }
    EACH results[i] = from_key<T>(keys[i]);
    if constexpr (is_real<T>)
        EACH results[i] = valid[i] < (SKIPS_NODATA ? 1 : members.count)
                              ? T(nan(""))
                              : fmax(results[i], T(__int_as_float(0xff800000)));
}

// About the mean, which is found about a member, so that a large offset costs no precision.
template <bool SKIPS_NODATA, int N, class Window, class Members>
INLINE void variance(double (&results)[N], const Window &window, const Members &members)
{
    double mean[N] = {}, sum[N] = {}, squares[N] = {};
    int count[N] = {};
    members.each([&](int, int dx, int dy) ALWAYS {
        EACH if (double value = window.at(i, dx, dy); value == value)
        {
            mean[i] = count[i]++ ? mean[i] : value;
            sum[i] += value - mean[i];
        }
    });
    EACH mean[i] += sum[i] / count[i];
    members.each([&](int, int dx, int dy) ALWAYS {
        EACH if (double value = window.at(i, dx, dy); value == value) squares[i] +=
            (value - mean[i]) * (value - mean[i]);
    });
    EACH results[i] = count[i] < (SKIPS_NODATA ? 1 : members.count) ? nan("") : squares[i] / count[i];
}
