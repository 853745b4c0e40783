/* The functions and operators of expressions. */
#ifndef APPS_EXPR_FUNCTIONS_H
#define APPS_EXPR_FUNCTIONS_H

#include "expr_tokens.h"

/* Each argument is in `images`, and also in `numbers` if the function takes a number there. */
typedef struct {
    const ph_image *images;
    const double *numbers;
    size_t count;
    int variant;
} Call;

typedef struct {
    const char *name;
    const char *parameters; /* as the manual shows them */
    const char *kinds;      /* each an image, a number or a whole number; with +, the last may repeat */

    /* One of these is set. */
    ph_image (*unary)(ph_image);
    ph_image (*binary)(ph_image, ph_image);
    ph_image (*ternary)(ph_image, ph_image, ph_image);
    ph_image (*by_number)(ph_image, double);
    ph_image (*by_size)(ph_image, int64_t);
    ph_image (*general)(const Call *);
    int variant;
} Function;

/* An operator's name is its symbol. The list ends with no name. */
extern const Function expr_functions[];

#endif
