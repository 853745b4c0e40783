/* phorus/pixel.h: arithmetic, comparisons and logic. */
#define PH_NO_GENERIC
#include "api/call.h"
#include "api/combine.h"
#include "api/operands.h"

#include <phorus/pixel.h>

ph_image ph_add(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_ADD, a, b);
}

ph_image ph_sub(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_SUB, a, b);
}

ph_image ph_mul(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_MUL, a, b);
}

ph_image ph_div(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_DIV, a, b);
}

ph_image ph_min(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_MIN, a, b);
}

ph_image ph_max(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_MAX, a, b);
}

ph_image ph_absdiv(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_ABSDIV, a, b);
}

ph_image ph_posdiv(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_POSDIV, a, b);
}

ph_image ph_negdiv(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_NEGDIV, a, b);
}

ph_image ph_eq(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_EQ, a, b);
}

ph_image ph_ne(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_NE, a, b);
}

ph_image ph_lt(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_LT, a, b);
}

ph_image ph_le(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_LE, a, b);
}

ph_image ph_gt(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_GT, a, b);
}

ph_image ph_ge(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_GE, a, b);
}

ph_image ph_and(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_AND, a, b);
}

ph_image ph_or(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_OR, a, b);
}

ph_image ph_xor(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_XOR, a, b);
}

ph_image ph_mod(ph_image a, ph_image b)
{
    return pixel_call(__func__, OP_MOD, a, b);
}

ph_image ph_neg(ph_image a)
{
    return pixel_call(__func__, OP_NEG, a, a);
}

ph_image ph_abs(ph_image a)
{
    return pixel_call(__func__, OP_ABS, a, a);
}

ph_image ph_sign(ph_image a)
{
    return pixel_call(__func__, OP_SIGN, a, a);
}

ph_image ph_not(ph_image a)
{
    return pixel_call(__func__, OP_NOT, a, a);
}

ph_image ph_clamp(ph_image a, ph_image low, ph_image high)
{
    call_begin(__func__);
    const Value *value = call_operand(a);
    const Value *lowest = call_operand(low);
    const Value *highest = call_operand(high);
    Metadata metadata;
    if (!value || !lowest || !highest ||
        !operands_agree((const Value *[]){value, lowest, highest}, 3, 0, &metadata))
        return call_failure();
    Value raised = combine(OP_MAX, value, lowest);
    Value result = combine(OP_MIN, &raised, highest);
    result.metadata = metadata;
    return call_result(result);
}
