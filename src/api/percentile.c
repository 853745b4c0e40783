/* Exact percentiles. The keys of the samples that are wanted are found a digit at a time, from the top, by
 * histograms that all percentiles and bands share. */
#include "api/call.h"
#include "api/tally.h"
#include "core/routines/histogram.h"
#include "core/sample_keys.h"

#include <phorus/distribution.h>

enum { LONGEST_DIGIT = 11, MOST_CELLS = 1 << 20, MOST_RESULTS = 1 << 22 };

typedef struct {
    unsigned long long prefix;
    uint64_t rank; /* among the samples with that prefix */
} Wanted;

typedef struct {
    const Value *value;
    const double *percents;
    int64_t bands, count;
    Wanted *wanted; /* for each band and percentile: the samples below and above it */
    double *shares; /* likewise: how far it lies between them, or NaN */
} Selection;

static int compare_prefixes(const void *a, const void *b)
{
    unsigned long long x = *(const unsigned long long *)a;
    unsigned long long y = *(const unsigned long long *)b;
    return (x > y) - (x < y);
}

/* Each band's different prefixes, padded to the longest list with the last. The caller frees it. */
static Digits *list_prefixes(const Selection *selection)
{
    int64_t each = 2 * selection->count;
    Digits *digits = memory_zeroed(1, sizeof *digits + (size_t)(selection->bands * each) * sizeof(uint64_t));
    unsigned long long *lists = (unsigned long long *)(digits + 1);
    for (int64_t band = 0; band < selection->bands; band++) {
        unsigned long long *list = lists + band * each;
        int64_t different = 1;
        for (int64_t i = 0; i < each; i++)
            list[i] = selection->wanted[band * each + i].prefix;
        qsort(list, (size_t)each, sizeof *list, compare_prefixes);
        for (int64_t i = 1; i < each; i++)
            if (list[i] != list[different - 1])
                list[different++] = list[i];
        for (int64_t i = different; i < each; i++)
            list[i] = list[different - 1];
        digits->prefixes = max64(digits->prefixes, different);
    }
    for (int64_t i = 0; i < selection->bands * digits->prefixes; i++)
        lists[i] = lists[i / digits->prefixes * each + i % digits->prefixes];
    return digits;
}

/* The first histogram tells how many samples there are. */
static void choose_ranks(Selection *selection, const View *counts)
{
    for (int64_t band = 0; band < selection->bands; band++) {
        uint64_t samples = 0;
        for (int64_t digit = 0; digit < counts->shape.width; digit++)
            samples += ((const uint64_t *)view_row(counts, band, 0))[digit];
        for (int64_t i = 0, at = band * selection->count; i < selection->count; i++, at++) {
            double last = samples ? (double)(samples - 1) : 0;
            double position = fmin(selection->percents[i] * last / 100, last);
            selection->wanted[2 * at].rank = (uint64_t)floor(position);
            selection->wanted[2 * at + 1].rank = (uint64_t)ceil(position);
            selection->shares[at] = samples ? position - floor(position) : NAN;
        }
    }
}

static void append_digits(Selection *selection, const Digits *digits, const View *counts)
{
    for (int64_t i = 0; i < 2 * selection->count * selection->bands; i++) {
        Wanted *wanted = &selection->wanted[i];
        int64_t band = i / (2 * selection->count);
        int row = find_prefix((const unsigned long long *)(digits + 1) + band * digits->prefixes,
                              (int)digits->prefixes, wanted->prefix);
        const uint64_t *count = (const uint64_t *)view_row(counts, band, row);
        uint64_t digit = 0;
        while (digit + 1 < (uint64_t)counts->shape.width && wanted->rank >= count[digit])
            wanted->rank -= count[digit++];
        wanted->prefix = wanted->prefix << digits->bits | digit;
    }
}

/* Returns how many bits of the keys are then unknown, or -1 on failure. */
static int find_next_digit(Selection *selection, int unknown, bool first)
{
    Digits *digits = list_prefixes(selection);
    int64_t rows = selection->bands * digits->prefixes;
    digits->bits = (int)divide_up(unknown, divide_up(unknown, LONGEST_DIGIT));
    while (digits->bits > 3 && rows << digits->bits > MOST_CELLS)
        digits->bits--;
    digits->shift = unknown - digits->bits;
    Yield cells = {1 << digits->bits, digits->prefixes, selection->bands, PH_U64, COMBINE_ADD, 0};
    Launch launch = {.name = "histogram.digits", .parameter_bytes = (int64_t)sizeof *digits + rows * 8};
    View counts;
    bool ok =
        tally_read(record_tally(counting_launch(launch, cells), selection->value, cells, digits), &counts);
    if (ok && first)
        choose_ranks(selection, &counts);
    if (ok)
        append_digits(selection, digits, &counts);
    unknown = ok ? digits->shift : -1;
    free(digits);
    nodes_release_temporaries(); /* this pass's counts */
    return unknown;
}

bool compute_percentiles(const Value *value, bool per_band, const double *percents, int64_t count,
                         double *results)
{
    ph_type type = value->pixels->shape.type;
    int64_t bands = per_band ? value->pixels->shape.bands : 1;
    Selection selection = {
        value, percents, bands, count, NEW(Wanted, 2 * bands * count), NEW(double, bands *count)};
    int unknown = find_next_digit(&selection, 8 * (int)type_size(type), true);
    while (unknown > 0)
        unknown = find_next_digit(&selection, unknown, false);
    for (int64_t i = 0; unknown == 0 && i < bands * count; i++) {
        double result = between_samples(
            key_to_double(selection.wanted[2 * i].prefix, type, key_form(type)),
            key_to_double(selection.wanted[2 * i + 1].prefix, type, key_form(type)), selection.shares[i]);
        results[i] = isnan(result) ? NAN : result;
    }
    free(selection.wanted);
    free(selection.shares);
    return unknown == 0;
}

static void percentiles(const char *name, ph_image image, bool per_band, const double *percents, size_t count,
                        double *results)
{
    call_begin(name);
    const Value *value = call_operand(image);
    if (!value || !count ||
        !call_check(percents && results, "the percents or the place for the results is NULL") ||
        !call_check(count <= (size_t)(MOST_RESULTS / (per_band ? value->pixels->shape.bands : 1)),
                    "one call gives at most %d percentiles", MOST_RESULTS))
        return;
    for (size_t i = 0; i < count; i++)
        if (!call_check(percents[i] >= 0 && percents[i] <= 100,
                        "the percent is %g, but must be from 0 to 100", percents[i]))
            return;
    compute_percentiles(value, per_band, percents, (int64_t)count, results);
}

double ph_percentile(ph_image image, double percent)
{
    double result = NAN;
    percentiles(__func__, image, false, &percent, 1, &result);
    return call_number(result);
}

int ph_percentiles(ph_image image, const double *percents, size_t count, double *results)
{
    percentiles(__func__, image, false, percents, count, results);
    return call_status();
}

int ph_percentiles_per_band(ph_image image, const double *percents, size_t count, double *results)
{
    percentiles(__func__, image, true, percents, count, results);
    return call_status();
}
