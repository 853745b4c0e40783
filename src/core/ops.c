#include "core/ops.h"

#include "core/pixel_maths.h"

const OpInfo op_table[OP_COUNT] = {
#define PIXEL_OP(id, name, operands, rule, for_integers, for_reals) \
    [id] = {name, operands, rule, #for_integers, #for_reals},
#include "core/pixel_ops.def"
#define MATHS_OP(id, function, operands) \
    [id] = {#function, operands, RULE_REAL, NULL, (operands) == 1 ? #function "(a)" : #function "(a, b)"},
#include "core/maths_ops.def"
    [OP_POW] = {"pow", 2, RULE_REAL, NULL, "power(a, b)"},
    [OP_HYPOT] = {"hypot", 2, RULE_REAL, NULL, "hypotenuse(a, b)"},
    [OP_SELECT] = {"select", 3, RULE_COMMON, "a ? b : c", "a ? b : c"},
    [OP_CAST] = {"cast", 1, RULE_COMMON, "convert<Result>(a)", "convert<Result>(a)"},
    [OP_CONSTANT] = {.name = "constant"},
    [OP_CONVOLVE] = {.name = "convolve"},
    [OP_GENERATE] = {.name = "generate"},
    [OP_ERODE] = {.name = "erode"},
    [OP_DILATE] = {.name = "dilate"},
    [OP_WINDOW_SUM] = {.name = "window-sum"},
    [OP_WINDOW_VARIANCE] = {.name = "window-variance"},
    [OP_RANK] = {.name = "rank"},
    [OP_FFT_CONVOLVE] = {.name = "fft-convolve"},
    [OP_WARP] = {.name = "warp"},
    [OP_SUMMARY] = {.name = "reduce"},
    [OP_STORED] = {.name = "stored"},
    [OP_FILE] = {.name = "file"},
    [OP_BAND] = {.name = "band"},
    [OP_STATISTIC] = {.name = "statistic"},
    [OP_LOAD] = {.name = "load"},
    [OP_EXTEND] = {.name = "extend"},
    [OP_STORE] = {.name = "store"},
};

int element_median_side(const Element *element)
{
    int side = element->filter.width;
    bool square = (side == 3 || side == 5) && element->filter.height == side && element->count == side * side;
    bool middle = rank_position(element->percent, element->count) == element->count / 2;
    return square && middle && !element->skips_nodata ? side : 0;
}
