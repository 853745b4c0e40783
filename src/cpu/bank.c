#include "cpu/bank.h"

#include "core/pages.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum { PAIR_WIDTH = 2 * FFT_SIZE + ROW_PADDING / 4 };

typedef enum { PAIR_CLEAN, PAIR_WITH_NODATA, PAIR_DIRECT } PairKind;

/* Two tiles side by side, with their margins. */
typedef struct {
    Spectrum spectrum, scratch;
    float planes[2][FFT_SIZE][FFT_SIZE];
    float pixels[FFT_SIZE][PAIR_WIDTH];
    uint16_t nodata_before[FFT_SIZE + 1][2 * FFT_SIZE + 1]; /* a summed-area table */
    PairKind kind;
} Pair;

typedef struct {
    const Stage *stage;
    const Instruction *first_filter;
    ARRAY(int64_t) filters; /* their instructions */
    ARRAY(size_t) offsets;  /* of their spectra */
    char *spectra;
} Bank;

static void transform_kernel(const Strip *strip, const Filter *filter, Spectrum *out)
{
    Pair *pair = strip_extra(strip);
    const float *taps = filter_taps(filter);
    memset(pair->planes, 0, sizeof pair->planes);
    for (int32_t j = 0; j < filter->height; j++)
        for (int32_t i = 0; i < filter->width; i++)
            pair->planes[0][(filter->top - j) & (FFT_SIZE - 1)][(filter->left - i) & (FFT_SIZE - 1)] =
                *taps++ / (FFT_SIZE * FFT_SIZE);
    strip->primitives->fft_forward(out, pair->planes[0][0], pair->planes[1][0], filter->symmetric,
                                   &pair->scratch);
}

static PairKind classify(const Pair *pair, int64_t width)
{
    float largest = 0;
    int32_t nodata = 0;
    for (int64_t y = 0; y < FFT_SIZE; y++)
#pragma omp simd reduction(max : largest) reduction(+ : nodata)
        for (int64_t x = 0; x < width; x++) {
            float size = fabsf(pair->pixels[y][x]);
            largest = size > largest ? size : largest;
            nodata += isnan(size) != 0;
        }
    int32_t nonzero = 0;
    int32_t dwarfed = 0;
    for (int64_t y = 0; y < FFT_SIZE; y++)
        for (int64_t x = 0; x < width; x++) {
            float size = fabsf(pair->pixels[y][x]);
            nonzero += size > 0;
            dwarfed += (size > 0) & (size < largest * FFT_DWARFED_BELOW);
        }
    if (largest > FFT_LARGEST_VALUE || dwarfed * FFT_DWARFED_ONE_IN > nonzero)
        return PAIR_DIRECT;
    return nodata ? PAIR_WITH_NODATA : PAIR_CLEAN;
}

static void count_nodata(Pair *pair, int64_t width)
{
    memset(pair->nodata_before, 0, sizeof pair->nodata_before);
    for (int64_t y = 0; y < FFT_SIZE; y++) {
        int in_row = 0;
        for (int64_t x = 0; x < width; x++) {
            in_row += isnan(pair->pixels[y][x]) != 0;
            pair->nodata_before[y + 1][x + 1] = (uint16_t)(pair->nodata_before[y][x + 1] + in_row);
        }
    }
}

static void load_pair(const Bank *bank, const Strip *strip, Range rows)
{
    Pair *pair = strip_extra(strip);
    int64_t margin = bank->stage->fft_margin;
    int64_t step = fft_step(margin);
    const Filter *filter = stage_parameters(bank->stage, bank->first_filter);
    memset(pair->pixels, 0, sizeof pair->pixels);
    for (int64_t y = rows.begin - margin; y < rows.end + margin; y++)
        read_bordered((char *)pair->pixels[y - rows.begin + margin],
                      &strip->buffers[bank->first_filter->buffer],
                      instruction_band(bank->first_filter, strip->band), &filter->border,
                      range_grow(strip->columns, margin), y);
    pair->kind = classify(pair, step + FFT_SIZE);
    if (pair->kind == PAIR_DIRECT)
        return;
    if (pair->kind == PAIR_WITH_NODATA)
        count_nodata(pair, step + FFT_SIZE);
    /* The top and left margins wrap round, so that the results start at (0, 0). */
    for (int64_t tile = 0; tile < 2; tile++)
        for (int64_t y = 0; y < FFT_SIZE; y++)
            for (int64_t x = 0; x < FFT_SIZE; x++) {
                float value = pair->pixels[y][tile * step + x];
                pair->planes[tile][(y - margin) & (FFT_SIZE - 1)][(x - margin) & (FFT_SIZE - 1)] =
                    isnan(value) ? 0 : value;
            }
    strip->primitives->fft_forward(&pair->spectrum, pair->planes[0][0], pair->planes[1][0], false,
                                   &pair->scratch);
}

static void spread_nodata(const Pair *pair, const Filter *filter, int64_t margin, int64_t y, float *out,
                          int64_t count)
{
    const uint16_t *above = pair->nodata_before[y + margin - filter->top] + margin - filter->left;
    const uint16_t *below =
        pair->nodata_before[y + margin - filter->top + filter->height] + margin - filter->left;
    const int64_t width = filter->width;
    for (int64_t x = 0; x < count; x++)
        out[x] = below[x + width] - below[x] - above[x + width] + above[x] ? NAN : out[x];
}

static void apply_filter(const Bank *bank, const Strip *strip, int64_t number, Range rows)
{
    Pair *pair = strip_extra(strip);
    int64_t index = bank->filters.items[number];
    const Filter *filter = stage_parameters(bank->stage, &bank->stage->code[index]);
    int64_t margin = bank->stage->fft_margin;
    int64_t count = range_length(strip->columns);
    float *out = (float *)strip_at(strip, index, strip->columns.begin, rows.begin);
    int64_t pitch = strip->places[index].pitch / (int64_t)sizeof(float);
    if (pair->kind != PAIR_DIRECT)
        strip->primitives->fft_filter(out, pitch, fft_step(margin), &pair->spectrum,
                                      (const Spectrum *)(bank->spectra + bank->offsets.items[number]),
                                      filter->symmetric, &pair->scratch);
    for (int64_t y = 0; pair->kind == PAIR_WITH_NODATA && y < range_length(rows); y++)
        spread_nodata(pair, filter, margin, y, out + y * pitch, count);
    for (int64_t y = 0; pair->kind == PAIR_DIRECT && y < range_length(rows); y++) {
        const void *under[FFT_SIZE];
        for (int64_t j = 0; j < filter->height; j++)
            under[j] = &pair->pixels[y + margin - filter->top + j][margin - filter->left];
        strip->primitives->convolve(PH_F32, out + y * pitch, under, filter, count);
    }
}

static void run_pair(const Bank *bank, Strip *strip, Range rows)
{
    load_pair(bank, strip, rows);
    int64_t first = 0;
    for (int64_t number = 0; number <= bank->filters.count; number++) {
        int64_t end = number < bank->filters.count ? bank->filters.items[number] : bank->stage->length;
        for (int64_t y = rows.begin; first < end && y < rows.end; y++)
            for (int64_t i = first; i < end; i++)
                strip_step(strip, i, strip->columns, y);
        if (number < bank->filters.count)
            apply_filter(bank, strip, number, rows);
        first = end + 1;
    }
}

static void run_pairs(const Bank *bank, Strip *strips, int64_t threads, Range rows)
{
    Shape grid = bank->stage->grid;
    int64_t step = fft_step(bank->stage->fft_margin);
    int64_t across = divide_up(grid.width, 2 * step);
    int64_t pairs = across * divide_up(range_length(rows), step);
#pragma omp parallel num_threads((int)threads)
    {
        Strip *strip = &strips[omp_get_thread_num()];
#pragma omp for schedule(dynamic)
        for (int64_t number = 0; number < bank->filters.count; number++)
            transform_kernel(strip,
                             stage_parameters(bank->stage, &bank->stage->code[bank->filters.items[number]]),
                             (Spectrum *)(bank->spectra + bank->offsets.items[number]));
#pragma omp for schedule(dynamic)
        for (int64_t job = 0; job < pairs * grid.bands; job++) {
            int64_t x = job % across * 2 * step;
            int64_t y = rows.begin + job % pairs / across * step;
            strip_begin(strip, job / pairs, (Range){x, min64(x + 2 * step, grid.width)}, y);
            run_pair(bank, strip, (Range){y, min64(y + step, rows.end)});
        }
    }
}

bool bank_run(const Cpu *cpu, const Stage *stage, const Work *work, const View *buffers, Fault *fault)
{
    Bank bank = {.stage = stage};
    size_t bytes = 0;
    for (int64_t i = 0; i < stage->length; i++) {
        if (stage->code[i].op != OP_FFT_CONVOLVE)
            continue;
        const Filter *filter = stage_parameters(stage, &stage->code[i]);
        bank.first_filter = bank.first_filter ? bank.first_filter : &stage->code[i];
        ARRAY_PUSH(bank.filters, i);
        ARRAY_PUSH(bank.offsets, bytes);
        bytes += sizeof(Spectrum) / (filter->symmetric ? 2 : 1);
    }
    int64_t width = 2 * fft_step(stage->fft_margin);
    Layout layout = layout_plan(stage, width);
    bank.spectra = pages_allocate(bytes, fault);
    Strip *strips = bank.spectra
                        ? strips_new(cpu, stage, &layout, buffers, cpu->threads, width, sizeof(Pair), fault)
                        : NULL;
    bool ok = strips != NULL;
    if (ok)
        run_pairs(&bank, strips, cpu->threads, work->rows);
    strips_free(strips, cpu->threads);
    pages_release(bank.spectra);
    layout_free(&layout);
    ARRAY_FREE(bank.filters);
    ARRAY_FREE(bank.offsets);
    return ok;
}
