#include "cli/hyperspectral/given_spectra.h"
#include "cli/hyperspectral/outputs.h"
#include "cli/hyperspectral/report.h"

#include <math.h>

static int report(const Cube *cube, const ph_spectra *spectra, const double *means, double error)
{
    if (!wants_json(cube)) {
        printf("%14s  name\n", "mean abundance");
        for (int64_t s = 0; s < spectra->count; s++)
            printf("%14.6g  %s\n", means[s], spectra->names[s]);
        if (!isnan(error))
            printf("The root mean square error is %g.\n", error);
        return EXIT_SUCCESS;
    }
    Json *list = json_new_array();
    for (int64_t s = 0; s < spectra->count; s++) {
        Json *endmember = json_new_object();
        json_put(endmember, "name", json_new_text(spectra->names[s]));
        json_put(endmember, "mean_abundance", json_new_number(means[s]));
        json_push(list, endmember);
    }
    Json *result = json_new_object();
    json_put(result, "endmembers", list);
    if (!isnan(error))
        json_put(result, "rmse", json_new_number(error));
    return print_result(cube, result);
}

static int unmix_by(const Cube *cube, const ph_spectra *spectra, const SpectraRequest *request)
{
    Images images = {0};
    ph_image *abundances = &images.of[OPTION_OUTPUT];
    *abundances = unmixed(cube, spectra, (ph_unmix_method)request->method, &images);
    if (ph_failed(*abundances) || !compare_scales(cube, spectra, request->scale) ||
        !save_images(cube, &images) || !preview_abundances(cube, *abundances) ||
        !plot_spectra(cube, spectra, "Spectra for"))
        return EXIT_FAILURE;
    ph_image residual = images.of[RESIDUAL];
    double error = residual.id ? sqrt(ph_mean(ph_mul(residual, residual))) : (double)NAN;
    double *means = NEW(double, spectra->count);
    int status =
        ph_to_memory(ph_reduce_per_band(*abundances, PH_MEAN), means, (size_t)spectra->count * sizeof *means)
            ? EXIT_FAILURE
            : report(cube, spectra, means, error);
    free(means);
    return status;
}

static int unmix(const Cube *cube, const void *options)
{
    const SpectraRequest *request = options;
    ph_spectra *spectra = load_given_spectra(cube, request->scale);
    int status = spectra ? unmix_by(cube, spectra, request) : EXIT_FAILURE;
    ph_spectra_free(spectra);
    return status;
}

static int run(const Arguments *arguments)
{
    SpectraRequest request = {.method = PH_UNMIX_FULLY_CONSTRAINED};
    bool ok = spectra_request_read(arguments, &request) &&
              option_required(arguments, SPECTRA, "--spectra SPECTRA.csv") &&
              option_required(arguments, OPTION_OUTPUT, "-o OUT");
    return ok ? analyse_cube(arguments, (Analysis){.run = unmix}, &request) : EXIT_USAGE;
}

const Command unmix_command = {
    .name = "unmix",
    .summary = "Writes how much of each of your spectra each pixel of a cube holds.",
    .notes =
        "With fcls, abundances are at least 0 and sum to 1. With nnls they are at least 0, and with ucls\n"
        "they are free. The preview shows them in the colours of the plot.",
    .example = "phorus unmix cube.hdr --spectra library.csv --scale 10000 -o shares.tif --residual error.tif",
    .operands = {"CUBE"},
    .takes = TAKES_OUTPUT | TAKES_SAVING | TAKES_LOADING,
    .options =
        {
            SPECTRA_OPTIONS,
            [METHOD] = {"method", "fcls|nnls|ucls", "the constraints on the least squares; fcls by default"},
            PLOT_OPTION,
            RESIDUAL_OPTION,
            BAND_OPTIONS,
        },
    .run = run,
};
