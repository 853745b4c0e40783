#include "cli/result.h"

#include "cli/figures.h"
#include "cli/preview.h"

int deliver(const Files *files, ph_image result)
{
    bool json = files->arguments->values[OPTION_JSON];
    if (ph_failed(result) || !preview_check(files->preview) ||
        (files->output && ph_save_with(result, files->output, &files->saving)))
        return EXIT_FAILURE;
    /* A result may be too large to keep, and its file is cheaper to read than it is to compute again. */
    if (files->output && (json || files->preview)) {
        ph_free(result);
        result = ph_load(files->output);
    }
    int status = ph_failed(result) || !preview_save(result, files->preview) ? EXIT_FAILURE
                 : json ? print_figures(result, true, files->output)
                        : EXIT_SUCCESS;
    ph_free(result);
    return status;
}
