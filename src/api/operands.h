/* Making the operands of a pixel operation agree: in size and place. */
#ifndef API_OPERANDS_H
#define API_OPERANDS_H

#include "api/value.h"

/* Fails the call unless they fit. Band names come from the operands from `first_named` on. */
bool operands_agree(const Value *const *operands, int count, int first_named, Metadata *metadata);

/* Fails the call unless the image has that band. */
bool check_band(const Value *value, int64_t band);

/* For operands with any bands. `model` starts as zeros, and takes on the size and the place of all so far. */
bool operand_joins(Value *model, const Value *value);

/* For a real type nodata is NaN; for an integer one it is still in value->valid. */
Node *operand_as(const Value *value, ph_type type);

#endif
