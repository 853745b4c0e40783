/* Any rank of any element, for one type. The result is the largest value that enough members reach. Its
 * order-preserving key is found a bit at a time, by counting, for a block of pixels at once. */

#ifndef RANK_VECTORS
#define RANK_VECTORS 4
#define RANK_BLOCK (RANK_VECTORS * VECTOR_BYTES / (int)sizeof(T))
#endif

INLINE NAMED(Values) NAMED(from_keys)(NAMED(Keys) keys)
{
    if (IS_REAL)
        return (NAMED(Values))(keys ^ (((keys >> (8 * sizeof(T) - 1)) - 1) | SIGN_BIT));
    return (NAMED(Values))((T)-1 < 1 ? keys ^ SIGN_BIT : keys);
}

/* Adds to `counts` the members that are at least `bars`. */
INLINE void NAMED(count_reaching)(NAMED(Keys) * counts, const NAMED(Values) * bars, const FilterRow *row,
                                  int64_t x, const Member *member, const Member *end)
{
    for (; member < end; member++) {
        const NAMED(Values) *in = (const NAMED(Values) *)(UNDER(row, *member) + x);
        UNROLL
        for (int k = 0; k < RANK_VECTORS; k++)
            counts[k] -= (NAMED(Keys))(in[k] >= bars[k]);
    }
}

/* All ones where `needed` members reach the bars, for an element too large to count in a narrow lane. */
static void NAMED(enough_of_many)(NAMED(Keys) * enough, const NAMED(Values) * bars, const FilterRow *row,
                                  int64_t x, const Element *element, int32_t needed)
{
    const Member *members = element_members(element);
    int32_t totals[RANK_BLOCK] = {0};
    Bits lanes[RANK_BLOCK];
    for (int32_t m = 0; m < element->count; m += UINT8_MAX) {
        NAMED(Keys) counts[RANK_VECTORS] = {{0}};
        NAMED(count_reaching)
        (counts, bars, row, x, members + m, members + min64(m + UINT8_MAX, element->count));
        memcpy(lanes, counts, sizeof lanes);
        for (int i = 0; i < RANK_BLOCK; i++)
            totals[i] += (int32_t)lanes[i];
    }
    for (int i = 0; i < RANK_BLOCK; i++)
        lanes[i] = totals[i] >= needed ? (Bits)-1 : 0;
    memcpy(enough, lanes, sizeof lanes);
}

static void NAMED(rank_block)(const FilterRow *row, const Element *element, int64_t x)
{
    const Member *members = element_members(element);
    const int32_t of_all = element->count - rank_position(element->percent, element->count);
    NAMED(Values) bars[RANK_VECTORS];
    NAMED(Keys) keys[RANK_VECTORS] = {{0}};
    NAMED(Keys) valid[RANK_VECTORS] = {{0}};
    NAMED(Keys) needed[RANK_VECTORS];
    for (int k = 0; k < RANK_VECTORS; k++) {
        bars[k] = (NAMED(Values)){0} - (T)(IS_REAL ? INFINITY : 0);
        needed[k] = (NAMED(Keys)){0} + (Bits)of_all;
    }
    if (IS_REAL)
        NAMED(count_reaching)(valid, bars, row, x, members, members + element->count);
    for (int i = 0; IS_REAL && element->skips_nodata && i < RANK_BLOCK; i++) {
        int count = (int)valid[i / WIDTH][i % WIDTH];
        needed[i / WIDTH][i % WIDTH] = (Bits)(count - rank_position(element->percent, count));
    }
    for (Bits bit = SIGN_BIT; bit; bit >>= 1) {
        NAMED(Keys) counts[RANK_VECTORS] = {{0}};
        UNROLL
        for (int k = 0; k < RANK_VECTORS; k++)
            bars[k] = NAMED(from_keys)(keys[k] | bit);
        if (sizeof(T) < 4 && element->count >> (sizeof(T) == 1 ? 8 : 16)) {
            NAMED(Keys) enough[RANK_VECTORS];
            NAMED(Values) copies[RANK_VECTORS] = {bars[0], bars[1], bars[2], bars[3]};
            NAMED(enough_of_many)(enough, copies, row, x, element, of_all);
            UNROLL
            for (int k = 0; k < RANK_VECTORS; k++)
                keys[k] |= enough[k] & bit;
            continue;
        }
        NAMED(count_reaching)(counts, bars, row, x, members, members + element->count);
        UNROLL
        for (int k = 0; k < RANK_VECTORS; k++)
            keys[k] |= (NAMED(Keys))(counts[k] >= needed[k]) & bit;
    }
    T *out = (T *)row->out[0] + x;
    UNROLL
    for (int k = 0; k < RANK_VECTORS; k++)
        ((NAMED(Values) *)out)[k] = NAMED(from_keys)(keys[k]);
        /* The keys just below that of -infinity are NaN, which nothing reaches, so it is found as key 0. */
#if IS_REAL
    const Bits fewest = (Bits)(element->skips_nodata ? 1 : element->count);
    for (int i = 0; i < RANK_BLOCK; i++)
        out[i] = valid[i / WIDTH][i % WIDTH] < fewest ? NAN : isnan(out[i]) ? -INFINITY : out[i];
#endif
}

static void NAMED(rank)(const FilterRow *row, const Element *element)
{
    for (int64_t x = 0; x < row->count; x += RANK_BLOCK)
        NAMED(rank_block)(row, element, x);
}
