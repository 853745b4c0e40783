/* Input 0 is the image and input 1 the indices. The parameter is the sample that stands for nodata. */
#include "cpu/routines/common.h"
#include "cpu/simd/samples.h"

typedef struct {
    const char *pixels;
    int64_t pitch;
    uint64_t width, count, nodata;
} Table;

/* Indices are read as unsigned, so `count` must keep negative ones out. */
INLINE uint64_t index_at(const char *indices, int64_t x, const int64_t index_size)
{
    uint64_t index = 0;
    memcpy(&index, indices + x * index_size, (size_t)index_size);
    NO_GATHER(index);
    return index;
}

INLINE void take_row(char *restrict out, const Table *table, const char *indices, int64_t count,
                     const int64_t index_size, const int64_t size)
{
    const Table own = *table;
    if (index_size < 4 && own.count >> 8 * index_size && own.count <= own.width) {
        _Pragma("GCC unroll 8") for (int64_t x = 0; x < count; x++) memcpy(
            out + x * size, own.pixels + (int64_t)index_at(indices, x, index_size) * size, (size_t)size);
        return;
    }
    const bool one_row = own.count <= own.width;
    for (int64_t x = 0; x < count; x++) {
        uint64_t index = index_at(indices, x, index_size);
        uint64_t row = one_row          ? 0
                       : index_size < 8 ? (uint32_t)index / (uint32_t)own.width
                                        : index / own.width;
        memcpy(out + x * size,
               index < own.count
                   ? own.pixels + (int64_t)row * own.pitch + (int64_t)(index - row * own.width) * size
                   : (const char *)&table->nodata,
               (size_t)size);
    }
}

static void take(const Call *call, Tile tile)
{
    const Image *image = &call->inputs[0];
    const Image *index = &call->inputs[1];
    const int64_t index_bytes = type_size((ph_type)index->type);
    const int64_t bytes = type_size((ph_type)image->type);
    long double count =
        fminl((long double)image->width * image->height, type_highest((ph_type)index->type) + 1);
    const Table table = {image_row(image, tile.band, 0), image->pitch, (uint64_t)image->width,
                         (uint64_t)count, *(const uint64_t *)call->parameters};
    const int64_t width = tile.right - tile.left;
    for (int y = tile.top; y < tile.bottom; y++) {
        char *out = image_row(call->outputs, tile.band, y) + tile.left * bytes;
        const char *indices = image_row(index, tile.band, y) + tile.left * index_bytes;
        if (index_bytes == 1)
            WITH_SIZE(bytes, take_row(out, &table, indices, width, 1, size))
        else if (index_bytes == 2)
            WITH_SIZE(bytes, take_row(out, &table, indices, width, 2, size))
        else if (index_bytes == 4)
            WITH_SIZE(bytes, take_row(out, &table, indices, width, 4, size))
        else
            WITH_SIZE(bytes, take_row(out, &table, indices, width, 8, size))
    }
}
ROUTINE(take, take, NULL)
