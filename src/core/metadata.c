#include "core/metadata.h"

#include <math.h>
#include <string.h>

Georeference *georeference_new(const double *transform, const char *crs)
{
    if (!transform && !crs)
        return NULL;
    Georeference *place = NEW(Georeference, 1);
    *place = (Georeference){.references = 1, .has_transform = transform != NULL, .crs = string_copy(crs)};
    if (transform)
        memcpy(place->transform, transform, sizeof place->transform);
    return place;
}

void georeference_add_point(Georeference **place, ControlPoint point)
{
    if (!*place) {
        *place = NEW(Georeference, 1);
        (*place)->references = 1;
    }
    ARRAY_PUSH((*place)->points, point);
}

static Georeference *warp_points(const Georeference *source, const Affine *to_source)
{
    Georeference *place = georeference_new(NULL, source->crs);
    Affine to_result = affine_inverse(to_source);
    const double *m = to_result.m;
    for (int64_t i = 0; i < source->points.count; i++) {
        ControlPoint point = source->points.items[i];
        double x = point.column - 0.5;
        double y = point.row - 0.5;
        point.column = m[0] * x + m[1] * y + m[2] + 0.5;
        point.row = m[3] * x + m[4] * y + m[5] + 0.5;
        georeference_add_point(&place, point);
    }
    return place;
}

Georeference *georeference_warp(const Georeference *source, const Affine *to_source)
{
    if (!source || !source->has_transform)
        return source ? warp_points(source, to_source) : NULL;
    /* A geotransform counts from the corner of the first pixel, and a warp from its centre. */
    const double *m = to_source->m;
    double corner_x = m[2] + 0.5 * (1 - m[0] - m[1]);
    double corner_y = m[5] + 0.5 * (1 - m[3] - m[4]);
    double result[6];
    for (int row = 0; row < 6; row += 3) {
        const double *t = &source->transform[row];
        result[row] = t[0] + t[1] * corner_x + t[2] * corner_y;
        result[row + 1] = t[1] * m[0] + t[2] * m[3];
        result[row + 2] = t[1] * m[1] + t[2] * m[4];
    }
    return georeference_new(result, source->crs);
}

bool georeference_aligned(const Georeference *a, const Georeference *b, Shape grid)
{
    if (!a->has_transform || !b->has_transform)
        return true;
    const double *s = a->transform;
    const double *t = b->transform;
    double pixel = fmin(hypot(s[1], s[4]), hypot(s[2], s[5]));
    for (int corner = 0; corner < 4; corner++) {
        double x = corner % 2 ? (double)grid.width : 0;
        double y = corner / 2 ? (double)grid.height : 0;
        if (hypot(s[0] - t[0] + x * (s[1] - t[1]) + y * (s[2] - t[2]),
                  s[3] - t[3] + x * (s[4] - t[4]) + y * (s[5] - t[5])) > 0.01 * pixel)
            return false;
    }
    return true;
}

BandTable *band_table_new(int64_t count)
{
    BandTable *table = memory_zeroed(1, sizeof(BandTable) + (size_t)count * sizeof(BandInfo));
    table->references = 1;
    table->count = count;
    for (int64_t b = 0; b < count; b++)
        table->band[b] = (BandInfo){.wavelength = NAN, .scale = 1};
    return table;
}

BandTable *band_table_pick(const BandTable *table, int64_t band)
{
    if (!table)
        return NULL;
    BandTable *picked = band_table_new(1);
    picked->stored_type = table->stored_type;
    picked->wavelength_units = string_copy(table->wavelength_units);
    picked->band[0] = table->band[band];
    picked->band[0].name = string_copy(table->band[band].name);
    picked->band[0].colour = 0; /* red alone is a grey picture */
    return picked;
}

Metadata metadata_share(Metadata metadata)
{
    if (metadata.place)
        metadata.place->references++;
    if (metadata.bands)
        metadata.bands->references++;
    return metadata;
}

void metadata_release(Metadata metadata)
{
    if (metadata.place && --metadata.place->references == 0) {
        ARRAY_FREE(metadata.place->points);
        free(metadata.place->crs);
        free(metadata.place);
    }
    if (metadata.bands && --metadata.bands->references == 0) {
        for (int64_t b = 0; b < metadata.bands->count; b++)
            free(metadata.bands->band[b].name);
        free(metadata.bands->wavelength_units);
        free(metadata.bands->palette);
        free(metadata.bands);
    }
}
