/* Images from and to the program's memory. */
#include "api/call.h"
#include "lazy/evaluate.h"

#include <inttypes.h>
#include <math.h>
#include <phorus/image.h>
#include <string.h>

typedef struct {
    int64_t pixel, row, band, total; /* bytes */
} Strides;

static bool strides_for(Shape shape, const ph_memory_options *options, Strides *strides)
{
    ph_memory_options chosen = {0};
    if (!call_options(&chosen, sizeof chosen, options))
        return false;
    int64_t size = type_size(shape.type);
    strides->pixel = chosen.interleaved ? size * shape.bands : size;
    int64_t packed = strides->pixel * shape.width;
    int64_t rows = chosen.interleaved ? shape.height : shape.height * shape.bands;
    if (!call_check(!chosen.row_bytes || (chosen.row_bytes >= (size_t)packed &&
                                          chosen.row_bytes <= (size_t)(INT64_MAX / rows)),
                    "row_bytes is %zu, but a row takes %" PRId64 " bytes", chosen.row_bytes, packed))
        return false;
    strides->row = chosen.row_bytes ? (int64_t)chosen.row_bytes : packed;
    strides->band = chosen.interleaved ? size : strides->row * shape.height;
    strides->total = strides->row * (rows - 1) + packed;
    return true;
}

static inline __attribute__((always_inline)) void copy_samples(char *to, int64_t to_step, const char *from,
                                                               int64_t from_step, int64_t count, size_t size)
{
    for (int64_t x = 0; x < count; x++)
        memcpy(to + x * to_step, from + x * from_step, size);
}

static void copy_row(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t count)
{
    int64_t size = min64(to_step, from_step); /* a view's samples are always packed */
    if (to_step == from_step)
        memcpy(to, from, (size_t)(count * size));
    else if (size == 1)
        copy_samples(to, to_step, from, from_step, count, 1);
    else if (size == 2)
        copy_samples(to, to_step, from, from_step, count, 2);
    else if (size == 4)
        copy_samples(to, to_step, from, from_step, count, 4);
    else
        copy_samples(to, to_step, from, from_step, count, 8);
}

static void copy_image(const View *view, char *buffer, const Strides *strides, bool into_view)
{
    int64_t size = type_size(view->shape.type);
    for (int64_t y = 0; y < view->shape.height; y++)
        for (int64_t band = 0; band < view->shape.bands; band++) {
            char *row = buffer + band * strides->band + y * strides->row;
            if (into_view)
                copy_row(view_row(view, band, y), size, row, strides->pixel, view->shape.width);
            else
                copy_row(row, strides->pixel, view_row(view, band, y), size, view->shape.width);
        }
}

ph_image ph_from_memory_with(const void *pixels, int64_t width, int64_t height, int64_t bands, ph_type type,
                             const ph_memory_options *options)
{
    Shape shape = {width, height, bands, type};
    Strides strides;
    View view;
    if (!call_begin("ph_from_memory") || !call_check(pixels, "the buffer is NULL") ||
        !call_try(shape_check(shape, &call_fault)) || !strides_for(shape, options, &strides))
        return call_failure();
    Node *node = stored_at_driver(shape, &view, &call_fault);
    if (!call_try(node))
        return call_failure();
    copy_image(&view, (char *)pixels, &strides, true);
    return call_result((Value){.pixels = node});
}

ph_image ph_from_memory(const void *pixels, int64_t width, int64_t height, int64_t bands, ph_type type)
{
    return ph_from_memory_with(pixels, width, height, bands, type, NULL);
}

int ph_to_memory_with(ph_image image, void *pixels, size_t capacity, const ph_memory_options *options)
{
    call_begin("ph_to_memory");
    const Value *value = call_operand(image);
    Strides strides;
    View view;
    if (!value || !call_check(pixels, "the buffer is NULL") ||
        !strides_for(value->pixels->shape, options, &strides) ||
        !call_check(capacity >= (size_t)strides.total,
                    "the buffer holds %zu bytes, but the %s image needs %" PRId64, capacity,
                    type_name(value->pixels->shape.type), strides.total))
        return call_status();
    value_mark_read(value);
    if (call_try(evaluate_to_view(value_filled(value, NAN), &view, &call_fault)))
        copy_image(&view, pixels, &strides, false);
    return call_status();
}

int ph_to_memory(ph_image image, void *pixels, size_t capacity)
{
    return ph_to_memory_with(image, pixels, capacity, NULL);
}
