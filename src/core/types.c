#include "core/types.h"

#include "core/memory.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static const struct {
    const char *name;
    int64_t size;
    long double lowest, highest;
} types[] = {
    [PH_U8] = {"u8", 1, 0, UINT8_MAX},        [PH_I8] = {"i8", 1, INT8_MIN, INT8_MAX},
    [PH_U16] = {"u16", 2, 0, UINT16_MAX},     [PH_I16] = {"i16", 2, INT16_MIN, INT16_MAX},
    [PH_U32] = {"u32", 4, 0, UINT32_MAX},     [PH_I32] = {"i32", 4, INT32_MIN, INT32_MAX},
    [PH_U64] = {"u64", 8, 0, UINT64_MAX},     [PH_I64] = {"i64", 8, INT64_MIN, INT64_MAX},
    [PH_F32] = {"f32", 4, -FLT_MAX, FLT_MAX}, [PH_F64] = {"f64", 8, -DBL_MAX, DBL_MAX},
};

bool type_exists(ph_type type)
{
    return type >= PH_U8 && type <= PH_F64;
}

const char *type_name(ph_type type)
{
    return types[type].name;
}

int64_t type_size(ph_type type)
{
    return types[type].size;
}

bool type_is_real(ph_type type)
{
    return type == PH_F32 || type == PH_F64;
}

long double type_lowest(ph_type type)
{
    return types[type].lowest;
}

long double type_highest(ph_type type)
{
    return types[type].highest;
}

bool type_holds(ph_type type, long double value)
{
    bool in_range = value >= types[type].lowest && value <= types[type].highest;
    return type_is_real(type) ? in_range || !isfinite(value) : in_range && value == rintl(value);
}

ph_type type_for_range(long double lowest, long double highest)
{
    for (ph_type type = PH_U8; type <= PH_I64; type++)
        if (types[type].lowest <= lowest && highest <= types[type].highest)
            return type;
    return PH_F64;
}

ph_type type_common(ph_type a, ph_type b)
{
    if (a == b)
        return a;
    if (type_is_real(a) || type_is_real(b))
        return types[a == PH_F32 ? b : a].size <= 2 && a != PH_F64 && b != PH_F64 ? PH_F32 : PH_F64;
    return type_for_range(fminl(types[a].lowest, types[b].lowest), fmaxl(types[a].highest, types[b].highest));
}

Scalar scalar_from(ph_type type, long double value)
{
    Scalar scalar = {0};
    if (type == PH_F32) {
        scalar.f32 = (float)value;
    } else if (type == PH_F64) {
        scalar.f64 = (double)value;
    } else if (!isnan(value)) {
        value = fminl(fmaxl(rintl(value), types[type].lowest), types[type].highest);
        /* Little-endian two's complement, cut to the type's size. */
        scalar.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        scalar.bits &= UINT64_MAX >> (64 - 8 * types[type].size);
    }
    return scalar;
}

bool shape_check(Shape shape, Fault *fault)
{
    if (!type_exists(shape.type))
        return FAIL(fault, "%d is not a pixel type", (int)shape.type);
    bool too_large = shape.width > MAX_SIDE || shape.height > MAX_SIDE || shape.bands > MAX_BANDS ||
                     (double)shape.width * (double)shape.height * (double)shape.bands > 0x1p48;
    if (shape.width < 1 || shape.height < 1 || shape.bands < 1 || too_large)
        return FAIL(fault,
                    "an image cannot be %" PRId64 " x %" PRId64 " x %" PRId64
                    ": it has 1 to 2^30 pixels a side, 1 to 2^20 bands and at most 2^48 samples",
                    shape.width, shape.height, shape.bands);
    return true;
}

bool shape_same_grid(Shape a, Shape b)
{
    return a.width == b.width && a.height == b.height && a.bands == b.bands;
}

int64_t spread_pitch(int64_t bytes)
{
    return (divide_up(bytes, 64) | 1) * 64;
}

int64_t shape_pitch(Shape shape)
{
    int64_t bytes = shape.width * type_size(shape.type);
    return bytes < 1024 ? round_up(bytes, 64) : spread_pitch(bytes);
}

int64_t shape_bytes_in_rows(Shape shape, int64_t rows)
{
    return shape_pitch(shape) * rows * shape.bands;
}

int64_t shape_bytes(Shape shape)
{
    return shape_bytes_in_rows(shape, shape.height);
}
