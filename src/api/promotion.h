/* The types of results. An integer image carries bounds on its values, which follow from the operations
 * that made it. So sums never wrap, and yet adding up a few u8 images does not widen them to 64 bits. */
#ifndef API_PROMOTION_H
#define API_PROMOTION_H

#include "api/value.h"

typedef struct {
    ph_type type;  /* that the operation works in */
    Bounds bounds; /* of its result */
} Promotion;

/* `b` is `a` again for one operand. */
Promotion promote(TypeRule rule, const Value *a, const Value *b);

/* Of an integer image. */
Bounds bounds_of(const Value *value);
Bounds bounds_hull(Bounds a, Bounds b);

/* Its bounds once a sample has been set to `number`, converted to its type. */
Bounds bounds_with(const Value *value, double number);

/* f32 if that holds all its values exactly, and otherwise f64. */
ph_type real_type_of(const Value *value);

#endif
