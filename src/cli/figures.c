#include "cli/figures.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    const char *key;
    ph_reduction reduction;
} figures[] = {
    {"valid", PH_COUNT_VALID}, {"min", PH_MINIMUM}, {"max", PH_MAXIMUM}, {"mean", PH_MEAN}, {"sum", PH_SUM}};

enum { FIGURES = sizeof figures / sizeof *figures };

/* values[figure * bands + band] */
static int print_as_json(ph_image image, const double *values, int64_t bands, const char *output)
{
    Json *list = json_new_array();
    for (int64_t b = 0; b < bands; b++) {
        Json *band = json_new_object();
        json_put(band, figures[0].key, json_new_integer((int64_t)values[b]));
        for (int f = 1; f < FIGURES; f++)
            json_put(band, figures[f].key, json_new_number(values[f * bands + b]));
        if (ph_band_name(image, b))
            json_put(band, "name", json_new_text(ph_band_name(image, b)));
        if (!isnan(ph_wavelength(image, b)))
            json_put(band, "wavelength", json_new_number(ph_wavelength(image, b)));
        json_push(list, band);
    }
    Json *result = json_new_object();
    json_put(result, "width", json_new_integer(ph_width(image)));
    json_put(result, "height", json_new_integer(ph_height(image)));
    json_put(result, "type", json_new_text(ph_type_name(ph_type_of(image))));
    json_put(result, "bands", list);
    if (output)
        json_put(result, "output", json_new_text(output));
    return print_json(result);
}

static int print_as_table(ph_image image, const double *values, int64_t bands)
{
    printf("%" PRId64 " x %" PRId64 ", %" PRId64 " band%s of %s\nband", ph_width(image), ph_height(image),
           bands, bands == 1 ? "" : "s", ph_type_name(ph_type_of(image)));
    for (int f = 0; f < FIGURES; f++)
        printf(" %16s", figures[f].key);
    for (int64_t b = 0; b < bands; b++) {
        printf("\n%4" PRId64 " %16.0f", b + 1, values[b]);
        for (int f = 1; f < FIGURES; f++)
            printf(" %16.10g", values[f * bands + b]);
    }
    putchar('\n');
    return EXIT_SUCCESS;
}

int print_figures(ph_image image, bool json, const char *output)
{
    int64_t bands = ph_bands(image);
    double *values = NEW(double, bands *FIGURES);
    int status = EXIT_SUCCESS;
    for (int f = 0; f < FIGURES && !status; f++)
        status = ph_to_memory(ph_reduce_per_band(image, figures[f].reduction), values + f * bands,
                              (size_t)bands * sizeof *values);
    if (!status)
        status = json ? print_as_json(image, values, bands, output) : print_as_table(image, values, bands);
    free(values);
    return status;
}

Json *pixel_box_as_json(ph_pixel_box box)
{
    Json *object = json_new_object();
    json_put(object, "x", json_new_integer(box.x));
    json_put(object, "y", json_new_integer(box.y));
    json_put(object, "width", json_new_integer(box.width));
    json_put(object, "height", json_new_integer(box.height));
    return object;
}
