/* A tile is a whole granule. A row of RUNS has an entry for each of its runs, in order, and their count in
 * its last place. An entry is first the index of an earlier run of its region, or its own, and then its
 * label. */
#include "core/routines/components.h"
#include "cpu/routines/common.h"

typedef uint64_t Word __attribute__((may_alias));

INLINE Word nonzero_bits(const uint8_t *pixels)
{
#if VECTOR_BYTES == 64
    return _mm512_cmpneq_epi8_mask(_mm512_loadu_si512(pixels), _mm512_setzero_si512());
#elif VECTOR_BYTES == 32
    Word zeros = 0;
    for (int i = 0; i < 2; i++) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)pixels + i);
        zeros |= (Word)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()))
                 << 32 * i;
    }
    return ~zeros;
#else
    Word bits = 0;
    for (int i = 0; i < 64; i++)
        bits |= (Word)(pixels[i] != 0) << i;
    return bits;
#endif
}

static void pack_row(Word *bits, const uint8_t *pixels, int64_t width)
{
    for (int64_t x = 0; x < width; x += 64)
        bits[x / 64] = nonzero_bits(pixels + x);
    if (width % 64)
        bits[width / 64] &= ((Word)1 << width % 64) - 1;
}

/* A word of a row, on the way along it. */
typedef struct {
    Word bits, starts, to_the_left;
    uint32_t runs_before; /* as an index */
} Stretch;

INLINE Stretch next_stretch(Stretch before, Word bits)
{
    Word to_the_left = before.bits >> 63;
    return (Stretch){bits, bits & ~(bits << 1 | to_the_left), to_the_left,
                     before.runs_before + (uint32_t)__builtin_popcountll(before.starts)};
}

/* The latest run to have started at the lowest bit of `places`. */
INLINE uint32_t run_at(Stretch stretch, Word places)
{
    return stretch.runs_before + (uint32_t)__builtin_popcountll(stretch.starts & (places ^ (places - 1))) - 1;
}

INLINE uint32_t first_of_region(uint32_t *links, uint32_t run)
{
    uint32_t first = links[links[run]];
    while (links[first] != first)
        first = links[first] = links[links[first]];
    return links[run] = first;
}

/* `above` may be NULL. Returns the number of runs. */
INLINE uint32_t link_row(uint32_t *links, uint32_t first, uint32_t first_above, const Word *bits,
                         const Word *above, int64_t words, int connectivity)
{
    Stretch own = {.runs_before = first};
    Stretch upper = {.runs_before = first_above};
    uint32_t next = first;
    for (int64_t i = 0; i < words; i++) {
        own = next_stretch(own, bits[i]);
        upper = next_stretch(upper, above ? above[i] : 0);
        Word hanging = CONTACTS(own.starts, upper.bits, upper.to_the_left, connectivity);
        for (Word left = own.starts; left; left &= left - 1, next++) {
            uint32_t mask = -(uint32_t)((hanging & left & -left) != 0);
            links[next] = next;
            links[next] = links[(run_at(upper, left) & mask) | (next & ~mask)];
        }
        Word bridging = CONTACTS(upper.starts, own.bits, own.to_the_left, connectivity) & ~own.starts;
        for (; bridging; bridging &= bridging - 1) {
            uint32_t a = first_of_region(links, run_at(own, bridging));
            uint32_t b = first_of_region(links, run_at(upper, bridging));
            links[a > b ? a : b] = a < b ? a : b;
        }
    }
    return next - first;
}

enum { STROKE = 32 }; /* bytes */

/* Sets [begin, end), and perhaps more up to the width: so short runs need no loop. */
INLINE void paint(char *row, int64_t size, int64_t begin, int64_t end, int64_t width, uint64_t value)
{
    typedef uint64_t Stroke __attribute__((vector_size(STROKE), aligned(4), may_alias));
    Stroke stroke = (size == 4 ? value << 32 | value : value) + (Stroke){0};
    if (end + STROKE / size > width) {
        for (int64_t x = begin; x < end; x++)
            memcpy(row + x * size, &value, (size_t)size);
        return;
    }
    do {
        *(Stroke *)(row + begin * size) = stroke;
        begin += STROKE / size;
    } while (begin < end);
}

/* Each run gets its label, or that label's entry in `numbers` if they are given. */
INLINE void paint_row(char *row, int64_t size, int64_t width, const Word *bits, const uint32_t *labels,
                      const uint64_t *numbers)
{
    Word to_the_left = 0;
    for (int64_t x = 0; x < width; x += 64) {
        Word word = bits[x / 64];
        int64_t end = min64(x + 64, width);
        labels -= word & to_the_left; /* a run that goes on from the last word */
        to_the_left = word >> 63;
        Word starts = word & ~(word << 1);
        Word lasts = word & ~(word >> 1);
        if (!(word & 1))
            paint(row, size, x, starts ? x + __builtin_ctzll(starts) : end, width, 0);
        for (; starts; lasts &= lasts - 1, labels++) {
            int64_t gap = x + __builtin_ctzll(lasts) + 1;
            paint(row, size, x + __builtin_ctzll(starts), gap, width, numbers ? numbers[*labels] : *labels);
            starts &= starts - 1;
            paint(row, size, gap, starts ? x + __builtin_ctzll(starts) : end, width, 0);
        }
    }
}

static void label_runs(const Call *call, Tile tile)
{
    const Image *runs = &call->outputs[RUNS];
    uint32_t *links = ROW(uint32_t, runs, tile.band, tile.top);
    uint32_t pitch = (uint32_t)(runs->pitch / 4);
    const Word *above = NULL;
    for (int y = tile.top; y < tile.bottom; y++) {
        Word *bits = ROW(Word, &call->outputs[BITS], tile.band, y);
        uint32_t first = (uint32_t)(y - tile.top) * pitch;
        pack_row(bits, ROW(uint8_t, call->inputs, tile.band, y), call->width);
        links[first + (uint32_t)runs->width - 1] =
            link_row(links, first, first - pitch, bits, above, divide_up(call->width, 64), call->variant);
        above = bits;
    }
    uint32_t labels = 0;
    for (uint32_t first = 0; first < (uint32_t)(tile.bottom - tile.top) * pitch; first += pitch)
        for (uint32_t run = first, end = first + links[first + (uint32_t)runs->width - 1]; run < end; run++) {
            uint32_t link = links[run];
            labels += link == run;
            links[run] = labels;
            links[run] = links[link];
        }
    for (int last = 0; last < 2; last++) {
        int y = last ? tile.bottom - 1 : tile.top;
        uint32_t *seam = ROW(uint32_t, &call->outputs[SEAMS], tile.band, tile.top / call->reach * 2 + last);
        paint_row((char *)seam, 4, call->width, ROW(Word, &call->outputs[BITS], tile.band, y),
                  ROW(uint32_t, runs, tile.band, y), NULL);
        seam[call->width] = labels;
    }
}
ROUTINE(components, label_runs, NULL)

static void list_numbers(uint64_t *numbers, const Renumbering *head)
{
    const JoinedLabel *joined = (const JoinedLabel *)(head + 1);
    uint64_t label = 1;
    for (uint64_t k = 0; k <= head->joined; k++) {
        for (uint64_t end = k < head->joined ? joined[k].own : head->labels + 1; label < end; label++)
            numbers[label] = head->numbers_before + label - k;
        if (k < head->joined)
            numbers[label++] = joined[k].number;
    }
}

static void paint_runs(const Call *call, Tile tile)
{
    uint64_t *numbers = call->scratch;
    list_numbers(numbers, ROW(Renumbering, &call->inputs[RENUMBERING], tile.band, tile.top / call->reach));
    for (int y = tile.top; y < tile.bottom; y++) {
        char *row = image_row(call->outputs, tile.band, y);
        const Word *bits = ROW(Word, &call->inputs[BITS], tile.band, y);
        const uint32_t *labels = ROW(uint32_t, &call->inputs[RUNS], tile.band, y);
        if (call->outputs->type == PH_U32)
            paint_row(row, 4, call->width, bits, labels, numbers);
        else
            paint_row(row, 8, call->width, bits, labels, numbers);
    }
}
ROUTINE(components, paint_runs, NULL)
