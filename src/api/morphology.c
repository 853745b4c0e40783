/* phorus/morphology.h */
#include "api/call.h"
#include "api/promotion.h"
#include "api/window.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <phorus/morphology.h>

/* Over valid pixels alone, nodata is first replaced by the value that never wins. */
static Value extremum_of_valid(Op op, const Value *value, const Window *window)
{
    ph_type type = value->pixels->shape.type;
    double loser = op == OP_ERODE ? INFINITY : -INFINITY;
    Window filled = *window;
    filled.border_value = isnan(window->border_value) ? loser : window->border_value;
    Window for_mask;
    Node *mask = window_mask(value, window, &for_mask);
    Node *pixels = record_pixel(OP_SELECT, mask, value->pixels, record_number(type, loser));
    return value_masked(window_apply(op, pixels, &filled), window_apply(OP_DILATE, mask, &for_mask));
}

/* Only a real image can tell each window how many of its pixels are valid. */
static Value rank_of_valid(const Value *value, Window window)
{
    ph_type type = value->pixels->shape.type;
    Value bounded = *value;
    if (!type_is_real(type) && window.border == PH_BORDER_CONSTANT && !isnan(window.border_value))
        bounded.bounds = bounds_with(value, window.border_value);
    window.skips_nodata = true;
    Value ranked = {.pixels = window_apply(OP_RANK, value_as_real(value, real_type_of(&bounded)), &window)};
    if (type_is_real(type))
        return ranked;
    return (Value){.pixels = record_cast(ranked.pixels, type), .valid = value_validity(&ranked)};
}

static Value choose_in_window(Op op, const Value *input, Window window, bool skip_nodata)
{
    Value value = window.heights ? (Value){.pixels = value_as_real(input, real_type_of(input))} : *input;
    bool real = type_is_real(value.pixels->shape.type);
    bool nodata = window_may_meet_nodata(&value, &window);
    window.reflected = op == OP_DILATE;
    Value result = {0};
    if (nodata && skip_nodata) {
        result = op == OP_RANK ? rank_of_valid(&value, window) : extremum_of_valid(op, &value, &window);
    } else {
        result.pixels = window_apply(op, value.pixels, &window);
        if (nodata && !real) {
            Window for_mask;
            Node *mask = window_mask(&value, &window, &for_mask);
            result.valid = window_apply(OP_ERODE, mask, &for_mask);
        }
    }
    if (!real)
        result.bounds =
            window.border == PH_BORDER_CONSTANT ? bounds_with(&value, window.border_value) : value.bounds;
    return result;
}

/* Twice the distance from the middle of a side of `length` pixels, which keeps the ellipse in whole numbers.
 */
static int64_t from_middle(int64_t at, int64_t length)
{
    int64_t twice = llabs(2 * at - (length - 1));
    return twice == 1 ? 0 : twice; /* an even side has two middle pixels */
}

static uint8_t *draw_element(ph_element element, int64_t width, int64_t height)
{
    uint8_t *mask = NEW(uint8_t, width * height);
    for (int64_t y = 0; y < height; y++)
        for (int64_t x = 0; x < width; x++) {
            int64_t across = from_middle(x, width) * (height - 1);
            int64_t down = from_middle(y, height) * (width - 1);
            int64_t edge = (width - 1) * (height - 1);
            mask[y * width + x] = element == PH_ELEMENT_CROSS ? x == width / 2 || y == height / 2
                                                              : across * across + down * down <= edge * edge;
        }
    return mask;
}

static bool check_members(const Window *window, ph_type real_type)
{
    double limit = real_type == PH_F32 ? FLT_MAX : DBL_MAX;
    bool any = !window->mask && !window->heights;
    for (int64_t i = 0; (window->mask || window->heights) && i < window->width * window->height; i++) {
        if (window->mask && !window->mask[i])
            continue;
        any = true;
        if (window->heights && !call_check(fabs(window->heights[i]) <= limit,
                                           "height %" PRId64 " of the element is %g", i, window->heights[i]))
            return false;
    }
    return call_check(any, "the element is empty: its mask is all 0");
}

/* `then` is a second step, or OP_COPY. */
static ph_image morphology(const char *name, Op op, Op then, ph_image image, int64_t size, double percent,
                           const ph_window_options *given)
{
    call_begin(name);
    const Value *value = call_operand(image);
    ph_window_options options = {0};
    if (!value || !call_options(&options, sizeof options, given))
        return call_failure();
    Window window = {.width = size,
                     .height = options.height ? options.height : size,
                     .border = options.border,
                     .border_value = options.border_value,
                     .mask = options.mask,
                     .heights = options.heights,
                     .percent = percent};
    bool drawn = !options.mask && options.element != PH_ELEMENT_BOX;
    if (!call_check((unsigned)options.element <= PH_ELEMENT_CROSS, "%d is not a kind of element",
                    (int)options.element) ||
        !call_check(percent >= 0 && percent <= 100, "the percent is %g, but must be from 0 to 100",
                    percent) ||
        !call_check(op != OP_RANK || !options.heights, "a median or a rank takes no heights") ||
        !window_check(&window, op != OP_RANK && !drawn && !options.mask && !options.heights))
        return call_failure();
    if (!window.heights && !type_is_real(value->pixels->shape.type))
        window.border_value = rint(window.border_value);
    uint8_t *drawing = drawn ? draw_element(options.element, window.width, window.height) : NULL;
    window.mask = drawn ? drawing : window.mask;
    Value result = {0};
    if (check_members(&window, real_type_of(value))) {
        result = choose_in_window(op, value, window, options.skip_nodata);
        if (then != OP_COPY)
            result = choose_in_window(then, &result, window, options.skip_nodata);
        result.metadata = value->metadata;
        result.metadata.original_values = value->metadata.original_values && !window.heights;
    }
    free(drawing);
    return call_has_failed() ? call_failure() : call_result(result);
}

ph_image ph_erode_with(ph_image image, int64_t size, const ph_window_options *options)
{
    return morphology("ph_erode", OP_ERODE, OP_COPY, image, size, 0, options);
}

ph_image ph_erode(ph_image image, int64_t size)
{
    return ph_erode_with(image, size, NULL);
}

ph_image ph_dilate_with(ph_image image, int64_t size, const ph_window_options *options)
{
    return morphology("ph_dilate", OP_DILATE, OP_COPY, image, size, 0, options);
}

ph_image ph_dilate(ph_image image, int64_t size)
{
    return ph_dilate_with(image, size, NULL);
}

ph_image ph_opening_with(ph_image image, int64_t size, const ph_window_options *options)
{
    return morphology("ph_opening", OP_ERODE, OP_DILATE, image, size, 0, options);
}

ph_image ph_opening(ph_image image, int64_t size)
{
    return ph_opening_with(image, size, NULL);
}

ph_image ph_closing_with(ph_image image, int64_t size, const ph_window_options *options)
{
    return morphology("ph_closing", OP_DILATE, OP_ERODE, image, size, 0, options);
}

ph_image ph_closing(ph_image image, int64_t size)
{
    return ph_closing_with(image, size, NULL);
}

ph_image ph_rank_filter_with(ph_image image, int64_t size, double percent, const ph_window_options *options)
{
    return morphology("ph_rank_filter", OP_RANK, OP_COPY, image, size, percent, options);
}

ph_image ph_rank_filter(ph_image image, int64_t size, double percent)
{
    return ph_rank_filter_with(image, size, percent, NULL);
}

ph_image ph_median_filter_with(ph_image image, int64_t size, const ph_window_options *options)
{
    return morphology("ph_median_filter", OP_RANK, OP_COPY, image, size, 50, options);
}

ph_image ph_median_filter(ph_image image, int64_t size)
{
    return ph_median_filter_with(image, size, NULL);
}
