#include "core/routines/stack.h"
#include "cpu/routines/common.h"

static void stack(const Call *call, Tile tile)
{
    BandSource source = ((const BandSource *)call->parameters)[tile.band];
    const Image *in = &call->inputs[source.input];
    int64_t size = type_size((ph_type)in->type);
    for (int y = tile.top; y < tile.bottom; y++)
        memcpy(image_row(call->outputs, tile.band, y) + tile.left * size,
               image_row(in, source.band, y) + tile.left * size, (size_t)((tile.right - tile.left) * size));
}
ROUTINE(stack, stack, NULL)
