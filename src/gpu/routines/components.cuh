// Runs end where a word of 32 pixels does, and one that starts at x has the entry x / 2 in its row of RUNS.
// An entry names an earlier run of its region. That of a region's first run ends up as FIRST_RUN plus its
// rank among those of its row, and the row's last entry as the number of those in the granule's earlier rows.
#include "core/routines/components.h"
#include "gpu/routines/warp_scan.cuh"

constexpr u32 FIRST_RUN = 1u << 31;
enum { TILE_WORDS = LABEL_TILE_WIDTH / 32 };

// The entries of some rows. A run's name is its row and its place in the row, side by side.
struct Links {
    char *origin;
    i64 pitch;
    int top, left, shift;

    INLINE u32 name(int x, int y) const
    {
        return u32(y - top) << shift | (x - left) / 2;
    }

    INLINE u32 &operator[](u32 run) const
    {
        return ((u32 *)(origin + (run >> shift) * pitch))[run & (1u << shift) - 1];
    }

    // A stale entry still leads to the same region, so the loads need not be coherent.
    INLINE u32 first_of_region(u32 run) const
    {
        u32 next = (*this)[run];
        while (next != run) {
            u32 after = (*this)[next];
            if (after != next)
                (*this)[run] = after;
            run = next, next = after;
        }
        return run;
    }

    INLINE void join(u32 a, u32 b) const
    {
        a = first_of_region(a), b = first_of_region(b);
        while (a != b) {
            u32 later = max(a, b), earlier = min(a, b), found = atomicCAS(&(*this)[later], later, earlier);
            a = earlier, b = found == later ? earlier : found;
        }
    }

    // Once all are joined.
    INLINE u32 follow(u32 run) const
    {
        for (u32 next = (*this)[run]; next < run; next = (*this)[run])
            run = next;
        return run;
    }
};

struct Granule {
    Image bits;
    Links links;
    int band, last_entry;

    INLINE Granule(const Call &call, const Image *images, int band, int y) : bits(images[BITS]), band(band)
    {
        int top = y & -call.reach;
        last_entry = images[RUNS].width - 1;
        links = {image_row(&images[RUNS], band, top), images[RUNS].pitch, top, 0, 32 - __clz(last_entry)};
    }

    INLINE u32 &word(int x, int y) const
    {
        return ROW(u32, &bits, band, y)[x / 32];
    }

    INLINE u32 &row_count(u32 row) const
    {
        return links[row << links.shift | last_entry];
    }

    INLINE u32 label_of(u32 run) const
    {
        u32 entry = links[run];
        run = entry & FIRST_RUN ? run : entry;
        entry = entry & FIRST_RUN ? entry : links[run];
        return row_count(run >> links.shift) + (entry - FIRST_RUN) + 1;
    }
};

INLINE u32 starts_of(u32 word)
{
    return word & ~(word << 1);
}

// Where the latest run to have started by a bit did so.
INLINE int start_by(u32 word, int bit)
{
    return bit - __clz(starts_of(word) << (31 - bit));
}

// Joins the runs of the word at (x, y) to those above and to the left. word_at gives 0 for what is left out.
template <class WordAt> INLINE void join_neighbours(const Links &links, int x, int y, WordAt word_at)
{
    u32 own = word_at(x, y), above = word_at(x, y - 1), left = word_at(x - 32, y),
        corner = word_at(x - 32, y - 1);
    u32 contacts = CONTACTS(starts_of(own), above, 0, VARIANT) | CONTACTS(starts_of(above), own, 0, VARIANT);
    for (; contacts; contacts &= contacts - 1) {
        int bit = __ffs(contacts) - 1;
        links.join(links.name(x + start_by(own, bit), y), links.name(x + start_by(above, bit), y - 1));
    }
    if (own & left >> 31)
        links.join(links.name(x, y), links.name(x - 32 + start_by(left, 31), y));
    else if (VARIANT == 8 && own & corner >> 31)
        links.join(links.name(x, y), links.name(x - 32 + start_by(corner, 31), y - 1));
    else if (VARIANT == 8 && above & left >> 31)
        links.join(links.name(x, y - 1), links.name(x - 32 + start_by(left, 31), y));
}

INLINE u32 nonzero_bits(const u8 *pixels, int count)
{
    const uint4 low = ((const uint4 *)pixels)[0], high = ((const uint4 *)pixels)[1];
    const u32 fours[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    u32 bits = 0;
    UNROLL
    for (int i = 0; i < 8; i++)
        bits |= (__vcmpne4(fours[i], 0) & 0x08040201) * 0x01010101 >> 24 << 4 * i;
    return count < 32 ? bits & (1u << count) - 1 : bits;
}

// A thread has the word at (x, y), here and in join_tiles.
INLINE void label_tile(const Call &call, const Granule &granule, Tile tile, int x, int y)
{
    constexpr int shift = 7, pitch = (1 << shift) + 1;
    static_assert(LABEL_TILE_WIDTH == 2 << shift && TILE_WORDS * LABEL_TILE_HEIGHT == 256, "a word a thread");
    __shared__ u32 words[LABEL_TILE_HEIGHT][TILE_WORDS], entries[LABEL_TILE_HEIGHT * pitch];
    const Links links = {(char *)entries, 4 * pitch, tile.top, tile.left, shift};
    bool live = x < tile.right && y < tile.bottom;
    u32 own = live ? nonzero_bits(ROW(u8, call.inputs, tile.band, y) + x, tile.right - x) : 0;
    words[y - tile.top][(x - tile.left) / 32] = own;
    for (u32 starts = starts_of(own); starts; starts &= starts - 1) {
        u32 run = links.name(x + __ffs(starts) - 1, y);
        links[run] = run;
    }
    __syncthreads();
    join_neighbours(links, x, y, [&](int x, int y) {
        return x < tile.left || y < tile.top ? 0 : words[y - tile.top][(x - tile.left) / 32];
    });
    __syncthreads();
    if (y < tile.bottom && x / 32 < granule.bits.width)
        granule.word(x, y) = own;
    for (u32 starts = starts_of(own); starts; starts &= starts - 1) {
        int start = x + __ffs(starts) - 1;
        u32 first = links.first_of_region(links.name(start, y));
        granule.links[granule.links.name(start, y)] =
            granule.links.name(tile.left + 2 * (first % (1 << shift)), tile.top + (first >> shift));
    }
}

INLINE void join_tiles(const Granule &granule, Tile tile, int x, int y)
{
    if (x >= tile.right || y >= tile.bottom || (x > tile.left && y > tile.top))
        return;
    join_neighbours(granule.links, x, y, [&](int at_x, int at_y) {
        if (at_x < 0 || at_y < granule.links.top)
            return 0u;
        // Below the tile's first row, all but the first pixel of the tile's own words has been seen to.
        return granule.word(at_x, at_y) & (at_x == x && y > tile.top ? 1 : ~0u);
    });
}

// A warp has a row.
INLINE void rank_first_runs(const Granule &granule, Tile tile)
{
    const Links &links = granule.links;
    int y = tile.top + threadIdx.x / 32;
    if (y >= tile.bottom)
        return;
    u32 before = 0;
    for (int left = 0; left < tile.right; left += 32 * 32) {
        int x = left + threadIdx.x % 32 * 32;
        u32 firsts = 0;
        for (u32 starts = x < tile.right ? starts_of(granule.word(x, y)) : 0; starts; starts &= starts - 1) {
            u32 run = links.name(x + __ffs(starts) - 1, y), first = links.follow(run);
            links[run] = first;
            firsts |= first == run ? starts & -starts : 0;
        }
        u32 running = before + warp_running_sum(u32(__popc(firsts)));
        for (u32 rank = running - __popc(firsts); firsts; firsts &= firsts - 1)
            links[links.name(x + __ffs(firsts) - 1, y)] = FIRST_RUN + rank++;
        before = __shfl_sync(WHOLE_WARP, running, 31);
    }
    if (threadIdx.x % 32 == 0)
        granule.row_count(y - links.top) = before;
}

// Returns the granule's count, in the last thread.
INLINE u32 add_up_rows(const Granule &granule, int rows)
{
    __shared__ u32 warp_sums[THREADS / 32];
    int each = (rows + THREADS - 1) / THREADS, first = threadIdx.x * each, end = min(first + each, rows);
    u32 own = 0;
    for (int row = first; row < end; row++)
        own += granule.row_count(row);
    u32 running = warp_running_sum(own);
    if (threadIdx.x % 32 == 31)
        warp_sums[threadIdx.x / 32] = running;
    __syncthreads();
    running -= own;
    for (int warp = 0; warp < threadIdx.x / 32; warp++)
        running += warp_sums[warp];
    for (int row = first; row < end; row++) {
        u32 count = granule.row_count(row);
        granule.row_count(row) = running;
        running += count;
    }
    return running;
}

INLINE void write_seam(const Granule &granule, u32 *seam, int x, int y)
{
    u32 word = granule.word(x, y);
    seam[x] =
        word >> x % 32 & 1 ? granule.label_of(granule.links.name((x & -32) + start_by(word, x % 32), y)) : 0;
}

INLINE void label_runs(const Call &call, Tile tile)
{
    const Granule granule(call, call.outputs, tile.band, tile.top);
    int x = tile.left + threadIdx.x % TILE_WORDS * 32, y = tile.top + threadIdx.x / TILE_WORDS;
    auto seam = [&](int last) {
        return ROW(u32, &call.outputs[SEAMS], tile.band, tile.top / call.reach * 2 + last);
    };
    if (call.phase == 0) {
        label_tile(call, granule, tile, x, y);
    } else if (call.phase == 1) {
        join_tiles(granule, tile, x, y);
    } else if (call.phase == 2) {
        rank_first_runs(granule, tile);
    } else if (call.phase == 3) {
        u32 count = add_up_rows(granule, tile.bottom - tile.top);
        if (threadIdx.x == THREADS - 1)
            seam(0)[call.width] = seam(1)[call.width] = count;
    } else if (tile.left + threadIdx.x < tile.right) {
        write_seam(granule, seam(0), tile.left + threadIdx.x, tile.top);
        write_seam(granule, seam(1), tile.left + threadIdx.x, tile.bottom - 1);
    }
}

INLINE u64 number_of(u32 label, const Renumbering *head)
{
    const JoinedLabel *joined = (const JoinedLabel *)(head + 1);
    u32 before = 0;
    for (u32 end = head->joined; before < end;) {
        u32 middle = (before + end) / 2, own = u32(joined[middle].own);
        if (own == label)
            return joined[middle].number;
        before = own < label ? middle + 1 : before;
        end = own < label ? end : middle;
    }
    return head->numbers_before + label - before;
}

// A thread has four pixels of a row, and so at most two runs.
INLINE void paint_runs(const Call &call, Tile tile)
{
    struct __align__(16) Four
    {
        Out0 at[4];
    };
    int x = tile.left + 4 * threadIdx.x;
    for (int y = tile.top; y < tile.bottom && x < tile.right; y++) {
        const Granule granule(call, call.inputs, tile.band, y);
        const Renumbering *head =
            ROW(Renumbering, &call.inputs[RENUMBERING], tile.band, y >> __ffs(call.reach) - 1);
        u32 word = granule.word(x, y), own = word >> x % 32 & 15,
            second = starts_of(own) & starts_of(own) - 1;
        auto number_at = [&](u32 places) {
            int start = (x & -32) + start_by(word, x % 32 + __ffs(places) - 1);
            return Out0(number_of(granule.label_of(granule.links.name(start, y)), head));
        };
        Out0 numbers[] = {own ? number_at(own) : 0, second ? number_at(second) : 0};
        Four four;
        UNROLL
        for (int i = 0; i < 4; i++)
            four.at[i] = !(own >> i & 1) ? 0 : second && second <= 1 << i ? numbers[1] : numbers[0];
        ROW(Four, call.outputs, tile.band, y)[x / 4] = four;
    }
}
