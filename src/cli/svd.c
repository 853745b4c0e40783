#include "cli/files.h"

#include <stdlib.h>

/* The options that name outputs come first. */
enum { VALUES, U, VT, SCORES, MEAN, OUTPUTS, COUNT = OUTPUTS, PCA, BAND, STRATEGY, PANEL_WIDTH };

static bool read_options(const Arguments *arguments, ph_svd_options *options, int64_t *band)
{
    const char *const *values = arguments->values;
    int strategy = PH_SVD_ADAPTIVE;
    bool ok = option_count(arguments, COUNT, &options->count) && option_count(arguments, BAND, band) &&
              option_count(arguments, PANEL_WIDTH, &options->panel_width) &&
              option_choice(arguments, STRATEGY, &strategy) && outputs_differ(arguments, values, OUTPUTS) &&
              (options->panel_width <= 64 || wrong_value(arguments, PANEL_WIDTH, "a number from 1 to 64")) &&
              (!values[U] || !values[SCORES] ||
               usage_error(arguments->command, "give --u or --scores, not both")) &&
              (!values[MEAN] || values[PCA] || usage_error(arguments->command, "--mean needs --pca"));
    options->strategy = (ph_svd_strategy)strategy;
    options->scale_u = values[SCORES] != NULL;
    return ok;
}

static double variance_of(double value, int64_t rows)
{
    return value / (double)rows * value;
}

static int print_as_json(const double *values, int64_t count, ph_image matrix, const ph_svd_options *options)
{
    const ph_svd_report *report = options->report;
    int64_t rows = ph_height(matrix);
    Json *result = json_new_object();
    Json *list = json_new_array();
    for (int64_t k = 0; k < count; k++)
        json_push(list, json_new_number(values[k]));
    json_put(result, "rows", json_new_integer(rows));
    json_put(result, "columns", json_new_integer(ph_width(matrix)));
    json_put(result, "singular_values", list);
    if (options->mean) {
        Json *variances = json_new_array();
        for (int64_t k = 0; k < count; k++)
            json_push(variances, json_new_number(variance_of(values[k], rows)));
        json_put(result, "variances", variances);
        json_put(result, "total_variance", json_new_number(variance_of(report->norm, rows)));
    }
    Json *effort = json_new_object();
    json_put(effort, "seconds", json_new_number(report->seconds));
    json_put(effort, "rank_seconds", json_new_number(report->rank_seconds));
    json_put(effort, "handovers", json_new_integer(report->handovers));
    json_put(effort, "last_ranks", json_new_integer(report->last_ranks));
    json_put(effort, "panel_width", json_new_integer(report->panel_width));
    json_put(effort, "device", json_new_text(report->on_gpu ? "gpu" : "cpu"));
    json_put(result, "bidiagonalisation", effort);
    return print_json(result);
}

static int print_values(const Arguments *arguments, ph_image row, ph_image matrix,
                        const ph_svd_options *options)
{
    int64_t count = ph_width(row);
    double *values = NEW(double, count);
    int status = ph_to_memory(row, values, (size_t)count * sizeof *values) ? EXIT_FAILURE : EXIT_SUCCESS;
    if (!status && arguments->values[OPTION_JSON])
        status = print_as_json(values, count, matrix, options);
    for (int64_t k = 0; !status && !arguments->values[OPTION_JSON] && k < count; k++)
        printf("%.17g\n", options->mean ? variance_of(values[k], ph_height(matrix)) : values[k]);
    free(values);
    return status;
}

static int decompose(const Files *files, ph_svd_options options, int64_t band)
{
    const Arguments *arguments = files->arguments;
    const char *const *paths = arguments->values;
    const char *input = arguments->operands.items[0];
    ph_image matrix = band ? load_band(files, "a", input, band) : load_input(files, "a", input);
    if (ph_failed(matrix))
        return EXIT_FAILURE;
    for (int k = 0; k < OUTPUTS; k++)
        if (paths[k] && ph_check_save(ph_constant(1, 1, 1, PH_F64, 0), paths[k], &files->saving))
            return EXIT_FAILURE;
    ph_image results[OUTPUTS] = {{0}};
    ph_svd_report report = {.size = sizeof report};
    options.report = &report;
    options.mean = paths[PCA] ? &results[MEAN] : NULL;
    ph_image *left = paths[U] ? &results[U] : paths[SCORES] ? &results[SCORES] : NULL;
    results[VALUES] = ph_svd_with(matrix, left, paths[VT] ? &results[VT] : NULL, &options);
    if (ph_failed(results[VALUES]))
        return EXIT_FAILURE;
    ph_image images[OUTPUTS];
    const char *saved[OUTPUTS];
    size_t count = 0;
    for (int k = 0; k < OUTPUTS; k++)
        if (paths[k]) {
            images[count] = results[k];
            saved[count++] = paths[k];
        }
    if (count && ph_save_all(images, saved, count, &files->saving))
        return EXIT_FAILURE;
    return print_values(arguments, results[VALUES], matrix, &options);
}

static int run(const Arguments *arguments)
{
    ph_svd_options options = {.size = sizeof options};
    int64_t band = 0;
    Files files;
    int status = EXIT_USAGE;
    if (files_read(arguments, (const char *[]){"a", NULL}, &files) &&
        read_options(arguments, &options, &band))
        status = decompose(&files, options, band);
    files_free(&files);
    return status;
}

const Command svd_command = {
    .name = "svd",
    .summary = "Prints a matrix's singular values, and writes its vectors or principal components.",
    .example = "phorus svd features.npy --pca --count 20 --vt components.npy --scores scores.npy",
    .notes = "A is a raster or a .npy file, and equals U diag(S) Vt. All results are f64.",
    .operands = {"A"},
    .takes = TAKES_SAVING | TAKES_LOADING | TAKES_NO_PREVIEW,
    .options =
        {
            [VALUES] = {"values", "FILE", "write S, as one row"},
            [U] = {"u", "FILE", "write U, with a column for each value"},
            [VT] = {"vt", "FILE", "write V transposed, with a row for each value"},
            [SCORES] = {"scores", "FILE", "write U diag(S): each row's coordinates along the rows of Vt"},
            [MEAN] = {"mean", "FILE", "with --pca, write the row of means"},
            [COUNT] = {"count", "K", "keep only the K largest values; all by default"},
            [PCA] = {"pca", NULL, "rows are samples: subtract their mean first, and print the variances"},
            [BAND] = {"band", "B", "which band is the matrix, from 1, if A has several"},
            [STRATEGY] = {"strategy", "adaptive|fixed",
                          "whether ranks drop out as the work shrinks; adaptive by default"},
            [PANEL_WIDTH] = {"panel-width", "N", "steps between updates of the matrix; tuned by default"},
        },
    .run = run,
};
