#include "api/promotion.h"

#include <math.h>

static ph_type type_of(const Value *value)
{
    return value->pixels->shape.type;
}

static Bounds bounds_of(const Value *value)
{
    if (value->bounds.known)
        return value->bounds;
    return (Bounds){type_lowest(type_of(value)), type_highest(type_of(value)), true};
}

static Bounds hull(Bounds a, Bounds b)
{
    return (Bounds){fminl(a.lowest, b.lowest), fmaxl(a.highest, b.highest), true};
}

ph_type real_type_of(const Value *value)
{
    if (type_is_real(type_of(value)))
        return type_of(value);
    Bounds bounds = bounds_of(value);
    return bounds.lowest >= -0x1p24 && bounds.highest <= 0x1p24 ? PH_F32 : PH_F64;
}

/* A number does not widen an image. */
static ph_type real_type_for(const Value *a, const Value *b)
{
    if (a->weak || b->weak)
        return a->weak && b->weak ? PH_F64 : real_type_of(a->weak ? b : a);
    return real_type_of(a) == PH_F64 ? PH_F64 : real_type_of(b);
}

static Bounds result_bounds(TypeRule rule, Bounds a, Bounds b)
{
    if (rule == RULE_SUM)
        return (Bounds){a.lowest + b.lowest, a.highest + b.highest, true};
    if (rule == RULE_DIFFERENCE)
        return (Bounds){a.lowest - b.highest, a.highest - b.lowest, true};
    if (rule == RULE_NEGATION)
        return (Bounds){-a.highest, -a.lowest, true};
    if (rule == RULE_MAGNITUDE)
        return (Bounds){0, fmaxl(-a.lowest, a.highest), true};
    const long double corners[] = {a.lowest * b.highest, a.highest * b.lowest, a.highest * b.highest};
    Bounds product = {a.lowest * b.lowest, a.lowest * b.lowest, true};
    for (int i = 0; i < 3; i++)
        product = hull(product, (Bounds){corners[i], corners[i], true});
    return product;
}

static Promotion promote_arithmetic(TypeRule rule, const Value *a, const Value *b)
{
    Bounds result = result_bounds(rule, bounds_of(a), bounds_of(b));
    Bounds all = hull(result, hull(bounds_of(a), bounds_of(b)));
    if (rule == RULE_MAGNITUDE && all.lowest >= 0)
        return (Promotion){type_of(a), result};
    ph_type type = type_for_range(fminl(all.lowest, INT16_MIN), all.highest);
    if (type_of(a) == PH_U64 || type_of(b) == PH_U64)
        type = all.lowest >= 0 ? PH_U64 : PH_F64;
    else if (type == PH_F64)
        type = rule == RULE_PRODUCT && all.lowest >= 0 && all.highest <= UINT64_MAX ? PH_U64 : PH_I64;
    result.known =
        result.lowest >= type_lowest(type) && result.highest <= type_highest(type); /* else it wraps */
    return (Promotion){type, result};
}

Promotion promote(TypeRule rule, const Value *a, const Value *b)
{
    Promotion promotion = {0};
    if (rule == RULE_REAL || type_is_real(type_of(a)) || type_is_real(type_of(b))) {
        promotion.type = real_type_for(a, b);
    } else if (rule == RULE_COMMON || rule == RULE_TEST) {
        promotion.bounds = hull(bounds_of(a), bounds_of(b));
        promotion.type = type_common(type_of(a), type_of(b));
        if (promotion.type == PH_F64) /* u64 with a signed type, whose values may all fit */
            promotion.type = promotion.bounds.lowest >= 0 ? PH_U64 : PH_F64;
    } else {
        promotion = promote_arithmetic(rule, a, b);
    }
    if (rule == RULE_TEST)
        promotion.bounds = (Bounds){0, 1, true};
    return promotion;
}
