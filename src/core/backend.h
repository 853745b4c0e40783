/* All that the runtime knows of a back end. */
#ifndef CORE_BACKEND_H
#define CORE_BACKEND_H

#include "core/stage.h"

/* Where the planner must end a stage. None of these affects a result's bits. */
typedef struct {
    int64_t operations;   /* in a stage; in a bank, between two filters */
    int64_t margin;       /* by which a value may be computed beyond the results, for filters that follow */
    int64_t tile_bytes;   /* for all such values, around a tile of SMALLEST_TILE_* */
    bool reduces_filters; /* even a real summary can share a stage with convolutions and warps */
} StageLimits;

enum { SMALLEST_TILE_WIDTH = 32, SMALLEST_TILE_HEIGHT = 8, TILE_PADDING = 4 };

typedef struct DeviceAlgebra DeviceAlgebra; /* core/device_algebra.h */
typedef struct DeviceLinks DeviceLinks;     /* comm/device_links.h */

typedef struct {
    const char *name; /* "cpu" or "gpu" */
    char description[160];
    StageLimits limits;
    int64_t memory; /* the device's free bytes at the start; 0 if it works in host memory */

    /* May return before the work is done, unless the stage has a summary: that is merged into
     * summaries[band]. */
    bool (*run)(const Stage *stage, const Work *work, const View *buffers, Summary *summaries, Fault *fault);

    /* These may be NULL. `finish` waits for all work. */
    bool (*finish)(Fault *fault);
    void (*close)(void);

    /* The rest are NULL if the back end works in host memory. Each pointer of `copy` may be the host's or the
     * device's. It is done with host memory on return, unless that is pinned. */
    void *(*allocate)(size_t bytes, Fault *fault);
    void (*release)(void *block);
    bool (*copy)(void *to, const void *from, size_t bytes, Fault *fault);
    void *(*allocate_pinned)(size_t bytes, Fault *fault);
    void (*release_pinned)(void *block);

    /* From now on this thread's work, and what `finish` waits for, is that stream's. NONE is the usual one.
     */
    bool (*use_stream)(int64_t stream, Fault *fault);

    /* Sets `count` samples of 4 or 8 bytes on the device. */
    bool (*fill)(void *samples, uint64_t sample, int64_t size, int64_t count, Fault *fault);

    uint64_t identity;            /* the same for ranks that share a device */
    const DeviceAlgebra *algebra; /* these two may be NULL even with a device */
    const DeviceLinks *links;
} Backend;

/* The one symbol of the GPU module. `version` is PH_VERSION, since the two must be built together. */
typedef const Backend *OpenGpu(const char *version, int64_t local_rank, Fault *fault);
#define OPEN_GPU_SYMBOL "phorus_open_gpu"

#endif
