#include "core/routines/summed_area.h"
#include "cpu/routines/column_sums.h"

enum { SEGMENT = 2048 };

/* Each of these writes the running sums of `columns`, from `sum` on, and returns the last. */

static uint32_t run_along_u32(uint32_t *restrict out, const uint32_t *columns, int64_t count, uint32_t sum)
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
        _mm256_storeu_si256((__m256i *)(out + x), _mm256_add_epi32(sums, before));
        before = _mm256_add_epi32(before, _mm256_add_epi32(halves, swapped));
    }
    sum = (uint32_t)_mm256_cvtsi256_si32(before);
#endif
    for (; x < count; x++)
        out[x] = sum += columns[x];
    return sum;
}

static uint64_t run_along_u64(uint64_t *restrict out, const uint64_t *columns, int64_t count, uint64_t sum)
{
    UNROLL
    for (int64_t x = 0; x < count; x++)
        out[x] = sum += columns[x];
    return sum;
}

/* In fours, so that only one addition in four waits for the one before. */
static double run_along_f64(double *restrict out, const double *columns, int64_t count, double sum)
{
    int64_t x = 0;
    for (; x + 4 <= count; x += 4) {
        double two = columns[x] + columns[x + 1];
        double three = two + columns[x + 2];
        out[x] = sum + columns[x];
        out[x + 1] = sum + two;
        out[x + 2] = sum + three;
        out[x + 3] = sum += three + columns[x + 3];
    }
    for (; x < count; x++)
        out[x] = sum += columns[x];
    for (x = 0; !isfinite(sum) && x < count; x++)
        out[x] = CANONICAL(out[x]);
    return sum;
}

static void sum_areas(const Call *call, Tile tile)
{
    const Image *out = call->outputs;
    int64_t size = type_size((ph_type)out->type);
    int64_t input_size = type_size((ph_type)call->inputs->type);
    _Alignas(64) union {
        uint32_t u32[SEGMENT];
        uint64_t u64[SEGMENT];
        double f64[SEGMENT];
    } columns;
    Scalar to_the_left[AREA_CHUNK] = {{0}};
    for (int64_t x = 0; x < tile.right; x += SEGMENT) {
        int64_t count = min64(SEGMENT, tile.right - x);
        memcpy(&columns, image_row(&call->inputs[1], tile.band, tile.top / AREA_CHUNK) + x * size,
               (size_t)(count * size));
        for (int y = tile.top; y < tile.bottom; y++) {
            Scalar *sum = &to_the_left[y - tile.top];
            void *row = image_row(out, tile.band, y) + x * size;
            add_to_sums(&columns, out->type, image_row(call->inputs, tile.band, y) + x * input_size,
                        call->inputs->type, count);
            if (out->type == PH_F64)
                sum->f64 = run_along_f64(row, columns.f64, count, sum->f64);
            else if (size == 8)
                sum->u64 = run_along_u64(row, columns.u64, count, sum->u64);
            else
                sum->u32 = run_along_u32(row, columns.u32, count, sum->u32);
        }
    }
}
ROUTINE(summed_area, sum_areas, NULL)
