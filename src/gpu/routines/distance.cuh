#include "core/routines/distance.h"
#include "gpu/routines/warp_scan.cuh"

// A thread has four columns.
INLINE void find_zeros(const Call &call, Tile tile)
{
    const Image in = call.inputs[0];
    int group = tile.left / 4 + threadIdx.x, chunk = tile.top / DISTANCE_CHUNK;
    if (4 * group >= tile.right)
        return;
    u32 pixels[DISTANCE_CHUNK];
    UNROLL
    for (int r = 0; r < DISTANCE_CHUNK; r++)
        pixels[r] = tile.top + r < tile.bottom ? ROW(u32, &in, tile.band, tile.top + r)[group] : ~0u;
    UNROLL
    for (int i = 0; i < 4; i++) {
        u32 zeros = 0;
        UNROLL
        for (int r = 0; r < DISTANCE_CHUNK; r++)
            zeros |= pixels[r] >> 8 * i & 255 ? 0 : 1u << r;
        u32 summaries[] = {zeros, zeros ? u32(tile.top + DISTANCE_CHUNK - __clz(zeros)) : 0,
                           zeros ? u32(call.height - tile.top - __ffs(zeros) + 1) : 0};
        UNROLL
        for (int k = 0; k < 3; k++)
            ROW(u32, &call.outputs[k], tile.band, chunk)[4 * group + i] = summaries[k];
    }
}

// A column's distance to its nearest 0.
INLINE int column_rise(const ColumnZeros &columns, int x)
{
    int shift = columns.y % DISTANCE_CHUNK;
    u32 zeros = columns.zeros[x], above = columns.above[x], below = columns.below[x];
    u32 behind = zeros << (DISTANCE_CHUNK - 1 - shift), ahead = zeros >> shift;
    int up = behind ? __clz(behind) : above ? columns.y + 1 - int(above) : NO_ZERO;
    int down = ahead ? __ffs(ahead) - 1 : below ? columns.height - int(below) - columns.y : NO_ZERO;
    return min(up, down);
}

// Where a row's rises, and each pixel's nearest column, are kept.
template <int Variant> struct RowSearch;

template <> struct RowSearch<DISTANCE_SMALL> {
    using Square = u32;
    static constexpr int none = 3 * SMALL_DISTANCE_HEIGHT / 2;
    u16 *rises, *nearest;

    INLINE RowSearch(const ColumnZeros &columns, int width, f32 *)
        : rises((u16 *)shared), nearest(rises + width)
    {
        _Pragma("unroll 4") for (int x = threadIdx.x; x < width; x += THREADS) rises[x] =
            min(column_rise(columns, x), none);
        __syncthreads();
    }

    INLINE int rise(int x) const
    {
        return rises[x];
    }
};

template <> struct RowSearch<DISTANCE_LARGE> {
    using Square = u64;
    static constexpr int none = NO_ZERO;
    ColumnZeros columns;
    int *nearest;

    INLINE RowSearch(const ColumnZeros &columns, int, f32 *out) : columns(columns), nearest((int *)out)
    {
    }

    INLINE int rise(int x) const
    {
        return column_rise(columns, x);
    }
};

using Search = RowSearch<VARIANT>;
using Square = Search::Square;

INLINE Square square_to(const Search &row, int x, int column)
{
    Square rise = row.rise(column), run = abs(x - column);
    return rise * rise + run * run;
}

struct Nearest {
    Square square;
    int column;
};

// Ties go to the left.
INLINE Nearest search_columns(const Search &row, int x, int first, int last, int step)
{
    Nearest best = {~Square(0), 0};
    for (int column = first; column <= last; column += step) {
        Square square = square_to(row, x, column);
        best = square < best.square ? Nearest{square, column} : best;
    }
    return best;
}

INLINE int search_as_warp(const Search &row, int x, int first, int last)
{
    Nearest best = search_columns(row, x, first + threadIdx.x % 32, last, 32);
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(Square) == 4) {
        bool wins = best.square == __reduce_min_sync(WHOLE_WARP, u32(best.square));
        return __reduce_min_sync(WHOLE_WARP, wins ? u32(best.column) : ~0u);
    }
#endif
    UNROLL
    for (int step = 16; step; step /= 2) {
        Nearest other = {__shfl_xor_sync(WHOLE_WARP, best.square, step),
                         __shfl_xor_sync(WHOLE_WARP, best.column, step)};
        if (other.square < best.square || (other.square == best.square && other.column < best.column))
            best = other;
    }
    return best.column;
}

// The nearest column never moves left as x grows. So, halving the stride each time, a pixel searches only
// between the answers on either side of it, and each stride looks at each column about once.
INLINE void search_stride(const Search &row, int width, int stride)
{
    constexpr int longest_alone = 24, warps = THREADS / 32;
    int lane = threadIdx.x % 32, count = (width / stride + 1) / 2;
    int turn = count < THREADS ? lane * warps + threadIdx.x / 32 : threadIdx.x; // a few go to all the warps
    for (int start = 0; start < count; start += THREADS) {
        bool live = start + turn < count;
        int x = live ? (2 * (start + turn) + 1) * stride - 1 : 0, first = 0, last = -1;
        if (live) {
            int reach = min(row.rise(x), width);
            first = max(x - reach, x >= stride ? int(row.nearest[x - stride]) : 0);
            last = min(x + reach, stride < width - x ? int(row.nearest[x + stride]) : width - 1);
        }
        bool alone = last - first < longest_alone;
        int column = search_columns(row, x, first, alone ? last : -1, 1).column;
        for (u32 waiting = __ballot_sync(WHOLE_WARP, !alone); waiting; waiting &= waiting - 1) {
            int owner = __ffs(waiting) - 1;
            int found =
                search_as_warp(row, __shfl_sync(WHOLE_WARP, x, owner), __shfl_sync(WHOLE_WARP, first, owner),
                               __shfl_sync(WHOLE_WARP, last, owner));
            column = lane == owner ? found : column;
        }
        if (live)
            row.nearest[x] = column;
    }
    __syncthreads();
}

// A block has one row.
INLINE void measure_rows(const Call &call, Tile tile)
{
    f32 *out = ROW(f32, call.outputs, tile.band, tile.top);
    const Search row(column_zeros(&call, tile.band, tile.top), call.width, out);
    for (int stride = 1 << (31 - __clz(call.width)); stride; stride /= 2)
        search_stride(row, call.width, stride);
    for (int x = threadIdx.x; x < call.width; x += THREADS) {
        Square square = square_to(row, x, row.nearest[x]);
        out[x] = square < 1 << 24                               ? sqrtf(f32(square))
                 : square < Square(Search::none) * Search::none ? f32(sqrt(f64(square)))
                                                                : __int_as_float(0x7f800000);
    }
}
