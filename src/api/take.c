/* ph_take and ph_lookup. */
#include "api/call.h"
#include "api/promotion.h"
#include "api/routine.h"

#include <inttypes.h>
#include <math.h>
#include <phorus/geometry.h>
#include <string.h>

static Node *record_take(Node *image, Node *index)
{
    Shape shape = {index->shape.width, index->shape.height, max64(image->shape.bands, index->shape.bands),
                   image->shape.type};
    Scalar nodata = scalar_from(shape.type, NAN);
    Launch launch = {.name = "take.take",
                     .inputs = 2,
                     .cpu_tile = {8192, 8},
                     .gpu_tile = {{1024, 16}},
                     .parameter_bytes = sizeof nodata};
    RoutineInput inputs[] = {{image, {.kind = REACH_ANYWHERE}}, {.node = index}};
    return record_map(launch, inputs, shape, &nodata);
}

/* NULL where the index's bounds leave no doubt. */
static Node *names_a_pixel(const Value *index, Shape image)
{
    ph_type type = index->pixels->shape.type;
    Bounds bounds = bounds_of(index);
    long double last = (long double)image.width * (long double)image.height - 1;
    return both_valid(
        bounds.lowest < 0 ? record_pixel(OP_GE, index->pixels, record_number(type, 0), NULL) : NULL,
        bounds.highest > last ? record_pixel(OP_LE, index->pixels, record_number(type, last), NULL) : NULL);
}

static Value taken(const Value *image, const Value *index)
{
    Shape shape = image->pixels->shape;
    Node *valid = index->valid;
    if (image->valid) {
        shape.bands = image->valid->shape.bands;
        valid = both_valid(valid, record_take(record_spread(image->valid, shape), index->pixels));
    } else if (!type_is_real(shape.type)) {
        valid = both_valid(valid, names_a_pixel(index, shape));
    }
    Value result = value_masked(record_take(image->pixels, index->pixels), valid);
    result.bounds = image->bounds;
    result.metadata.place = index->metadata.place;
    return result;
}

static bool is_index(const Value *index)
{
    return index && call_check(!type_is_real(index->pixels->shape.type),
                               "the index is %s, but must have an integer type; convert it with ph_cast",
                               type_name(index->pixels->shape.type));
}

ph_image ph_take(ph_image image, ph_image index)
{
    call_begin("ph_take");
    const Value *from = call_operand(image);
    const Value *at = call_operand(index);
    if (!from || !is_index(at))
        return call_failure();
    int64_t bands = from->pixels->shape.bands;
    int64_t index_bands = at->pixels->shape.bands;
    if (!call_check(bands == index_bands || bands == 1 || index_bands == 1,
                    "the image and the index differ in bands: %" PRId64 " and %" PRId64, bands, index_bands))
        return call_failure();
    Value result = taken(from, at);
    if (bands >= index_bands) {
        result.metadata.bands = from->metadata.bands;
        result.metadata.original_values = from->metadata.original_values;
    }
    return call_result(result);
}

ph_image ph_lookup(ph_image index, const double *table, int64_t count, ph_type type)
{
    call_begin("ph_lookup");
    const Value *at = call_operand(index);
    if (!is_index(at) || !call_check(table, "the table is NULL") ||
        !call_check(count >= 1 && count <= MAX_SIDE,
                    "the table has %" PRId64 " values, but must have 1 to 2^30", count) ||
        !call_check(type_exists(type), "%d is not a pixel type", (int)type))
        return call_failure();
    int64_t size = type_size(type);
    char *samples = NEW(char, count *size);
    uint8_t *valid = NEW(uint8_t, count);
    bool masked = false;
    for (int64_t i = 0; i < count; i++) {
        Scalar sample = scalar_from(type, isnan(table[i]) ? NAN : table[i]);
        memcpy(samples + i * size, &sample, (size_t)size);
        valid[i] = (uint8_t)!isnan(table[i]);
        masked = masked || (!valid[i] && !type_is_real(type));
    }
    Value values = {.pixels = record_table(samples, count, type),
                    .valid = masked ? record_table(valid, count, PH_U8) : NULL};
    free(valid);
    free(samples);
    if (call_has_failed())
        return call_failure();
    Value result = taken(&values, at);
    result.metadata.bands = at->metadata.bands;
    return call_result(result);
}
