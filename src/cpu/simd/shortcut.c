/* The loops that stand for several pixel operations. Each step still rounds as it would alone. */
#include "cpu/simd/level.h"
#include "cpu/simd/samples.h"

INLINE void add_terms(const PixelRow *row, const int terms, const ph_type type)
{
    const int64_t size = sample_size(type);
    const int64_t line = 64 / size;
    const int64_t count = row->count;
    const Shortcut own = *row->shortcut;
    const char *const in[3] = {row->operand[0], row->operand[1], row->operand[2]};
    float *out = row->out;
    int64_t x = 0;
    /* With narrow vectors the compiler widens best by itself. */
    for (; x + line <= count && VECTOR_BYTES > 16; x += line) {
        UNROLL
        for (int k = 0; k < terms; k++)
            __builtin_prefetch(in[k] + x * size + PREFETCH_BYTES / 4);
        UNROLL
        for (int64_t i = 0; i < line; i += LANES) {
            Floats sum = load_floats(in[0] + (x + i) * size, type) * own.weights[0];
            UNROLL
            for (int k = 1; k < terms; k++)
                sum += load_floats(in[k] + (x + i) * size, type) * own.weights[k];
            *(Floats *)&out[x + i] = sum;
        }
    }
    _Pragma("GCC ivdep") for (; x < count; x++)
    {
        float sum = SAMPLE_AS(float, in[0], x, type) * own.weights[0];
        UNROLL
        for (int k = 1; k < terms; k++)
            sum += SAMPLE_AS(float, in[k], x, type) * own.weights[k];
        out[x] = sum;
    }
}

INLINE void weighted_sum(const PixelRow *row, const ph_type type)
{
    if (row->shortcut->terms == 1)
        add_terms(row, 1, type);
    else if (row->shortcut->terms == 2)
        add_terms(row, 2, type);
    else
        add_terms(row, 3, type);
}

#define SATURATE(T, highest)                                                        \
    {                                                                               \
        const T *a = row->operand[0];                                               \
        const T *b = row->operand[1];                                               \
        for (int64_t x = 0; adds && x < count; x++)                                 \
            ((T *)out)[x] = (T)(a[x] + b[x]) < a[x] ? (highest) : (T)(a[x] + b[x]); \
        for (int64_t x = 0; !adds && x < count; x++)                                \
            ((T *)out)[x] = (T)((a[x] > b[x] ? a[x] : b[x]) - b[x]);                \
    }

static void saturate(void *restrict out, const PixelRow *row)
{
    const bool adds = row->shortcut->kind == SHORTCUT_SATURATED_ADD;
    const int64_t count = row->count;
    if (row->shortcut->source == PH_U8)
        SATURATE(uint8_t, UINT8_MAX)
    else
        SATURATE(uint16_t, UINT16_MAX)
}

void AT_LEVEL(shortcut_row)(const PixelRow *row)
{
    const Shortcut *shortcut = row->shortcut;
    if (shortcut->kind == SHORTCUT_ALL_VALID)
        memset(row->out, 1, (size_t)row->count);
    else if (shortcut->kind != SHORTCUT_WEIGHTED_SUM)
        saturate(row->out, row);
    else if (shortcut->source == PH_U8)
        weighted_sum(row, PH_U8);
    else if (shortcut->source == PH_U16)
        weighted_sum(row, PH_U16);
    else
        weighted_sum(row, PH_F32);
}
