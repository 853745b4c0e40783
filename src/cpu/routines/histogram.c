#include "core/routines/histogram.h"
#include "cpu/routines/samples.h"

/* Neighbours often share a cell, and would wait for each other if they shared a counter. */
enum { COPIES = 4, MOST_COPIED_CELLS = 2200 };

/* A cell's number is its offset in the output's band, and -1 is none. */
typedef struct {
    const Image *out;
    int band, pitch;
    int64_t cells, copy_step;
    uint32_t *counts; /* NULL if they go straight to the output */
} Counter;

static Counter counter_start(const Call *call, Tile tile)
{
    Counter counter = {call->outputs, tile.band, (int)(call->outputs->pitch / 8), 0, 0, NULL};
    counter.cells = (int64_t)counter.pitch * (call->outputs->height - 1) + call->outputs->width;
    if (counter.cells >= CPU_PRIVATE_CELLS ||
        counter.cells > (int64_t)(tile.right - tile.left) * (tile.bottom - tile.top))
        return counter;
    counter.copy_step = counter.cells <= MOST_COPIED_CELLS ? counter.cells + 17 : 0;
    memset(call->scratch, 0,
           (size_t)((COPIES - 1) * counter.copy_step + counter.cells + 1) * sizeof(uint32_t));
    counter.counts = (uint32_t *)call->scratch + 1;
    return counter;
}

static void counter_add(const Counter *counter, const int32_t *restrict cells, int count)
{
    uint32_t *counts = counter->counts;
    int64_t step = counter->copy_step;
    int64_t i = 0;
    for (; counts && i + COPIES <= count; i += COPIES) {
        UNROLL
        for (int copy = 0; copy < COPIES; copy++)
            (counts + copy * step)[cells[i + copy]]++;
    }
    for (; i < count; i++)
        if (cells[i] >= 0)
            emit_sum(counter->out, counter->band, cells[i], 0, 1);
}

static void counter_finish(const Counter *counter)
{
    for (int64_t cell = 0; counter->counts && cell < counter->cells; cell++) {
        uint32_t count = counter->counts[cell];
        for (int copy = 1; counter->copy_step && copy < COPIES; copy++)
            count += counter->counts[copy * counter->copy_step + cell];
        if (count)
            emit_sum(counter->out, counter->band, cell, 0, count);
    }
}

static void bins_of_run(int32_t *restrict cells, const Image *image, const Image *mask, Run run, Bins bins)
{
    _Alignas(64) double values[RUN];
    load_doubles(values, image, mask, run);
    for (int i = 0; i < run.count; i++)
        cells[i] = bin_of(values[i], bins);
}

/* Bytes are counted by value, and put in bins at the end. */
static void count_bytes(const Call *call, Tile tile, Bins bins)
{
    enum { WAYS = 8 };
    uint32_t counts[WAYS][256 + 16] = {{0}};
    EACH_RUN (run, tile, INT32_MAX) {
        const uint8_t *in = ROW(const uint8_t, call->inputs, run.band, run.y) + run.x;
        const uint8_t *valid = mask_run(mask_after(call, 1), run);
        int64_t x = 0;
        for (; !valid && x + WAYS <= run.count; x += WAYS) {
            UNROLL
            for (int way = 0; way < WAYS; way++)
                counts[way][in[x + way]]++;
        }
        for (; x < run.count; x++)
            counts[x % WAYS][in[x]] += !valid || valid[x];
    }
    for (int value = 0; value < 256; value++) {
        uint32_t total = 0;
        for (int way = 0; way < WAYS; way++)
            total += counts[way][value];
        if (total && bin_of(value, bins) >= 0)
            emit_sum(call->outputs, tile.band, bin_of(value, bins), 0, total);
    }
}

static void single(const Call *call, Tile tile)
{
    const Bins *bins = call->parameters;
    if (call->inputs->type == PH_U8) {
        count_bytes(call, tile, *bins);
        return;
    }
    Counter counter = counter_start(call, tile);
    _Alignas(64) int32_t cells[RUN];
    EACH_RUN (run, tile, RUN) {
        bins_of_run(cells, call->inputs, mask_after(call, 1), run, *bins);
        counter_add(&counter, cells, run.count);
    }
    counter_finish(&counter);
}
ROUTINE(histogram, single, NULL)

static void joint_bytes(const Call *call, Tile tile)
{
    const Bins *bins = call->parameters;
    uint32_t *counts = memset(call->scratch, 0, 256 * 256 * sizeof *counts);
    _Alignas(64) uint16_t pairs[RUN];
    EACH_RUN (run, tile, RUN) {
        const uint8_t *a = fetch_run(call->inputs, run, 1);
        const uint8_t *b = fetch_run(call->inputs + 1, run, 1);
        const uint8_t *valid = mask_run(mask_after(call, 2), run);
        for (int i = 0; i < run.count; i++)
            pairs[i] = (uint16_t)(b[i] << 8 | a[i]);
        UNROLL
        for (int i = 0; i < run.count; i++)
            counts[pairs[i]] += !valid || valid[i];
    }
    int columns[256];
    for (int a = 0; a < 256; a++)
        columns[a] = bin_of(a, bins[0]);
    for (int b = 0; b < 256; b++)
        for (int a = 0, row = bin_of(b, bins[1]); row >= 0 && a < 256; a++)
            if (columns[a] >= 0)
                emit_sum(call->outputs, tile.band, columns[a], row, counts[b << 8 | a]);
}

static void joint(const Call *call, Tile tile)
{
    const Bins *bins = call->parameters;
    if (call->inputs[0].type == PH_U8 && call->inputs[1].type == PH_U8 &&
        (int64_t)(tile.right - tile.left) * (tile.bottom - tile.top) >= 256 * 256) {
        joint_bytes(call, tile);
        return;
    }
    Counter counter = counter_start(call, tile);
    _Alignas(64) int32_t cells[RUN];
    _Alignas(64) int32_t rows[RUN];
    EACH_RUN (run, tile, RUN) {
        bins_of_run(cells, call->inputs, mask_after(call, 2), run, bins[0]);
        bins_of_run(rows, call->inputs + 1, NULL, run, bins[1]);
        for (int i = 0; i < run.count; i++)
            cells[i] = (cells[i] | rows[i]) < 0 ? -1 : rows[i] * counter.pitch + cells[i];
        counter_add(&counter, cells, run.count);
    }
    counter_finish(&counter);
}
ROUTINE(histogram, joint, NULL)

static void digits(const Call *call, Tile tile)
{
    enum { FEW_PREFIXES = 16 };
    const Digits digit = *(const Digits *)call->parameters;
    const unsigned long long *prefixes = band_prefixes(call, tile.band);
    const KeyForm form = key_form((ph_type)call->inputs->type);
    if (call->inputs->type == PH_U8 && digit.bits == 8) {
        count_bytes(call, tile, (Bins){0, 256, 256, 256, 1.0 / 256, 0x1p52});
        return;
    }
    Counter counter = counter_start(call, tile);
    _Alignas(64) int32_t cells[RUN];
    WITH_KEYS(call->inputs->type, {
        _Alignas(64) __typeof__((T)0 + 0U) keys[RUN];
        EACH_RUN (run, tile, RUN) {
            const T *in = fetch_run(call->inputs, run, sizeof(T));
            const uint8_t *valid = mask_run(mask_after(call, 1), run);
            int32_t common = -1;
            for (int i = 0; i < run.count; i++) {
                keys[i] = (__typeof__(*keys))KEY_OF(in[i], form) >> digit.shift;
                cells[i] = -1;
            }
            for (int i = 0; digit.prefixes > FEW_PREFIXES && i < run.count; i++)
                cells[i] = find_prefix(prefixes, (int)digit.prefixes, keys[i] >> digit.bits);
            for (int row = (int)digit.prefixes - 1; digit.prefixes <= FEW_PREFIXES && row >= 0; row--)
                for (int i = 0; i < run.count; i++)
                    cells[i] = keys[i] >> digit.bits == (T)prefixes[row] ? row : cells[i];
            for (int i = 0; i < run.count; i++) {
                int32_t cell = cells[i] * counter.pitch + ((int32_t)keys[i] & ((1 << digit.bits) - 1));
                cells[i] = (cells[i] >= 0) & IS_VALID(in, valid, i, form) ? cell : -1;
                common &= cells[i];
            }
            if (common >= 0)
                counter_add(&counter, cells, run.count);
        }
    })
    counter_finish(&counter);
}
ROUTINE(histogram, digits, NULL)
