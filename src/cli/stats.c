#include "cli/figures.h"
#include "cli/files.h"
#include "cli/preview.h"

static int measure(const Arguments *arguments, const Files *files)
{
    ph_image image = load_input(files, "in", arguments->operands.items[0]);
    if (ph_failed(image) || !preview_check(files->preview) || !preview_save(image, files->preview))
        return EXIT_FAILURE;
    return print_figures(image, arguments->values[OPTION_JSON], NULL);
}

static int run(const Arguments *arguments)
{
    Files files;
    int status =
        files_read(arguments, (const char *[]){"in", NULL}, &files) ? measure(arguments, &files) : EXIT_USAGE;
    files_free(&files);
    return status;
}

const Command stats_command = {
    .name = "stats",
    .summary = "Prints an image's size, and each band's valid pixels, minimum, maximum, mean and sum.",
    .example = "phorus stats scene.tif --json",
    .operands = {"IN"},
    .takes = TAKES_LOADING,
    .run = run,
};
