// Stages with filters or warps. A block computes one tile, and keeps the images that filters read, with
// their margins, in shared memory.
#include "elements.cuh"
#include "summary.cuh"
#include "warp.cuh"

// Each thread takes COLUMNS x ROWS pixels, whose windows share their reads. The width is a multiple of 4. The
// last rows of blocks may overlap, and are then computed twice.
template <int COLUMNS, int ROWS, int WIDTH, int HEIGHT> struct Blocks {
    static constexpr int N = COLUMNS * ROWS, across = WIDTH / COLUMNS;
    static constexpr int items = across * ((HEIGHT + ROWS - 1) / ROWS);

    static INLINE void locate(unsigned item, int (&x)[N], int (&y)[N])
    {
        EACH
        {
            x[i] = item % across * COLUMNS + i % COLUMNS;
            y[i] = min(item / across * ROWS, HEIGHT - ROWS) + i / COLUMNS;
        }
    }
};

// The lanes cover 8 x 4 pixels, so that a warp reads few cache lines at any angle.
template <int WIDTH, int HEIGHT> struct Patches {
    static constexpr int N = 4, across = (WIDTH + 7) / 8;
    static constexpr int items = (across * ((HEIGHT + 3) / 4) + N - 1) / N * 32;

    static INLINE void locate(unsigned item, int (&x)[N], int (&y)[N])
    {
        EACH
        {
            unsigned patch = item / 32 * N + i;
            x[i] = min(patch % across * 8 + item % 8, WIDTH - 1);
            y[i] = min(patch / across * 4 + item / 8 % 4, HEIGHT - 1);
        }
    }
};

template <int RUN, int WIDTH, class T, int N>
INLINE void write_tile(T *tile, const Wide<T> (&values)[N], const int (&column)[N], const int (&row)[N])
{
    constexpr int count = piece<T, RUN>;
    UNROLL
    for (int i = 0; i < N; i += count)
        *(Word<T, count> *)&tile[row[i] * WIDTH + column[i]] = pack<T, count>(&values[i]);
}

// Copies a plane, continued by its border, to a tile whose corner is at (x0, y0). Runs are as in load.
template <int RUN, int WIDTH, int HEIGHT, int THREADS, class T>
INLINE void read_plane(T *tile, const Plane &plane, int x0, int y0, int border, T border_value)
{
    constexpr int count = piece<T, RUN>, across = WIDTH / count, items = across * HEIGHT;
    using Bits = Word<T, count>;
    if (x0 >= 0 && x0 + WIDTH <= plane.width && y0 >= plane.first_row && y0 + HEIGHT <= plane.end_row) {
        // A thread keeps its column, and has several reads in flight before it writes.
        constexpr int lanes = across < THREADS ? across : THREADS, step = THREADS / lanes;
        constexpr int rounds = (HEIGHT + step - 1) / step, batch = rounds < 12 ? rounds : 8;
        const int first = threadIdx.x / lanes;
        for (int x = threadIdx.x % lanes; x < across && first < step; x += lanes) {
            const char *from = (const char *)pixel<T>(plane, x0 + x * count, y0 + first);
#pragma unroll 1
            for (int y = first; y < HEIGHT; y += batch * step) {
                Bits bits[batch];
                UNROLL
                for (int k = 0; k < batch; k++, from += step * plane.pitch)
                    if (y + k * step < HEIGHT)
                        bits[k] = __ldg((const Bits *)from);
                UNROLL
                for (int k = 0; k < batch; k++)
                    if (y + k * step < HEIGHT)
                        ((Bits *)tile)[(y + k * step) * across + x] = bits[k];
            }
        }
        return;
    }
#pragma unroll 1
    for (unsigned item = threadIdx.x; item < items; item += THREADS) {
        const int x = x0 + item % across * count, y = y0 + item / across;
        if (x >= 0 && x + count <= plane.width && y >= plane.first_row && y < plane.end_row) {
            ((Bits *)tile)[item] = __ldg((const Bits *)pixel<T>(plane, x, y));
            continue;
        }
#pragma unroll 1
        for (int k = 0; k < count; k++)
            tile[item * count + k] = sample(plane, x + k, y, border, border_value);
    }
}

INLINE bool tile_is_culled(const Frame &frame, int x, int y)
{
    bool outside = false;
    for (int k = 0; k < 2; k++) {
        double at = frame.along_x[k] * x + frame.along_y[k] * y;
        outside |= at < frame.low[k] || at > frame.high[k];
    }
    return frame.culled && outside;
}

// Fills the part of a tile that lies beyond the image from the part within. (x0, y0) is its corner.
template <int WIDTH, int HEIGHT, class T>
INLINE void fill_border(T *tile, const Frame &frame, int x0, int y0, int border, T border_value)
{
    if (x0 >= 0 && y0 >= 0 && x0 + WIDTH <= frame.width && y0 + HEIGHT <= frame.height)
        return;
    __syncthreads();
    for (int item = threadIdx.x; item < WIDTH * HEIGHT; item += blockDim.x) {
        int x = item % WIDTH, y = item / WIDTH;
        int from_x = fold(x0 + x, frame.width, border), from_y = fold(y0 + y, frame.height, border);
        if (from_x < 0 || from_y < 0)
            tile[y * WIDTH + x] = border_value;
        else if ((from_x != x0 + x || from_y != y0 + y) && unsigned(from_x - x0) < WIDTH &&
                 unsigned(from_y - y0) < HEIGHT)
            tile[y * WIDTH + x] = tile[(from_y - y0) * WIDTH + from_x - x0];
    }
}
