/* Writing whole cache lines of an output. One that is too large to stay in cache goes straight to memory,
 * which saves reading each line first. */
#ifndef CPU_ROUTINES_WRITE_LINES_H
#define CPU_ROUTINES_WRITE_LINES_H

#include "cpu/routines/common.h"

INLINE bool outgrows_cache(const Image *image)
{
    return (image->end_row - image->first_row) * image->pitch * image->bands >= 24 << 20;
}

/* `to` lies at a multiple of VECTOR_BYTES in its row. The bytes are rounded up to one, as padding allows. */
INLINE void write_lines(void *restrict to, const void *from, int64_t bytes, bool past_cache)
{
    for (int64_t i = 0; i * VECTOR_BYTES < bytes; i++) {
        Floats vector = ((const Floats *)from)[i];
        Floats *place = (Floats *)to + i;
        if (!past_cache) {
            *place = vector;
            continue;
        }
#if VECTOR_BYTES == 64
        _mm512_stream_ps((float *)place, vector);
#elif VECTOR_BYTES == 32
        _mm256_stream_ps((float *)place, vector);
#else
        *place = vector;
#endif
    }
}

/* Before the tile ends, so that other threads see the lines. */
INLINE void finish_lines(void)
{
#if VECTOR_BYTES > 16
    _mm_sfence();
#endif
}

#endif
