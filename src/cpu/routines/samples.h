/* Reading an input of any type, with its mask, a short run at a time. */
#ifndef CPU_ROUTINES_SAMPLES_H
#define CPU_ROUTINES_SAMPLES_H

#include "core/memory.h"
#include "core/routines/samples.h"
#include "core/sample_keys.h"
#include "cpu/routines/common.h"

enum { RUN = 256, FETCH_AHEAD = 3072 /* bytes */ };

typedef struct {
    int band, x, y, count;
} Run;

#define EACH_RUN(run, tile, longest)                                                                 \
    for (Run run = {(tile).band, 0, (tile).top, 0}; (run).y < (tile).bottom; (run).y++)              \
        for ((run).x = (tile).left; ((run).count = (int)min64(longest, (tile).right - (run).x)) > 0; \
             (run).x += (run).count)

/* A mask is the last input, if there is one. */
INLINE const Image *mask_after(const Call *call, int operands)
{
    return call->input_count > operands ? &call->inputs[operands] : NULL;
}

INLINE const uint8_t *mask_run(const Image *mask, Run run)
{
    return mask ? ROW(const uint8_t, mask, run.band, run.y) + run.x : NULL;
}

/* Asks for a later run too: the processor cannot follow the rows of hundreds of bands by itself. */
INLINE const void *fetch_run(const Image *image, Run run, int64_t size)
{
    const char *start = image_row(image, run.band, run.y) + run.x * size;
    const char *later = start + (image->bands > 16 ? RUN * size : FETCH_AHEAD);
    for (int64_t at = 0; at < run.count * size; at += 64)
        __builtin_prefetch(later + at, 0, 2);
    return start;
}

/* For loops that take STEP_BYTES at a time. Spread out like this, the requests overlap the work. */
enum { STEP_BYTES = 128 };

INLINE void fetch_later_step(const void *step)
{
    __builtin_prefetch((const char *)step + FETCH_AHEAD, 0, 2);
    __builtin_prefetch((const char *)step + FETCH_AHEAD + 64, 0, 2);
}

/* Nodata becomes NaN. */
#define DEFINE_LOADER(name, Real)                                                                \
    __attribute__((unused)) static void name(__typeof__(Real) *restrict out, const Image *image, \
                                             const Image *mask, Run run)                         \
    {                                                                                            \
        const uint8_t *valid = mask_run(mask, run);                                              \
        if (image->type < PH_U8 || image->type > PH_F64)                                         \
            __builtin_unreachable();                                                             \
        WITH_TYPE(image->type, {                                                                 \
            const T *in = fetch_run(image, run, sizeof(T));                                      \
            for (int i = 0; i < run.count; i++)                                                  \
                out[i] = (Real)in[i];                                                            \
        })                                                                                       \
        for (int i = 0; valid && i < run.count; i++)                                             \
            out[i] = valid[i] ? out[i] : NAN;                                                    \
    }

DEFINE_LOADER(load_floats, float)
DEFINE_LOADER(load_doubles, double)

/* Runs `...` with T as the type of keys. The macros below take keys and a sample's bits as a T. */
#define WITH_KEYS(type, ...)                \
    switch (type_size((ph_type)(type))) {   \
        TYPE_CASE(1, uint8_t, __VA_ARGS__)  \
        TYPE_CASE(2, uint16_t, __VA_ARGS__) \
        TYPE_CASE(4, uint32_t, __VA_ARGS__) \
    default:                                \
        TYPE_CASE(8, uint64_t, __VA_ARGS__) \
    }

#define KEY_OF(bits, form) NEGATED_IF(bits, bits, form)
#define BITS_OF(key, form) NEGATED_IF(key, ~(key), form)

/* A negative real's key is the negation of its bits. Otherwise only the sign bit changes. */
#define NEGATED_IF(value, negative, form) \
    (T)(((value) ^ ((T)(form).sign | ONES_IF(negative, form))) - ONES_IF(negative, form))
#define ONES_IF(negative, form) \
    (T)(sizeof(T) < 4 ? 0 : -((T)((negative) & (T)(form).real) >> (8 * sizeof(T) - 1)))
#define IS_NUMBER(bits, form) \
    (sizeof(T) < 4 || ((bits) & (T)((form).real & ~(form).sign)) <= (T)(form).infinity)

/* Whether sample i of a run is valid, given its bits and its mask, which may be NULL. */
#define IS_VALID(in, valid, i, form) (IS_NUMBER((in)[i], form) & (!(valid) || (valid)[i]))

#endif
