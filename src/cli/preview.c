#include "cli/preview.h"

ph_image preview_of(ph_image image)
{
    ph_scope scope = ph_scope_begin();
    /* The mean distance from the mean is little moved by a few extreme pixels, such as a bright rim. */
    ph_image mean = ph_reduce(image, PH_MEAN);
    ph_image reach = ph_mul(ph_reduce(ph_abs(ph_sub(image, mean)), PH_MEAN), 4.0);
    ph_image black = ph_max(ph_reduce(image, PH_MINIMUM), ph_sub(mean, reach));
    ph_image white = ph_min(ph_reduce(image, PH_MAXIMUM), ph_add(mean, reach));
    ph_image grey = ph_mul(ph_posdiv(ph_sub(image, black), ph_sub(white, black)), 255.0);
    ph_image picture = ph_cast(ph_fill_nodata(grey, 0), PH_U8);
    /* With a place, a PNG would come with a second file. */
    return ph_scope_return(scope, ph_georeference(ph_fill_nodata(picture, 0), NULL, NULL));
}
