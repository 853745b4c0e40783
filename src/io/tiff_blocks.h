/* Where the blocks of a plain TIFF lie. GDAL tells that only one block at a time, as text, which takes longer
 * than reading many of them, and it does not tell the byte order. */
#ifndef IO_TIFF_BLOCKS_H
#define IO_TIFF_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool big_endian;
    int64_t width, height; /* of a block; a strip's width is 0 */
    int64_t count;
    int64_t *offsets, *sizes;
} TiffBlocks;

/* Reads the directory at that offset. False unless its samples are whole bytes that are stored as they are.
 */
bool tiff_blocks_read(const char *path, int64_t directory, int64_t sample_size, TiffBlocks *blocks);
void tiff_blocks_free(TiffBlocks *blocks);

#endif
