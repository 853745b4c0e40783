/* phorus/spectra.h */
#include "analysis.h"

#include <stdio.h>
#include <string.h>

static bool name_by_number(ph_spectra *spectra, const char *stem)
{
    for (int64_t i = 0; i < spectra->count; i++) {
        free(spectra->names[i]);
        if (asprintf(&spectra->names[i], "%s_%" PRId64, stem, i + 1) < 0)
            return (spectra->names[i] = NULL);
    }
    return true;
}

static ph_spectra *out_of_memory(ph_spectra *partial)
{
    ph_spectra_free(partial);
    ph_free(ph_fail("ph_spectra_new", "out of memory"));
    return NULL;
}

ph_spectra *spectra_named(const char *stem, int64_t count, int64_t bands)
{
    if (count < 1 || bands < 1 || count > INT32_MAX || bands > INT32_MAX) {
        ph_free(ph_fail("ph_spectra_new",
                        "there are %" PRId64 " spectra of %" PRId64 " bands, but each must be from 1 to 2^31",
                        count, bands));
        return NULL;
    }
    ph_spectra *spectra = malloc(sizeof *spectra);
    if (!spectra)
        return out_of_memory(NULL);
    *spectra = (ph_spectra){.count = count,
                            .bands = bands,
                            .values = calloc((size_t)(count * bands), sizeof(double)),
                            .names = calloc((size_t)count, sizeof(char *)),
                            .positions = calloc((size_t)count, sizeof(ph_position)),
                            .wavelengths = calloc((size_t)bands, sizeof(double))};
    if (!spectra->values || !spectra->names || !spectra->positions || !spectra->wavelengths ||
        !name_by_number(spectra, stem))
        return out_of_memory(spectra);
    for (int64_t i = 0; i < count; i++)
        spectra->positions[i] = (ph_position){-1, -1, -1, NAN};
    for (int64_t b = 0; b < bands; b++)
        spectra->wavelengths[b] = NAN;
    return spectra;
}

ph_spectra *ph_spectra_new(const double *values, int64_t count, int64_t bands)
{
    ph_spectra *spectra = spectra_named("spectrum", count, bands);
    if (spectra && values)
        memcpy(spectra->values, values, (size_t)(count * bands) * sizeof *values);
    return spectra;
}

ph_spectra *spectra_like(ph_image cube, const char *stem, int64_t count)
{
    int64_t bands = ph_bands(cube);
    ph_spectra *spectra = bands ? spectra_named(stem, count, bands) : NULL;
    if (!spectra)
        return NULL;
    for (int64_t b = 0; b < bands; b++)
        spectra->wavelengths[b] = ph_wavelength(cube, b);
    const char *units = ph_wavelength_units(cube);
    spectra->wavelength_units = units ? strdup(units) : NULL;
    return units && !spectra->wavelength_units ? out_of_memory(spectra) : spectra;
}

bool spectra_read(ph_spectra *spectra, ph_image cube, const ph_position *positions)
{
    int64_t *indices = malloc((size_t)spectra->count * sizeof *indices);
    if (!indices)
        return out_of_memory(NULL);
    for (int64_t i = 0, width = ph_width(cube); i < spectra->count; i++) {
        spectra->positions[i] = positions[i];
        indices[i] = positions[i].y * width + positions[i].x;
    }
    bool ok = !ph_get_pixels(cube, indices, (size_t)spectra->count, spectra->values);
    free(indices);
    return ok;
}

static bool check_positions(ph_image cube, const ph_position *positions, int64_t count)
{
    if (!positions) {
        ph_free(ph_fail("ph_spectra_at", "the positions are NULL"));
        return false;
    }
    for (const ph_position *at = positions; at < positions + count; at++)
        if (at->x < 0 || at->y < 0 || at->x >= ph_width(cube) || at->y >= ph_height(cube)) {
            ph_free(
                ph_fail("ph_spectra_at", "(%" PRId64 ", %" PRId64 ") lies outside the cube", at->x, at->y));
            return false;
        }
    return true;
}

ph_spectra *ph_spectra_at(ph_image cube, const ph_position *positions, int64_t count)
{
    ph_spectra *spectra = spectra_like(cube, "spectrum", count);
    if (spectra && check_positions(cube, positions, count) && spectra_read(spectra, cube, positions))
        return spectra;
    ph_spectra_free(spectra);
    return NULL;
}

int ph_name_spectrum(ph_spectra *spectra, int64_t index, const char *name)
{
    bool exists = spectra && name && index >= 0 && index < spectra->count;
    char *copy = exists ? strdup(name) : NULL;
    if (!copy) {
        ph_free(ph_fail(__func__, "%s", exists ? "out of memory" : "there is no such spectrum, or no name"));
        return 1;
    }
    free(spectra->names[index]);
    spectra->names[index] = copy;
    return 0;
}

void ph_spectra_free(ph_spectra *spectra)
{
    if (!spectra)
        return;
    for (int64_t i = 0; spectra->names && i < spectra->count; i++)
        free(spectra->names[i]);
    free((void *)spectra->names);
    free(spectra->values);
    free(spectra->positions);
    free(spectra->wavelengths);
    free(spectra->wavelength_units);
    free(spectra);
}
