#include "io/tiff_blocks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BITS_PER_SAMPLE = 258,
    COMPRESSION = 259,
    PHOTOMETRIC = 262,
    FILL_ORDER = 266,
    STRIP_OFFSETS = 273,
    ROWS_PER_STRIP = 278,
    STRIP_SIZES = 279,
    TILE_WIDTH = 322,
    TILE_HEIGHT = 323,
    TILE_OFFSETS = 324,
    TILE_SIZES = 325
};
enum { TYPE_SHORT = 3, TYPE_LONG = 4, TYPE_LONG8 = 16, BIGTIFF = 43, PHOTOMETRIC_PALETTE = 3, MAX_TAGS = 64 };

typedef struct {
    int descriptor;
    int64_t length;
    bool big_endian;
    int64_t word; /* the size of an offset */
    int64_t directory, tag_count;
    unsigned char tags[8 + MAX_TAGS * 20]; /* sorted, so ours are among the first */
} Tiff;

static int64_t number_at(const Tiff *tiff, const unsigned char *bytes, int64_t size)
{
    uint64_t number = 0;
    for (int64_t i = 0; i < size; i++)
        number = number << 8 | bytes[tiff->big_endian ? i : size - 1 - i];
    return (int64_t)number;
}

/* NULL if the tag is absent or unsound. */
static int64_t *values_of(const Tiff *tiff, int wanted, int64_t *count)
{
    const unsigned char *tag = tiff->tags + (tiff->word == 8 ? 8 : 2);
    int64_t left = tiff->tag_count;
    for (; left > 0 && number_at(tiff, tag, 2) != wanted; left--)
        tag += 4 + 2 * tiff->word;
    int64_t type = left > 0 ? number_at(tiff, tag + 2, 2) : 0;
    int64_t size = type == TYPE_SHORT ? 2 : type == TYPE_LONG ? 4 : type == TYPE_LONG8 ? 8 : 0;
    *count = size ? number_at(tiff, tag + 4, tiff->word) : 0;
    if (!size || *count < 1 || *count > tiff->length / size)
        return NULL;
    const unsigned char *field = tag + 4 + tiff->word;
    int64_t bytes = *count * size;
    int64_t offset =
        bytes > tiff->word ? number_at(tiff, field, tiff->word) : tiff->directory + (field - tiff->tags);
    int64_t *values = calloc((size_t)*count, sizeof *values);
    if (!values || pread(tiff->descriptor, values, (size_t)bytes, offset) != bytes) {
        free(values);
        return NULL;
    }
    for (int64_t i = *count - 1; i >= 0; i--)
        values[i] = number_at(tiff, (unsigned char *)values + i * size, size);
    return values;
}

static int64_t value_of(const Tiff *tiff, int tag, int64_t otherwise)
{
    int64_t count = 0;
    int64_t *values = values_of(tiff, tag, &count);
    int64_t value = values ? *values : otherwise;
    free(values);
    return value;
}

static bool read_directory(Tiff *tiff)
{
    unsigned char header[4];
    struct stat status;
    if (fstat(tiff->descriptor, &status) != 0 || pread(tiff->descriptor, header, 4, 0) != 4 ||
        pread(tiff->descriptor, tiff->tags, sizeof tiff->tags, tiff->directory) <= 0)
        return false;
    tiff->length = status.st_size;
    tiff->big_endian = header[0] == 'M';
    tiff->word = number_at(tiff, header + 2, 2) == BIGTIFF ? 8 : 4;
    int64_t count = number_at(tiff, tiff->tags, tiff->word == 8 ? 8 : 2);
    tiff->tag_count = count < MAX_TAGS ? count : MAX_TAGS;
    return true;
}

static bool read_blocks(const Tiff *tiff, int64_t sample_size, TiffBlocks *blocks)
{
    if (value_of(tiff, COMPRESSION, 1) != 1 || value_of(tiff, FILL_ORDER, 1) != 1 ||
        value_of(tiff, PHOTOMETRIC, 0) > PHOTOMETRIC_PALETTE ||
        value_of(tiff, BITS_PER_SAMPLE, 1) != 8 * sample_size)
        return false;
    int64_t size_count = 0;
    blocks->big_endian = tiff->big_endian;
    blocks->width = value_of(tiff, TILE_WIDTH, 0);
    blocks->height = value_of(tiff, blocks->width ? TILE_HEIGHT : ROWS_PER_STRIP, INT32_MAX);
    blocks->offsets = values_of(tiff, blocks->width ? TILE_OFFSETS : STRIP_OFFSETS, &blocks->count);
    blocks->sizes = values_of(tiff, blocks->width ? TILE_SIZES : STRIP_SIZES, &size_count);
    return blocks->offsets && blocks->sizes && size_count == blocks->count && blocks->width >= 0 &&
           blocks->height > 0;
}

bool tiff_blocks_read(const char *path, int64_t directory, int64_t sample_size, TiffBlocks *blocks)
{
    *blocks = (TiffBlocks){0};
    Tiff tiff = {.descriptor = open(path, O_RDONLY | O_CLOEXEC), .directory = directory};
    if (tiff.descriptor < 0)
        return false;
    bool ok = read_directory(&tiff) && read_blocks(&tiff, sample_size, blocks);
    close(tiff.descriptor);
    return ok;
}

void tiff_blocks_free(TiffBlocks *blocks)
{
    free(blocks->offsets);
    free(blocks->sizes);
}
