#include "core/routines/stack.h"

// Rows start on a cache line and are padded to one, so they can be copied 16 bytes at a time.
INLINE void stack(const Call &call, Tile tile)
{
    constexpr int together = sizeof(uint4) / sizeof(Out0);
    BandSource source = ((const BandSource *)call.parameters)[tile.band];
    const Image in = call.inputs[source.input];
    tile.left /= together;
    tile.right = (tile.right + together - 1) / together;
    each_pixel(tile, [&](int x, int y) {
        ROW(uint4, call.outputs, tile.band, y)[x] = ROW(uint4, &in, source.band, y)[x];
    });
}
