#include "core/routines/across.h"
#include "cpu/routines/samples.h"

typedef struct {
    _Alignas(64) double count[RUN], total[RUN], centre[RUN], drift[RUN];
    long long exponent[RUN];
} Folds;

INLINE void fold_bands(const Call *call, Run run, const int reduction, Folds *restrict folds)
{
    _Alignas(64) double samples[RUN];
    for (int i = 0; i < run.count; i++) {
        if (reduction == PH_VARIANCE)
            folds->centre[i] = folds->total[i] / folds->count[i];
        folds->total[i] = reduction == PH_PRODUCT;
        folds->count[i] = 0;
    }
    for (run.band = 0; run.band < call->inputs->bands; run.band++) {
        load_doubles(samples, call->inputs, mask_after(call, 1), run);
        for (int i = 0; i < run.count; i++) {
            folds->count[i] += isnan(samples[i]) ? 0.0 : 1.0;
            fold_sample(reduction, samples[i], folds->centre[i], &folds->total[i], &folds->drift[i],
                        &folds->exponent[i]);
        }
    }
}

static void store_results(const Image *out, Run run, const double *restrict results)
{
    const int type = out->type;
    char *row = image_row(out, 0, run.y) + run.x * (type == PH_F64 ? 8L : 4L);
    for (int i = 0; type == PH_I32 && i < run.count; i++)
        ((int32_t *)row)[i] = (int32_t)results[i];
    for (int i = 0; type == PH_F32 && i < run.count; i++)
        ((float *)row)[i] = CANONICAL((float)results[i]);
    for (int i = 0; type == PH_F64 && i < run.count; i++)
        ((double *)row)[i] = CANONICAL(results[i]);
}

INLINE void fold_tile(const Call *call, Tile tile, const int reduction)
{
    const bool spread = reduction == PH_VARIANCE || reduction == PH_DEVIATION;
    Folds folds = {0};
    EACH_RUN (run, tile, RUN) {
        for (int i = 0; spread && i < run.count; i++)
            folds.drift[i] = 0;
        for (int i = 0; reduction == PH_PRODUCT && i < run.count; i++)
            folds.exponent[i] = 0;
        fold_bands(call, run, spread ? PH_SUM : reduction, &folds);
        if (spread)
            fold_bands(call, run, PH_VARIANCE, &folds);
        for (int i = 0; i < run.count; i++)
            folds.total[i] =
                fold_result(reduction, folds.count[i], folds.total[i], folds.drift[i], folds.exponent[i]);
        store_results(call->outputs, run, folds.total);
    }
}

static void fold(const Call *call, Tile tile)
{
    static const int reductions[] = {PH_SUM,      PH_MEAN,      PH_COUNT_VALID, PH_COUNT_NONZERO,
                                     PH_VARIANCE, PH_DEVIATION, PH_PRODUCT};
    UNROLL
    for (int i = 0; i < COUNT_OF(reductions); i++) /* unrolled, so that each has loops of its own */
        if (call->variant == reductions[i])
            fold_tile(call, tile, reductions[i]);
}
ROUTINE(across, fold, NULL)

/* Runs `...` for sample i of every band of a run, with its `key`, and with `valid` as all ones or 0. */
#define EACH_KEY(...)                                                    \
    for (Run band = run; band.band < call->inputs->bands; band.band++) { \
        const T *in = fetch_run(call->inputs, band, sizeof(T));          \
        const uint8_t *mask = mask_run(mask_after(call, 1), band);       \
        for (int i = 0; i < run.count; i++) {                            \
            T key = KEY_OF(in[i], form);                                 \
            T valid = (T)-IS_VALID(in, mask, i, form);                   \
            __VA_ARGS__;                                                 \
        }                                                                \
    }

/* With no valid band the last key is left, which for a real type is NaN. */
static void extreme(const Call *call, Tile tile)
{
    const KeyForm form = key_form((ph_type)call->inputs->type);
    WITH_KEYS(call->inputs->type, {
        const T invert = (T) - (call->variant == PH_MAXIMUM);
        const T nan = (T)(form.infinity | form.infinity >> 1);
        T least[4 * RUN / sizeof(T)];
        EACH_RUN (run, tile, COUNT_OF(least)) {
            T *out = ROW(T, call->outputs, 0, run.y) + run.x;
            memset(least, 0xff, sizeof least);
            EACH_KEY(key = (T)((key ^ invert) | ~valid); least[i] = key < least[i] ? key : least[i])
            for (int i = 0; i < run.count; i++) {
                T key = least[i] ^ invert;
                out[i] = form.real && least[i] == (T)-1 ? nan : BITS_OF(key, form);
            }
        }
    })
}
ROUTINE(across, extreme, NULL)

/* Batcher's merge exchange, which compares the same pairs whatever the keys, and so sorts a run at once. */
static void sort_bands(void *scratch, int bands, ph_type type)
{
    int top = 1;
    while (2 * top < bands)
        top *= 2;
    WITH_KEYS(type, {
        T(*keys)[MEDIAN_RUN] = scratch;
        for (int bit = top; bit > 0; bit /= 2)
            for (int span = 2 * top; span > bit; span /= 2) {
                int step = span > top ? bit : span - bit;
                for (int first = span > top ? 0 : bit; first + step < bands; first += 2 * bit)
                    for (int band = first; band < first + bit && band + step < bands; band++) {
                        T *restrict low = keys[band];
                        T *restrict high = keys[band + step];
                        _Pragma("GCC ivdep") for (int i = 0; i < MEDIAN_RUN; i++)
                        {
                            T a = low[i];
                            T b = high[i];
                            low[i] = a < b ? a : b;
                            high[i] = a < b ? b : a;
                        }
                    }
            }
    })
}

/* Scratch holds every band's keys, with the last key at nodata. */
static void median(const Call *call, Tile tile)
{
    const ph_type type = (ph_type)call->inputs->type;
    const KeyForm form = key_form(type);
    _Alignas(64) double middles[2][MEDIAN_RUN];
    WITH_KEYS(type, {
        T(*keys)[MEDIAN_RUN] = call->scratch;
        T chosen[2 * MEDIAN_RUN] = {0};
        const Image as_samples = {.origin = (uintptr_t)chosen, .type = (int)type};
        EACH_RUN (run, tile, MEDIAN_RUN) {
            int32_t count[MEDIAN_RUN] = {0};
            EACH_KEY(keys[band.band][i] = key | (T)~valid; count[i] += (int32_t)(valid & 1))
            sort_bands(keys, call->inputs->bands, type);
            for (int i = 0; i < run.count; i++) {
                chosen[i] = keys[(count[i] - 1) / 2][i];
                chosen[MEDIAN_RUN + i] = keys[count[i] / 2][i];
            }
            for (int i = 0; i < 2 * MEDIAN_RUN; i++)
                chosen[i] = BITS_OF(chosen[i], form);
            load_doubles((double *)middles, &as_samples, NULL, (Run){.count = 2 * MEDIAN_RUN});
            for (int i = 0; i < run.count; i++) {
                double middle = between_samples(middles[0][i], middles[1][i], 0.5);
                middles[0][i] = count[i] ? middle : NAN;
            }
            store_results(call->outputs, run, middles[0]);
        }
    })
}
ROUTINE(across, median, NULL)
