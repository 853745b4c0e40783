/* The workings of kernel_body.h. */
#ifndef PHORUS_KERNEL_ACCESS_H
#define PHORUS_KERNEL_ACCESS_H

/* NOLINTBEGIN(bugprone-macro-parentheses, performance-no-int-to-ptr): these take types, and plain addresses
 */
#define PH_IS_REAL(T) ((T)0.5 > 0)
#define PH_IS_SIGNED(T) ((T)-1 < 1)
#define PH_HIGHEST(T) (~0ULL >> (64 - 8 * sizeof(T) + PH_IS_SIGNED(T)))
#define PH_LOWEST(T) (PH_IS_SIGNED(T) ? -(i64)PH_HIGHEST(T) - 1 : 0)

#define PH_CONVERT(To, From, v)                                                        \
    (PH_IS_REAL(To) ? (To)(v)                                                          \
     : PH_IS_REAL(From) && sizeof(From) == 4 && sizeof(To) <= 2                        \
         ? (To)ph_round_narrow((f32)(v), (f32)PH_LOWEST(To), (f32)PH_HIGHEST(To))      \
     : PH_IS_REAL(From) ? (To)ph_round_within((f64)(v), PH_LOWEST(To), PH_HIGHEST(To)) \
                        : (To)ph_keep_within((i64)(v), PH_IS_SIGNED(From), PH_LOWEST(To), PH_HIGHEST(To)))

/* The usual case, in a form that vectorises. */
PH_INLINE int ph_round_narrow(f32 value, f32 lowest, f32 highest)
{
    return (int)rint(PH_MIN(PH_MAX(isnan(value) ? 0 : value, lowest), highest));
}

PH_INLINE i64 ph_round_within(f64 value, i64 lowest, u64 highest)
{
    f64 whole = rint(value);
    if (whole >= (f64)highest)
        return (i64)highest;
    if (whole > (f64)lowest)
        return whole < 0x1p63 ? (i64)whole : (i64)(u64)whole;
    return isnan(value) ? 0 : lowest;
}

PH_INLINE i64 ph_keep_within(i64 value, int is_signed, i64 lowest, u64 highest)
{
    if (is_signed && value < 0)
        return value < lowest ? lowest : value;
    return (u64)value > highest ? (i64)highest : value;
}

/* The borders are numbered as ph_border's. -1 stands for the constant. */
PH_INLINE i64 ph_fold(i64 at, i64 length, int border)
{
    if (at >= 0 && at < length)
        return at;
    if (border == 1 || border == 3)
        return border == 3 ? -1 : at < 0 ? 0 : length - 1;
    i64 period = border == 2 ? length : 2 * length;
    at = (at % period + period) % period;
    return at < length ? at : period - 1 - at;
}

PH_INLINE char *ph_row(const ph_kernel_image *image, i64 y, int band)
{
    return (char *)(image->origin + (u64)(band * image->band_pitch + y * image->pitch));
}

PH_INLINE int ph_has(const ph_kernel_image *image, i64 x, i64 y, int band)
{
    return x >= 0 && x < image->width && y >= 0 && y < image->height && band >= 0 && band < image->bands;
}

#ifdef __CUDACC__
#define PH_NUMBER(name) /* the library has declared it */
#define PH_NOTE_PARAMETERS(bytes) static_assert(true, "")

template <class T> PH_INLINE void ph_combine(T *sample, T value, int combine)
{
    if constexpr (sizeof(T) == 4 && !PH_IS_REAL(T))
        combine == PH_ADD     ? atomicAdd(sample, value)
        : combine == PH_LEAST ? atomicMin(sample, value)
                              : atomicMax(sample, value);
    else if constexpr (sizeof(T) == 8 && !PH_IS_REAL(T))
        combine == PH_ADD     ? T(atomicAdd((u64 *)sample, u64(value)))
        : combine == PH_LEAST ? atomicMin(sample, value)
                              : atomicMax(sample, value);
}
#define PH_COMBINE(T, image, sample, value, combine) ph_combine(sample, value, combine)
#else
enum { ph_first_slot = __COUNTER__ + 1 };
#define PH_NUMBER(name) enum { ph_slot_##name = __COUNTER__ - ph_first_slot };

static size_t ph_parameter_bytes;
#define PH_NOTE_PARAMETERS(bytes)                                     \
    __attribute__((constructor)) static void ph_note_parameters(void) \
    {                                                                 \
        ph_parameter_bytes = bytes;                                   \
    }                                                                 \
    _Static_assert(_Alignof(ph_parameter_type) <= 8, "parameters are aligned to 8 bytes at most")

/* Volatile, because the loop over pixels is declared free of dependences. */
#define PH_COMBINE(T, image, sample, value, combine)                                               \
    for (T old = *(volatile T *)sample;;) {                                                        \
        T next = combine == (int)PH_ADD                        ? (T)(old + value)                  \
                 : (combine == (int)PH_LEAST) == (value < old) ? value                             \
                                                               : old;                              \
        if (!image->contended)                                                                     \
            *(volatile T *)sample = next;                                                          \
        if (!image->contended || next == old ||                                                    \
            __atomic_compare_exchange(sample, &old, &next, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) \
            break;                                                                                 \
    }
#endif

/* Each role defines only its own accessor, so that a kernel which writes an input does not compile. */
#define PH_DEFINE_PH_KERNEL_INPUT(T, name)                                                  \
    PH_INLINE T ph_read_##name(ph_at at, i64 dx, i64 dy, int band)                          \
    {                                                                                       \
        const ph_kernel_image *image = &at.images[ph_slot_##name];                          \
        const int radius = PH_RADIUS(at, name);                                             \
        const int anywhere = (int)ph_detail_##name == (int)ph_anywhere;                     \
        i64 x = at.x + (anywhere ? dx : PH_MIN(PH_MAX(dx, -radius), radius));               \
        i64 y = at.y + (anywhere ? dy : PH_MIN(PH_MAX(dy, -radius), radius));               \
        if (anywhere || (!at.inside && ph_detail_##name != 0)) {                            \
            x = ph_fold(x, image->width, at.call->border);                                  \
            y = ph_fold(y, image->height, at.call->border);                                 \
            if (x < 0 || y < 0)                                                             \
                return PH_CONVERT(T, f64, at.call->border_value);                           \
        }                                                                                   \
        return ((const T *)ph_row(image, y, PH_MAX(PH_MIN(band, image->bands - 1), 0)))[x]; \
    }

/* Every stored NaN has the same bits. */
#define PH_DEFINE_PH_KERNEL_OUTPUT(T, name)                                           \
    PH_INLINE void ph_write_##name(ph_at at, int x, int y, int band, T value)         \
    {                                                                                 \
        const ph_kernel_image *image = &at.images[ph_slot_##name];                    \
        if (band == at.band || (!at.per_band && band >= 0 && band < image->bands))    \
            ((T *)ph_row(image, y, band))[x] =                                        \
                PH_IS_REAL(T) && isnan((f64)value) ? PH_CONVERT(T, f32, NAN) : value; \
    }

#define PH_DEFINE_PH_KERNEL_SCATTER(T, name)                                 \
    PH_INLINE void ph_emit_##name(ph_at at, i64 x, i64 y, int band, T value) \
    {                                                                        \
        const ph_kernel_image *image = &at.images[ph_slot_##name];           \
        if (!ph_has(image, x, y, band))                                      \
            return;                                                          \
        T *sample = (T *)ph_row(image, y, band) + x;                         \
        PH_COMBINE(T, image, sample, value, (int)ph_detail_##name);          \
    }

#define PH_DECLARE(name, role, type, detail)              \
    PH_NUMBER(name) enum { ph_detail_##name = (detail) }; \
    typedef type ph_type_##name;                          \
    PH_DEFINE_##role(type, name) PH_DESCRIBE(name, role, type, detail)
/* NOLINTEND(bugprone-macro-parentheses, performance-no-int-to-ptr) */

#endif
