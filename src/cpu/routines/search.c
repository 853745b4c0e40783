#include "core/routines/search.h"
#include "cpu/routines/samples.h"

enum { LONG_RUN = 4096 };

static void keep_least(const Image *image, int band, int column, uint64_t word)
{
    uint64_t *least = ROW(uint64_t, image, band, 0) + column;
    uint64_t seen = __atomic_load_n(least, __ATOMIC_RELAXED);
    while (word < seen &&
           !__atomic_compare_exchange_n(least, &seen, word, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* The least is the best, and nodata has the last. */
#define SOUGHT_KEY(i) (T)((KEY_OF(in[i], form) ^ invert) | (T)(IS_VALID(in, valid, i, form) - 1))
#define LESSER(a, b) (T)((b) < (a) ? (b) : (a))

/* Only the tile's best run is searched for the position. */
static void extreme(const Call *call, Tile tile)
{
    const Search *search = call->parameters;
    const Image *mask = mask_after(call, 1);
    const KeyForm form = key_form((ph_type)call->inputs->type);
    WITH_KEYS(call->inputs->type, {
        const T invert = (T)-search->largest;
        T best = (T)-1;
        Tile where = tile;
        EACH_RUN (run, tile, LONG_RUN) {
            enum { STEP = STEP_BYTES / sizeof(T) };
            const T *in = ROW(const T, call->inputs, run.band, run.y) + run.x;
            const uint8_t *valid = mask_run(mask, run);
            T least = (T)-1;
            T lanes[STEP];
            memset(lanes, 0xff, sizeof lanes);
            int64_t x = 0;
            for (; !valid && x + STEP <= run.count; x += STEP) {
                fetch_later_step(in + x);
                _Pragma("GCC unroll 4") for (int i = 0; i < STEP; i++) lanes[i] =
                    LESSER(lanes[i], SOUGHT_KEY(x + i));
            }
            for (; x < run.count; x++)
                least = LESSER(least, SOUGHT_KEY(x));
            for (int i = 0; i < STEP; i++)
                least = LESSER(least, lanes[i]);
            where = least < best ? (Tile){run.x, run.y, run.x + run.count, run.y + 1, run.band} : where;
            best = least < best ? least : best;
        }
        EACH_RUN (run, where, LONG_RUN) {
            const T *in = ROW(const T, call->inputs, run.band, run.y) + run.x;
            const uint8_t *valid = mask_run(mask, run);
            int first = LONG_RUN;
            for (int i = 0; i < run.count; i++) {
                int found = ((T)(KEY_OF(in[i], form) ^ invert) == best) & IS_VALID(in, valid, i, form);
                int at = i | ((found - 1) & LONG_RUN);
                first = at < first ? at : first;
            }
            if (first == LONG_RUN)
                continue;
            keep_least(call->outputs, tile.band, tile.top / search->rows_per_word,
                       search_word(call, tile, best, run.x + first, run.y));
            return;
        }
    })
}
ROUTINE(search, extreme, NULL)

/* Counting in lanes as narrow as the samples needs no widening. */
static void nonzero(const Call *call, Tile tile)
{
    const KeyForm form = key_form((ph_type)call->inputs->type);
    uint64_t total = 0;
    WITH_KEYS(call->inputs->type, {
        enum { STEP = STEP_BYTES / sizeof(T) };
        const T magnitude = (T) ~(form.real & form.sign);
        EACH_RUN (run, tile, 255 * STEP) {
            const T *in = ROW(const T, call->inputs, run.band, run.y) + run.x;
            const uint8_t *valid = mask_run(mask_after(call, 1), run);
            T counts[STEP] = {0};
            uint32_t count = 0;
            int64_t x = 0;
            for (; !valid && x + STEP <= run.count; x += STEP) {
                fetch_later_step(in + x);
                for (int i = 0; i < STEP; i++)
                    counts[i] += (T)(((in[x + i] & magnitude) != 0) & IS_NUMBER(in[x + i], form));
            }
            for (; x < run.count; x++)
                count += (uint32_t)(((in[x] & magnitude) != 0) & IS_VALID(in, valid, x, form));
            for (int i = 0; i < STEP; i++)
                count += (uint32_t)counts[i];
            total += count;
        }
    })
    emit_sum(call->outputs, tile.band, 0, 0, total);
}
ROUTINE(search, nonzero, NULL)
