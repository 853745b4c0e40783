/* Vegetation indices, as sequential code on the public API. */
#include <phorus/phorus.h>

static bool f32_holds(ph_type type)
{
    return type == PH_F32 || ph_type_size(type) <= 2;
}

static bool is_unsigned(ph_type type)
{
    return type == PH_U8 || type == PH_U16 || type == PH_U32 || type == PH_U64;
}

ph_image ph_ndvi(ph_image red, ph_image nir)
{
    if (ph_failed(red) || ph_failed(nir))
        return ph_add(red, nir);
    ph_scope scope = ph_scope_begin();
    ph_type real = f32_holds(ph_type_of(red)) && f32_holds(ph_type_of(nir)) ? PH_F32 : PH_F64;
    ph_image sum = ph_add(ph_cast(red, real), ph_cast(nir, real));
    if (ph_failed(sum))
        return ph_scope_return(scope, sum);
    ph_image index = ph_div(ph_sub(ph_cast(nir, real), ph_cast(red, real)), sum);
    /* Unsigned bands sum to 0 only in 0 / 0, which is nodata already. */
    if (!is_unsigned(ph_type_of(red)) || !is_unsigned(ph_type_of(nir)))
        index = ph_mask(index, sum);
    return ph_scope_return(scope, ph_cast(index, PH_F32));
}
