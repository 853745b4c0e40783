#include "api/combine.h"

#include "api/call.h"
#include "api/operands.h"
#include "api/promotion.h"

Value number_value(ph_type type, long double number)
{
    return (Value){.pixels = record_number(type, number), .bounds = {number, number, true}, .weak = true};
}

static bool changes_nothing(Op op, ph_type type)
{
    bool rounds = op == OP_FLOOR || op == OP_CEIL || op == OP_ROUND || op == OP_TRUNC;
    return (op == OP_ABS && type_lowest(type) == 0) || (rounds && !type_is_real(type));
}

/* Beside a u64, a negative operand keeps its bits instead of saturating. */
static Node *operand_for(TypeRule rule, const Value *value, ph_type type)
{
    if (rule == RULE_BITS && type == PH_U64 && type_lowest(value->pixels->shape.type) < 0)
        return record_same_bits(record_cast(value->pixels, PH_I64), type);
    return operand_as(value, type);
}

static Node *compare(Op op, const Value *value, long double number)
{
    return record_pixel(op, value->pixels, record_number(value->pixels->shape.type, number), NULL);
}

/* Where the second operand of an integer operation is one that it has a result for. NULL if everywhere. */
static Node *within_domain(TypeRule rule, const Value *b)
{
    Bounds bounds = bounds_of(b);
    if (rule == RULE_REMAINDER)
        return bounds.lowest <= 0 && bounds.highest >= 0 ? compare(OP_NE, b, 0) : NULL;
    if (rule != RULE_LEFT_SHIFT && rule != RULE_RIGHT_SHIFT)
        return NULL;
    return both_valid(bounds.lowest < 0 ? compare(OP_GE, b, 0) : NULL,
                      bounds.highest > 63 ? compare(OP_LE, b, 63) : NULL);
}

Value combine(Op op, const Value *a, const Value *b)
{
    const OpInfo *info = &op_table[op];
    Promotion promotion = promote(info->rule, a, b);
    ph_type type = promotion.type;
    Node *pixels = operand_for(info->rule, a, type);
    if (!changes_nothing(op, type))
        pixels =
            record_pixel(op, pixels, info->operands == 2 ? operand_for(info->rule, b, type) : NULL, NULL);
    Node *valid = NULL;
    if (!type_is_real(pixels->shape.type))
        valid = both_valid(both_valid(value_validity(a), value_validity(b)), within_domain(info->rule, b));
    return (Value){.pixels = pixels, .valid = valid, .bounds = promotion.bounds, .weak = a->weak && b->weak};
}

bool check_integer(const Value *value)
{
    ph_type type = value->pixels->shape.type;
    return call_check(!type_is_real(type),
                      "bit operations take integers, but an operand is %s: cast it first", type_name(type));
}

ph_image pixel_call(const char *name, Op op, ph_image first, ph_image second)
{
    call_begin(name);
    const Value *a = call_operand(first);
    const Value *b = call_operand(second);
    TypeRule rule = op_table[op].rule;
    bool on_bits = rule == RULE_BITS || rule == RULE_LEFT_SHIFT || rule == RULE_RIGHT_SHIFT;
    Metadata metadata;
    if (!a || !b || !operands_agree((const Value *[]){a, b}, 2, 0, &metadata) ||
        (on_bits && !(check_integer(a) && check_integer(b))))
        return call_failure();
    Value result = combine(op, a, b);
    result.metadata = metadata;
    return call_result(result);
}
