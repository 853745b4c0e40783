#include "api/column_scan.h"

#include <string.h>

enum { SCAN_CHUNK = 128 };

static Launch scan_launch(Shape shape, ScanKind kind, int32_t chunk)
{
    return (Launch){.width = shape.width,
                    .height = shape.height,
                    .bands = shape.bands,
                    .granule = chunk,
                    .reach = chunk,
                    .variant = (int32_t)kind,
                    .gpu_threads = 128,
                    .cpu_tile = {4096, chunk},
                    .gpu_tile = {{128, chunk}},
                    .inputs = 1,
                    .outputs = 1};
}

Node *record_chunk_totals(Node *image, ScanKind kind, int32_t chunk, ph_type type)
{
    Shape shape = image->shape;
    Launch launch = scan_launch(shape, kind, chunk);
    strcpy(launch.name, "column_scan.total_chunk");
    Yield yield = yield_of((Shape){shape.width, divide_up(shape.height, chunk), shape.bands, type});
    yield.rows_per_granule = 1;
    Node *totals = NULL;
    record_routine(&launch, &(RoutineInput){.node = image}, &yield, NULL, &totals);
    return totals;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level has 128 times fewer rows */
Node *record_column_scan(Node *image, ScanKind kind)
{
    Launch launch = scan_launch(image->shape, kind, SCAN_CHUNK);
    strcpy(launch.name, "column_scan.scan_chunk");
    RoutineInput inputs[2] = {{.node = image}, {.reach.over = SCAN_CHUNK}};
    if (image->shape.height > SCAN_CHUNK)
        inputs[launch.inputs++].node =
            record_column_scan(record_chunk_totals(image, kind, SCAN_CHUNK, image->shape.type), kind);
    return record_map(launch, inputs, image->shape, NULL);
}
