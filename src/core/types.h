/* Pixel types, and the shape of an image. */
#ifndef CORE_TYPES_H
#define CORE_TYPES_H

#include "core/fault.h"

#include <phorus/types.h>

/* One sample of any type, in its first bytes. The rest are zero, so equal samples have equal `bits`. */
typedef union {
    uint64_t bits;
    uint8_t u8;
    int8_t i8;
    uint16_t u16;
    int16_t i16;
    uint32_t u32;
    int32_t i32;
    uint64_t u64;
    int64_t i64;
    float f32;
    double f64;
} Scalar;

typedef struct {
    int64_t width, height, bands;
    ph_type type;
} Shape;

enum { MAX_SIDE = 1 << 30, MAX_BANDS = 1 << 20 };

bool type_exists(ph_type type);
const char *type_name(ph_type type);
int64_t type_size(ph_type type);
bool type_is_real(ph_type type);
long double type_lowest(ph_type type);
long double type_highest(ph_type type);

/* Whether a sample of `type` can equal `value`. */
bool type_holds(ph_type type, long double value);

/* The narrowest integer type for a range; f64 if there is none. */
ph_type type_for_range(long double lowest, long double highest);

/* The narrowest type that holds every sample of both; f64 if there is none. */
ph_type type_common(ph_type a, ph_type b);

/* Rounds to nearest even and saturates; NaN gives the integer 0. */
Scalar scalar_from(ph_type type, long double value);

bool shape_check(Shape shape, Fault *fault);
bool shape_same_grid(Shape a, Shape b);

/* Rounds up to an odd number of cache lines, so that a walk down a column uses all the cache's sets. */
int64_t spread_pitch(int64_t bytes);

/* Bytes from one stored row to the next. */
int64_t shape_pitch(Shape shape);
int64_t shape_bytes(Shape shape);

/* Of that many stored rows, in all bands. */
int64_t shape_bytes_in_rows(Shape shape, int64_t rows);

#endif
