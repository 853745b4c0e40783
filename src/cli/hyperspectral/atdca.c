#include "cli/hyperspectral/outputs.h"
#include "cli/hyperspectral/report.h"

enum { DEFAULT_TARGETS = 30 };

static bool save_all(const Cube *cube, const ph_spectra *targets)
{
    const char *const *values = cube->arguments->values;
    Images images = {0};
    if (values[CLASSES])
        images.of[CLASSES] =
            named(ph_cast(ph_add(ph_classify_osp(cube->image, targets), 1), CLASS_TYPE), "target");
    if (values[ABUNDANCES] || values[OPTION_PREVIEW])
        images.of[ABUNDANCES] = unmixed(cube, targets, PH_UNMIX_UNCONSTRAINED, &images);
    return save_images(cube, &images) && preview_abundances(cube, images.of[ABUNDANCES]) &&
           plot_spectra(cube, targets, "ATDCA targets of") && save_spectra(cube, targets, OPTION_OUTPUT);
}

static int report(const Cube *cube, const ph_spectra *targets)
{
    Finds finds = {targets->count, targets->positions, targets->names, targets->values, "score"};
    if (!wants_json(cube)) {
        print_finds(cube, finds);
        return EXIT_SUCCESS;
    }
    Json *result = json_new_object();
    json_put(result, "targets", finds_as_json(cube, finds));
    return print_result(cube, result);
}

static int find_targets(const Cube *cube, const void *options)
{
    int64_t count = *(const int64_t *)options;
    ph_spectra *targets = ph_atdca(cube->image, count ? count : min64(DEFAULT_TARGETS, cube->bands.count));
    int status = targets && save_all(cube, targets) ? report(cube, targets) : EXIT_FAILURE;
    ph_spectra_free(targets);
    return status;
}

static int run(const Arguments *arguments)
{
    int64_t count = 0;
    return option_count(arguments, COUNT, &count)
               ? analyse_cube(arguments, (Analysis){find_targets, .gives_spectra = true}, &count)
               : EXIT_USAGE;
}

const Command atdca_command = {
    .name = "atdca",
    .summary = "Finds the pixels of a hyperspectral cube whose spectra are the most distinct.",
    .notes = "-o is optional, and takes the targets' spectra as CSV. The preview shows the abundances.",
    .example = "phorus atdca cube.hdr --targets 12 -o targets.csv --plot targets.svg --classes classes.tif",
    .operands = {"CUBE"},
    .takes = TAKES_OPTIONAL_OUTPUT | TAKES_SAVING | TAKES_LOADING,
    .options =
        {
            [COUNT] = {"targets", "N", "how many to find; 30 by default"},
            PLOT_OPTION,
            [CLASSES] = {"classes", "FILE",
                         "write each pixel's target, from 1, by orthogonal subspace projection"},
            [ABUNDANCES] = {"abundances", "FILE", "write each target's unconstrained abundance"},
            BAND_OPTIONS,
        },
    .run = run,
};
