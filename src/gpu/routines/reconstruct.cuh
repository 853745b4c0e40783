// A block settles one cell in shared memory. Phase 0 copies the state, and later ones work on the copy in
// place: values only rise, so it does no harm to read a neighbour's while they change. A cell's entry in
// STIRRED is 1 + the latest phase in which its rim rose.
#include "core/routines/reconstruct.h"

enum { CELL = VARIANT, FRAMED = CELL + 2 };

using Pixel = Out0;

// An odd number of banks from row to row.
constexpr int PITCH = sizeof(Pixel) < 4 ? CELL + 4 / sizeof(Pixel) : FRAMED + 1;

INLINE Pixel least_pixel()
{
    if constexpr (is_real<Pixel>)
        return Pixel(__int_as_float(0xff800000));
    else
        return Pixel(is_signed<Pixel> ? 1ULL << (8 * sizeof(Pixel) - 1) : 0);
}

INLINE Pixel larger(Pixel a, Pixel b)
{
    return a > b ? a : b;
}

INLINE bool in_same_granule(const Call &call, Tile tile, int y)
{
    int top = tile.top - tile.top % call.reach;
    return y >= top && y - top < call.reach;
}

INLINE bool neighbour_was_stirred(const Call &call, Tile tile)
{
    int x = tile.left / CELL + int(threadIdx.x % 3) - 1, y = tile.top / CELL + int(threadIdx.x / 3) - 1;
    bool stirred = threadIdx.x < 9 && x >= 0 && y >= 0 && x * CELL < call.width && y * CELL < call.height;
    if (stirred && call.phase == 0)
        stirred = ROW(u8, &call.inputs[STIRRED], tile.band, y)[x];
    else if (stirred)
        stirred = threadIdx.x != 4 && in_same_granule(call, tile, y * CELL) &&
                  ROW(u8, &call.outputs[STIRRED], tile.band, y)[x] >= call.phase;
    return __syncthreads_or(stirred);
}

// Each quarter of the block sweeps its own way, at once. One may overwrite a value with a lower one, but
// then it has seen a change, and all sweep again.
INLINE bool sweep(volatile Pixel *values, const Pixel *limits, bool diagonals)
{
    int way = threadIdx.x / CELL, line = threadIdx.x % CELL + 1;
    int forward = (way < 2 ? PITCH : 1) * (way % 2 ? -1 : 1), sideways = way < 2 ? 1 : PITCH;
    int at = line * sideways + (way % 2 ? -CELL : 1) * forward;
    sideways = diagonals ? sideways : 0;
    bool changed = false;
    Pixel carried = values[at - forward];
    _Pragma("unroll 8") for (int step = 0; step < CELL; step++, at += forward)
    {
        Pixel own = values[at], limit = limits[at];
        carried = larger(carried, larger(values[at - forward - sideways], values[at - forward + sideways]));
        carried = carried < limit ? carried : limit;
        if (carried > own)
            values[at] = carried, changed = true;
        carried = larger(carried, own);
        __syncwarp();
    }
    return changed;
}

// Rows are padded to 64 bytes, so they can be copied 16 at a time.
INLINE void copy_cell(const Image &from, const Image &to, Tile tile)
{
    constexpr int together = sizeof(uint4) / sizeof(Pixel);
    tile.left /= together;
    tile.right = (tile.right + together - 1) / together;
    each_pixel(tile, [&](int x, int y) {
        ROW(uint4, &to, tile.band, y)[x] = ROW(uint4, &from, tile.band, y)[x];
    });
}

INLINE void raise_granules(const Call &call, Tile tile)
{
    __shared__ Pixel values[FRAMED * PITCH], limits[FRAMED * PITCH];
    const Image before = call.inputs[STATE], state = call.outputs[STATE], limit = call.inputs[LIMIT];
    u8 &stirred = ROW(u8, &call.outputs[STIRRED], tile.band, tile.top / CELL)[tile.left / CELL];
    if (call.phase == 0) {
        copy_cell(before, state, tile);
        if (threadIdx.x == 0)
            stirred = 0;
    }
    if (!neighbour_was_stirred(call, tile))
        return;
    int first_row = tile.top - tile.top % call.reach;
    _Pragma("unroll 6") for (int item = threadIdx.x; item < FRAMED * FRAMED; item += THREADS)
    {
        int x = tile.left - 1 + item % FRAMED, y = tile.top - 1 + item / FRAMED;
        int at = item / FRAMED * PITCH + item % FRAMED;
        bool inside = x >= 0 && y >= 0 && x < call.width && y < call.height;
        bool current = call.phase > 0 && y >= first_row && y - first_row < call.reach;
        const Pixel *row = current ? ROW(Pixel, &state, tile.band, y) : ROW(Pixel, &before, tile.band, y);
        values[at] = inside ? row[x] : least_pixel();
        limits[at] =
            inside && y >= tile.top && y < tile.bottom ? ROW(Pixel, &limit, tile.band, y)[x] : least_pixel();
    }
    __syncthreads();
    bool diagonals = ((const Round *)call.parameters)->connectivity == 8;
    if (!__syncthreads_or(sweep(values, limits, diagonals)))
        return;
    while (__syncthreads_or(sweep(values, limits, diagonals))) {
    }
    bool rim_rose = false;
    _Pragma("unroll 4") for (int item = threadIdx.x; item < CELL * CELL; item += THREADS)
    {
        int column = item % CELL, row = item / CELL;
        if (tile.left + column >= tile.right || tile.top + row >= tile.bottom)
            continue;
        Pixel &pixel = ROW(Pixel, &state, tile.band, tile.top + row)[tile.left + column];
        Pixel value = values[(row + 1) * PITCH + column + 1];
        if (column == 0 || column == CELL - 1 || row == 0 || row == CELL - 1)
            rim_rose |= value > pixel;
        pixel = value;
    }
    if (__syncthreads_or(rim_rose) && threadIdx.x == 0)
        stirred = call.phase + 1;
}
