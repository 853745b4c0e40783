/* phorus/hdf4.h */
#include "api/call.h"
#include "api/sized.h"
#include "io/hdf4_file.h"

static bool check_type(const char *name, ph_type type)
{
    return call_check(type_exists(type) && type != PH_U64 && type != PH_I64,
                      "%s must have a real type, or an integer one of up to 32 bits", name);
}

static bool check_attributes(const ph_hdf4_attribute *attributes)
{
    for (const ph_hdf4_attribute *item = attributes; item && item->name; item++)
        if (!call_check(item->text ? *item->text : item->values && item->count && item->count <= UINT16_MAX,
                        "the attribute %s must have a text, or 1 to 65535 numbers", item->name) ||
            !(item->text || check_type(item->name, item->type)))
            return false;
    return true;
}

static bool check_array(const ph_hdf4_array *array)
{
    return call_check(array->name && array->planes, "an array has no name, or no list of planes") &&
           check_type(array->name, array->type) && check_attributes(array->attributes) &&
           call_check(array->width > 0 && array->height > 0 && array->bands > 0 &&
                          (double)array->width * (double)array->height * (double)array->bands <
                              0x1p31 / (double)type_size(array->type),
                      "%s must have some samples, and under 2 GiB of them", array->name);
}

int ph_save_hdf4(const ph_hdf4_array *arrays, size_t count, const char *path, const ph_hdf4_options *options)
{
    ph_hdf4_options chosen = {0};
    bool ok = call_begin(__func__) && call_options(&chosen, sizeof chosen, options) &&
              call_check(path && *path, "no file name was given") &&
              call_check(arrays && count, "there are no arrays") && check_attributes(chosen.attributes);
    ph_hdf4_array *own = ok ? NEW(ph_hdf4_array, (int64_t)count) : NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = call_options(&own[i], sizeof *own, sized_item(arrays, i)) && check_array(&own[i]);
    if (ok)
        call_try(hdf4_write(own, count, path, &chosen, &call_fault));
    free(own);
    return call_status();
}
