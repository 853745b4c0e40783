/* phorus/series_files.h */
#include "api/call.h"
#include "api/sized.h"
#include "io/aeronet.h"
#include "io/netcdf_series.h"
#include "io/numerals.h"

#include <inttypes.h>
#include <math.h>
#include <phorus/phorus.h>
#include <string.h>

ph_aeronet_reading *ph_load_aeronet(const char *path, double wavelength)
{
    ph_aeronet_reading *readings = NULL;
    if (call_begin(__func__) && call_check(path && *path, "no file name was given") &&
        call_check(wavelength > 0.1 && wavelength < 5, "the wavelength is %g, but must be in um",
                   wavelength)) {
        locale_t usual = uselocale(plain_locale());
        readings = aeronet_read(path, wavelength, &call_fault);
        uselocale(usual);
        (void)call_try(readings);
    }
    call_status();
    return readings;
}

static bool check_image(const SeriesLayout *layout, ph_image image, int64_t index, Fault *fault)
{
    double transform[6] = {0};
    bool same = ph_geotransform(image, transform) && transform[2] == 0 && transform[4] == 0 &&
                ph_width(image) == layout->width && ph_height(image) == layout->height;
    for (int i = 0; i < 6; i++)
        same = same && transform[i] == layout->transform[i];
    if (!same)
        return FAIL(fault, "image %" PRId64 " is not on %s", index,
                    index ? "the first one's grid" : "an upright grid");
    if (!isfinite(layout->times[index]) || (index && layout->times[index] <= layout->times[index - 1]))
        return FAIL(fault, "the times must rise");
    for (const ph_series_variable *v = layout->variables; v < layout->variables + layout->variable_count;
         v++) {
        if (!v->name || (v->type != PH_F32 && v->type != PH_F64 && v->type != PH_I16 && v->type != PH_I32))
            return FAIL(fault, "a variable must have a name, and be f32, f64, i16 or i32");
        if (v->band < 0 || v->band >= ph_bands(image))
            return FAIL(fault, "image %" PRId64 " has no band %" PRId64 " for %s", index, v->band, v->name);
    }
    return true;
}

/* The library's lock is taken round each use of the file, as netCDF is not safe for threads. */
static bool write_band(SeriesFile *file, const SeriesLayout *layout, ph_image image, int64_t time,
                       int64_t variable, void *buffer)
{
    ph_type type = layout->variables[variable].type;
    bool ok = true;
    for (int64_t top = 0; ok && top < layout->height; top += SERIES_CHUNK_ROWS) {
        int64_t rows = min64(SERIES_CHUNK_ROWS, layout->height - top);
        ph_scope scope = ph_scope_begin();
        ph_image part =
            ph_crop(ph_band(image, layout->variables[variable].band), 0, top, layout->width, rows);
        part = ph_cast(type == PH_I16 || type == PH_I32 ? ph_fill_nodata(part, series_nodata(type)) : part,
                       type);
        ok = !ph_to_memory(part, buffer, (size_t)(rows * layout->width) * ph_type_size(type));
        ph_scope_end(scope);
        if (ok && call_begin("ph_save_series"))
            (void)call_try(series_file_write(file, variable, time, top, rows, buffer, &call_fault));
        ok = ok && !call_status();
    }
    return ok;
}

static int save(SeriesLayout *layout, const ph_image *images)
{
    layout->width = ph_width(*images);
    layout->height = ph_height(*images);
    layout->crs = ph_crs(*images);
    ph_geotransform(*images, layout->transform);
    Fault fault;
    bool ok = true;
    for (int64_t i = 0; ok && i < layout->time_count; i++)
        ok = check_image(layout, images[i], i, &fault);
    SeriesFile *file = NULL;
    if (call_begin("ph_save_series"))
        (void)call_check(ok && (file = series_file_create(layout, &fault)), "%s", fault.message);
    if (call_status())
        return 1;
    double *buffer = NEW(double, SERIES_CHUNK_ROWS * layout->width);
    for (int64_t i = 0; ok && i < layout->time_count * layout->variable_count; i++)
        ok = write_band(file, layout, images[i / layout->variable_count], i / layout->variable_count,
                        i % layout->variable_count, buffer);
    free(buffer);
    call_begin("ph_save_series");
    (void)call_try(series_file_close(file, ok, &call_fault) || !ok);
    return call_status() || !ok;
}

int ph_save_series(const ph_image *images, const double *times, size_t count,
                   const ph_series_variable *variables, size_t variable_count, const char *path,
                   const ph_series_options *options)
{
    SeriesLayout layout = {.path = path,
                           .times = times,
                           .time_count = (int64_t)count,
                           .variable_count = (int64_t)variable_count};
    bool ok = call_begin(__func__) && call_options(&layout.options, sizeof layout.options, options) &&
              call_check(path && *path, "no file name was given") &&
              call_check(images && times && count && variables && variable_count,
                         "there are no images, or no variables");
    for (size_t i = 0; ok && i < count; i++)
        ok = call_operand(images[i]) != NULL;
    ph_series_variable *typed = ok ? NEW(ph_series_variable, layout.variable_count) : NULL;
    for (size_t i = 0; ok && i < variable_count; i++) {
        ok = call_options(&typed[i], sizeof *typed, sized_item(variables, i));
        typed[i].type = typed[i].type ? typed[i].type : PH_F32;
    }
    layout.variables = typed;
    int status = call_status() || !ok ? 1 : save(&layout, images);
    free(typed);
    return status;
}
