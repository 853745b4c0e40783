/* Where the minimum or the maximum lies: see core/routines/search.h. */
#include "api/call.h"
#include "api/tally.h"
#include "core/routines/search.h"
#include "core/sample_keys.h"

typedef struct {
    uint64_t key;
    int64_t index; /* of the pixel, in row order; -1 if there is none */
} Extreme;

static bool comes_before(Extreme a, Extreme b)
{
    return a.index >= 0 && (b.index < 0 || a.key < b.key || (a.key == b.key && a.index < b.index));
}

/* Appends 32 bits to each band's key. */
static bool search_pass(const Value *value, const Search *search, Extreme *extremes)
{
    Shape shape = value->pixels->shape;
    Launch launch = {.name = "search.extreme",
                     .parameter_bytes = (int64_t)sizeof *search + search->upper_half_known * shape.bands * 4};
    Yield words = {divide_up(shape.height, search->rows_per_word), 1, shape.bands, PH_U64, COMBINE_MIN, 0};
    View view;
    if (!tally_read(record_tally(launch, value, words, search), &view))
        return false;
    for (int64_t band = 0; band < shape.bands; band++) {
        Extreme best = {0, -1};
        for (int64_t column = 0; column < words.width; column++) {
            uint64_t word = ((const uint64_t *)view_row(&view, band, 0))[column];
            Extreme found = {word >> 32, column * search->rows_per_word * shape.width + (uint32_t)word};
            best = word != UINT64_MAX && comes_before(found, best) ? found : best;
        }
        extremes[band] = (Extreme){extremes[band].key << 32 | best.key, best.index};
    }
    return true;
}

static bool find_extremes(const Value *value, bool largest, Extreme *extremes)
{
    Shape shape = value->pixels->shape;
    Search *search = memory_zeroed(1, sizeof *search + (size_t)shape.bands * sizeof(unsigned));
    *search = (Search){largest, (int)(MAX_SIDE / shape.width), type_size(shape.type) == 8 ? 32 : 0, false};
    bool ok = search_pass(value, search, extremes);
    if (ok && search->shift) {
        search->shift = 0;
        search->upper_half_known = true;
        for (int64_t band = 0; band < shape.bands; band++)
            ((unsigned *)(search + 1))[band] = (unsigned)extremes[band].key;
        ok = search_pass(value, search, extremes);
    }
    free(search);
    return ok;
}

static ph_position position_of(Extreme extreme, int64_t band, Shape shape, bool largest)
{
    uint64_t key = extreme.key ^ (largest ? UINT64_MAX >> (64 - 8 * type_size(shape.type)) : 0);
    if (extreme.index < 0)
        return (ph_position){-1, -1, -1, NAN};
    return (ph_position){extreme.index % shape.width, extreme.index / shape.width, band,
                         key_to_double(key, shape.type, key_form(shape.type))};
}

static int locate(const char *name, ph_image image, bool largest, bool per_band, ph_position *positions)
{
    call_begin(name);
    const Value *value = call_operand(image);
    if (!value || !call_check(positions, "the place for the result is NULL"))
        return call_status();
    Shape shape = value->pixels->shape;
    Extreme *extremes = NEW(Extreme, shape.bands);
    bool ok = find_extremes(value, largest, extremes);
    for (int64_t band = 0, best = 0; ok && band < shape.bands; band++) {
        best = per_band || comes_before(extremes[band], extremes[best]) ? band : best;
        positions[per_band ? band : 0] = position_of(extremes[best], best, shape, largest);
    }
    free(extremes);
    return call_status();
}

int ph_argmin(ph_image image, ph_position *position)
{
    return locate(__func__, image, false, false, position);
}

int ph_argmax(ph_image image, ph_position *position)
{
    return locate(__func__, image, true, false, position);
}

int ph_argmin_per_band(ph_image image, ph_position *positions)
{
    return locate(__func__, image, false, true, positions);
}

int ph_argmax_per_band(ph_image image, ph_position *positions)
{
    return locate(__func__, image, true, true, positions);
}
