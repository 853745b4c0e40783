// Loading and storing several pixels in one access.
#pragma once
#include "common.cuh"

// What one access of that many bytes moves.
template <int BYTES> struct Access;
template <> struct Access<1> {
    using Word = u8;
};
template <> struct Access<2> {
    using Word = u16;
};
template <> struct Access<4> {
    using Word = u32;
};
template <> struct Access<8> {
    using Word = u64;
};
template <> struct Access<16> {
    using Word = uint4;
};
template <class T, int COUNT> using Word = typename Access<sizeof(T) * COUNT>::Word;

// How many pixels of a run fit one access.
template <class T, int RUN> constexpr int piece = RUN * sizeof(T) <= 16 ? RUN : 16 / sizeof(T);

template <class To, class From> INLINE To bits_at(const From *from)
{
    To to;
    memcpy(&to, from, sizeof to);
    return to;
}

// Each hex digit of `pattern` picks a byte of b:a, or with 8 added, its sign.
INLINE int permute(int a, int b, int pattern)
{
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(pattern));
    return a;
}

template <class T, int COUNT> INLINE void unpack(Wide<T> *values, Word<T, COUNT> word)
{
    if constexpr (sizeof(T) >= 4) {
        memcpy(values, &word, sizeof word);
    } else if constexpr (COUNT == 1) {
        *values = T(word);
    } else {
        int words[(sizeof word + 3) / 4] = {};
        memcpy(words, &word, sizeof word);
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            const int first = k * sizeof(T) % 4, last = first + sizeof(T) - 1,
                      rest = is_signed<T> ? 8 + last : 4;
            values[k] = permute(words[k * sizeof(T) / 4], 0,
                                rest * 0x1100 + (sizeof(T) == 2 ? last : rest) * 16 + first);
        }
    }
}

template <class T, int COUNT> INLINE Word<T, COUNT> pack(const Wide<T> *values)
{
    if constexpr (sizeof(T) >= 4 || COUNT == 1) {
        return bits_at<Word<T, COUNT>>(values);
    } else if constexpr (sizeof(T) * COUNT == 2) {
        return permute(values[0], values[1], 0x40);
    } else {
        int words[sizeof(T) * COUNT / 4];
        UNROLL
        for (int k = 0; k < sizeof(T) * COUNT / 4; k++) {
            const int *v = values + k * 4 / sizeof(T);
            words[k] = sizeof(T) == 2 ? permute(v[0], v[1], 0x5410)
                                      : permute(permute(v[0], v[1], 0x40), permute(v[2], v[3], 0x40), 0x5410);
        }
        return bits_at<Word<T, COUNT>>(words);
    }
}

// The pixels come in runs of RUN side by side, each aligned. A thread may be given pixels beyond the plane.
// Its results there are thrown away.
template <class T, int RUN, int N>
INLINE void load(Wide<T> (&values)[N], const Plane &plane, const int (&x)[N], const int (&y)[N])
{
    constexpr int count = piece<T, RUN>;
    UNROLL
    for (int i = 0; i < N; i += count) {
        auto word =
            __ldg((const Word<T, count> *)pixel<T>(plane, min(max(x[i], 0), (plane.width - 1) & -count),
                                                   min(max(y[i], plane.first_row), plane.end_row - 1)));
        unpack<T, count>(&values[i], word);
    }
}

// Predicated by hand: as branches, a few dozen stores take the compiler minutes.
template <class Bits> INLINE void store_if(bool live, void *to, Bits bits)
{
#define STORE(type, registers, ...)                                                             \
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; @p st.global." type " [%0], " registers \
                 "; }" ::"l"(to),                                                               \
                 "r"(int(live)), __VA_ARGS__)
    if constexpr (sizeof bits == 1)
        STORE("b8", "%2", "r"(int(bits)));
    else if constexpr (sizeof bits == 2)
        STORE("b16", "%2", "h"(bits));
    else if constexpr (sizeof bits == 4)
        STORE("b32", "%2", "r"(bits));
    else if constexpr (sizeof bits == 8)
        STORE("b64", "%2", "l"(bits));
    else
        STORE("v4.b32", "{%2, %3, %4, %5}", "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w));
}

// A run that starts within a row may end in its padding.
template <class T, int RUN, int N>
INLINE void store(const Wide<T> (&values)[N], const Plane &plane, const int (&x)[N], const int (&y)[N],
                  const bool (&live)[N])
{
    constexpr int count = piece<T, RUN>;
    Wide<T> stored[N];
    EACH stored[i] = canonical(values[i]);
    UNROLL
    for (int i = 0; i < N; i += count)
        store_if(live[i], pixel<T>(plane, x[i], y[i]), pack<T, count>(&stored[i]));
}
