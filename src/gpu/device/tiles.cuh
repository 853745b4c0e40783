// Stages with filters or warps. A block computes one tile, and keeps the images that filters read, with
// their margins, in shared memory. Each thread works on N pixels at a time.
#include "common.cuh"
#include "warp.cuh"

enum { N = 4 };

enum Pattern {
    ACROSS, // N pixels in a row, so that a filter along x shares its reads
    DOWN,   // N pixels in a column, likewise
    PATCHES // the lanes cover 8 x 4 pixels, so that a warp reads few cache lines at any angle
};

template <Pattern PATTERN, int WIDTH, int HEIGHT> struct Region {
    static constexpr int across = PATTERN == ACROSS ? (WIDTH + 3) / 4
                                  : PATTERN == DOWN ? WIDTH
                                                    : (WIDTH + 7) / 8;
    static constexpr int down = (HEIGHT + 3) / 4;
    static constexpr int items = PATTERN == ACROSS ? 4 * across * down
                                 : PATTERN == DOWN ? across * down
                                                   : (across * down + N - 1) / N * 32;

    // In ACROSS, the lanes cover four rows: with an odd pitch they then read 32 different banks.
    static INLINE void locate(unsigned item, int (&x)[N], int (&y)[N])
    {
        EACH
        {
            unsigned patch = item / 32 * N + i;
            x[i] = PATTERN == ACROSS ? item / 4 % across * 4 + i
                   : PATTERN == DOWN ? item % across
                                     : patch % across * 8 + item % 8;
            y[i] = PATTERN == ACROSS ? item / 4 / across * 4 + item % 4
                   : PATTERN == DOWN ? item / across * 4 + i
                                     : patch / across * 4 + item / 8 % 4;
        }
    }
};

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
template <int WIDTH, int HEIGHT, int PITCH, class T>
INLINE void fill_border(T *tile, const Frame &frame, int x0, int y0, int border, T border_value)
{
    if (x0 >= 0 && y0 >= 0 && x0 + WIDTH <= frame.width && y0 + HEIGHT <= frame.height)
        return;
    __syncthreads();
    for (int item = threadIdx.x; item < WIDTH * HEIGHT; item += blockDim.x) {
        int x = item % WIDTH, y = item / WIDTH;
        int from_x = fold(x0 + x, frame.width, border), from_y = fold(y0 + y, frame.height, border);
        if (from_x < 0 || from_y < 0)
            tile[y * PITCH + x] = border_value;
        else if ((from_x != x0 + x || from_y != y0 + y) && unsigned(from_x - x0) < WIDTH &&
                 unsigned(from_y - y0) < HEIGHT)
            tile[y * PITCH + x] = tile[(from_y - y0) * PITCH + from_x - x0];
    }
}

// read(i, dx, dy) is the pixel under tap (dx, dy) for result i. However it is read, the sum has one order.
template <int WIDTH, int HEIGHT, class T, class Read>
INLINE void convolve(T (&sums)[N], const T *taps, Read read)
{
    constexpr int row_unroll = WIDTH <= 128 ? WIDTH : 8;
    constexpr int column_unroll = WIDTH * HEIGHT <= 128 ? HEIGHT : WIDTH == 1 ? 8 : 1;
    EACH sums[i] = 0;
#pragma unroll column_unroll
    for (int dy = 0; dy < HEIGHT; dy++) {
#pragma unroll row_unroll
        for (int dx = 0; dx < WIDTH; dx++)
            EACH sums[i] = fma(taps[dy * WIDTH + dx], read(i, dx, dy), sums[i]);
    }
}

// For an image whose margins are too wide for shared memory.
template <class T>
__device__ __noinline__ T convolve_from_plane(const Plane plane, int x, int y, const T *taps, int width,
                                              int height, int border, T border_value)
{
    bool inside = x >= 0 && x + width <= plane.width && y >= plane.first_row && y + height <= plane.end_row;
    T sum = 0;
    for (int dy = 0; dy < height; dy++)
        for (int dx = 0; dx < width; dx++)
            sum = fma(*taps++,
                      inside ? __ldg(pixel<T>(plane, x + dx, y + dy))
                             : sample(plane, x + dx, y + dy, border, border_value),
                      sum);
    return sum;
}
