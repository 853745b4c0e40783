/* Pixel operations on values, with the rules for types and nodata. */
#ifndef API_COMBINE_H
#define API_COMBINE_H

#include "api/value.h"

/* The operands agree, and for one operand `b` is `a` again. The result is borrowed, and has no metadata. */
Value combine(Op op, const Value *a, const Value *b);

Value number_value(ph_type type, long double number);

/* Fails the call if the value is real. */
bool check_integer(const Value *value);

/* The whole of a public call. For one operand, `second` is `first` again. */
ph_image pixel_call(const char *name, Op op, ph_image first, ph_image second);

#endif
