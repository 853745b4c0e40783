/* ph_cloud. The codes of the box are computed once and stored; the cover, the mask and the overlay all come
 * from them. */
#include "overlay.h"
#include "rules.h"

#include <math.h>

/* What most pixels exceed only if they are not reflectances, or lie outside only if they are not kelvin. */
static const double brightest_reflectance = 2;
static const double kelvin[] = {150, 400};

/* By day, the air alone reflects ten times as much. */
static const double darkest_reflectance = 0.002;

enum { CODE_UNSCALED = FLAG_UNSCALED | PH_CLASS_CLOUD, CODE_BLACK = FLAG_UNSCALED | PH_CLASS_CLEAR };

static ph_image flag_unscaled(ph_image codes, const ph_image bands[ROLES], ph_cloud_profile profile)
{
    ph_image largest = bands[RED];
    for (Role role = BLUE; role < TEMPERATURE; role++)
        largest = role != RED && profile_uses(profile, role) ? ph_max(largest, bands[role]) : largest;
    ph_image wrong = ph_gt(largest, brightest_reflectance);
    if (profile == PH_CLOUD_THERMAL)
        wrong =
            ph_or(wrong, ph_or(ph_lt(bands[TEMPERATURE], kelvin[0]), ph_gt(bands[TEMPERATURE], kelvin[1])));
    return ph_select(wrong, CODE_UNSCALED, ph_select(ph_lt(largest, darkest_reflectance), CODE_BLACK, codes));
}

/* No handle to a band is left, so that none is kept. */
static ph_image codes_of(const Grid *grid, const ph_cloud_options *options, Overlay *overlay)
{
    ph_scope scope = ph_scope_begin();
    ph_image bands[ROLES] = {{0}};
    ph_image valid = grid_read(grid, bands);
    if (ph_failed(valid))
        return ph_scope_return(scope, valid);
    if (options->overlay)
        overlay_note_bands(overlay, bands);
    ph_image codes = apply_rules(bands, options);
    if (!grid->product->scaled_by_metadata)
        codes = flag_unscaled(codes, bands, options->profile);
    return ph_scope_return(scope, ph_fill_nodata(ph_mask(codes, valid), NO_DATA));
}

void cover_set_shares(ph_cloud_cover *cover)
{
    cover->cloud_cover = cover->valid ? (double)cover->cloud / (double)cover->valid : NAN;
    cover->ambiguous_cover = cover->valid ? (double)cover->ambiguous / (double)cover->valid : NAN;
}

/* Cleaned codes have no flags, so the count of cold cloud stays as it was. */
static bool count_codes(ph_image codes, const char *path, ph_cloud_cover *cover)
{
    uint64_t counts[2 * FLAG_COLD];
    ph_bins bins = {LENGTH(counts), -0.5, 2 * FLAG_COLD - 0.5};
    if (ph_to_memory(ph_histogram(codes, bins), counts, sizeof counts))
        return false;
    int64_t *const classes[] = {&cover->clear, &cover->cloud, &cover->ambiguous, &cover->snow};
    cover->valid = cover->clear = cover->cloud = cover->ambiguous = cover->snow = 0;
    for (int code = 0; code < LENGTH(counts); code++) {
        *classes[code % LENGTH(classes)] += (int64_t)counts[code];
        cover->valid += (int64_t)counts[code];
    }
    cover->cold_cloud += (int64_t)counts[FLAG_COLD | PH_CLASS_CLOUD];
    if (2 * (int64_t)counts[CODE_BLACK] > cover->valid)
        return REFUSE(
            "%s is black: most of its reflectances are below %g in every band; it is a night scene, or "
            "the offset or quantification does not fit it (reflectances from 0 to 1 need neither)",
            path, darkest_reflectance);
    return 2 * (int64_t)counts[CODE_UNSCALED] <= cover->valid ||
           REFUSE("%s holds unscaled numbers: most of its pixels are no reflectances from 0 to 1, or no "
                  "temperatures in kelvin; give what to divide them by (--quantification)",
                  path);
}

static ph_image placed_like(ph_image image, ph_image model)
{
    double transform[6];
    if (ph_failed(model))
        return model;
    return ph_georeference(image, ph_geotransform(model, transform) ? transform : NULL, ph_crs(model));
}

/* Gives the mask and the overlay. */
static bool mask_product(const Product *product, const ph_cloud_options *options, ph_image results[2])
{
    Grid grid;
    if (!product_is_spared(product, options->outputs) || !grid_choose(product, options, &grid))
        return false;
    ph_cloud_cover cover = {.box = grid.in_fine};
    ph_pixel_box shown = {0, 0, grid.model->width, grid.model->height};
    shown = options->crop && grid.box.width ? grid.box : shown;
    ph_image codes = ph_constant(shown.width, shown.height, 1, PH_U8, NO_DATA);
    ph_image all_codes = codes;
    Overlay overlay = overlay_begin(&grid, shown);
    if (grid.box.width) {
        codes = codes_of(&grid, options, &overlay);
        if (ph_compute((ph_image[]){codes, overlay.mosaic}, overlay.has_mosaic ? 2 : 1) ||
            !overlay_shrink_mosaic(&overlay) || !count_codes(codes, product->path, &cover))
            return false;
        if (wants_cleaning(options)) {
            ph_image raw = codes;
            codes = clean_up(raw, options);
            ph_free(raw);
            if (ph_compute(&codes, 1) || !count_codes(codes, product->path, &cover))
                return false;
        }
        ph_pixel_box place = {grid.box.x - shown.x, grid.box.y - shown.y, grid.box.width, grid.box.height};
        all_codes = padded(codes, place, shown.width, shown.height, NO_DATA);
    }
    results[0] = placed_like(mask_of_codes(all_codes), grid_zeros(&grid, shown));
    if (ph_failed(results[0]) ||
        (options->overlay && ph_failed(results[1] = overlay_finish(&overlay, codes))))
        return false;
    cover_set_shares(&cover);
    ph_write_report(options->cover, &cover, sizeof cover);
    return true;
}

ph_image ph_cloud_with(const char *product, const ph_cloud_options *options)
{
    ph_cloud_options chosen;
    Product opened = {0};
    ph_image anchor = ph_integer(0); /* ph_assign puts the overlay in this one's scope, the caller's */
    ph_image results[2] = {{0}};
    if (ph_failed(anchor))
        return anchor;
    ph_scope scope = ph_scope_begin();
    if (!read_cloud_options(options, &chosen) || !product_open(product, &chosen, &opened) ||
        !mask_product(&opened, &chosen, results))
        results[0] = results[1] = ph_fail("ph_cloud", "%s", last_cause());
    if (chosen.overlay) {
        *chosen.overlay = anchor;
        ph_assign(chosen.overlay, results[1]);
    }
    ph_image mask = ph_scope_return(scope, results[0]);
    ph_free(anchor);
    product_close(&opened);
    return mask;
}

ph_image ph_cloud(const char *product)
{
    return ph_cloud_with(product, NULL);
}
