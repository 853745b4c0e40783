/* Formulas over images, such as "gauss(a, 2) > mean(a) ? a : 0". */
#ifndef PHORUS_EXPR_H
#define PHORUS_EXPR_H

#include <phorus/types.h>

/* names[i] stands for images[i]. The language is that of `phorus calc`, so bands count from 1 and angles of
 * rotation are degrees. An error names the column at which it lies. */
PH_API ph_image ph_expr(const char *expression, const char *const *names, const ph_image *images,
                        size_t count);

#endif
