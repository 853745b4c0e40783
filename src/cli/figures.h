/* Figures about an image, as commands print them. */
#ifndef CLI_FIGURES_H
#define CLI_FIGURES_H

#include "cli/command.h"

/* As a table or as JSON, which names the `output` unless that is NULL. Returns the exit status. */
int print_figures(ph_image image, bool json, const char *output);

Json *pixel_box_as_json(ph_pixel_box box);

#endif
