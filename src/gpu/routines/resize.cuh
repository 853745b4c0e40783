#include "core/routines/resize.h"
#include "gpu/routines/sampling.cuh"

// Tiles are 128 x 32. Each thread keeps to a column, and the rows' stencils are worked out once.
enum { TILE_WIDTH = 128, TILE_HEIGHT = 32 };

template <class T> struct Step {
    int base;
    T beyond;
};

template <class T> INLINE Step<T> step_at(const Axis &axis, int index)
{
    Stencil stencil = stencil_at(&axis, VARIANT, index);
    return {stencil.base, T(stencil.beyond)};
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

// read(k) is pixel k from the base. Pixels with no weight are not read.
template <class T, class Read> INLINE T area_mean(T beyond, T inverse, Read read)
{
    T base = read(0), sum = base;
    for (int k = 1; k < beyond; k++)
        sum = fma(min(beyond - k, T(1)) * inverse, read(k) - base, sum);
    return sum;
}

// The same for a few pixels, which are all loaded first.
template <class T, int TAPS> INLINE T area_mean(T beyond, T inverse, const T (&pixels)[TAPS])
{
    T sum = pixels[0];
    UNROLL
    for (int k = 1; k < TAPS; k++)
        sum = k < beyond ? fma(min(beyond - k, T(1)) * inverse, pixels[k] - pixels[0], sum) : sum;
    return sum;
}

// Rounded up, so that a pixel with the least weight keeps its say.
template <> INLINE Step<float> step_at<float>(const Axis &axis, int index)
{
    Stencil stencil = stencil_at(&axis, VARIANT, index);
    return {stencil.base, VARIANT == AREA ? __double2float_ru(stencil.beyond) : float(stencil.beyond)};
}

template <int TAPS, class T>
INLINE T few_covered(const Plane &plane, Step<T> x, Step<T> y, T inverse_x, T inverse_y)
{
    T rows[TAPS];
    UNROLL
    for (int j = 0; j < TAPS; j++) {
        T pixels[TAPS];
        UNROLL
        for (int i = 0; i < TAPS; i++)
            pixels[i] = as_real<T>(__ldg(pixel<In0>(plane, x.base, y.base + j) + i));
        rows[j] = area_mean(x.beyond, inverse_x, pixels);
    }
    return area_mean(y.beyond, inverse_y, rows);
}

template <class T>
__device__ __noinline__ T covered(const Plane plane, Step<T> x, Step<T> y, T inverse_x, T inverse_y,
                                  int border, In0 border_value)
{
    bool inside = x.base >= 0 && x.beyond <= plane.width - x.base && y.base >= plane.first_row &&
                  y.beyond <= plane.end_row - y.base;
    return area_mean(y.beyond, inverse_y, [&](int j) {
        return area_mean(x.beyond, inverse_x, [&](int i) {
            return as_real<T>(inside ? __ldg(pixel<In0>(plane, x.base, y.base + j) + i)
                                     : sample(plane, x.base + i, y.base + j, border, border_value));
        });
    });
}

template <class T, class Compute>
INLINE void fill_column(const Call &call, Tile tile, int x, const Step<T> *rows, Compute compute)
{
    constexpr int N = 4;
    for (int first = threadIdx.x / TILE_WIDTH * N; first < tile.bottom - tile.top;
         first += THREADS / TILE_WIDTH * N) {
        T results[N];
        EACH results[i] = compute(rows[first + i]);
        EACH if (tile.top + first + i < tile.bottom)
            ROW(Out0, call.outputs, tile.band, tile.top + first + i)[x] = as_output(results[i]);
    }
}

template <class T = Real> INLINE void interpolated(const Call &call, Tile tile)
{
    const Stretch &stretch = *(const Stretch *)call.parameters;
    const Plane plane = plane_of(call.inputs[0], tile.band);
    const In0 border_value = *(const In0 *)&stretch.border_bits;
    const Step<T> *rows = row_steps<T>(stretch.y, tile);
    const int x = tile.left + threadIdx.x % TILE_WIDTH;
    if (x >= tile.right)
        return;
    const Step<T> column = step_at<T>(stretch.x, x);
    const T inverse_x = T(stretch.x.inverse), inverse_y = T(stretch.y.inverse);
    const int taps = int(max(stretch.x.others, stretch.y.others)) + 1;
    auto fits = [&](int size) {
        return taps <= size && column.base >= 0 && column.base + size <= plane.width &&
               rows[0].base >= plane.first_row && rows[TILE_HEIGHT - 1].base + size <= plane.end_row;
    };
    if constexpr (VARIANT != AREA)
        fill_column(call, tile, x, rows, [&](Step<T> row) {
            return interpolate < VARIANT == CUBIC ? 4
                                                  : 2 > (plane, column.base, row.base, column.beyond,
                                                         row.beyond, call.border, border_value);
        });
    else if (fits(2))
        fill_column(call, tile, x, rows,
                    [&](Step<T> row) { return few_covered<2>(plane, column, row, inverse_x, inverse_y); });
    else if (fits(4))
        fill_column(call, tile, x, rows,
                    [&](Step<T> row) { return few_covered<4>(plane, column, row, inverse_x, inverse_y); });
    else
        fill_column(call, tile, x, rows, [&](Step<T> row) {
            return covered(plane, column, row, inverse_x, inverse_y, call.border, border_value);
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
