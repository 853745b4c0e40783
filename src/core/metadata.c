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

/* Maps a position that counts from the corner of the first pixel. Returns the divisor. */
static double project_corner(const double m[9], double *column, double *row)
{
    double x = *column - 0.5;
    double y = *row - 0.5;
    double w = m[6] * x + m[7] * y + m[8];
    *column = (m[0] * x + m[1] * y + m[2]) / w + 0.5;
    *row = (m[3] * x + m[4] * y + m[5]) / w + 0.5;
    return w;
}

/* A singular matrix leaves no point, and neither does the far side of the horizon. `side` is the sign that
 * the divisor has on the near side. */
static Georeference *move_points(const Georeference *source, const double m[9], double side)
{
    Georeference *place = georeference_new(NULL, source->crs);
    double inverse[9];
    for (int i = 0; i < 9; i++) {
        int row = i % 3 + 1;
        int column = i / 3 + 1;
        inverse[i] = m[row % 3 * 3 + column % 3] * m[(row + 1) % 3 * 3 + (column + 1) % 3] -
                     m[row % 3 * 3 + (column + 1) % 3] * m[(row + 1) % 3 * 3 + column % 3];
    }
    double determinant = m[0] * inverse[0] + m[1] * inverse[3] + m[2] * inverse[6];
    for (int64_t i = 0; i < source->points.count; i++) {
        ControlPoint point = source->points.items[i];
        double w = project_corner(inverse, &point.column, &point.row);
        if (w * determinant * side > 0 && isfinite(point.column + point.row))
            georeference_add_point(&place, point);
    }
    return place;
}

Georeference *georeference_project(const Georeference *source, const double to_source[9], Shape result)
{
    enum { STEPS = 8 }; /* a grid of points, since readers fit polynomials or splines to them */
    if (!source)
        return NULL;
    double centre[] = {(double)result.width / 2, (double)result.height / 2};
    double side = project_corner(to_source, &centre[0], &centre[1]) < 0 ? -1 : 1;
    if (!source->has_transform)
        return move_points(source, to_source, side);
    Georeference *place = georeference_new(NULL, source->crs);
    const double *t = source->transform;
    for (int down = 0; down <= STEPS; down++)
        for (int across = 0; across <= STEPS; across++) {
            double column = (double)result.width * across / STEPS;
            double row = (double)result.height * down / STEPS;
            double x = column;
            double y = row;
            if (project_corner(to_source, &x, &y) * side > 0 && isfinite(x + y))
                georeference_add_point(&place, (ControlPoint){column, row, t[0] + t[1] * x + t[2] * y,
                                                              t[3] + t[4] * x + t[5] * y, 0});
        }
    return place;
}

Georeference *georeference_warp(const Georeference *source, const Affine *to_source)
{
    const double *m = to_source->m;
    if (!source || !source->has_transform)
        return source ? move_points(source, (double[]){m[0], m[1], m[2], m[3], m[4], m[5], 0, 0, 1}, 1)
                      : NULL;
    /* A geotransform counts from the corner of the first pixel, and a warp from its centre. */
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
