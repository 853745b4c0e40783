#include "core/routines/resize.h"
#include "gpu/routines/sampling.cuh"

// Tiles are 128 wide, and up to 32 high. Each thread keeps to a column, and the rows' stencils are worked out
// once.
enum { TILE_WIDTH = 128, TILE_HEIGHT = 32 };

template <class T> struct Step {
    int base;
    T beyond;
};

// For AREA, `beyond` counts from the next pixel, which keeps the least weight precise.
template <class T> INLINE Step<T> step_at(const Axis &axis, int index)
{
    Stencil stencil = stencil_at(&axis, VARIANT, index);
    return {stencil.base, T(stencil.beyond - (VARIANT == AREA))};
}

// Rows past the tile's end repeat its last.
template <class T> INLINE const Step<T> *row_steps(const Axis &axis, Tile tile)
{
    __shared__ Step<T> steps[TILE_HEIGHT];
    if (threadIdx.x < TILE_HEIGHT)
        steps[threadIdx.x] = step_at<T>(axis, min(tile.top + int(threadIdx.x), tile.bottom - 1));
    __syncthreads();
    return steps;
}

// read(k) is pixel k from the base, and is called up to `count`. A pixel with no weight has no say.
template <class T, class Read> INLINE T area_mean(Step<T> step, T inverse, int count, Read read)
{
    T base = read(0), sum = base;
#pragma unroll 4
    for (int k = 0; k < count - 1; k++) {
        T difference = read(k + 1) - base;
        sum = k < step.beyond ? fma(min(step.beyond - k, T(1)) * inverse, difference, sum) : sum;
    }
    return sum;
}

template <class T, class Read>
INLINE T covered(const Stretch &stretch, Step<T> x, Step<T> y, int across, int down, Read read)
{
    return area_mean(y, T(stretch.y.inverse), down, [&](int j) {
        return area_mean(x, T(stretch.x.inverse), across, [&](int i) { return as_real<T>(read(i, j)); });
    });
}

// N rows at a time, so that their loads are in flight together.
template <int N, class T, class Compute>
INLINE void fill_column(const Call &call, Tile tile, int x, const Step<T> *rows, Compute compute)
{
    const int height = tile.bottom - tile.top;
    char *top = (char *)(ROW(Out0, call.outputs, tile.band, tile.top) + x);
#pragma unroll 1
    for (int first = threadIdx.x / TILE_WIDTH * N; first < height; first += THREADS / TILE_WIDTH * N) {
        T results[N];
        EACH results[i] = compute(rows[first + i]);
        char *out = top + first * call.outputs->pitch;
        EACH if (first + i < height) * (Out0 *)(out + i * call.outputs->pitch) = as_output(results[i]);
    }
}

template <class T>
INLINE void fill_by_area(const Call &call, Tile tile, int x, Step<T> column, const Step<T> *rows)
{
    const Stretch &stretch = *(const Stretch *)call.parameters;
    const Plane plane = plane_of(call.inputs[0], tile.band);
    const int across = int(stretch.x.others) + 1, down = int(stretch.y.others) + 1;
    const bool held = column.base >= 0 && across <= plane.width - column.base &&
                      rows[0].base >= plane.first_row && down <= plane.end_row - rows[TILE_HEIGHT - 1].base;
    auto inside = [&](Step<T> row, int width, int height) {
        const char *corner = (const char *)pixel<In0>(plane, column.base, row.base);
        return covered(stretch, column, row, width, height,
                       [&](int i, int j) { return __ldg((const In0 *)(corner + j * plane.pitch) + i); });
    };
    const int square = held && across == down ? across : 0; // the usual sizes are unrolled
    if (square == 2)
        fill_column<4>(call, tile, x, rows, [&](Step<T> row) { return inside(row, 2, 2); });
    else if (square == 3)
        fill_column<2>(call, tile, x, rows, [&](Step<T> row) { return inside(row, 3, 3); });
    else if (square == 4)
        fill_column<1>(call, tile, x, rows, [&](Step<T> row) { return inside(row, 4, 4); });
    else if (square == 5)
        fill_column<1>(call, tile, x, rows, [&](Step<T> row) { return inside(row, 5, 5); });
    else if (held)
        fill_column<1>(call, tile, x, rows, [&](Step<T> row) { return inside(row, across, down); });
    else
        fill_column<1>(call, tile, x, rows, [&](Step<T> row) {
            return covered(stretch, column, row, across, down, [&](int i, int j) {
                return sample(plane, column.base + i, row.base + j, call.border,
                              *(const In0 *)&stretch.border_bits);
            });
        });
}

template <class T = Real> INLINE void interpolated(const Call &call, Tile tile)
{
    constexpr int TAPS = taps_of<VARIANT>;
    const Stretch &stretch = *(const Stretch *)call.parameters;
    const Plane plane = plane_of(call.inputs[0], tile.band);
    const Step<T> *rows = row_steps<T>(stretch.y, tile);
    const int x = tile.left + threadIdx.x % TILE_WIDTH;
    if (x >= tile.right)
        return;
    const Step<T> column = step_at<T>(stretch.x, x);
    if constexpr (VARIANT == AREA)
        fill_by_area(call, tile, x, column, rows);
    else if (window_is_held<TAPS>(plane, column.base, rows[0].base) &&
             window_is_held<TAPS>(plane, column.base, rows[TILE_HEIGHT - 1].base))
        fill_column<8 / TAPS>(call, tile, x, rows, [&](Step<T> row) {
            return read_held<TAPS, In0>(plane, column.base, row.base, column.beyond, row.beyond);
        });
    else
        fill_column<1>(call, tile, x, rows, [&](Step<T> row) {
            return read_bordered<TAPS>(plane, column.base, row.base, column.beyond, row.beyond, call.border,
                                       *(const In0 *)&stretch.border_bits);
        });
}

// Only for the whole picture, so it never meets the border.
template <class T = Out0> INLINE void nearest(const Call &call, Tile tile)
{
    constexpr int N = sizeof(T) < 4 ? 4 / sizeof(T) : 1, across = TILE_WIDTH / N;
    const Stretch &stretch = *(const Stretch *)call.parameters;
    const Plane plane = plane_of(call.inputs[0], tile.band);
    __shared__ int columns[TILE_WIDTH];
    if (threadIdx.x >= THREADS - TILE_WIDTH)
        columns[threadIdx.x % TILE_WIDTH] =
            stencil_at(&stretch.x, NEAREST, min(tile.left + int(threadIdx.x % TILE_WIDTH), tile.right - 1))
                .base;
    const Step<float> *rows = row_steps<float>(stretch.y, tile);
    const int first = threadIdx.x % across * N;
    constexpr int count = TILE_HEIGHT * across / THREADS;
    Pack<T, N> packs[count];
    UNROLL
    for (int k = 0; k < count; k++)
        EACH packs[k].sample[i] =
            __ldg(pixel<T>(plane, columns[first + i], rows[threadIdx.x / across * count + k].base));
    UNROLL
    for (int k = 0; k < count; k++) {
        int y = tile.top + threadIdx.x / across * count + k;
        if (tile.left + first < tile.right && y < tile.bottom)
            *(Pack<T, N> *)(ROW(T, call.outputs, tile.band, y) + tile.left + first) = packs[k];
    }
}
