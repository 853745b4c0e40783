#include "api/promotion.h"

#include <math.h>

static ph_type type_of(const Value *value)
{
    return value->pixels->shape.type;
}

Bounds bounds_of(const Value *value)
{
    if (value->bounds.known)
        return value->bounds;
    return (Bounds){type_lowest(type_of(value)), type_highest(type_of(value)), true};
}

Bounds bounds_hull(Bounds a, Bounds b)
{
    return (Bounds){fminl(a.lowest, b.lowest), fmaxl(a.highest, b.highest), true};
}

Bounds bounds_with(const Value *value, double number)
{
    ph_type type = type_of(value);
    long double sample =
        isnan(number) ? 0 : fminl(fmaxl(rint(number), type_lowest(type)), type_highest(type));
    return bounds_hull(bounds_of(value), (Bounds){sample, sample, true});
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
        product = bounds_hull(product, (Bounds){corners[i], corners[i], true});
    return product;
}

static Promotion promote_arithmetic(TypeRule rule, const Value *a, const Value *b)
{
    Bounds result = result_bounds(rule, bounds_of(a), bounds_of(b));
    Bounds all = bounds_hull(result, bounds_hull(bounds_of(a), bounds_of(b)));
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

/* All values with no more bits than these have. */
static Bounds filled_bits(Bounds bounds)
{
    long double power = 1;
    while (power <= bounds.highest || -power > bounds.lowest)
        power *= 2;
    return (Bounds){bounds.lowest < 0 ? -power : 0, power - 1, true};
}

static Promotion promote_bits(const Value *a, const Value *b)
{
    ph_type type = type_common(type_of(a), type_of(b));
    Bounds bounds = filled_bits(bounds_hull(bounds_of(a), bounds_of(b)));
    bounds.known = type != PH_F64;
    return (Promotion){type == PH_F64 ? PH_U64 : type, bounds};
}

static Promotion promote_left_shift(const Value *a, const Value *count)
{
    Bounds counts = bounds_of(count);
    Bounds factors = {ldexpl(1, (int)fminl(fmaxl(counts.lowest, 0), 63)),
                      ldexpl(1, (int)fminl(fmaxl(counts.highest, 0), 63)), true};
    return promote_arithmetic(RULE_PRODUCT, a, &(Value){.pixels = a->pixels, .bounds = factors});
}

static Promotion promote_right_shift(const Value *a, const Value *count)
{
    Bounds bounds = bounds_hull(bounds_of(a), (Bounds){0, 0, true});
    int least = (int)fminl(fmaxl(bounds_of(count).lowest, 0), 63);
    return (Promotion){type_of(a),
                       {floorl(ldexpl(bounds.lowest, -least)), floorl(ldexpl(bounds.highest, -least)), true}};
}

static Bounds remainder_bounds(Bounds a, Bounds b)
{
    long double largest = fmaxl(fmaxl(-b.lowest, b.highest) - 1, 0);
    return (Bounds){fmaxl(fminl(a.lowest, 0), -largest), fminl(fmaxl(a.highest, 0), largest), true};
}

Promotion promote(TypeRule rule, const Value *a, const Value *b)
{
    Promotion promotion = {0};
    if (rule == RULE_REAL || type_is_real(type_of(a)) || type_is_real(type_of(b))) {
        promotion.type = real_type_for(a, b);
    } else if (rule == RULE_SIGN) {
        promotion = (Promotion){type_of(a), {bounds_of(a).lowest < 0 ? -1 : 0, 1, true}};
    } else if (rule == RULE_BITS) {
        promotion = promote_bits(a, b);
    } else if (rule == RULE_LEFT_SHIFT || rule == RULE_RIGHT_SHIFT) {
        promotion = rule == RULE_LEFT_SHIFT ? promote_left_shift(a, b) : promote_right_shift(a, b);
    } else if (rule == RULE_COMMON || rule == RULE_TEST || rule == RULE_REMAINDER) {
        promotion.bounds = bounds_hull(bounds_of(a), bounds_of(b));
        promotion.type = type_common(type_of(a), type_of(b));
        if (promotion.type == PH_F64) /* u64 with a signed type, whose values may all fit */
            promotion.type = promotion.bounds.lowest >= 0 ? PH_U64 : PH_F64;
        if (rule == RULE_REMAINDER)
            promotion.bounds = remainder_bounds(bounds_of(a), bounds_of(b));
    } else {
        promotion = promote_arithmetic(rule, a, b);
    }
    if (rule == RULE_TEST)
        promotion.bounds = (Bounds){0, 1, true};
    return promotion;
}
