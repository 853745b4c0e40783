/* phorus/pixel.h: rounding, functions of real numbers, and bits. */
#define PH_NO_GENERIC
#include "api/call.h"
#include "api/combine.h"

#include <phorus/pixel.h>

ph_image ph_floor(ph_image a)
{
    return pixel_call(__func__, OP_FLOOR, a, a);
}

ph_image ph_ceil(ph_image a)
{
    return pixel_call(__func__, OP_CEIL, a, a);
}

ph_image ph_round(ph_image a)
{
    return pixel_call(__func__, OP_ROUND, a, a);
}

ph_image ph_trunc(ph_image a)
{
    return pixel_call(__func__, OP_TRUNC, a, a);
}

ph_image ph_sqrt(ph_image a)
{
    return pixel_call(__func__, OP_SQRT, a, a);
}

ph_image ph_cbrt(ph_image a)
{
    return pixel_call(__func__, OP_CBRT, a, a);
}

ph_image ph_exp(ph_image a)
{
    return pixel_call(__func__, OP_EXP, a, a);
}

ph_image ph_log(ph_image a)
{
    return pixel_call(__func__, OP_LOG, a, a);
}

ph_image ph_log2(ph_image a)
{
    return pixel_call(__func__, OP_LOG2, a, a);
}

ph_image ph_log10(ph_image a)
{
    return pixel_call(__func__, OP_LOG10, a, a);
}

ph_image ph_sin(ph_image a)
{
    return pixel_call(__func__, OP_SIN, a, a);
}

ph_image ph_cos(ph_image a)
{
    return pixel_call(__func__, OP_COS, a, a);
}

ph_image ph_tan(ph_image a)
{
    return pixel_call(__func__, OP_TAN, a, a);
}

ph_image ph_asin(ph_image a)
{
    return pixel_call(__func__, OP_ASIN, a, a);
}

ph_image ph_acos(ph_image a)
{
    return pixel_call(__func__, OP_ACOS, a, a);
}

ph_image ph_atan(ph_image a)
{
    return pixel_call(__func__, OP_ATAN, a, a);
}

ph_image ph_sinh(ph_image a)
{
    return pixel_call(__func__, OP_SINH, a, a);
}

ph_image ph_cosh(ph_image a)
{
    return pixel_call(__func__, OP_COSH, a, a);
}

ph_image ph_tanh(ph_image a)
{
    return pixel_call(__func__, OP_TANH, a, a);
}

ph_image ph_pow(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_POW, a, b);
}

ph_image ph_atan2(ph_image y, ph_image x)
{
    return pixel_call(__func__, OP_ATAN2, y, x);
}

ph_image ph_hypot(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_HYPOT, a, b);
}

ph_image ph_bit_and(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_BIT_AND, a, b);
}

ph_image ph_bit_or(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_BIT_OR, a, b);
}

ph_image ph_bit_xor(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_BIT_XOR, a, b);
}

ph_image ph_shift_left(ph_image a, ph_image count)
{
    return pixel_call(__func__, OP_SHIFT_LEFT, a, count);
}

ph_image ph_shift_right(ph_image a, ph_image count)
{
    return pixel_call(__func__, OP_SHIFT_RIGHT, a, count);
}

ph_image ph_bit_not(ph_image a)
{
    call_begin(__func__);
    const Value *value = call_operand(a);
    if (!value || !check_integer(value))
        return call_failure();
    /* A number's type is only the narrowest that holds it, so its complement is negative, and fits any image.
     */
    ph_type type = value->pixels->shape.type;
    long double ones = type_lowest(type) < 0 || (value->weak && type != PH_U64) ? -1 : type_highest(type);
    Value mask = number_value(ones < 0 ? PH_I8 : type, ones);
    Value result = combine(OP_BIT_XOR, value, &mask);
    result.metadata = metadata_of_new_values(value->metadata);
    return call_result(result);
}
