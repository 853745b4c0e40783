/* A routine is an operation that is not fused: a function that is run over the tiles of a grid, with any
 * number of whole images in and out. User kernels are routines too.
 *
 * The built-in routine "family.function" is `function` in cpu/routines/family.c and in
 * gpu/routines/family.cuh. Those share core/routines/family.h, which holds its parameters. */
#ifndef CORE_ROUTINE_H
#define CORE_ROUTINE_H

#include "core/region.h"
#include "core/types.h"

#include <phorus/kernel_call.h>

/* The rows of an input that a run of the grid's rows reads. They are borrowed from other ranks, or read from
 * a file, as need be. All columns and bands are there. */
typedef enum {
    REACH_ROWS, /* rows [a, b) read floor(a scale) - before up to ceil(b scale) + after, folded by the border
                 */
    REACH_ANYWHERE, /* every rank gets the whole input */
    REACH_CUSTOM    /* the routine's rows_read says which, before they are folded */
} ReachKind;

/* Like all that follows, it is compared as bytes and has no padding. Zeros mean "the same rows". */
typedef struct {
    int32_t kind, border;
    int64_t before, after;
    int64_t times, over; /* the scale; 0 stands for 1 */
} Reach;

typedef enum { COMBINE_NONE, COMBINE_ADD, COMBINE_MIN, COMBINE_MAX } Combine;

/* An output. As a rule it has the grid's rows, and each run of rows must be written in full. */
typedef struct {
    int64_t width, height, bands;
    int32_t type;

    /* If set, any tile may emit to any pixel of this u32, i32, u64 or i64 image. It starts as the
     * combination's identity, and ends whole on every rank. */
    int32_t combine;
    int64_t rows_per_granule; /* if not 0, it has this many rows for each of the grid's granules instead */
} Yield;

static inline Shape yield_shape(const Yield *yield)
{
    return (Shape){yield->width, yield->height, yield->bands, (ph_type)yield->type};
}

static inline Yield yield_of(Shape shape)
{
    return (Yield){shape.width, shape.height, shape.bands, (int32_t)shape.type, COMBINE_NONE, 0};
}

typedef struct {
    int32_t width, height; /* tiles are cut from a run's top left corner, and clipped to the run */
} TileSize;

enum { ROUTINE_NAME_CAPACITY = 96, MAX_PHASES = 8 };

/* One use of a routine. Each input's Reach, each output's Yield and the parameters follow it. */
typedef struct {
    char name[ROUTINE_NAME_CAPACITY];
    int64_t width, height, bands; /* of the grid; a tile has one band */
    int64_t granule;              /* ranks and streams get runs of rows that start on its multiples; 0 is 1 */
    int32_t variant;              /* on the GPU it is the constant VARIANT, so each needs a compiler */
    int32_t border, reach;        /* passed on to the call, as is border_value */
    int32_t gpu_threads;          /* of the block that takes a tile; 0 is 256 */
    double border_value;
    int64_t cpu_scratch, gpu_shared; /* bytes: call->scratch, and `shared`, which may have 48 KiB */
    TileSize cpu_tile;

    /* On the GPU it runs once for each of these that is not empty, with call.phase counting from 0. A phase
     * may read what earlier ones wrote in the same granule. */
    TileSize gpu_tile[MAX_PHASES];
    int32_t inputs, outputs;
    int64_t parameter_bytes;
    int64_t result; /* which output a graph's node stands for */
} Launch;

static inline const Reach *launch_reaches(const Launch *launch)
{
    return (const Reach *)(launch + 1);
}

static inline const Yield *launch_yields(const Launch *launch)
{
    return (const Yield *)(launch_reaches(launch) + launch->inputs);
}

static inline const void *launch_parameters(const Launch *launch)
{
    return launch_yields(launch) + launch->outputs;
}

typedef Range RowsRead(const Launch *launch, int64_t input, Range rows);

/* What a piece of the grid reads of the first input, before it is folded. */
typedef Area AreaRead(const Launch *launch, Area piece);

enum { SIMD_LEVELS = 3 };

/* What a user kernel's input may declare in place of a radius, as in phorus/kernel_body.h. */
enum { SLOT_RADIUS_GIVEN = -1, SLOT_ANYWHERE = -2 };

typedef struct {
    const char *name;
    ph_kernel_function *cpu[SIMD_LEVELS]; /* portable, AVX2, AVX-512 */
    RowsRead *rows_read;
    AreaRead *area_read;    /* instead, for one that turns its source */
    const char *source;     /* a user kernel's */
    const void *definition; /* likewise: its ph_kernel_definition */
    bool ambiguous;         /* two user kernels have this name */
} Routine;

/* Finds or adds the entry, which lasts for ever, as the name must. */
Routine *routine_register(const char *name);
const Routine *routine_find(const char *name);

Range routine_rows_read(const Routine *routine, const Launch *launch, int64_t input, Range rows,
                        int64_t height);
Range routine_rows_written(const Launch *launch, int64_t output, Range rows);

/* All but its images, parameters and scratch. */
ph_kernel_call routine_call(const Launch *launch);

Scalar combine_identity(Combine combine, ph_type type);

/* Each row of a combined output, as `count` samples. */
void combine_start(Combine combine, ph_type type, void *samples, int64_t count);
void combine_samples(Combine combine, ph_type type, void *into, const void *from, int64_t count);

#endif
