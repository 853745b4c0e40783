// Operations over a window. Each gives the N results of a thread, which are rows of Window::columns pixels.
#pragma once
#include "common.cuh"

#define ALWAYS __attribute__((always_inline))

// A window reads pixel (dx, dy), from its corner, for result i.

// `origin` is aligned for four pixels, if there are four columns, and the corner lies SKEW to its right.
template <class T, int COLUMNS, int PITCH, int SKEW> struct TileWindow {
    static constexpr int columns = COLUMNS;
    static constexpr bool has_lines = true;
    const T *origin;

    INLINE T at(int i, int dx, int dy) const
    {
        return origin[(i / COLUMNS + dy) * PITCH + SKEW + i % COLUMNS + dx];
    }

    // By the widest accesses: single ones, four pixels apart, would collide in the banks.
    template <int LENGTH> INLINE void read_line(T (&line)[LENGTH], int row) const
    {
        constexpr int count = piece<T, COLUMNS>;
        UNROLL
        for (int k = SKEW / count * count; k < SKEW + LENGTH; k += count) {
            T run[count];
            const Word<T, count> word = *(const Word<T, count> *)&origin[row * PITCH + k];
            memcpy(run, &word, sizeof word);
            UNROLL
            for (int j = 0; j < count; j++)
                if (k + j >= SKEW && k + j < SKEW + LENGTH)
                    line[k + j - SKEW] = run[j];
        }
    }
};

// For an image whose margins are too wide for shared memory.
template <class T, int COLUMNS> struct PlaneWindow {
    static constexpr int columns = COLUMNS;
    static constexpr bool has_lines = false;
    const Plane &plane;
    int x, y, width, height; // of all that the thread reads
    int border;
    T border_value;

    INLINE T at(int i, int dx, int dy) const
    {
        if (x >= 0 && x + width <= plane.width && y >= plane.first_row && y + height <= plane.end_row)
            return __ldg(pixel<T>(plane, x + i % COLUMNS + dx, y + i / COLUMNS + dy));
        return sample(plane, x + i % COLUMNS + dx, y + i / COLUMNS + dy, border, border_value);
    }
};

// A window in registers, for offsets that are known when compiling. What nobody reads is never loaded.
template <class T, int COLUMNS, int WIDTH, int HEIGHT> struct HeldWindow {
    T pixels[HEIGHT][WIDTH];

    INLINE T at(int i, int dx, int dy) const
    {
        return pixels[i / COLUMNS + dy][i % COLUMNS + dx];
    }
};

template <int WIDTH, int HEIGHT, int N, class T, int COLUMNS, int PITCH, int SKEW>
INLINE auto hold(const TileWindow<T, COLUMNS, PITCH, SKEW> &window)
{
    HeldWindow<T, COLUMNS, WIDTH + COLUMNS - 1, HEIGHT + N / COLUMNS - 1> held;
    UNROLL
    for (int row = 0; row < HEIGHT + N / COLUMNS - 1; row++)
        window.read_line(held.pixels[row], row);
    return held;
}

template <class T, int N, class Window> INLINE void copy_pixels(T (&values)[N], const Window &window)
{
    const auto held = hold<1, 1, N>(window);
    EACH values[i] = held.at(i, 0, 0);
}

// However the pixels are read, each sum has one order.
template <int WIDTH, int HEIGHT, class T, int N, class Window>
INLINE void convolve(T (&sums)[N], const T *taps, const Window &window)
{
    constexpr int columns = Window::columns, rows = N / columns;
    EACH sums[i] = 0;
    if constexpr (Window::has_lines && WIDTH * HEIGHT <= 128) {
        UNROLL
        for (int row = 0; row < HEIGHT + rows - 1; row++) {
            T line[WIDTH + columns - 1];
            window.read_line(line, row);
            UNROLL
            for (int dx = 0; dx < WIDTH; dx++)
                EACH if (unsigned(row - i / columns) < HEIGHT) sums[i] =
                    fma(taps[(row - i / columns) * WIDTH + dx], line[i % columns + dx], sums[i]);
        }
    } else if constexpr (Window::has_lines && rows == 1 && WIDTH <= 128) {
#pragma unroll 1
        for (int dy = 0; dy < HEIGHT; dy++) {
            T line[WIDTH + columns - 1];
            window.read_line(line, dy);
            UNROLL
            for (int dx = 0; dx < WIDTH; dx++)
                EACH sums[i] = fma(taps[dy * WIDTH + dx], line[i + dx], sums[i]);
        }
    } else {
        constexpr int across = !Window::has_lines ? 1 : WIDTH <= 128 ? WIDTH : 8;
        constexpr int down = Window::has_lines && WIDTH == 1 ? 8 : 1;
#pragma unroll down
        for (int dy = 0; dy < HEIGHT; dy++) {
#pragma unroll across
            for (int dx = 0; dx < WIDTH; dx++)
                EACH sums[i] = fma(taps[dy * WIDTH + dx], window.at(i, dx, dy), sums[i]);
        }
    }
}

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

// Narrow integers are compared as int, which spares cutting each result to size.
template <class T> using Wide = decltype(T() + 0);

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
    Wide<T> partial[N];
    members.each([&](int number, int dx, int dy) ALWAYS {
        EACH
        {
            Wide<T> value = window.at(i, dx, dy);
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
        Wide<T> sorted[5][5];
        UNROLL
        for (int dx = 0; dx < SIDE; dx++) {
            Wide<T> column[5];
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
template <bool SKIPS_NODATA, class T, int N, class Window, class Members>
INLINE void rank(T (&results)[N], const Window &window, const Members &members, double percent)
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
