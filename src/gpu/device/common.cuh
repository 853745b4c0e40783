// What every generated kernel uses: types, conversions, and reading planes.
#pragma once
#include "arguments.h"
#include "pixel_maths.h"

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;
typedef float f32;
typedef double f64;

#define INLINE __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define EACH \
    UNROLL   \
    for (int i = 0; i < N; i++)
#define ARGUMENT(Type, offset) (*(const Type *)(arguments + (offset)))
#define REAL(function) function

enum { MIRROR, CLAMP, WRAP, CONSTANT }; // as ph_border

extern __shared__ __align__(16) char shared[];

template <class T> constexpr bool is_real = T(0.5) != T(0);
template <class T> constexpr bool is_signed = T(-1) < T(0);
template <class T> constexpr T highest = T(~0ULL >> (64 - 8 * sizeof(T) + is_signed<T>));
template <class T> constexpr T lowest = is_signed<T> ? T(-highest<T> - 1) : T(0);

template <bool FIRST, class A, class B> struct Choice {
    using Type = A;
};
template <class A, class B> struct Choice<false, A, B> {
    using Type = B;
};

// Narrow integers are held as int, since arithmetic on parts of registers takes more instructions.
template <class T> using Wide = decltype(T() + 0);

template <class To, class From> INLINE Wide<To> convert(From a)
{
    if constexpr (is_real<To>)
        return To(a);
    else if constexpr (is_real<From> && sizeof(From) == 4 &&
                       sizeof(To) < 4) // the conversion turns NaN into 0
        return min(max(__float2int_rn(a), int(lowest<To>)), int(highest<To>));
    else if constexpr (is_real<From>)
        return a >= From(highest<To>) ? highest<To>
               : a > From(lowest<To>) ? To(rint(a))
               : a == a               ? lowest<To>
                                      : To(0);
    else if constexpr (sizeof(To) < 4 && (sizeof(From) < 4 || (sizeof(From) == 4 && is_signed<From>)))
        return min(max(int(a), int(lowest<To>)), int(highest<To>));
    else if (is_signed<From> && i64(a) < 0)
        return i64(a) < i64(lowest<To>) ? lowest<To> : To(a);
    else
        return u64(a) > u64(highest<To>) ? highest<To> : To(a);
}

// A square is a product, and nodata passes where C would give 1.
template <class T> INLINE T power(T a, T b)
{
    return b == 2 || a != a ? a * a : b != b ? b : pow(a, b);
}

template <class T> __device__ __noinline__ T scaled_hypotenuse(T a, T b, bool small)
{
    constexpr T up = sizeof(T) == 4 ? HYPOT_SCALE_F32 : HYPOT_SCALE_F64;
    T scale = small ? up : 1 / up;
    a *= scale;
    b *= scale;
    return sqrt(a * a + b * b) / scale;
}

template <class T> INLINE T hypotenuse(T a, T b)
{
    T sum = a * a + b * b;
    bool small = sum < T(sizeof(T) == 4 ? HYPOT_SMALL_F32 : HYPOT_SMALL_F64);
    if (small || isinf(sum))
        return a == 0 && b == 0 ? 0 : scaled_hypotenuse(a, b, small);
    return sqrt(sum);
}

// Every stored NaN has the bits that it has on the CPU.
template <class T> INLINE T canonical(T a)
{
    if constexpr (!is_real<T>)
        return a;
    else if constexpr (sizeof(T) == 4)
        return a == a ? a : __int_as_float(0x7fc00000);
    else
        return a == a ? a : __longlong_as_double(0x7ff8000000000000LL);
}

template <class T> INLINE T *pixel(const Plane &plane, int x, int y)
{
    return (T *)(plane.origin + y * plane.pitch) + x;
}

__device__ __noinline__ int fold_far(int at, int length, int border)
{
    i64 period = border == WRAP ? length : 2LL * length;
    i64 folded = (at % period + period) % period;
    return int(folded < length ? folded : period - 1 - folded);
}

// As border_fold.
INLINE int fold(int at, int length, int border)
{
    if (unsigned(at) < unsigned(length))
        return at;
    if (border == CONSTANT)
        return -1;
    if (border == CLAMP)
        return at < 0 ? 0 : length - 1;
    int once = border == WRAP ? (at < 0 ? at + length : at - length)
               : at < 0       ? -1 - at
                              : length - 1 - (at - length);
    return unsigned(once) < unsigned(length) ? once : fold_far(at, length, border);
}

template <class T> INLINE T sample(const Plane &plane, int x, int y, int border, T border_value)
{
    x = fold(x, plane.width, border);
    y = fold(y, plane.height, border);
    return x < 0 || y < plane.first_row || y >= plane.end_row ? border_value : __ldg(pixel<T>(plane, x, y));
}
