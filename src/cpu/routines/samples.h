/* Reading an input of any type, with its mask, a short run at a time. */
#ifndef CPU_ROUTINES_SAMPLES_H
#define CPU_ROUTINES_SAMPLES_H

#include "core/memory.h"
#include "core/routines/samples.h"
#include "core/sample_keys.h"
#include "cpu/routines/common.h"

enum { RUN = 256 };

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
    for (int64_t at = 0; at < run.count * size; at += 64)
        __builtin_prefetch(start + 2 * RUN * size + at, 0, 2);
    return start;
}

/* Nodata becomes NaN. */
#define DEFINE_LOADER(name, Real)                                                                \
    __attribute__((unused)) static void name(__typeof__(Real) *restrict out, const Image *image, \
                                             const Image *mask, Run run)                         \
    {                                                                                            \
        const uint8_t *valid = mask_run(mask, run);                                              \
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

#define KEY_OF(bits, form)                                                           \
    (T)(sizeof(T) >= 4 && ((bits) & (T)(form).real) >> (8 * sizeof(T) - 1) ? -(bits) \
                                                                           : (bits) ^ (T)(form).sign)
#define BITS_OF(key, form) (T)((T)((form).real & (form).sign) & ~(key) ? -(key) : (key) ^ (T)(form).sign)
#define IS_NUMBER(bits, form) \
    (sizeof(T) < 4 || ((bits) & (T)((form).real & ~(form).sign)) <= (T)(form).infinity)

/* Whether sample i of a run is valid, given its bits and its mask, which may be NULL. */
#define IS_VALID(in, valid, i, form) (IS_NUMBER((in)[i], form) & (!(valid) || (valid)[i]))

#endif
