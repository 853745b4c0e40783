#include "cli/preview.h"
#include "cli/result.h"

#include <math.h>
#include <string.h>

/* Returns their names, ending with NULL, or NULL for wrong usage. Input i is operand i + 1. */
static char **read_names(const Arguments *arguments)
{
    const Words *operands = &arguments->operands;
    for (int64_t i = 1; i < operands->count; i++) {
        const char *equals = strchr(operands->items[i], '=');
        if (!equals || equals == operands->items[i] || !equals[1]) {
            usage_error(arguments->command,
                        "\"%s\" must be NAME=FILE, and the expression one argument, in quotes",
                        operands->items[i]);
            return NULL;
        }
    }
    char **names = NEW(char *, operands->count);
    for (int64_t i = 1; i < operands->count; i++)
        names[i - 1] = string_format("%.*s", (int)strcspn(operands->items[i], "="), operands->items[i]);
    return names;
}

/* No handle to an input is left, so that none is kept in memory. */
static ph_image evaluate(const Files *files, const char *const *names)
{
    const Words *operands = &files->arguments->operands;
    ph_scope scope = ph_scope_begin();
    ph_image *images = NEW(ph_image, operands->count);
    int64_t count = 0;
    for (bool ok = true; ok && names[count]; count++) {
        images[count] = load_input(files, names[count], strchr(operands->items[count + 1], '=') + 1);
        ok = !ph_failed(images[count]);
    }
    ph_image result = ph_expr(operands->items[0], names, images, (size_t)count);
    free(images);
    return ph_scope_return(scope, result);
}

/* With as few digits as give it back exactly. */
static void print_number(double value, char end)
{
    char text[32] = "nan";
    for (int digits = 15; !isnan(value) && digits <= 17 && strtod(text, NULL) != value; digits++)
        snprintf(text, sizeof text, "%.*g", digits, value);
    printf("%s%c", text, end);
}

static int print_as_json(const Files *files, const double *values, int64_t count)
{
    Json *result = json_new_object();
    Json *list = json_new_array();
    for (int64_t b = 0; b < count; b++)
        json_push(list, json_new_number(values[b]));
    if (count == 1)
        json_put(result, "value", json_new_number(*values));
    json_put(result, "values", list);
    if (files->output)
        json_put(result, "output", json_new_text(files->output));
    return print_json(result);
}

static int deliver_numbers(const Files *files, ph_image numbers)
{
    const char *const *options = files->arguments->values;
    ph_image stored = ph_cast(numbers, files->type);
    int64_t count = ph_bands(numbers);
    double *values = NEW(double, count);
    bool ok = preview_check(files->preview) &&
              !ph_to_memory(ph_cast(options[OPTION_TYPE] ? stored : numbers, PH_F64), values,
                            (size_t)count * sizeof *values) &&
              preview_save(stored, files->preview) &&
              !(files->output && ph_save_with(stored, files->output, &files->saving));
    int status = !ok                    ? EXIT_FAILURE
                 : options[OPTION_JSON] ? print_as_json(files, values, count)
                                        : EXIT_SUCCESS;
    for (int64_t b = 0; ok && !options[OPTION_JSON] && b < count; b++)
        print_number(values[b], b + 1 < count ? ' ' : '\n');
    free(values);
    return status;
}

static int calculate(const Files *files, const char *const *names)
{
    ph_image value = evaluate(files, names);
    if (ph_failed(value))
        return EXIT_FAILURE;
    if (ph_width(value) == 1 && ph_height(value) == 1)
        return deliver_numbers(files, value);
    if (!files->output && !files->preview && !files->arguments->values[OPTION_JSON]) {
        usage_error(files->arguments->command, "the result is an image, and -o OUT is missing");
        return EXIT_USAGE;
    }
    if (ph_type_of(value) == files->type) /* a cast would forget its bounds, which can spare saving a pass */
        return deliver(files, value);
    ph_image result = ph_cast(value, files->type);
    ph_free(value);
    return deliver(files, result);
}

static int run(const Arguments *arguments)
{
    char **names = read_names(arguments);
    if (!names)
        return EXIT_USAGE;
    Files files;
    int status = files_read(arguments, (const char *const *)names, &files)
                     ? calculate(&files, (const char *const *)names)
                     : EXIT_USAGE;
    files_free(&files);
    for (char **name = names; *name; name++)
        free(*name);
    free(names);
    return status;
}

const Command calc_command = {
    .name = "calc",
    .summary = "Computes a formula over images, and writes the result, or prints it if it is a number.",
    .notes =
        "EXPR has C's operators, ** for a power, a[3] for a band from 1, pi, inf and nodata. Its functions\n"
        "include the usual maths, min(a, b), clamp(a, low, high), u8(a), is_valid(a), fill_nodata(a, by),\n"
        "gauss(a, sigma), sobel(a), median(a, size), erode(a, size), dilate(a, size), components(a),\n"
        "rotate(a, degrees), scale(a, factor), stack(a, b), mean(a), sum(a) and percentile(a, percent).\n"
        "The manual's page on expressions lists them all.",
    .example = "phorus calc 'gauss(a[2], 2) > mean(a[2])' a=scene.tif -o bright.tif --type u8",
    .operands = {"EXPR"},
    .more_operands = "[NAME=FILE]...",
    .formula_first = true,
    .takes = TAKES_OUTPUT | TAKES_TYPE | TAKES_SAVING | TAKES_LOADING,
    .run = run,
};
