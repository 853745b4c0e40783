// Reading windows, and convolving them. Each operation gives the N results of a thread, which are rows of
// Window::columns pixels.
#pragma once
#include "runs.cuh"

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
    template <int LENGTH> INLINE void read_line(Wide<T> (&line)[LENGTH], int row) const
    {
        constexpr int count = piece<T, COLUMNS>;
        UNROLL
        for (int k = SKEW / count * count; k < SKEW + LENGTH; k += count) {
            Wide<T> run[count];
            unpack<T, count>(run, *(const Word<T, count> *)&origin[row * PITCH + k]);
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
    HeldWindow<Wide<T>, COLUMNS, WIDTH + COLUMNS - 1, HEIGHT + N / COLUMNS - 1> held;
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
