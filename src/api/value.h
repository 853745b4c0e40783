/* What a handle stands for. Nodata in an integer image is one more node, so the runtime below knows
 * nothing of masks. */
#ifndef API_VALUE_H
#define API_VALUE_H

#include "api/errors.h"
#include "core/metadata.h"
#include "lazy/record.h"

typedef struct {
    long double lowest, highest;
    bool known; /* else they are the type's */
} Bounds;

typedef struct {
    Error *error; /* if set, nothing else is */
    Node *pixels;
    Node *valid; /* u8, 0 at nodata; may have one band for all. NULL for reals, and where all is valid */
    Metadata metadata;
    Bounds bounds; /* of an integer image */
    bool weak;     /* a number, whose type gives way to an image's */
    /* The serial of `pixels` if they are real but cannot be NaN, as a blur of integers. A copy of the value
     * with other pixels does not inherit that. */
    uint64_t free_of_nodata;
    Node *summary; /* once a reduction has been asked for */
} Value;

Value value_share(Value value);
void value_release(Value value);

/* The nodes below are borrowed. */

/* In a real type, with NaN at nodata. */
Node *value_as_real(const Value *value, ph_type type);

/* A mask in the form of `valid`, for any type. */
Node *value_validity(const Value *value);

/* Whether it is an integer image with no mask, and stays free of nodata under a filter with that border. */
bool value_is_whole(const Value *value, ph_border border, double border_value);

/* Either may be NULL. */
Node *both_valid(Node *a, Node *b);

/* A u8 node that is 0 just where the pixels are. */
Node *truth_of(Node *pixels);

/* `valid` itself, or a 1 in place of NULL. */
Node *or_all_valid(Node *valid);

/* `pixels`, with nodata wherever `valid`, which may be NULL, is 0. */
Value value_masked(Node *pixels, Node *valid);

/* Its pixels, with `filler` at nodata. */
Node *value_filled(const Value *value, long double filler);

/* Notes that a result reads these very pixels, so that they are worth keeping. */
void value_mark_read(const Value *value);

/* A linear operation, given its input and the value of a constant border. */
typedef Node *LinearOperation(Node *image, double border_value, const void *context);

/* Applies it to the valid pixels alone, and divides by the weight that they had. */
Node *skipping_nodata(Node *image, double border_value, LinearOperation *operation, const void *context);

#endif
