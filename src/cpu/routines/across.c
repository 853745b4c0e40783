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
            folds->count[i] += isnan(samples[i]) ? 0 : 1;
            fold_sample(reduction, samples[i], folds->centre[i], &folds->total[i], &folds->drift[i],
                        &folds->exponent[i]);
        }
    }
}

static void store_results(const Image *out, Run run, const double *restrict results)
{
    char *row = image_row(out, 0, run.y);
    for (int i = 0; out->type == PH_I32 && i < run.count; i++)
        ((int32_t *)row)[run.x + i] = (int32_t)results[i];
    for (int i = 0; out->type == PH_F32 && i < run.count; i++)
        ((float *)row)[run.x + i] = CANONICAL((float)results[i]);
    for (int i = 0; out->type == PH_F64 && i < run.count; i++)
        ((double *)row)[run.x + i] = CANONICAL(results[i]);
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

/* The lower middle is the largest key that few enough lie below, which is found a bit at a time. Scratch
 * holds every band's keys, with the last key at nodata. */
static void median(const Call *call, Tile tile)
{
    const ph_type type = (ph_type)call->inputs->type;
    const KeyForm form = key_form(type);
    const int bands = call->inputs->bands;
    double results[MEDIAN_RUN];
    WITH_KEYS(type, {
        T(*keys)[MEDIAN_RUN] = call->scratch;
        EACH_RUN (run, tile, MEDIAN_RUN) {
            int32_t count[MEDIAN_RUN] = {0};
            T lower[MEDIAN_RUN] = {0};
            EACH_KEY(keys[band.band][i] = key | (T)~valid; count[i] += (int32_t)(valid & 1))
            for (T bit = (T)1 << (8 * sizeof(T) - 1); bit; bit >>= 1) {
                int32_t below[MEDIAN_RUN] = {0};
                for (int band = 0; band < bands; band++)
                    for (int i = 0; i < MEDIAN_RUN; i++)
                        below[i] += keys[band][i] < (T)(lower[i] | bit);
                for (int i = 0; i < MEDIAN_RUN; i++)
                    lower[i] |= 2 * below[i] < count[i] ? bit : 0;
            }
            int32_t up_to[MEDIAN_RUN] = {0};
            T next[MEDIAN_RUN];
            memset(next, 0xff, sizeof next);
            for (int band = 0; band < bands; band++)
                for (int i = 0; i < MEDIAN_RUN; i++) {
                    T above = keys[band][i] | (T) - (keys[band][i] <= lower[i]);
                    up_to[i] += keys[band][i] <= lower[i];
                    next[i] = above < next[i] ? above : next[i];
                }
            for (int i = 0; i < run.count; i++)
                results[i] = !count[i] ? NAN
                                       : between_samples(key_to_double(lower[i], type, form),
                                                         key_to_double(next[i], type, form),
                                                         2 * up_to[i] > count[i] ? 0 : 0.5);
            store_results(call->outputs, run, results);
        }
    })
}
ROUTINE(across, median, NULL)
