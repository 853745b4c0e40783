/* Principal components. */
#include "algebra.h"
#include "statistics.h"

#include <string.h>

enum { MANY_BANDS = 1024 };

/* `cube` is NULL if the features are a matrix's columns. */
static bool make_room(Analysis *analysis, const ph_image *cube, int64_t features, int64_t count, ph_pca *pca)
{
    *pca =
        (ph_pca){cube ? spectra_like(*cube, "component", count) : spectra_named("component", count, features),
                 cube ? spectra_like(*cube, "mean", 1) : spectra_named("mean", 1, features),
                 calloc((size_t)count, sizeof(double)), 0};
    return REQUIRE(analysis, pca->components && pca->mean && pca->variances, "out of memory") &&
           analysis_try(analysis, !ph_name_spectrum(pca->mean, 0, "mean"));
}

static void fit_rows(Analysis *analysis, ph_image matrix, const ph_image *cube, int64_t count, ph_pca *pca,
                     ph_image *scores)
{
    ph_image components, mean, scaled;
    ph_svd_report report = {.size = sizeof report};
    ph_svd_options options = {sizeof options, count, .mean = &mean, .scale_u = true, .report = &report};
    ph_image values = ph_svd_with(matrix, scores ? &scaled : NULL, &components, &options);
    if (!analysis_try(analysis, !ph_failed(values)))
        return;
    count = ph_width(values);
    size_t row = (size_t)ph_width(matrix) * sizeof(double);
    double samples = (double)ph_height(matrix);
    if (!make_room(analysis, cube, ph_width(matrix), count, pca) ||
        !analysis_try(analysis, !ph_to_memory(components, pca->components->values, (size_t)count * row) &&
                                    !ph_to_memory(mean, pca->mean->values, row) &&
                                    !ph_to_memory(values, pca->variances, (size_t)count * sizeof(double))))
        return;
    for (int64_t k = 0; k < count; k++)
        pca->variances[k] *= pca->variances[k] / samples;
    pca->total_variance = report.norm / samples * report.norm;
    if (scores)
        ph_assign(scores, scaled);
}

/* The covariance would be larger than the cube, and its eigenvectors would take bands^3. */
static void fit_wide(Analysis *analysis, ph_image cube, int64_t count, ph_pca *pca)
{
    if (!REQUIRE(analysis, count >= 0 && count <= analysis->usable,
                 "%" PRId64 " components were asked for, but the cube has %" PRId64 " usable pixels", count,
                 analysis->usable))
        return;
    int64_t pixels = analysis->width * analysis->height;
    double *power = new_matrix(analysis, 1, pixels);
    double *spectra = new_matrix(analysis, analysis->usable, analysis->bands);
    int64_t *usable = TAKE(analysis, int64_t, analysis->usable);
    if (analysis->failed ||
        !analysis_try(analysis, !ph_to_memory(analysis->power, power, (size_t)pixels * sizeof *power)))
        return;
    size_t found = 0;
    for (int64_t i = 0; i < pixels; i++)
        if (!isnan(power[i]))
            usable[found++] = i;
    if (analysis_try(analysis, !ph_get_pixels(analysis->values, usable, found, spectra)))
        fit_rows(analysis, ph_from_memory(spectra, analysis->bands, analysis->usable, 1, PH_F64), &cube,
                 count, pca, NULL);
}

static void fit(Analysis *analysis, ph_image cube, int64_t count, ph_pca *pca)
{
    Statistics statistics;
    Axes axes;
    if (!analysis_open(analysis, cube))
        return;
    int64_t bands = analysis->bands;
    if (bands > MANY_BANDS && analysis->usable < bands) {
        fit_wide(analysis, cube, count, pca);
        return;
    }
    count = count ? count : bands;
    if (!REQUIRE(analysis, count > 0 && count <= bands,
                 "%" PRId64 " components were asked for, but the cube has %" PRId64 " bands", count, bands) ||
        !find_statistics(analysis, &statistics) ||
        !find_axes(analysis, statistics.covariance, bands, &axes) ||
        !make_room(analysis, &cube, bands, count, pca))
        return;
    memcpy(pca->components->values, axes.vectors, (size_t)(count * bands) * sizeof(double));
    memcpy(pca->mean->values, statistics.mean, (size_t)bands * sizeof(double));
    memcpy(pca->variances, axes.values, (size_t)count * sizeof(double));
    for (int64_t b = 0; b < bands; b++)
        pca->total_variance += statistics.covariance[b * (bands + 1)];
}

ph_pca *ph_fit_pca(ph_image cube, int64_t count)
{
    Analysis analysis;
    ph_pca *pca = calloc(1, sizeof *pca);
    analysis_begin(&analysis, __func__);
    if (REQUIRE(&analysis, pca, "out of memory"))
        fit(&analysis, cube, count, pca);
    if (analysis_end(&analysis))
        return pca;
    ph_pca_free(pca);
    return NULL;
}

ph_pca *ph_fit_pca_rows(ph_image matrix, int64_t count, ph_image *scores)
{
    Analysis analysis;
    ph_pca *pca = calloc(1, sizeof *pca);
    reserve_result(scores, matrix);
    analysis_begin(&analysis, __func__);
    if (REQUIRE(&analysis, pca, "out of memory"))
        fit_rows(&analysis, matrix, NULL, count, pca, scores);
    if (analysis.failed && scores)
        ph_assign(scores, analysis.error);
    if (analysis_end(&analysis))
        return pca;
    ph_pca_free(pca);
    return NULL;
}

void ph_pca_free(ph_pca *pca)
{
    if (!pca)
        return;
    ph_spectra_free(pca->components);
    ph_spectra_free(pca->mean);
    free(pca->variances);
    free(pca);
}

static bool is_model(Analysis *analysis, const ph_pca *pca)
{
    return REQUIRE(analysis, pca && pca->components && pca->mean, "there are no principal components") &&
           REQUIRE(analysis, pca->components->bands == pca->mean->bands,
                   "the components and the mean differ in bands");
}

static ph_image transform(Analysis *analysis, ph_image cube, const ph_pca *pca)
{
    if (!is_model(analysis, pca) || !analysis_accepts(analysis, cube, pca->components) ||
        !analysis_open(analysis, cube))
        return cube;
    const ph_spectra *axes = pca->components;
    double *centre = new_matrix(analysis, 1, axes->count);
    if (!centre)
        return cube;
    matrix_apply(centre, axes->values, axes->count, pca->mean->values, axes->bands);
    ph_image scores =
        ph_sub(ph_mix_bands(analysis->values, axes->values, axes->count), ph_numbers(centre, axes->count));
    return ph_name_bands(where_usable(analysis, scores), (const char *const *)axes->names);
}

ph_image ph_pca_transform(ph_image cube, const ph_pca *pca)
{
    Analysis analysis;
    analysis_begin(&analysis, __func__);
    return analysis_result(&analysis, transform(&analysis, cube, pca));
}

static ph_image restore(Analysis *analysis, ph_image scores, const ph_pca *pca)
{
    if (ph_failed(scores) || !is_model(analysis, pca))
        return ph_abs(scores);
    const ph_spectra *axes = pca->components;
    int64_t count = ph_bands(scores);
    double *matrix = new_matrix(analysis, axes->bands, count);
    if (!matrix || !REQUIRE(analysis, count <= axes->count,
                            "the scores have %" PRId64 " bands, but there are only %" PRId64 " components",
                            count, axes->count))
        return scores;
    for (int64_t i = 0; i < axes->bands * count; i++)
        matrix[i] = axes->values[i % count * axes->bands + i / count];
    ph_image cube =
        ph_add(ph_mix_bands(scores, matrix, axes->bands), ph_numbers(pca->mean->values, axes->bands));
    return ph_set_wavelengths(cube, axes->wavelengths, axes->wavelength_units);
}

ph_image ph_pca_inverse(ph_image scores, const ph_pca *pca)
{
    Analysis analysis;
    analysis_begin(&analysis, __func__);
    return analysis_result(&analysis, restore(&analysis, scores, pca));
}
