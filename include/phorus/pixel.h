/* Operations on each pixel. Operands have one size; a single band, a number or a reduction fits any.
 * In C an operand may be a plain number. Elsewhere, wrap it in ph_number or ph_integer. */
#ifndef PHORUS_PIXEL_H
#define PHORUS_PIXEL_H

#include <phorus/image.h>

PH_API ph_image ph_add(ph_image a, ph_image b);
PH_API ph_image ph_sub(ph_image a, ph_image b);
PH_API ph_image ph_mul(ph_image a, ph_image b);
PH_API ph_image ph_div(ph_image a, ph_image b);
PH_API ph_image ph_min(ph_image a, ph_image b);
PH_API ph_image ph_max(ph_image a, ph_image b);

PH_API ph_image ph_absdiv(ph_image a, ph_image b); /* |a| / b, and 0 where a is 0 */
PH_API ph_image ph_posdiv(ph_image a, ph_image b); /* a / b where a > 0, else 0 */
PH_API ph_image ph_negdiv(ph_image a, ph_image b); /* -a / b where a < 0, else 0 */

PH_API ph_image ph_neg(ph_image a);
PH_API ph_image ph_abs(ph_image a);
PH_API ph_image ph_sign(ph_image a);            /* -1, 0 or 1 */
PH_API ph_image ph_mod(ph_image a, ph_image b); /* with the sign of a, as in C; nodata where b is 0 */
PH_API ph_image ph_clamp(ph_image a, ph_image low, ph_image high); /* min(max(a, low), high) */

/* These keep the type. Halves round to even. */
PH_API ph_image ph_floor(ph_image a);
PH_API ph_image ph_ceil(ph_image a);
PH_API ph_image ph_round(ph_image a);
PH_API ph_image ph_trunc(ph_image a);

/* As in C, in radians. A value outside a function's domain gives nodata. */
PH_API ph_image ph_sqrt(ph_image a);
PH_API ph_image ph_cbrt(ph_image a);
PH_API ph_image ph_exp(ph_image a);
PH_API ph_image ph_log(ph_image a);
PH_API ph_image ph_log2(ph_image a);
PH_API ph_image ph_log10(ph_image a);
PH_API ph_image ph_sin(ph_image a);
PH_API ph_image ph_cos(ph_image a);
PH_API ph_image ph_tan(ph_image a);
PH_API ph_image ph_asin(ph_image a);
PH_API ph_image ph_acos(ph_image a);
PH_API ph_image ph_atan(ph_image a);
PH_API ph_image ph_sinh(ph_image a);
PH_API ph_image ph_cosh(ph_image a);
PH_API ph_image ph_tanh(ph_image a);
PH_API ph_image ph_pow(ph_image a, ph_image b);
PH_API ph_image ph_atan2(ph_image y, ph_image x);
PH_API ph_image ph_hypot(ph_image a, ph_image b);

/* For integers, in two's complement. A left shift widens the type as a product does, and a right shift rounds
 * down. A count below 0 or above 63 gives nodata. */
PH_API ph_image ph_bit_and(ph_image a, ph_image b);
PH_API ph_image ph_bit_or(ph_image a, ph_image b);
PH_API ph_image ph_bit_xor(ph_image a, ph_image b);
PH_API ph_image ph_bit_not(ph_image a);
PH_API ph_image ph_shift_left(ph_image a, ph_image count);
PH_API ph_image ph_shift_right(ph_image a, ph_image count);

/* Comparisons and logic give u8 images of 0 and 1. Any value but 0 is true. */
PH_API ph_image ph_eq(ph_image a, ph_image b);
PH_API ph_image ph_ne(ph_image a, ph_image b);
PH_API ph_image ph_lt(ph_image a, ph_image b);
PH_API ph_image ph_le(ph_image a, ph_image b);
PH_API ph_image ph_gt(ph_image a, ph_image b);
PH_API ph_image ph_ge(ph_image a, ph_image b);
PH_API ph_image ph_and(ph_image a, ph_image b);
PH_API ph_image ph_or(ph_image a, ph_image b);
PH_API ph_image ph_xor(ph_image a, ph_image b);
PH_API ph_image ph_not(ph_image a);

/* Nodata comes only from the condition and from the branch that it chose. */
PH_API ph_image ph_select(ph_image condition, ph_image if_true, ph_image if_false);

/* Conversion to an integer type rounds to nearest even and saturates. */
PH_API ph_image ph_cast(ph_image a, ph_type type);

PH_API ph_image ph_is_valid(ph_image a);                 /* 0 at nodata, else 1 */
PH_API ph_image ph_mask(ph_image a, ph_image keep);      /* nodata wherever `keep` is 0 or nodata */
PH_API ph_image ph_fill_nodata(ph_image a, ph_image by); /* `by` wherever `a` is nodata */

#if !defined(__cplusplus) && !defined(PH_NO_GENERIC)
static inline ph_image ph_same_image(ph_image image)
{
    return image;
}

/* clang-format off */
#define PH_OPERAND(x) \
    _Generic((x), ph_image: ph_same_image, float: ph_number, double: ph_number, long double: ph_number, \
             unsigned long: ph_unsigned, unsigned long long: ph_unsigned, default: ph_integer)(x)
/* clang-format on */

#define ph_add(a, b) ph_add(PH_OPERAND(a), PH_OPERAND(b))
#define ph_sub(a, b) ph_sub(PH_OPERAND(a), PH_OPERAND(b))
#define ph_mul(a, b) ph_mul(PH_OPERAND(a), PH_OPERAND(b))
#define ph_div(a, b) ph_div(PH_OPERAND(a), PH_OPERAND(b))
#define ph_min(a, b) ph_min(PH_OPERAND(a), PH_OPERAND(b))
#define ph_max(a, b) ph_max(PH_OPERAND(a), PH_OPERAND(b))
#define ph_absdiv(a, b) ph_absdiv(PH_OPERAND(a), PH_OPERAND(b))
#define ph_posdiv(a, b) ph_posdiv(PH_OPERAND(a), PH_OPERAND(b))
#define ph_negdiv(a, b) ph_negdiv(PH_OPERAND(a), PH_OPERAND(b))
#define ph_eq(a, b) ph_eq(PH_OPERAND(a), PH_OPERAND(b))
#define ph_ne(a, b) ph_ne(PH_OPERAND(a), PH_OPERAND(b))
#define ph_lt(a, b) ph_lt(PH_OPERAND(a), PH_OPERAND(b))
#define ph_le(a, b) ph_le(PH_OPERAND(a), PH_OPERAND(b))
#define ph_gt(a, b) ph_gt(PH_OPERAND(a), PH_OPERAND(b))
#define ph_ge(a, b) ph_ge(PH_OPERAND(a), PH_OPERAND(b))
#define ph_and(a, b) ph_and(PH_OPERAND(a), PH_OPERAND(b))
#define ph_or(a, b) ph_or(PH_OPERAND(a), PH_OPERAND(b))
#define ph_xor(a, b) ph_xor(PH_OPERAND(a), PH_OPERAND(b))
#define ph_mod(a, b) ph_mod(PH_OPERAND(a), PH_OPERAND(b))
#define ph_pow(a, b) ph_pow(PH_OPERAND(a), PH_OPERAND(b))
#define ph_atan2(a, b) ph_atan2(PH_OPERAND(a), PH_OPERAND(b))
#define ph_hypot(a, b) ph_hypot(PH_OPERAND(a), PH_OPERAND(b))
#define ph_bit_and(a, b) ph_bit_and(PH_OPERAND(a), PH_OPERAND(b))
#define ph_bit_or(a, b) ph_bit_or(PH_OPERAND(a), PH_OPERAND(b))
#define ph_bit_xor(a, b) ph_bit_xor(PH_OPERAND(a), PH_OPERAND(b))
#define ph_shift_left(a, b) ph_shift_left(PH_OPERAND(a), PH_OPERAND(b))
#define ph_shift_right(a, b) ph_shift_right(PH_OPERAND(a), PH_OPERAND(b))
#define ph_clamp(a, low, high) ph_clamp(PH_OPERAND(a), PH_OPERAND(low), PH_OPERAND(high))
#define ph_select(condition, a, b) ph_select(PH_OPERAND(condition), PH_OPERAND(a), PH_OPERAND(b))
#define ph_fill_nodata(a, by) ph_fill_nodata(a, PH_OPERAND(by))
#endif

#endif
