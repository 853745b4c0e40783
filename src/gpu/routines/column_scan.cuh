// A thread has one column of a chunk, and call.reach is the rows of a chunk.
#include "core/routines/column_scan.h"

enum { LOADS_IN_FLIGHT = 32 };

// Calls visit(y, total before y) for each row in the scan's order, and returns the total.
template <class Visit> INLINE Out0 scan_column(const Image in, Tile tile, int x, Out0 total, Visit visit)
{
    int rows = tile.bottom - tile.top;
    auto row_at = [&](int step) { return VARIANT == SCAN_MAX_UP ? tile.bottom - 1 - step : tile.top + step; };
    for (int first = 0; first < rows; first += LOADS_IN_FLIGHT) {
        In0 values[LOADS_IN_FLIGHT];
        UNROLL
        for (int i = 0; i < LOADS_IN_FLIGHT; i++)
            values[i] = first + i < rows ? ROW(In0, &in, tile.band, row_at(first + i))[x] : In0(0);
        UNROLL
        for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            if (first + i < rows)
                visit(row_at(first + i), total);
            Out0 value = VARIANT == SCAN_SUM_VALID_DOWN && values[i] != values[i] ? Out0(0) : Out0(values[i]);
            total = VARIANT < SCAN_MAX_DOWN ? total + value : value > total ? value : total;
        }
    }
    return total;
}

INLINE void total_chunk(const Call &call, Tile tile)
{
    int x = tile.left + threadIdx.x;
    Out0 *totals = ROW(Out0, call.outputs, tile.band, tile.top / call.reach);
    if (x < tile.right)
        totals[x] = scan_column(call.inputs[0], tile, x, Out0(0), [](int, Out0) {});
}

// The second input, if there is one, has the total of the chunks that come before each.
INLINE void scan_chunk(const Call &call, Tile tile)
{
    int x = tile.left + threadIdx.x;
    if (x >= tile.right)
        return;
    const Image out = call.outputs[0];
    Out0 start = call.input_count > 1 ? ROW(Out0, &call.inputs[1], tile.band, tile.top / call.reach)[x] : 0;
    scan_column(call.inputs[0], tile, x, start, [&](int y, Out0 total) {
        ROW(Out0, &out, tile.band, y)[x] = total;
    });
}
