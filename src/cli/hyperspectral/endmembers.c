/* phorus amee, vca and hysime. */
#include "cli/hyperspectral/outputs.h"
#include "cli/hyperspectral/report.h"
#include "cli/preview.h"

#include <inttypes.h>

static const double degrees = 180 / PH_PI;

static void explain_count(FILE *file, int64_t count)
{
    fprintf(file,
            "HySime finds %" PRId64
            " dimension%s in which the signal exceeds the noise. That is often more than "
            "the number of materials.\n",
            count, count == 1 ? "" : "s");
}

/* `count` is the user's, or 0. Returns 0 on failure. */
static int64_t count_to_seek(const Cube *cube, int64_t count)
{
    if (count)
        return count;
    count = ph_hysime(cube->image);
    if (count < 0 ||
        (count == 0 && !CUBE_FAIL(cube, "HySime finds no signal above the noise; give --endmembers")))
        return 0;
    explain_count(stderr, count);
    fputs("Seeking that many endmembers; --endmembers chooses another number.\n", stderr);
    return count;
}

static bool save_all(const Cube *cube, const ph_spectra *endmembers, Images *images, const char *title)
{
    const char *const *values = cube->arguments->values;
    if (values[ABUNDANCES] || values[RESIDUAL] || values[OPTION_PREVIEW])
        images->of[ABUNDANCES] = unmixed(cube, endmembers, PH_UNMIX_FULLY_CONSTRAINED, images);
    return save_images(cube, images) && preview_abundances(cube, images->of[ABUNDANCES]) &&
           plot_spectra(cube, endmembers, title) && save_spectra(cube, endmembers, OPTION_OUTPUT);
}

static int report(const Cube *cube, const ph_spectra *endmembers, int64_t sought, const char *score)
{
    if (endmembers->count < sought)
        fprintf(stderr,
                "phorus: warning: found only %" PRId64 " of the %" PRId64 " endmembers that were sought\n",
                endmembers->count, sought);
    Finds finds = {endmembers->count, endmembers->positions, endmembers->names, endmembers->values, score};
    if (!wants_json(cube)) {
        print_finds(cube, finds);
        return EXIT_SUCCESS;
    }
    Json *result = json_new_object();
    json_put(result, "endmembers", finds_as_json(cube, finds));
    if (!cube->arguments->values[COUNT])
        json_put(result, "hysime", json_new_integer(sought));
    return print_result(cube, result);
}

static int by_amee(const Cube *cube, const void *given)
{
    ph_amee_options options = *(const ph_amee_options *)given;
    Images images = {0};
    options.mei = cube->arguments->values[MEI] ? &images.of[MEI] : NULL;
    options.count = count_to_seek(cube, options.count);
    ph_spectra *endmembers = options.count ? ph_amee_with(cube->image, &options) : NULL;
    if (!endmembers)
        return EXIT_FAILURE;
    if (options.mei)
        images.of[MEI] = named(ph_mul(images.of[MEI], degrees), "mei_degrees");
    for (int64_t i = 0; i < endmembers->count; i++)
        endmembers->positions[i].value *= degrees;
    int status = save_all(cube, endmembers, &images, "AMEE endmembers of")
                     ? report(cube, endmembers, options.count, "MEI in degrees")
                     : EXIT_FAILURE;
    ph_spectra_free(endmembers);
    return status;
}

static int by_vca(const Cube *cube, const void *given)
{
    int64_t count = count_to_seek(cube, *(const int64_t *)given);
    ph_spectra *endmembers = count ? ph_vca(cube->image, count) : NULL;
    int status = endmembers && save_all(cube, endmembers, &(Images){0}, "VCA endmembers of")
                     ? report(cube, endmembers, count, NULL)
                     : EXIT_FAILURE;
    ph_spectra_free(endmembers);
    return status;
}

static int count_dimensions(const Cube *cube, const void *unused)
{
    (void)unused;
    int64_t count = ph_hysime(cube->image);
    if (count < 0 || !preview_save(cube->image, cube->files.preview))
        return EXIT_FAILURE;
    if (!wants_json(cube)) {
        explain_count(stdout, count);
        return EXIT_SUCCESS;
    }
    Json *result = json_new_object();
    json_put(result, "hysime", json_new_integer(count));
    return print_result(cube, result);
}

static bool read_angle(const Arguments *arguments, ph_amee_options *options)
{
    const char *text = arguments->values[ANGLE];
    char *end = NULL;
    if (!text)
        return true;
    double angle = strtod(text, &end);
    options->use_angle = true;
    options->angle = angle * PH_PI / 180;
    return (end != text && !*end && angle >= 0 && angle <= 180) ||
           wrong_value(arguments, ANGLE, "from 0 to 180 degrees");
}

/* The printed positions alone are seldom what is wanted of a long run. */
static bool check_for_output(const Arguments *arguments)
{
    return arguments->values[OPTION_JSON] || option_required(arguments, OPTION_OUTPUT, "-o SPECTRA.csv");
}

static int run_amee(const Arguments *arguments)
{
    ph_amee_options options = {.size = sizeof options};
    bool ok = option_count(arguments, COUNT, &options.count) &&
              option_count(arguments, RADIUS, &options.radius) &&
              option_count(arguments, ITERATIONS, &options.iterations) &&
              option_positive(arguments, SHARE, &options.share) &&
              (options.share <= 1 || wrong_value(arguments, SHARE, "at most 1")) &&
              read_angle(arguments, &options) && check_for_output(arguments);
    return ok ? analyse_cube(arguments, (Analysis){by_amee, .gives_spectra = true}, &options) : EXIT_USAGE;
}

static int run_vca(const Arguments *arguments)
{
    int64_t count = 0;
    bool ok = option_count(arguments, COUNT, &count) && check_for_output(arguments);
    return ok ? analyse_cube(arguments, (Analysis){by_vca, .gives_spectra = true}, &count) : EXIT_USAGE;
}

static int run_hysime(const Arguments *arguments)
{
    return analyse_cube(arguments, (Analysis){.run = count_dimensions}, NULL);
}

#define ENDMEMBER_OPTIONS                                                                        \
    [COUNT] = {"endmembers", "P", "how many to seek; by default HySime estimates that"},         \
    [ABUNDANCES] = {"abundances", "FILE", "write each endmember's fully constrained abundance"}, \
    PLOT_OPTION, RESIDUAL_OPTION, BAND_OPTIONS

static const char notes[] =
    "OUT is a CSV of the endmembers, in the cube's units. The preview shows the abundances.";

const Command amee_command = {
    .name = "amee",
    .summary = "Finds the pure materials of a hyperspectral cube by morphology.",
    .notes = notes,
    .example =
        "phorus amee cube.hdr --endmembers 4 -o spectra.csv --abundances shares.tif --plot spectra.svg",
    .operands = {"CUBE"},
    .takes = TAKES_OUTPUT | TAKES_SAVING | TAKES_LOADING,
    .options =
        {
            ENDMEMBER_OPTIONS,
            [RADIUS] = {"radius", "R", "of the square window; 1 by default, for 3 x 3"},
            [ITERATIONS] = {"iterations", "N", "of the morphology; 5 by default"},
            [SHARE] = {"share", "S", "of the pixels, by falling MEI, that are candidates; 0.3 by default"},
            [ANGLE] = {"angle", "DEGREES",
                       "average the candidates this near a seed; 5.73 by default, 0 for none"},
            [MEI] = {"mei", "FILE", "write the morphological eccentricity index, in degrees"},
        },
    .run = run_amee,
};

const Command vca_command = {
    .name = "vca",
    .summary = "Finds the pure materials of a hyperspectral cube by vertex component analysis.",
    .notes = notes,
    .example = "phorus vca cube.hdr --endmembers 12 -o minerals.csv --preview minerals.png",
    .operands = {"CUBE"},
    .takes = TAKES_OUTPUT | TAKES_SAVING | TAKES_LOADING,
    .options = {ENDMEMBER_OPTIONS},
    .run = run_vca,
};

const Command hysime_command = {
    .name = "hysime",
    .summary = "Counts the dimensions of a hyperspectral cube in which the signal exceeds the noise.",
    .example = "phorus hysime cube.hdr --bands 3-103,114-147",
    .operands = {"CUBE"},
    .takes = TAKES_LOADING | TAKES_NO_PREVIEW,
    .options = {BAND_OPTIONS},
    .run = run_hysime,
};
