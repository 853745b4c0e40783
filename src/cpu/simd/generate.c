#include "core/pixel_maths.h"
#include "cpu/simd/level.h"

#include <string.h>

void AT_LEVEL(generate_row)(void *out, const Generator *generator, int64_t band, Range columns, int64_t y)
{
    const int32_t first = (int32_t)columns.begin;
    const int64_t count = range_length(columns);
    if (generator->kind == GENERATE_POINT) {
        memset(out, 0, (size_t)count);
        if (y == generator->y && band == generator->band && generator->x >= first &&
            generator->x < columns.end)
            ((uint8_t *)out)[generator->x - first] = 1;
    } else if (generator->kind == GENERATE_NOISE) {
        const uint64_t key = noise_row_key(generator->seed, (int)band, (int)y);
        for (int64_t i = 0; i < count; i++)
            ((float *)out)[i] = noise_at(key, first + (int32_t)i);
    } else {
        const bool along_x = generator->kind == GENERATE_X;
        for (int64_t i = 0; i < count; i++)
            ((int32_t *)out)[i] = along_x ? first + (int32_t)i : (int32_t)y;
    }
}
