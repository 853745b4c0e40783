/* What the emitters of a stage with filters or warps share. See device/tiles.cuh. */
#ifndef GPU_TILING_H
#define GPU_TILING_H

#include "gpu/emit.h"

/* The results' pixels, or an extension's: those and its margins, in a width that is a multiple of 4. */
typedef struct {
    int64_t left, top; /* how far it starts before the results */
    int64_t width, height;
    int64_t offset; /* in shared memory; NONE if windows read the plane instead */
} Tile;

typedef struct {
    Emitter *emitter;
    const Stage *stage;
    Tile results;
    Tile *tiles;      /* by instruction */
    int32_t *tile_of; /* by instruction: a finished extension that holds its values, or NONE */
    bool *needed;

    /* The phase being written: the pixels that it covers, and the block of them that a thread takes. */
    const Tile *region;
    int columns, rows;
} Tiling;

/* Chooses the size of the results' tile, places the others, and returns the bytes of shared memory. */
int64_t tiling_lay_out(Tiling *tiling);

/* The mode and the value, as two arguments. */
void emit_border(Emitter *emitter, const Instruction *instruction);

/* Defines the instruction's values from the tile that holds them. */
void emit_tile_read(const Tiling *tiling, int64_t index);
void emit_window(const Tiling *tiling, int64_t index);

/* About how many machine instructions the window's code has for each pixel. */
int64_t window_code_size(const Tiling *tiling, const Instruction *instruction);

#endif
