#include "cli/files.h"
#include "cli/preview.h"

#include <math.h>
#include <string.h>

enum { METHOD, POLARITY, ORIENTATIONS, SCALES, FLOOR, BAND, MASK, ORIENTATION_OUT, SCALE_OUT };
enum { IMAGES = 3 };

typedef ARRAY(ph_line_scale) Scales;

static bool read_scales(const Arguments *arguments, Scales *scales)
{
    const char *text = arguments->values[SCALES];
    char *copy = string_copy(text);
    bool ok = true;
    /* Cut at the x first: to strtod, 0x3 is one number. */
    for (char *rest = copy, *item = NULL; ok && (item = strsep(&rest, ","));) {
        char *along = strsep(&item, "xX");
        char *ends[2] = {NULL, NULL};
        ph_line_scale scale = {strtod(along, &ends[0]), item ? strtod(item, &ends[1]) : NAN};
        ok = item && ends[0] != along && ends[1] != item && !ends[0][strspn(ends[0], " ")] &&
             !ends[1][strspn(ends[1], " ")];
        if (!ok)
            usage_error(arguments->command, "--scales is \"%s\", but must be pairs of sigmas such as 3x1,5x2",
                        text);
        else if (!(scale.along > 0 && scale.across > 0))
            ok = usage_error(arguments->command, "--scales has %gx%g, but each sigma must be above 0",
                             scale.along, scale.across);
        ARRAY_PUSH(*scales, scale);
    }
    free(copy);
    return ok;
}

static bool read_options(const Arguments *arguments, ph_lines_options *options, Scales *scales, int64_t *band)
{
    int method = PH_LINES_CONV2D;
    int polarity = PH_POLARITY_BOTH;
    bool ok = option_choice(arguments, METHOD, &method) && option_choice(arguments, POLARITY, &polarity) &&
              option_count(arguments, ORIENTATIONS, &options->orientations) &&
              read_scales(arguments, scales) && option_positive(arguments, FLOOR, &options->floor) &&
              option_count(arguments, BAND, band);
    options->method = (ph_lines_method)method;
    options->polarity = (ph_polarity)polarity;
    options->scales = scales->items;
    options->scale_count = (size_t)scales->count;
    return ok;
}

/* All are checked before any is computed, and computed before any is written. */
static bool save_all(const Files *files, const ph_image images[IMAGES], const char *const paths[IMAGES])
{
    ph_image together[IMAGES];
    size_t count = 0;
    for (int i = 0; i < IMAGES; i++) {
        if (paths[i] && ph_check_save(images[i], paths[i], &files->saving))
            return false;
        if (paths[i])
            together[count++] = images[i];
    }
    bool ok = preview_check(files->preview) && !ph_compute(together, count) &&
              preview_save(images[0], files->preview);
    for (int i = IMAGES - 1; ok && i >= 0; i--) /* OUT last, so that it shows that all went well */
        ok = !paths[i] || !ph_save_with(images[i], paths[i], &files->saving);
    return ok;
}

static int report(const Arguments *arguments, ph_image response)
{
    if (ph_count_valid(response) == 0)
        fputs("phorus: warning: every result is nodata, which spreads by three times the largest sigma\n",
              stderr);
    if (!arguments->values[OPTION_JSON])
        return EXIT_SUCCESS;
    Json *result = json_new_object();
    json_put(result, "width", json_new_integer(ph_width(response)));
    json_put(result, "height", json_new_integer(ph_height(response)));
    json_put(result, "valid", json_new_integer((int64_t)ph_count_valid(response)));
    json_put(result, "max", json_new_number(ph_maximum(response)));
    json_put(result, "mean", json_new_number(ph_mean(response)));
    json_put(result, "output", json_new_text(arguments->operands.items[1]));
    return print_json(result);
}

static int detect(const Arguments *arguments, const Files *files, ph_lines_options options, int64_t band)
{
    const char *const *values = arguments->values;
    const char *const paths[] = {arguments->operands.items[1], values[ORIENTATION_OUT], values[SCALE_OUT],
                                 files->preview};
    if (!outputs_differ(arguments, paths, IMAGES + 1))
        return EXIT_USAGE;
    ph_image image = load_band(files, "in", arguments->operands.items[0], band);
    if (!ph_failed(image) && values[MASK])
        options.mask = ph_band(ph_load_with(values[MASK], &files->window), 0);
    if (ph_failed(image) || (values[MASK] && ph_failed(options.mask)))
        return EXIT_FAILURE;
    ph_image images[IMAGES] = {{0}};
    options.orientation = values[ORIENTATION_OUT] ? &images[1] : NULL;
    options.scale = values[SCALE_OUT] ? &images[2] : NULL;
    images[0] = ph_lines_with(image, &options);
    if (options.orientation)
        images[1] = ph_mul(images[1], 180 / PH_PI);
    if (options.scale)
        images[2] = ph_add(images[2], 1);
    return save_all(files, images, paths) ? report(arguments, images[0]) : EXIT_FAILURE;
}

static int run(const Arguments *arguments)
{
    ph_lines_options options = {.size = sizeof options};
    Scales scales = {0};
    int64_t band = 1;
    Files files;
    bool ok = files_read(arguments, (const char *[]){"in", NULL}, &files) &&
              read_options(arguments, &options, &scales, &band);
    int status = ok ? detect(arguments, &files, options, band) : EXIT_USAGE;
    files_free(&files);
    ARRAY_FREE(scales);
    return status;
}

const Command lines_command = {
    .name = "lines",
    .summary = "Finds lines, such as vessels, roads or worms, and writes their contrast as an f32 image.",
    .example = "phorus lines retina.jpg vessels.tif --band 2 --polarity dark --preview vessels.png",
    .operands = {"IN", "OUT"},
    .takes = TAKES_SAVING | TAKES_LOADING,
    .options =
        {
            [METHOD] = {"method", "conv2d|convrot", "rotate the filters (the default), or the image"},
            [POLARITY] = {"polarity", "both|dark|bright", "which lines to find; both by default"},
            [ORIENTATIONS] = {"orientations", "N",
                              "directions to try; 36 by default, and 12 is often as good"},
            [SCALES] = {"scales", "UxV,...",
                        "sigmas along and across; by default 3x1,3x2,5x1,5x2,5x3,7x1,7x2,7x3"},
            [FLOOR] = {"floor", "F",
                       "least brightness to divide by, as a share of the peak; 0.01 by default"},
            [BAND] = {"band", "B", "band of IN, from 1; the first by default"},
            [MASK] = {"mask", "FILE", "results are nodata where this image is 0"},
            [ORIENTATION_OUT] = {"orientation-out", "FILE",
                                 "write the winning direction, in degrees from +x towards +y"},
            [SCALE_OUT] = {"scale-out", "FILE", "write the winning scale's position in the list, from 1"},
        },
    .run = run,
};
