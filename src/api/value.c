#include "api/value.h"

#include <math.h>

Value value_share(Value value)
{
    error_hold(value.error);
    node_hold(value.pixels);
    node_hold(value.valid);
    node_hold(value.summary);
    metadata_share(value.metadata);
    return value;
}

void value_release(Value value)
{
    error_release(value.error);
    node_release(value.summary);
    node_release(value.valid);
    node_release(value.pixels);
    metadata_release(value.metadata);
}

Node *value_as_real(const Value *value, ph_type type)
{
    return value_masked(record_cast(value->pixels, type), value->valid).pixels;
}

Node *value_validity(const Value *value)
{
    Node *pixels = value->pixels;
    if (!type_is_real(pixels->shape.type))
        return value->valid;
    if (value->free_of_nodata == pixels->serial)
        return NULL;
    Node *valid = record_pixel(OP_EQ, pixels, pixels, NULL);
    bool always = valid->op == OP_CONSTANT && valid->parameter_bytes == sizeof(Scalar) &&
                  ((const Scalar *)valid->parameters)->u8;
    return always ? NULL : valid;
}

bool value_is_whole(const Value *value, ph_border border, double border_value)
{
    return !type_is_real(value->pixels->shape.type) && !value->valid &&
           (border != PH_BORDER_CONSTANT || fabs(border_value) <= 0x1p24);
}

Node *both_valid(Node *a, Node *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    return record_pixel(OP_AND, a, b, NULL);
}

Node *truth_of(Node *pixels)
{
    ph_type type = pixels->shape.type;
    return type == PH_U8 ? pixels : record_pixel(OP_NE, pixels, record_number(type, 0), NULL);
}

Node *or_all_valid(Node *valid)
{
    return valid ? valid : record_number(PH_U8, 1);
}

Value value_masked(Node *pixels, Node *valid)
{
    ph_type type = pixels->shape.type;
    if (!valid || !type_is_real(type))
        return (Value){.pixels = pixels, .valid = valid};
    return (Value){.pixels = record_pixel(OP_SELECT, valid, pixels, record_number(type, NAN))};
}

Node *value_filled(const Value *value, long double filler)
{
    Node *valid = isnan(filler) && !value->valid ? NULL : value_validity(value);
    if (!valid)
        return value->pixels;
    return record_pixel(OP_SELECT, valid, value->pixels, record_number(value->pixels->shape.type, filler));
}

void value_mark_read(const Value *value)
{
    value->pixels->read_directly = true;
    if (value->valid)
        value->valid->read_directly = true;
}

Node *skipping_nodata(Node *image, double border_value, LinearOperation *operation, const void *context)
{
    Node *present = record_cast(record_pixel(OP_EQ, image, image, NULL), image->shape.type);
    Node *sum = operation(value_filled(&(Value){.pixels = image}, 0), isnan(border_value) ? 0 : border_value,
                          context);
    return record_pixel(OP_DIV, sum, operation(present, !isnan(border_value), context), NULL);
}
