#include "core/routines/common.h"

/* Pixel (x, y) of the result is the source's at (column + y * column_step, row + x * row_step). */
typedef struct {
    int column, column_step, row, row_step; /* the steps are 1 or -1 */
} Transposition;
