/* Images from and to the program's memory. */
#include "api/call.h"
#include "lazy/evaluate.h"
#include "lazy/file_source.h"
#include "lazy/move.h"

#include <inttypes.h>
#include <math.h>
#include <phorus/image.h>

/* `extent` gets the bytes from the buffer's first sample to the end of its last. */
static bool port_for(const void *pixels, Shape shape, const ph_memory_options *options, Port *port,
                     int64_t *extent)
{
    int64_t size = type_size(shape.type);
    int64_t pixel = options->interleaved ? size * shape.bands : size;
    int64_t packed = pixel * shape.width;
    int64_t rows = options->interleaved ? shape.height : shape.height * shape.bands;
    size_t given = options->row_bytes;
    if (!call_check(pixels, "the buffer is NULL") ||
        !call_check(!given || (given >= (size_t)packed && given <= (size_t)(INT64_MAX / rows)),
                    "row_bytes is %zu, but a row takes %" PRId64 " bytes", given, packed))
        return false;
    int64_t row = given ? (int64_t)given : packed;
    *port = (Port){.kind = PORT_MEMORY,
                   .memory = (char *)pixels,
                   .strides = {pixel, row, options->interleaved ? size : row * shape.height}};
    *extent = row * (rows - 1) + packed;
    return true;
}

ph_image ph_from_memory_with(const void *pixels, int64_t width, int64_t height, int64_t bands, ph_type type,
                             const ph_memory_options *options)
{
    Shape shape = {width, height, bands, type};
    ph_memory_options chosen = {0};
    Port port;
    int64_t extent = 0;
    if (!call_begin("ph_from_memory") || !call_try(shape_check(shape, &call_fault)) ||
        !call_options(&chosen, sizeof chosen, options) || !port_for(pixels, shape, &chosen, &port, &extent))
        return call_failure();
    if (chosen.lend)
        return call_result((Value){.pixels = file_source_lend(shape, port, extent)});
    View view;
    Node *node = stored_at_driver(shape, &view, &call_fault);
    return call_try(node && move_rows(&port, NULL, &view, false, (Range){0, height}, &call_fault))
               ? call_result((Value){.pixels = node})
               : call_failure();
}

ph_image ph_from_memory(const void *pixels, int64_t width, int64_t height, int64_t bands, ph_type type)
{
    return ph_from_memory_with(pixels, width, height, bands, type, NULL);
}

static bool end_loans(const void *memory, int64_t extent)
{
    for (Node *node = NULL; (node = file_source_lent(memory, extent));)
        if (!call_try(evaluate(&node, 1, &call_fault)))
            return false;
    return true;
}

int ph_reclaim(const void *buffer, size_t bytes)
{
    if (call_begin(__func__) && call_check(bytes <= INT64_MAX / 2, "no buffer has %zu bytes", bytes))
        end_loans(buffer, (int64_t)bytes);
    return call_status();
}

static bool plan_delivery(ph_image image, void *pixels, size_t capacity, const ph_memory_options *options,
                          Delivery *delivery)
{
    const Value *value = call_operand(image);
    int64_t extent = 0;
    if (!value || !port_for(pixels, value->pixels->shape, options, &delivery->port, &extent) ||
        !call_check(capacity >= (size_t)extent, "the buffer holds %zu bytes, but the %s image needs %" PRId64,
                    capacity, type_name(value->pixels->shape.type), extent))
        return false;
    value_mark_read(value);
    delivery->node = value_filled(value, NAN);
    delivery->port.writes = true;
    delivery->shared = port_is_shared(&delivery->port, NULL);
    return end_loans(pixels, extent); /* an image that was lent this buffer keeps its pixels */
}

int ph_to_memory_all(const ph_image *images, void *const *buffers, const size_t *capacities, size_t count,
                     const ph_memory_options *options)
{
    ph_memory_options chosen = {0};
    ARRAY(Delivery) deliveries = {0};
    bool ok = call_begin("ph_to_memory") &&
              call_check(!count || (images && buffers && capacities), "a list is NULL");
    for (size_t i = 0; ok && i < count; i++) {
        ARRAY_PUSH(deliveries, (Delivery){0});
        ok = call_operand(images[i]) && call_options(&chosen, sizeof chosen, options) &&
             plan_delivery(images[i], buffers[i], capacities[i], &chosen, &deliveries.items[i]);
    }
    if (ok)
        (void)call_try(evaluate_deliveries(deliveries.items, deliveries.count, &call_fault));
    ARRAY_FREE(deliveries);
    return call_status();
}

int ph_to_memory_with(ph_image image, void *pixels, size_t capacity, const ph_memory_options *options)
{
    return ph_to_memory_all(&image, &pixels, &capacity, 1, options);
}

int ph_to_memory(ph_image image, void *pixels, size_t capacity)
{
    return ph_to_memory_with(image, pixels, capacity, NULL);
}
