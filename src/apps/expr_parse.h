/* From an expression's text to its terms, in the order in which they are evaluated. */
#ifndef APPS_EXPR_PARSE_H
#define APPS_EXPR_PARSE_H

#include "expr_functions.h"

typedef struct {
    Token token;
    const Function *function; /* NULL for a name or a number */
    size_t count;             /* of its arguments, which are the latest values */
} Term;

/* The caller frees the terms. NULL if the formula has an error. */
Term *expr_parse(Formula *formula, size_t *count);

#endif
