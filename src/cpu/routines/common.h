/* For built-in routines on the CPU. This folder is compiled once for each instruction set, so all that its
 * files define must be static. */
#ifndef CPU_ROUTINES_COMMON_H
#define CPU_ROUTINES_COMMON_H

#include "core/routine.h"
#include "core/routines/common.h"
#include "cpu/simd/vector.h"

/* Registers `void function(const Call *, Tile)` as "family.function". `rows` is NULL, or its RowsRead. */
#define ROUTINE(family, function, rows)                                     \
    __attribute__((constructor)) static void register_##function(void)      \
    {                                                                       \
        Routine *routine = routine_register(#family "." #function);         \
        routine->cpu[SIMD_LEVEL] = function;                                \
        routine->rows_read = SIMD_LEVEL == 0 ? (rows) : routine->rows_read; \
    }

/* The same, with an AreaRead. */
#define TURNING_ROUTINE(family, function, area)                        \
    ROUTINE(family, function, NULL)                                    \
    __attribute__((constructor)) static void register_##area(void)     \
    {                                                                  \
        if (SIMD_LEVEL == 0)                                           \
            routine_register(#family "." #function)->area_read = area; \
    }

/* Runs `...` with T as the C type of a pixel type. */
#define WITH_TYPE(type, ...)                     \
    switch (type) {                              \
        TYPE_CASE(PH_U8, uint8_t, __VA_ARGS__)   \
        TYPE_CASE(PH_I8, int8_t, __VA_ARGS__)    \
        TYPE_CASE(PH_U16, uint16_t, __VA_ARGS__) \
        TYPE_CASE(PH_I16, int16_t, __VA_ARGS__)  \
        TYPE_CASE(PH_U32, uint32_t, __VA_ARGS__) \
        TYPE_CASE(PH_I32, int32_t, __VA_ARGS__)  \
        TYPE_CASE(PH_U64, uint64_t, __VA_ARGS__) \
        TYPE_CASE(PH_I64, int64_t, __VA_ARGS__)  \
        TYPE_CASE(PH_F32, float, __VA_ARGS__)    \
        TYPE_CASE(PH_F64, double, __VA_ARGS__)   \
    default:                                     \
        break;                                   \
    }

#define TYPE_CASE(type, Type, ...) \
    case type: {                   \
        typedef Type T;            \
        __VA_ARGS__;               \
        break;                     \
    }

/* What an output must hold for a real value: every stored NaN has the same bits. */
#define CANONICAL(value) ((value) == (value) ? (value) : NAN)

/* Adds to a sample of a combined u64 or i64 output. */
INLINE void emit_sum(const Image *image, int band, int64_t x, int64_t y, uint64_t value)
{
    uint64_t *sample = ROW(uint64_t, image, band, y) + x;
    if (image->contended)
        __atomic_fetch_add(sample, value, __ATOMIC_RELAXED);
    else
        *sample += value;
}

#endif
