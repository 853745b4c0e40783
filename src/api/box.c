/* phorus/filter.h: the sum, the mean and the deviation of a rectangle. */
#include "api/call.h"
#include "api/combine.h"
#include "api/promotion.h"
#include "api/window.h"

#include <math.h>
#include <phorus/filter.h>

typedef enum { BOX_SUM, BOX_MEAN, BOX_DEVIATION } BoxFigure;

static double area_of(const Window *window)
{
    return (double)(window->width * window->height);
}

static Value real_value(const Value *value, ph_type type)
{
    return (Value){.pixels = value_as_real(value, type)};
}

/* Integers are added in the type that the total needs. Masks play no part. */
static Value sum_over(const Value *value, const Window *window)
{
    if (type_is_real(value->pixels->shape.type))
        return (Value){.pixels = window_apply(OP_WINDOW_SUM, value->pixels, window)};
    Value terms = {.pixels = value->pixels, .bounds = bounds_of(value)};
    if (window->border == PH_BORDER_CONSTANT && !isnan(window->border_value))
        terms.bounds = bounds_hull(terms.bounds, (Bounds){window->border_value, window->border_value, true});
    Value area = number_value(PH_I64, area_of(window));
    Promotion total = promote(RULE_PRODUCT, &terms, &area);
    bool fits_u16 = total.type == PH_I32 && total.bounds.lowest >= 0 && total.bounds.highest <= UINT16_MAX;
    Node *sum =
        window_apply(OP_WINDOW_SUM, record_cast(value->pixels, fits_u16 ? PH_U16 : total.type), window);
    return (Value){.pixels = record_cast(sum, total.type), .bounds = total.bounds};
}

/* The pixels that count, with 0 in place of the others, and how many of them each window has. */
typedef struct {
    Value terms, count;
    Window window;
    Node *valid; /* of the results; may be NULL */
    bool renormalises;
} Population;

static Population population_of(const Value *value, const Window *window, bool skip_nodata)
{
    Population population = {.terms = {.pixels = value->pixels, .bounds = value->bounds},
                             .count = number_value(PH_I64, area_of(window)),
                             .window = *window};
    bool real = type_is_real(value->pixels->shape.type);
    if (!window_may_meet_nodata(value, window) || (real && !skip_nodata))
        return population;
    Window for_mask;
    Node *mask = window_mask(value, window, &for_mask);
    population.window.border_value = isnan(window->border_value) ? 0 : window->border_value;
    population.renormalises = skip_nodata;
    if (!skip_nodata) {
        population.valid = window_apply(OP_ERODE, mask, &for_mask);
        return population;
    }
    population.terms.pixels = value_filled(value, 0);
    if (!real)
        population.terms.bounds = bounds_with(value, 0);
    Value present = {.pixels = record_pixel(OP_NE, mask, record_number(PH_U8, 0), NULL),
                     .bounds = {0, 1, true}};
    population.count = sum_over(&present, &for_mask);
    return population;
}

/* A mean of 64-bit integers is found in f64, where their sum cannot wrap. */
static Value mean_of(const Population *population)
{
    const Value *terms = &population->terms;
    Value addends = type_size(terms->pixels->shape.type) == 8 ? real_value(terms, PH_F64) : *terms;
    Value sum = sum_over(&addends, &population->window);
    return combine(OP_DIV, &sum, &population->count);
}

/* For values that f32 holds: their squares are exact in f64, which leaves 29 bits for the cancellation. */
static Node *variance_from_sums(const Population *population)
{
    const Window *window = &population->window;
    bool real = type_is_real(population->terms.pixels->shape.type);
    bool small = !real && type_size(population->terms.pixels->shape.type) <= 2 && area_of(window) <= 0x1p30;
    Value terms = small ? population->terms : real_value(&population->terms, PH_F64);
    Window of_squares = *window;
    of_squares.border_value *= window->border_value;
    Value sum = sum_over(&terms, window);
    Value squares = combine(OP_MUL, &terms, &terms);
    squares = sum_over(&squares, &of_squares);
    Node *count = value_as_real(&population->count, PH_F64);
    Node *total = value_as_real(&sum, PH_F64);
    Node *excess = record_pixel(OP_SUB, record_pixel(OP_MUL, value_as_real(&squares, PH_F64), count, NULL),
                                record_pixel(OP_MUL, total, total, NULL), NULL);
    return record_pixel(OP_DIV, record_pixel(OP_MAX, excess, record_number(PH_F64, 0), NULL),
                        record_pixel(OP_MUL, count, count, NULL), NULL);
}

static Node *line_mean(Node *image, const Window *line)
{
    return record_pixel(OP_DIV, window_apply(OP_WINDOW_SUM, image, line),
                        record_number(PH_F64, area_of(line)), NULL);
}

/* Nothing is wider than f64, so its variance is taken about the mean: that within the rows, plus that between
 * them. Where nodata is skipped the rows differ in weight, and the whole window is taken at once. */
static Node *variance_about_mean(Node *image, Window window, bool skip_nodata)
{
    window.skips_nodata = skip_nodata;
    if (skip_nodata)
        return window_apply(OP_WINDOW_VARIANCE, image, &window);
    Window row = window;
    Window column = window;
    row.height = column.width = 1;
    Node *between = window_apply(OP_WINDOW_VARIANCE, line_mean(image, &row), &column);
    column.border_value *= 0;
    return record_pixel(OP_ADD, line_mean(window_apply(OP_WINDOW_VARIANCE, image, &row), &column), between,
                        NULL);
}

static Value box_figure(BoxFigure figure, const Value *input, const Window *window, bool skip_nodata)
{
    ph_type type = real_type_of(input);
    skip_nodata = skip_nodata && window_may_meet_nodata(input, window);
    if (figure == BOX_DEVIATION && type == PH_F64) {
        Node *variance = variance_about_mean(value_as_real(input, type), *window, skip_nodata);
        return (Value){.pixels = record_pixel(OP_SQRT, variance, NULL, NULL)};
    }
    bool whole_border = window->border != PH_BORDER_CONSTANT || isnan(window->border_value) ||
                        type_holds(input->pixels->shape.type, window->border_value);
    Value value = whole_border ? *input : real_value(input, type);
    Population population = population_of(&value, window, skip_nodata);
    if (figure == BOX_SUM && !population.renormalises) {
        Value sum = sum_over(&population.terms, &population.window);
        sum.valid = population.valid;
        return sum;
    }
    Node *result = figure == BOX_DEVIATION
                       ? record_pixel(OP_SQRT, variance_from_sums(&population), NULL, NULL)
                       : mean_of(&population).pixels;
    if (figure == BOX_SUM)
        result = record_pixel(OP_MUL, result, record_number(result->shape.type, area_of(window)), NULL);
    return value_masked(record_cast(result, type), population.valid);
}

static ph_image box(const char *name, BoxFigure figure, ph_image image, int64_t width, int64_t height,
                    const ph_filter_options *given)
{
    call_begin(name);
    const Value *value = call_operand(image);
    ph_filter_options options = {0};
    if (!value || !call_options(&options, sizeof options, given))
        return call_failure();
    Window window = {
        .width = width, .height = height, .border = options.border, .border_value = options.border_value};
    bool at_once = figure == BOX_DEVIATION && options.skip_nodata && real_type_of(value) == PH_F64;
    if (!window_check(&window, !at_once) ||
        !call_check((unsigned)options.method <= PH_FILTER_DIRECT,
                    "a box is always added up directly: its method cannot be %d", (int)options.method))
        return call_failure();
    Value result = box_figure(figure, value, &window, options.skip_nodata);
    if (value_is_whole(value, options.border, options.border_value))
        result.free_of_nodata = result.pixels->serial;
    result.metadata = metadata_of_new_values(value->metadata);
    return call_result(result);
}

ph_image ph_box_sum_with(ph_image image, int64_t width, int64_t height, const ph_filter_options *options)
{
    return box("ph_box_sum", BOX_SUM, image, width, height, options);
}

ph_image ph_box_sum(ph_image image, int64_t size)
{
    return ph_box_sum_with(image, size, size, NULL);
}

ph_image ph_box_mean_with(ph_image image, int64_t width, int64_t height, const ph_filter_options *options)
{
    return box("ph_box_mean", BOX_MEAN, image, width, height, options);
}

ph_image ph_box_mean(ph_image image, int64_t size)
{
    return ph_box_mean_with(image, size, size, NULL);
}

ph_image ph_box_deviation_with(ph_image image, int64_t width, int64_t height,
                               const ph_filter_options *options)
{
    return box("ph_box_deviation", BOX_DEVIATION, image, width, height, options);
}

ph_image ph_box_deviation(ph_image image, int64_t size)
{
    return ph_box_deviation_with(image, size, size, NULL);
}
