#include "core/routines/summed_area.h"
#include "cpu/routines/column_sums.h"
#include "cpu/routines/write_lines.h"

/* Columns that go down the chunk together, and those of them that take in a row before any is written. */
enum { SEGMENT = 4096, PIECE = 256 };

#if VECTOR_BYTES > 16
INLINE void write_32_bytes(void *to, __m256i bytes, bool past_cache)
{
    if (past_cache)
        _mm256_stream_si256(to, bytes);
    else
        _mm256_storeu_si256(to, bytes);
}
#endif

/* Each of these writes the running sums of `columns`, from `sum` on, and returns the last. */

INLINE uint32_t run_along_u32(uint32_t *restrict out, const uint32_t *columns, int64_t count, uint32_t sum,
                              bool past_cache)
{
    int64_t x = 0;
#if VECTOR_BYTES > 16
    __m256i before = _mm256_set1_epi32((int)sum);
    for (; x + 8 <= count; x += 8) {
        __m256i sums = _mm256_loadu_si256((const __m256i *)(columns + x));
        sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 4));
        sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 8));
        __m256i halves = _mm256_shuffle_epi32(sums, 0xff);
        __m256i swapped = _mm256_permute2x128_si256(halves, halves, 1);
        sums = _mm256_add_epi32(sums, _mm256_blend_epi32(_mm256_setzero_si256(), swapped, 0xf0));
        write_32_bytes(out + x, _mm256_add_epi32(sums, before), past_cache);
        before = _mm256_add_epi32(before, _mm256_add_epi32(halves, swapped));
    }
    sum = (uint32_t)_mm256_cvtsi256_si32(before);
#endif
    (void)past_cache;
    for (; x < count; x++)
        out[x] = sum += columns[x];
    return sum;
}

INLINE uint64_t run_along_u64(uint64_t *restrict out, const uint64_t *columns, int64_t count, uint64_t sum)
{
    UNROLL
    for (int64_t x = 0; x < count; x++)
        out[x] = sum += columns[x];
    return sum;
}

INLINE double run_along_f64(double *restrict out, const double *columns, int64_t count, double sum,
                            bool past_cache)
{
    int64_t x = 0;
#if VECTOR_BYTES > 16
    __m256d before = _mm256_set1_pd(sum);
    for (; x + 4 <= count; x += 4) {
        __m256d sums = _mm256_loadu_pd(columns + x);
        sums += _mm256_unpacklo_pd(_mm256_setzero_pd(), sums);
        __m256d halves = _mm256_unpackhi_pd(sums, sums);
        __m256d swapped = _mm256_permute2f128_pd(halves, halves, 1);
        sums = before + (sums + _mm256_blend_pd(_mm256_setzero_pd(), swapped, 0xc));
        sums = _mm256_blendv_pd(sums, _mm256_set1_pd(NAN), _mm256_cmp_pd(sums, sums, _CMP_UNORD_Q));
        write_32_bytes(out + x, _mm256_castpd_si256(sums), past_cache);
        before += halves + swapped;
    }
    sum = _mm256_cvtsd_f64(before);
#endif
    (void)past_cache;
    for (; x < count; x++) {
        sum += columns[x];
        out[x] = CANONICAL(sum);
    }
    return sum;
}

static void sum_areas(const Call *call, Tile tile)
{
    const Image *in = call->inputs;
    const Image *out = call->outputs;
    int64_t size = type_size((ph_type)out->type);
    int64_t input_size = type_size((ph_type)in->type);
    bool past_cache = outgrows_cache(out);
    _Alignas(64) union {
        uint32_t u32[SEGMENT];
        uint64_t u64[SEGMENT];
        double f64[SEGMENT];
    } columns;
    Scalar to_the_left[AREA_CHUNK] = {{0}};
    for (int64_t left = 0; left < tile.right; left += SEGMENT) {
        int64_t right = min64(left + SEGMENT, tile.right);
        memcpy(&columns, image_row(&call->inputs[1], tile.band, tile.top / AREA_CHUNK) + left * size,
               (size_t)((right - left) * size));
        for (int y = tile.top; y < tile.bottom; y++)
            for (int64_t x = left; x < right; x += PIECE) {
                int64_t count = min64(PIECE, right - x);
                Scalar *sum = &to_the_left[y - tile.top];
                void *own = (char *)&columns + (x - left) * size;
                void *row = image_row(out, tile.band, y) + x * size;
                add_to_sums(own, out->type, image_row(in, tile.band, y) + x * input_size, in->type, count,
                            true);
                if (out->type == PH_F64)
                    sum->f64 = run_along_f64(row, own, count, sum->f64, past_cache);
                else if (size == 8)
                    sum->u64 = run_along_u64(row, own, count, sum->u64);
                else
                    sum->u32 = run_along_u32(row, own, count, sum->u32, past_cache);
            }
    }
    finish_lines();
}
ROUTINE(summed_area, sum_areas, NULL)
