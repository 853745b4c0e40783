/* A model is a CSV of spectra: the mean, and then the components. The format's version is in the
 * mean's name, where it survives a spreadsheet. */
#include "cli/hyperspectral/given_spectra.h"
#include "cli/hyperspectral/outputs.h"
#include "cli/hyperspectral/report.h"
#include "cli/preview.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MEAN_STEM "mean_v"
#define MEAN_NAME MEAN_STEM "1"

static bool save_model(const Cube *cube, const ph_pca *pca)
{
    const ph_spectra *components = pca->components;
    size_t bytes = (size_t)components->bands * sizeof(double);
    ph_spectra *model = ph_spectra_new(NULL, components->count + 1, components->bands);
    if (!model)
        return false;
    ph_name_spectrum(model, 0, MEAN_NAME);
    for (int64_t i = 0; i < components->count; i++)
        ph_name_spectrum(model, i + 1, components->names[i]);
    memcpy(model->values, pca->mean->values, bytes);
    memcpy(model->values + model->bands, components->values, (size_t)components->count * bytes);
    for (int64_t b = 0; b < model->bands; b++)
        model->wavelengths[b] = ph_wavelength(cube->image, b);
    model->wavelength_units = string_copy(ph_wavelength_units(cube->image));
    bool ok = save_spectra(cube, model, SAVE_MODEL);
    ph_spectra_free(model);
    return ok;
}

static int report(const Cube *cube, const ph_pca *pca)
{
    if (wants_json(cube)) {
        Json *result = json_new_object();
        if (pca->variances) {
            json_put(result, "variances", json_new_numbers(pca->variances, pca->components->count));
            json_put(result, "total_variance", json_new_number(pca->total_variance));
        }
        json_put(result, "components", json_new_integer(pca->components->count));
        return print_result(cube, result);
    }
    if (!pca->variances)
        return EXIT_SUCCESS;
    double percent = pca->total_variance > 0 ? 100 / pca->total_variance : 0;
    double sum = 0;
    printf("%9s %16s %10s %12s\n", "component", "variance", "%", "cumulative %");
    for (int64_t i = 0; i < pca->components->count; i++) {
        sum += pca->variances[i];
        printf("%9" PRId64 " %16.8g %10.4f %12.4f\n", i + 1, pca->variances[i], pca->variances[i] * percent,
               sum * percent);
    }
    return EXIT_SUCCESS;
}

static int transform(const Cube *cube, const ph_pca *pca)
{
    const char *const *values = cube->arguments->values;
    Images images = {0};
    images.of[OPTION_OUTPUT] =
        values[INVERSE] ? ph_pca_inverse(cube->image, pca) : ph_pca_transform(cube->image, pca);
    bool ok = save_images(cube, &images) && preview_save(images.of[OPTION_OUTPUT], cube->files.preview) &&
              plot_spectra(cube, pca->components, "Principal components of") &&
              (!values[SAVE_MODEL] || save_model(cube, pca));
    return ok ? report(cube, pca) : EXIT_FAILURE;
}

static int fit(const Cube *cube, const void *count)
{
    ph_pca *pca = ph_fit_pca(cube->image, *(const int64_t *)count);
    int status = pca ? transform(cube, pca) : EXIT_FAILURE;
    ph_pca_free(pca);
    return status;
}

/* It shares the model's memory. */
static ph_spectra part_of(const ph_spectra *model, int64_t first, int64_t count)
{
    ph_spectra part = *model;
    part.count = count;
    part.values += first * model->bands;
    part.names += first;
    part.positions += first;
    return part;
}

static bool has_unit_components(const ph_spectra *model)
{
    for (int64_t i = 1; i < model->count; i++) {
        const double *weights = model->values + i * model->bands;
        double power = 0;
        for (int64_t b = 0; b < model->bands; b++)
            power += weights[b] * weights[b];
        if (fabs(power - 1) > 1e-4)
            return false;
    }
    return true;
}

static bool check_model(const Cube *cube, const ph_spectra *model, int64_t count)
{
    const char *const *values = cube->arguments->values;
    const char *first = model->names[0];
    bool known = strcasecmp(first, MEAN_NAME) == 0 || strcasecmp(first, "mean") == 0;
    if (!known && strncasecmp(first, MEAN_STEM, strlen(MEAN_STEM)) == 0 &&
        isdigit((unsigned char)first[strlen(MEAN_STEM)]))
        return CUBE_FAIL(cube, "%s is a model of version %s, but this phorus reads only version 1",
                         values[MODEL], first + strlen(MEAN_STEM));
    if (model->count < 2 || !known)
        return CUBE_FAIL(cube,
                         "%s is not a model from --save-model: it needs a column \"" MEAN_NAME
                         "\", and then components",
                         values[MODEL]);
    if (!has_unit_components(model))
        return CUBE_FAIL(
            cube,
            "the components in %s are not of length 1; a model fits only the bands that it was made from",
            values[MODEL]);
    if (count >= model->count)
        return CUBE_FAIL(cube, "%s has only %" PRId64 " components, not %" PRId64, values[MODEL],
                         model->count - 1, count);
    if (values[INVERSE] && cube->bands.items[cube->bands.count - 1] != cube->bands.count - 1)
        return CUBE_FAIL(cube, "the inverse takes leading components, such as --bands 1-5");
    if (!values[INVERSE])
        warn_of_other_wavelengths(cube, model, values[MODEL]);
    return true;
}

static int apply_model(const Cube *cube, const void *options)
{
    bool inverse = cube->arguments->values[INVERSE];
    ph_load_spectra_options fitted = {sizeof fitted, NULL, cube->file_bands, cube->bands.items,
                                      (size_t)cube->bands.count};
    ph_spectra *model = ph_load_spectra_with(cube->arguments->values[MODEL], inverse ? NULL : &fitted);
    int64_t count = inverse ? cube->bands.count : *(const int64_t *)options;
    int status = EXIT_FAILURE;
    if (model && check_model(cube, model, count)) {
        ph_spectra mean = part_of(model, 0, 1);
        ph_spectra components = part_of(model, 1, count ? count : model->count - 1);
        status = transform(cube, &(ph_pca){.components = &components, .mean = &mean});
    }
    ph_spectra_free(model);
    return status;
}

static bool check_options(const Arguments *arguments)
{
    const char *const *values = arguments->values;
    if (values[MODEL] && (values[SAVE_MODEL] || values[PLOT]))
        return usage_error(arguments->command,
                           "--save-model and --plot are for a new model, not for --model");
    if (values[INVERSE] && values[COUNT])
        return usage_error(arguments->command, "with --inverse, --bands 1-K chooses the components");
    return (!values[INVERSE] || option_required(arguments, MODEL, "--model MODEL.csv")) &&
           option_required(arguments, OPTION_OUTPUT, "-o OUT");
}

static int run(const Arguments *arguments)
{
    int64_t count = 0;
    Analysis analysis = {.run = arguments->values[MODEL] ? apply_model : fit};
    return option_count(arguments, COUNT, &count) && check_options(arguments)
               ? analyse_cube(arguments, analysis, &count)
               : EXIT_USAGE;
}

const Command pca_command = {
    .name = "pca",
    .summary = "Writes the principal components of a cube, or turns them back into spectra.",
    .example = "phorus pca cube.hdr -o scores.tif --components 10 --save-model model.csv\n"
               "  phorus pca scores.tif --inverse --model model.csv -o denoised.tif",
    .operands = {"CUBE"},
    .takes = TAKES_OUTPUT | TAKES_SAVING | TAKES_LOADING,
    .options =
        {
            [COUNT] = {"components", "K", "how many to keep; all by default"},
            [MODEL] = {"model", "MODEL.csv", "use this saved model, and fit none"},
            [INVERSE] = {"inverse", NULL, "CUBE holds the model's scores; write the spectra that they give"},
            [SAVE_MODEL] = {"save-model", "MODEL.csv", "write the mean and the components"},
            [PLOT] = {"plot", "FILE.svg", "plot the components"},
            BAND_OPTIONS,
        },
    .run = run,
};
