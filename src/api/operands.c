#include "api/operands.h"

#include "api/call.h"
#include "io/raster.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool sizes_agree(const Node *a, const Node *b)
{
    Shape x = a->shape;
    Shape y = b->shape;
    return call_check(a->uniform || b->uniform || (x.width == y.width && x.height == y.height),
                      "the operands differ in size: %" PRId64 " x %" PRId64 " and %" PRId64 " x %" PRId64,
                      x.width, x.height, y.width, y.height) &&
           call_check(x.bands == y.bands || x.bands == 1 || y.bands == 1,
                      "the operands differ in bands: %" PRId64 " and %" PRId64, x.bands, y.bands);
}

static bool places_agree(const Georeference *a, const Georeference *b, Shape grid)
{
    static const char advice[] = "resample one, or override its place with ph_georeference";
    return !a || !b || a == b ||
           (call_check(crs_equivalent(a->crs, b->crs), "the operands have different coordinate systems; %s",
                       advice) &&
            call_check(georeference_aligned(a, b, grid),
                       "the operands are georeferenced to different places; %s", advice));
}

static int detail_of(const Georeference *place)
{
    return place ? 4 * place->has_transform + 2 * (place->points.count > 0) + (place->crs != NULL) : 0;
}

static bool bands_conflict(const BandTable *a, const BandTable *b)
{
    for (int64_t i = 0; a != b && i < a->count; i++) {
        const BandInfo *x = &a->band[i];
        const BandInfo *y = &b->band[i];
        if ((x->name && y->name && strcmp(x->name, y->name) != 0) ||
            islessgreater(x->wavelength, y->wavelength))
            return true;
    }
    return false;
}

bool operands_agree(const Value *const *operands, int count, int first_named, Metadata *metadata)
{
    int64_t bands = 1;
    *metadata = (Metadata){0};
    for (int i = 0; i < count; i++) {
        const Value *operand = operands[i];
        for (int earlier = 0; earlier < i; earlier++)
            if (!sizes_agree(operands[earlier]->pixels, operand->pixels) ||
                !places_agree(operands[earlier]->metadata.place, operand->metadata.place,
                              operand->pixels->shape))
                return false;
        bands = max64(bands, operand->pixels->shape.bands);
        if (detail_of(operand->metadata.place) > detail_of(metadata->place))
            metadata->place = operand->metadata.place;
    }
    for (int i = first_named; i < count; i++) {
        BandTable *table = operands[i]->metadata.bands;
        if (!table || table->count != bands)
            continue;
        if (metadata->bands && bands_conflict(metadata->bands, table)) { /* red less blue is neither */
            metadata->bands = NULL;
            break;
        }
        metadata->bands = metadata->bands ? metadata->bands : table;
    }
    return true;
}

bool operand_joins(Value *model, const Value *value)
{
    Value one_band = {.pixels = record_band(value->pixels, 0), .metadata = {.place = value->metadata.place}};
    if (!model->pixels) {
        *model = one_band;
        return true;
    }
    Metadata agreed;
    if (!operands_agree((const Value *[]){model, &one_band}, 2, 0, &agreed))
        return false;
    *model = (Value){.pixels = model->pixels->uniform ? one_band.pixels : model->pixels, .metadata = agreed};
    return true;
}

Node *operand_as(const Value *value, ph_type type)
{
    return type_is_real(type) ? value_as_real(value, type) : record_cast(value->pixels, type);
}

bool check_band(const Value *value, int64_t band)
{
    int64_t bands = value->pixels->shape.bands;
    return call_check(band >= 0 && band < bands,
                      "there is no band %" PRId64 ": the image has bands 0 to %" PRId64, band, bands - 1);
}
