#include "core/routines/distance.h"
#include "cpu/routines/common.h"

static void find_zeros(const Call *call, Tile tile)
{
    int chunk = tile.top / DISTANCE_CHUNK;
    uint32_t *restrict zeros = ROW(uint32_t, &call->outputs[0], tile.band, chunk);
    uint32_t *restrict last = ROW(uint32_t, &call->outputs[1], tile.band, chunk);
    uint32_t *restrict first = ROW(uint32_t, &call->outputs[2], tile.band, chunk);
    memset(zeros + tile.left, 0, (size_t)(tile.right - tile.left) * sizeof *zeros);
    for (int y = tile.top; y < tile.bottom; y++) {
        const uint8_t *row = ROW(uint8_t, call->inputs, tile.band, y);
        uint32_t bit = 1U << (y - tile.top);
        for (int64_t x = tile.left; x < tile.right; x++)
            zeros[x] |= row[x] ? 0 : bit;
    }
    for (int64_t x = tile.left; x < tile.right; x++) {
        last[x] = zeros[x] ? (uint32_t)(tile.top + DISTANCE_CHUNK - __builtin_clz(zeros[x])) : 0;
        first[x] = zeros[x] ? (uint32_t)(call->height - tile.top - __builtin_ctz(zeros[x])) : 0;
    }
}
ROUTINE(distance, find_zeros, NULL)

/* The place of a word's only bit, by a conversion that has a vector form. */
INLINE int32_t place_of(uint32_t bit)
{
    float real = (float)(int32_t)bit;
    uint32_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    return (int32_t)(bits >> 23 & 255) - 127;
}

/* Each column's distance to its nearest 0. `above` is 1 + the row of its latest 0, and is kept up to date. */
static void measure_columns(ColumnZeros columns, uint32_t *restrict above, int32_t *restrict rise,
                            int64_t width)
{
    int32_t y = columns.y;
    int shift = y % DISTANCE_CHUNK;
    for (int64_t x = 0; x < width; x++) {
        uint32_t ahead = columns.zeros[x] >> shift;
        int32_t below = (int32_t)columns.below[x];
        int32_t latest = ahead & 1 ? y + 1 : (int32_t)above[x];
        int32_t up = latest ? y + 1 - latest : NO_ZERO;
        int32_t beyond = below ? columns.height - below - y : NO_ZERO;
        int32_t within = place_of(ahead & -ahead);
        int32_t down = ahead ? within : beyond;
        above[x] = (uint32_t)latest;
        rise[x] = up < down ? up : down;
    }
}

/* Near a 0 it is quickest to try every column within reach, many pixels at a time. Two squares of up to
 * NEAR add up within 16 bits. */
enum { NEAR = 127, TOGETHER = VECTOR_BYTES, MARGIN = 256 };

static void square_near(int16_t *restrict squares, const int32_t *rise, int64_t width)
{
    for (int64_t x = 0; x < width; x++) {
        int16_t near = (int16_t)(rise[x] < NEAR ? rise[x] : NEAR);
        squares[x] = (int16_t)(near * near);
    }
}

typedef int16_t Shorts __attribute__((vector_size(VECTOR_BYTES), aligned(2), may_alias));
enum { SHORTS = VECTOR_BYTES / 2 };

INLINE Shorts shorts_min(Shorts a, Shorts b)
{
#if VECTOR_BYTES == 64
    return (Shorts)_mm512_min_epi16((__m512i)a, (__m512i)b);
#elif VECTOR_BYTES == 32
    return (Shorts)_mm256_min_epi16((__m256i)a, (__m256i)b);
#else
    return (a & (a < b)) | (b & (a >= b));
#endif
}

INLINE bool any_above(const Shorts values[2], int16_t limit)
{
    Shorts above = (values[0] > limit) | (values[1] > limit);
#if VECTOR_BYTES == 64
    return _mm512_movepi16_mask((__m512i)above) != 0;
#elif VECTOR_BYTES == 32
    return _mm256_movemask_epi8((__m256i)above) != 0;
#else
    uint64_t halves[2];
    memcpy(halves, &above, sizeof halves);
    return (halves[0] | halves[1]) != 0;
#endif
}

/* False if any of the TOGETHER pixels may be NEAR or more from a 0. */
INLINE bool search_near(const int16_t *squares, int16_t *found)
{
    Shorts best[2] = {*(const Shorts *)squares, *(const Shorts *)(squares + SHORTS)};
    int16_t run = 1;
    for (; run < NEAR && any_above(best, (int16_t)(run * run));) {
        UNROLL
        for (int step = 0; step < 6; step++, run++)
            for (int64_t i = 0; i < 2; i++) {
                Shorts nearer = shorts_min(*(const Shorts *)(squares + i * SHORTS - run),
                                           *(const Shorts *)(squares + i * SHORTS + run));
                best[i] = shorts_min(best[i], nearer + (int16_t)(run * run));
            }
    }
    memcpy(found, best, sizeof best);
    return !any_above(best, NEAR * NEAR - 1);
}

/* A column's parabola (x - column)^2 + rise^2 is x^2 - 2 column x + lift. */
typedef struct {
    int64_t column, lift;
} Parabola;

/* The lower envelope of the columns' parabolas, which is the lower hull of the points (column, lift). */
static int64_t find_envelope(Parabola *restrict hull, const int32_t *rise, Range columns)
{
    int64_t count = 0;
    for (int64_t x = columns.begin; x < columns.end; x++) {
        if (rise[x] == NO_ZERO)
            continue;
        Parabola next = {x, x * x + (int64_t)rise[x] * rise[x]};
        for (; count > 1; count--) {
            Parabola a = hull[count - 2];
            Parabola b = hull[count - 1];
            if ((__int128)(next.lift - b.lift) * (b.column - a.column) >
                (__int128)(b.lift - a.lift) * (x - b.column))
                break;
        }
        hull[count++] = next;
    }
    return count;
}

static void measure_far(float *restrict out, const int32_t *rise, Range pixels, Range columns, Parabola *hull)
{
    const Parabola *end = hull + find_envelope(hull, rise, columns);
    for (int64_t x = pixels.begin; x < pixels.end; x++) {
        while (hull + 1 < end && hull[1].lift - hull->lift <= 2 * x * (hull[1].column - hull->column))
            hull++;
        out[x] = hull < end ? (float)sqrt((double)(hull->lift + x * (x - 2 * hull->column))) : INFINITY;
    }
}

/* Where the first pixel that is out of reach is, or the width. */
static int64_t measure_near(float *restrict out, const int16_t *squares, int64_t x, int64_t width)
{
    for (; x < width; x += TOGETHER) {
        int16_t found[TOGETHER];
        if (!search_near(squares + x, found))
            return x;
        for (int64_t i = 0; i < min64(TOGETHER, width - x); i++)
            out[x + i] = sqrtf(found[i]);
    }
    return width;
}

static void measure_rows(const Call *call, Tile tile)
{
    int64_t width = call->width;
    Parabola *hull = call->scratch;
    uint32_t *above = (uint32_t *)(hull + width);
    int32_t *rise = (int32_t *)(above + width);
    int16_t *squares = (int16_t *)(rise + width) + MARGIN;
    for (int64_t i = 0; i < MARGIN; i++)
        squares[-1 - i] = squares[width + i] = NEAR * NEAR;
    memcpy(above, column_zeros(call, tile.band, tile.top).above, (size_t)width * sizeof *above);
    for (int y = tile.top; y < tile.bottom; y++) {
        float *out = ROW(float, call->outputs, tile.band, y);
        measure_columns(column_zeros(call, tile.band, y), above, rise, width);
        square_near(squares, rise, width);
        /* The nearest 0 never moves left as x grows. So a far stretch, which lies between two near pixels,
         * needs no column that is beyond their reach. */
        for (int64_t x = measure_near(out, squares, 0, width); x < width;) {
            int64_t end = x + TOGETHER;
            while (end < width && rise[end] >= NEAR / 2)
                end += TOGETHER;
            measure_far(out, rise, (Range){x, min64(end, width)},
                        (Range){max64(x - NEAR - 1, 0), min64(end + NEAR, width)}, hull);
            x = measure_near(out, squares, end, width);
        }
    }
}
ROUTINE(distance, measure_rows, NULL)
