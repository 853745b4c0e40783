/* Gives kernels the same maths on both back ends. A function works in f32 if all its arguments are f32, and
 * otherwise in f64, as in tgmath.h. */
#ifndef PHORUS_KERNEL_MATHS_H
#define PHORUS_KERNEL_MATHS_H

#ifdef __CUDACC__
typedef u8 uint8_t;
typedef i8 int8_t;
typedef u16 uint16_t;
typedef i16 int16_t;
typedef u32 uint32_t;
typedef i32 int32_t;
typedef u64 uint64_t;
typedef i64 int64_t;

template <class T> constexpr bool ph_is_f32 = false;
template <> constexpr bool ph_is_f32<f32> = true;

#define PH_GENERIC(name)                                   \
    template <class... T> PH_INLINE auto name(T... values) \
    {                                                      \
        if constexpr ((ph_is_f32<T> && ...))               \
            return ::name##f(values...);                   \
        else                                               \
            return ::name(f64(values)...);                 \
    }

/* clang-format off */
PH_GENERIC(acos) PH_GENERIC(acosh) PH_GENERIC(asin) PH_GENERIC(asinh) PH_GENERIC(atan) PH_GENERIC(atan2)
PH_GENERIC(atanh) PH_GENERIC(cbrt) PH_GENERIC(ceil) PH_GENERIC(copysign) PH_GENERIC(cos) PH_GENERIC(cosh)
PH_GENERIC(erf) PH_GENERIC(erfc) PH_GENERIC(exp) PH_GENERIC(exp2) PH_GENERIC(expm1) PH_GENERIC(fabs)
PH_GENERIC(fdim) PH_GENERIC(floor) PH_GENERIC(fma) PH_GENERIC(fmax) PH_GENERIC(fmin) PH_GENERIC(fmod)
PH_GENERIC(hypot) PH_GENERIC(lgamma) PH_GENERIC(llrint) PH_GENERIC(llround) PH_GENERIC(log) PH_GENERIC(log10)
PH_GENERIC(log1p) PH_GENERIC(log2) PH_GENERIC(lrint) PH_GENERIC(lround) PH_GENERIC(nearbyint)
PH_GENERIC(nextafter) PH_GENERIC(pow) PH_GENERIC(remainder) PH_GENERIC(rint) PH_GENERIC(round) PH_GENERIC(sin)
PH_GENERIC(sinh) PH_GENERIC(sqrt) PH_GENERIC(tan) PH_GENERIC(tanh) PH_GENERIC(tgamma) PH_GENERIC(trunc)
/* clang-format on */

#define NAN __int_as_float(0x7fc00000)
#define INFINITY __int_as_float(0x7f800000)
#define HUGE_VAL ((f64)INFINITY)
#define FLT_MAX 0x1.fffffep127F
#define FLT_MIN 0x1p-126F
#define FLT_EPSILON 0x1p-23F
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define INT32_MAX 0x7fffffff
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 0xffffffffU
#define INT64_MAX 0x7fffffffffffffffLL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 0xffffffffffffffffULL
#define PH_PI 3.14159265358979323846
#else
#include <float.h>
#include <tgmath.h>
#undef I
#undef complex
#define abs(value)                     \
    _Generic((value) + 0, float        \
             : __builtin_fabsf, double \
             : __builtin_fabs, int     \
             : __builtin_abs, default  \
             : __builtin_llabs)(value)
#endif

#ifndef M_PI
#define M_PI PH_PI
#endif

#endif
