#include "api/window.h"

#include "api/call.h"

#include <inttypes.h>
#include <math.h>

/* A longer line is cheaper as two passes. */
enum { LONGEST_PLAIN_LINE = 13 };

typedef ARRAY(Member) Members;

bool window_check(const Window *window, bool separable)
{
    int64_t width = window->width;
    int64_t height = window->height;
    return call_border(window->border) &&
           call_check(min64(width, height) >= 1 && max64(width, height) <= MAX_WINDOW_SIDE,
                      "a window cannot be %" PRId64 " x %" PRId64 ": it has 1 to %d pixels a side", width,
                      height, MAX_WINDOW_SIDE) &&
           call_check(separable || width * height <= MAX_WINDOW_PIXELS,
                      "this window cannot be %" PRId64 " x %" PRId64 ": it has at most %d pixels", width,
                      height, MAX_WINDOW_PIXELS);
}

/* The members are offsets from the origin, and are freed. */
static Node *apply_members(Op op, Node *image, const Window *window, Members members)
{
    Range columns = {0, 1};
    Range rows = {0, 1};
    for (int64_t m = 0; m < members.count; m++) {
        columns = range_hull(columns, (Range){members.items[m].x, members.items[m].x + 1});
        rows = range_hull(rows, (Range){members.items[m].y, members.items[m].y + 1});
    }
    Element *element = memory_zeroed(1, sizeof *element + (size_t)members.count * sizeof(Member));
    *element =
        (Element){.filter = {.border = border_of(window->border, image->shape.type, window->border_value),
                             .width = (int32_t)range_length(columns),
                             .height = (int32_t)range_length(rows),
                             .left = (int32_t)-columns.begin,
                             .top = (int32_t)-rows.begin},
                  .count = (int32_t)members.count,
                  .has_heights = (int16_t)(window->heights != NULL),
                  .skips_nodata = window->skips_nodata,
                  .percent = window->percent};
    for (int64_t m = 0; m < members.count; m++)
        ((Member *)(element + 1))[m] =
            (Member){members.items[m].x + element->filter.left, members.items[m].y + element->filter.top,
                     members.items[m].height};
    Node *result = record_element(op, image, element);
    free(element);
    ARRAY_FREE(members);
    return result;
}

/* Offsets `step` apart along one axis, but that the last may be nearer. */
static Node *apply_comb(Op op, Node *image, const Window *window, bool down, int64_t first, int64_t last,
                        int64_t step)
{
    Members members = {0};
    for (int64_t at = first; at < last + step; at += step) {
        int32_t offset = (int32_t)min64(at, last);
        ARRAY_PUSH(members, (Member){.x = down ? 0 : offset, .y = down ? offset : 0});
    }
    return apply_members(op, image, window, members);
}

/* A long line is a comb over short centred ones. That needs the border of their results to equal their
 * results on the border, or at least, for a minimum or a maximum under a clamp, to add nothing from outside
 * the line. */
static Node *apply_line(Op op, Node *image, const Window *window, bool down)
{
    int64_t length = down ? window->height : window->width;
    int64_t first = window->reflected ? -((length - 1) / 2) : -(length / 2);
    int64_t last = first + length - 1;
    bool splits =
        window->border != PH_BORDER_CONSTANT && (window->border != PH_BORDER_CLAMP || op != OP_WINDOW_SUM);
    if (length == 1)
        return image;
    if (length <= LONGEST_PLAIN_LINE || !splits)
        return apply_comb(op, image, window, down, first, last, 1);
    int64_t radius = (int64_t)sqrt((double)length) / 2;
    int64_t step = 2 * radius + 1;
    /* The parts of a sum must not overlap, so what is left over is added. That is never a lone pixel. */
    int64_t rest = op != OP_WINDOW_SUM ? 0 : length % step == 1 ? step + 1 : length % step;
    Node *parts = apply_comb(op, image, window, down, -radius, radius, 1);
    Node *whole = apply_comb(op, parts, window, down, first + radius, last - rest - radius, step);
    if (!rest)
        return whole;
    return record_pixel(OP_ADD, whole, apply_comb(op, image, window, down, last - rest + 1, last, 1), NULL);
}

Node *window_apply(Op op, Node *image, const Window *window)
{
    if (op != OP_RANK && op != OP_WINDOW_VARIANCE && !window->mask && !window->heights) {
        Window second = *window; /* the rows beyond a constant border have been through the first pass too */
        second.border_value *= op == OP_WINDOW_SUM ? (double)window->width : 1;
        return apply_line(op, apply_line(op, image, window, false), &second, true);
    }
    Members members = {0};
    const int64_t count = window->width * window->height;
    const int64_t sign = window->reflected ? -1 : 1;
    for (int64_t step = 0; step < count; step++) {
        int64_t i = window->reflected ? count - 1 - step : step;
        double height = !window->heights ? 0 : op == OP_ERODE ? -window->heights[i] : window->heights[i];
        if (!window->mask || window->mask[i])
            ARRAY_PUSH(members, (Member){(int32_t)(sign * (i % window->width - window->width / 2)),
                                         (int32_t)(sign * (i / window->width - window->height / 2)),
                                         scalar_from(image->shape.type, height)});
    }
    return apply_members(op, image, window, members);
}

static bool border_is_nodata(const Window *window)
{
    return window->border == PH_BORDER_CONSTANT && isnan(window->border_value);
}

bool window_may_meet_nodata(const Value *value, const Window *window)
{
    return type_is_real(value->pixels->shape.type) || value->valid || border_is_nodata(window);
}

Node *window_mask(const Value *value, const Window *window, Window *for_mask)
{
    *for_mask = *window;
    for_mask->border_value = !border_is_nodata(window);
    for_mask->heights = NULL;
    Node *valid = or_all_valid(value_validity(value));
    Shape grid = value->pixels->shape;
    grid.bands = valid->shape.bands;
    return record_spread(valid, grid);
}
