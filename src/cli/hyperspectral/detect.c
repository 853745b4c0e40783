#include "cli/hyperspectral/given_spectra.h"
#include "cli/hyperspectral/outputs.h"
#include "cli/hyperspectral/report.h"
#include "cli/preview.h"

enum { RX, SPECTRAL_ANGLE, MATCHED_FILTER, ACE };

static char *const method_names[] = {"rx", "sam", "mf", "ace"};

static ph_image scores_of(const Cube *cube, int method, const ph_spectra *targets)
{
    if (!targets)
        return named(ph_rx(cube->image), method_names[RX]);
    return method == SPECTRAL_ANGLE   ? ph_mul(ph_spectral_angle(cube->image, targets), 180 / PH_PI)
           : method == MATCHED_FILTER ? ph_matched_filter(cube->image, targets)
                                      : ph_ace(cube->image, targets);
}

static int report(const Cube *cube, int method, Finds finds)
{
    if (!wants_json(cube)) {
        print_finds(cube, finds);
        return EXIT_SUCCESS;
    }
    Json *result = json_new_object();
    json_put(result, "method", json_new_text(method_names[method]));
    json_put(result, "best", finds_as_json(cube, finds));
    return print_result(cube, result);
}

/* RX has no targets. */
static int score(const Cube *cube, const SpectraRequest *request, const ph_spectra *targets)
{
    bool angles = request->method == SPECTRAL_ANGLE;
    Images images = {0};
    ph_image *scores = &images.of[OPTION_OUTPUT];
    *scores = scores_of(cube, request->method, targets);
    if (ph_failed(*scores) || (targets && !angles && !compare_scales(cube, targets, request->scale)) ||
        !save_images(cube, &images) || !preview_save(angles ? ph_neg(*scores) : *scores, cube->files.preview))
        return EXIT_FAILURE;
    ph_position *best = NEW(ph_position, ph_bands(*scores));
    Finds finds = {ph_bands(*scores), best, targets ? targets->names : &method_names[RX], NULL,
                   angles ? "least degrees" : "highest score"};
    int status = (angles ? ph_argmin_per_band : ph_argmax_per_band)(*scores, best)
                     ? EXIT_FAILURE
                     : report(cube, request->method, finds);
    free(best);
    return status;
}

static int detect(const Cube *cube, const void *options)
{
    const SpectraRequest *request = options;
    ph_spectra *targets = request->method == RX ? NULL : load_given_spectra(cube, request->scale);
    int status = targets || request->method == RX ? score(cube, request, targets) : EXIT_FAILURE;
    ph_spectra_free(targets);
    return status;
}

static bool check_targets(const Arguments *arguments, int method)
{
    const char *const *values = arguments->values;
    if (method != RX)
        return option_required(arguments, SPECTRA, "--spectra SPECTRA.csv");
    return !(values[SPECTRA] || values[COLUMNS] || values[SCALE]) ||
           usage_error(arguments->command,
                       "rx finds anomalies, and takes no --spectra, --columns or --scale");
}

static int run(const Arguments *arguments)
{
    SpectraRequest request = {.method = arguments->values[SPECTRA] ? ACE : RX};
    bool ok = spectra_request_read(arguments, &request) && check_targets(arguments, request.method) &&
              option_required(arguments, OPTION_OUTPUT, "-o OUT");
    return ok ? analyse_cube(arguments, (Analysis){.run = detect}, &request) : EXIT_USAGE;
}

const Command detect_command = {
    .name = "detect",
    .summary = "Scores each pixel of a cube as an anomaly, or as a match for your spectra.",
    .notes = "rx is the squared Mahalanobis distance from the cube's mean. The others give a band for each "
             "spectrum:\n"
             "sam is the spectral angle in degrees, mf the matched filter, and ace the adaptive coherence "
             "estimator.",
    .example = "phorus detect cube.hdr --spectra target.csv --method ace -o scores.tif --preview scores.png",
    .operands = {"CUBE"},
    .takes = TAKES_OUTPUT | TAKES_SAVING | TAKES_LOADING,
    .options =
        {
            SPECTRA_OPTIONS,
            [METHOD] = {"method", "rx|sam|mf|ace", "by default ace with --spectra, and else rx"},
            BAND_OPTIONS,
        },
    .run = run,
};
