/* The operations that graph nodes and stage instructions perform, and their parameters. */
#ifndef CORE_OPS_H
#define CORE_OPS_H

#include "core/region.h"
#include "core/types.h"

#include <phorus/geometry.h>

typedef enum {
#define PIXEL_OP(id, name, operands, rule, for_integers, for_reals) id,
#include "core/pixel_ops.def"
#define MATHS_OP(id, function, operands) id,
#include "core/maths_ops.def"
    OP_POW,
    OP_HYPOT,
    OP_SELECT, /* a u8 condition and two branches */
    OP_CAST,

    OP_CONSTANT, /* a Scalar for each band */
    OP_GENERATE, /* a Generator; its input, a constant, is not read */
    OP_CONVOLVE, /* a Filter */
    OP_ERODE,    /* this and the next four take an Element */
    OP_DILATE,
    OP_WINDOW_SUM,
    OP_WINDOW_VARIANCE, /* f64 alone */
    OP_RANK,
    OP_FFT_CONVOLVE, /* a Filter */
    OP_WARP,         /* a Warp */
    OP_SUMMARY,      /* count, sum and extremes of reals, or of integers of up to 32 bits and any mask */

    /* Only in graphs. */
    OP_STORED,
    OP_FILE,
    OP_BAND,      /* the band's number */
    OP_STATISTIC, /* one figure of a summary */
    OP_ROUTINE,   /* one result of a routine */

    /* Only in stages. */
    OP_LOAD,
    OP_EXTEND, /* an image continued beyond its edges by a Border, for filters to read */
    OP_STORE,
    OP_INPUT,  /* of a routine: a Reach */
    OP_OUTPUT, /* of a routine: a Yield */
    OP_COUNT
} Op;

/* How the types of a pixel operation's operands give the type that it works in. */
typedef enum {
    RULE_SUM,
    RULE_DIFFERENCE,
    RULE_PRODUCT,
    RULE_REAL,
    RULE_COMMON,
    RULE_NEGATION,
    RULE_MAGNITUDE,
    RULE_SIGN,
    RULE_REMAINDER,
    RULE_BITS,
    RULE_LEFT_SHIFT,
    RULE_RIGHT_SHIFT,
    RULE_TEST /* the result is u8 */
} TypeRule;

typedef struct {
    const char *name;
    int operands;
    TypeRule rule;
    const char *for_integers, *for_reals;
} OpInfo;

extern const OpInfo op_table[OP_COUNT];

static inline bool op_is_pixel(Op op)
{
    return op <= OP_CAST;
}

/* Whether its last bits differ between back ends and instruction sets. */
static inline bool op_is_approximate(Op op)
{
    return op >= OP_CBRT && op <= OP_POW;
}

/* Whether it reads a window of an OP_EXTEND. */
static inline bool op_is_window(Op op)
{
    return op >= OP_CONVOLVE && op <= OP_RANK;
}

/* Parameters are hashed and compared as bytes, so these structs have no padding. */
typedef struct {
    int64_t mode; /* a ph_border */
    Scalar value;
} Border;

static inline Border border_of(ph_border mode, ph_type type, double value)
{
    return (Border){mode, scalar_from(type, mode == PH_BORDER_CONSTANT ? value : 0)};
}

typedef enum { GENERATE_X, GENERATE_Y, GENERATE_NOISE, GENERATE_POINT } Generated;

/* Values that follow from coordinates: i32 columns or rows, uniform f32 noise, or a u8 1 at one sample. */
typedef struct {
    int64_t kind; /* a Generated */
    uint64_t seed;
    int64_t x, y, band;
} Generator;

/* A correlation: result(x, y) is the sum of tap(i, j) * image(x - left + i, y - top + j).
 * The taps follow the struct, row by row, in the image's type. */
typedef struct {
    Border border;
    int32_t width, height, left, top;
    int32_t fft_margin;  /* 0 for the direct method */
    int16_t symmetric;   /* unchanged by a half turn, so that its spectrum is real */
    int16_t nonnegative; /* then the FFT's noise must not make a tile with no negative pixel negative */
} Filter;

static inline const void *filter_taps(const Filter *filter)
{
    return filter + 1;
}

static inline int32_t filter_radius_x(const Filter *filter)
{
    return (int32_t)max64(filter->left, filter->width - 1 - filter->left);
}

static inline int32_t filter_radius_y(const Filter *filter)
{
    return (int32_t)max64(filter->top, filter->height - 1 - filter->top);
}

typedef struct {
    int32_t x, y;  /* from the window's corner */
    Scalar height; /* is added to the pixel */
} Member;

/* Some pixels of a window, which is a Filter with no taps. The members follow the struct, in row order.
 * NaN among them gives NaN, and a minimum, maximum or rank is never -0. */
typedef struct {
    Filter filter;
    int32_t count;
    int16_t has_heights;  /* only to erode or dilate a real image */
    int16_t skips_nodata; /* only for a rank or a variance: NaN is left out */
    double percent;       /* of a rank */
} Element;

static inline const Member *element_members(const Element *element)
{
    return (const Member *)(element + 1);
}

/* 3 or 5 if the rank is the median of a whole square of that side, which has a network; otherwise 0. */
int element_median_side(const Element *element);

/* The FFT works on square tiles, two side by side in one complex transform. A tile gives
 * fft_step x fft_step results, on a grid that starts at the image's corner. */
enum { FFT_SIZE = 128 };

static inline int64_t fft_step(int64_t margin)
{
    return FFT_SIZE - 2 * margin;
}

/* The FFT's error is a share of the largest value in a pair of tiles, so a pair is convolved directly if
 * that value could overflow, or if it dwarfs more than a few of the values that are not zero. */
#define FFT_LARGEST_VALUE 1e30F
#define FFT_DWARFED_BELOW 0x1p-16F
enum { FFT_DWARFED_ONE_IN = 256 };

typedef struct {
    Border border;
    Affine to_source;
    int64_t interpolation; /* PH_NEAREST, or PH_BILINEAR, which gives f32 from u8, u16 and i16 */
} Warp;

static inline bool warp_copies_rows(const Warp *warp)
{
    return warp->interpolation == PH_NEAREST && warp->to_source.m[1] == 0 &&
           affine_moves_whole_pixels(&warp->to_source);
}

#endif
