/* A tile is one chunk tall, and call->reach is the rows of a chunk. */
#include "core/routines/column_scan.h"
#include "cpu/routines/column_sums.h"

static char *tile_row(const Image *image, Tile tile, int y)
{
    return image_row(image, tile.band, y) + tile.left * type_size((ph_type)image->type);
}

static void take_in_row(const Call *call, Tile tile, int y, void *restrict totals)
{
    const void *row = tile_row(call->inputs, tile, y);
    int64_t count = tile.right - tile.left;
    if (call->variant < SCAN_MAX_DOWN) {
        add_to_sums(totals, call->outputs->type, row, call->inputs->type, count,
                    call->variant == SCAN_SUM_VALID_DOWN);
        return;
    }
    uint32_t *largest = totals;
    const uint32_t *values = row;
    for (int64_t x = 0; x < count; x++)
        largest[x] = values[x] > largest[x] ? values[x] : largest[x];
}

static size_t row_bytes(const Call *call, Tile tile)
{
    return (size_t)((tile.right - tile.left) * type_size((ph_type)call->outputs->type));
}

/* Eight rows of bytes add up in 16 bits, where a vector has twice the lanes. */
static void take_in_eight_rows(const Image *bytes, Tile tile, int y, uint32_t *restrict totals)
{
    const uint8_t *first = (const uint8_t *)tile_row(bytes, tile, y);
    int64_t pitch = bytes->pitch;
    for (int64_t x = 0; x < tile.right - tile.left; x++) {
        uint16_t sum = 0;
        UNROLL
        for (int64_t row = 0; row < 8; row++)
            sum = (uint16_t)(sum + first[row * pitch + x]);
        totals[x] += sum;
    }
}

static void total_chunk(const Call *call, Tile tile)
{
    char *totals = tile_row(call->outputs, tile, tile.top / call->reach);
    memset(totals, 0, row_bytes(call, tile));
    int y = tile.top;
    for (; call->inputs->type == PH_U8 && call->outputs->type == PH_U32 && y + 8 <= tile.bottom; y += 8)
        take_in_eight_rows(call->inputs, tile, y, (uint32_t *)totals);
    for (; y < tile.bottom; y++)
        take_in_row(call, tile, y, totals);
}
ROUTINE(column_scan, total_chunk, NULL)

/* The second input, if there is one, has the total of the chunks that come before each. */
static void scan_chunk(const Call *call, Tile tile)
{
    int step = call->variant == SCAN_MAX_UP ? -1 : 1;
    int y = step > 0 ? tile.top : tile.bottom - 1;
    char *totals = tile_row(call->outputs, tile, y);
    if (call->input_count > 1)
        memcpy(totals, tile_row(&call->inputs[1], tile, y / call->reach), row_bytes(call, tile));
    else
        memset(totals, 0, row_bytes(call, tile));
    for (int rows = tile.bottom - tile.top; rows > 1; rows--, y += step) {
        totals = memcpy(tile_row(call->outputs, tile, y + step), totals, row_bytes(call, tile));
        take_in_row(call, tile, y, totals);
    }
}
ROUTINE(column_scan, scan_chunk, NULL)
