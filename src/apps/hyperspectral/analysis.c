#include "analysis.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct Block {
    Block *next;
    max_align_t data[];
};

void analysis_begin(Analysis *analysis, const char *operation)
{
    *analysis = (Analysis){.operation = operation, .scope = ph_scope_begin()};
    ph_assign(&analysis->error, ph_integer(0)); /* so that an error outlives inner scopes */
}

static void fail_with(Analysis *analysis, ph_image error)
{
    analysis->failed = true;
    ph_assign(&analysis->error, error);
}

void analysis_refuse(Analysis *analysis, const char *format, ...)
{
    char message[1024];
    va_list details;
    va_start(details, format);
    vsnprintf(message, sizeof message, format, details);
    va_end(details);
    if (!analysis->failed)
        fail_with(analysis, ph_fail(analysis->operation, "%s", message));
}

bool analysis_try(Analysis *analysis, bool succeeded)
{
    if (!succeeded && !analysis->failed) {
        const char *text = ph_error();
        const char *after_name = text ? strstr(text, ": ") : NULL; /* equal causes are printed only once */
        analysis_refuse(analysis, "%s", after_name ? after_name + 2 : "the cube changed");
    }
    return !analysis->failed;
}

bool analysis_options(Analysis *analysis, void *options, size_t size, const void *given)
{
    const char *problem = ph_read_options(options, size, given);
    return REQUIRE(analysis, !problem, "%s", problem);
}

static bool is_sound(Analysis *analysis, ph_image cube)
{
    if (!analysis->failed && ph_failed(cube))
        fail_with(analysis, ph_abs(cube));
    return !analysis->failed;
}

/* An integer cube sheds its mask, which is as large as it is, and would be read in every pass. */
static void measure(Analysis *analysis, ph_image cube)
{
    bool real = ph_type_of(cube) == PH_F32 || ph_type_of(cube) == PH_F64;
    ph_band_options precisely = {sizeof precisely, PH_F64};
    ph_assign(&analysis->values, real ? cube : ph_fill_nodata(cube, 0));
    ph_assign(&analysis->power, cube);
    ph_scope scope = ph_scope_begin();
    ph_image power = ph_dot_with(analysis->values, analysis->values, &precisely);
    ph_image usable = ph_and(ph_gt(power, 0), ph_lt(power, INFINITY));
    if (!real)
        usable = ph_and(usable, ph_eq(ph_reduce_across_bands(cube, PH_COUNT_VALID), analysis->bands));
    ph_assign(&analysis->power, ph_mask(power, usable));
    ph_scope_end(scope);
}

bool analysis_open(Analysis *analysis, ph_image cube)
{
    if (!is_sound(analysis, cube))
        return false;
    analysis->width = ph_width(cube);
    analysis->height = ph_height(cube);
    analysis->bands = ph_bands(cube);
    if (!REQUIRE(analysis, analysis->width * analysis->height < INT32_MAX,
                 "a cube must have under 2^31 pixels"))
        return false;
    measure(analysis, cube);
    if (!analysis_try(analysis, !ph_compute((ph_image[]){analysis->values, analysis->power}, 2)))
        return false;
    double usable = ph_count_valid(analysis->power);
    analysis->usable = usable > 0 ? (int64_t)usable : 0;
    return analysis_try(analysis, !isnan(usable)) &&
           REQUIRE(analysis, analysis->usable,
                   "the cube has no pixel to work on: each is all zeros, or is nodata in at least one band");
}

bool analysis_accepts(Analysis *analysis, ph_image cube, const ph_spectra *spectra)
{
    if (!is_sound(analysis, cube) ||
        !REQUIRE(analysis, spectra && spectra->count > 0, "there are no spectra") ||
        !REQUIRE(analysis, spectra->bands == ph_bands(cube),
                 "the spectra have %" PRId64 " bands, but the cube has %" PRId64, spectra->bands,
                 ph_bands(cube)))
        return false;
    for (int64_t i = 0; i < spectra->count * spectra->bands; i++)
        if (!REQUIRE(analysis, isfinite(spectra->values[i]), "%s is %g in band %" PRId64 ", counting from 1",
                     spectra->names[i / spectra->bands], spectra->values[i], i % spectra->bands + 1))
            return false;
    return true;
}

void *analysis_memory(Analysis *analysis, int64_t count, size_t size)
{
    Block *block = calloc(1, sizeof *block + (size_t)count * size);
    if (!REQUIRE(analysis, block, "out of memory"))
        return NULL;
    block->next = analysis->blocks;
    analysis->blocks = block;
    return block->data;
}

double *new_matrix(Analysis *analysis, int64_t rows, int64_t columns)
{
    return analysis_memory(analysis, rows * columns, sizeof(double));
}

ph_image analysis_result(Analysis *analysis, ph_image result)
{
    for (Block *block; (block = analysis->blocks); free(block))
        analysis->blocks = block->next;
    return ph_scope_return(analysis->scope, analysis->failed ? analysis->error : result);
}

bool analysis_end(Analysis *analysis)
{
    if (analysis
            ->failed) /* makes it the latest error, and unread, whatever has been read or has failed since */
        (void)ph_compute(&analysis->error, 1);
    ph_free(analysis_result(analysis, analysis->error));
    return !analysis->failed;
}

ph_spectra *analysis_spectra(Analysis *analysis, ph_spectra *spectra)
{
    if (analysis_end(analysis))
        return spectra;
    ph_spectra_free(spectra);
    return NULL;
}

void reserve_result(ph_image *result, ph_image placeholder)
{
    if (!result)
        return;
    *result = (ph_image){0};
    ph_assign(result, placeholder);
}
