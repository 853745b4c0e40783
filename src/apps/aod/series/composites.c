/* What is published of all the days: the mean, the netCDF file and the report. */
#include "task.h"

enum { DAYS_AT_ONCE = 16 }; /* whose files are read in one pass */

/* The uncertainty is the days' mean too: it comes mostly from the priors, which no averaging removes. The
 * days are counted in the place of the flags, since a stack of bands would be stored whole. */
static bool save_mean(const Task *task)
{
    static const int64_t bands[] = {PH_AOD_TERRA, PH_AOD_AQUA, PH_AOD_TERRA_UNCERTAINTY,
                                    PH_AOD_AQUA_UNCERTAINTY, PH_AOD_FLAGS};
    const ph_load_options first = {.size = sizeof first, .bands = bands, .band_count = LENGTH(bands)};
    const char *names[] = {aod_band_names[0], aod_band_names[1], aod_band_names[2], aod_band_names[3],
                           "days"};
    ph_image is_count = ph_numbers((double[]){0, 0, 0, 0, 1}, LENGTH(bands));
    ph_image totals[2] = {{0}}; /* the sums, and the days */
    for (int i = 0; i < LENGTH(totals); i++)
        ph_assign(&totals[i], ph_integer(0));
    size_t count = 0;
    for (const Day *day = task->days; day < task->days + task->day_count; day++) {
        if (!day->facts.map)
            continue;
        ph_scope scope = ph_scope_begin();
        ph_image map = ph_load_with(day->map, &first);
        ph_image present = ph_is_valid(ph_band(map, PH_AOD_TERRA));
        ph_assign(&totals[0], ph_add(totals[0], ph_select(present, map, 0)));
        ph_assign(&totals[1], ph_add(totals[1], ph_cast(present, PH_F32)));
        ph_scope_end(scope);
        if (++count % DAYS_AT_ONCE == 0 && ph_compute(totals, LENGTH(totals)))
            return false;
    }
    ph_image mean = ph_select(is_count, totals[1], ph_div(totals[0], totals[1]));
    return save_result(task, ph_name_bands(mean, names), MEAN_FILE);
}

#define STANDARD_NAME "atmosphere_optical_thickness_due_to_ambient_aerosol_particles"

static bool save_series(const Task *task, const ph_image *maps, const double *times, size_t count)
{
    static const ph_field attributes[][5] = {
        {{"long_name", "aerosol optical depth at 550 nm from Terra"},
         {"standard_name", STANDARD_NAME},
         {"units", "1"},
         {"ancillary_variables", "uncertainty_terra flags"}},
        {{"long_name", "aerosol optical depth at 550 nm from Aqua"},
         {"standard_name", STANDARD_NAME},
         {"units", "1"},
         {"ancillary_variables", "uncertainty_aqua flags"}},
        {{"long_name", "uncertainty of aod_terra"},
         {"standard_name", STANDARD_NAME " standard_error"},
         {"units", "1"}},
        {{"long_name", "uncertainty of aod_aqua"},
         {"standard_name", STANDARD_NAME " standard_error"},
         {"units", "1"}},
        {{"long_name", "retrieval flags"}},
        {{"long_name", "Angstrom exponent"},
         {"standard_name", "angstrom_exponent_of_ambient_aerosol_in_air"},
         {"units", "1"}}};
    const char *flags[PH_AOD_FLAG_COUNT + 1];
    for (int bit = 0; bit <= PH_AOD_FLAG_COUNT; bit++)
        flags[bit] = ph_aod_flag_name(bit);
    ph_series_variable variables[LENGTH(attributes)];
    for (int band = 0; band < LENGTH(attributes); band++)
        variables[band] = (ph_series_variable){sizeof *variables,
                                               aod_band_names[band],
                                               band,
                                               band == PH_AOD_FLAGS ? PH_I16 : PH_F32,
                                               attributes[band],
                                               band == PH_AOD_FLAGS ? flags : NULL};
    const ph_field about[] = {
        {"title", "Daily aerosol optical depth over land from Terra and Aqua MODIS"},
        {"source", task->settings.options.solver == PH_AOD_EXACT
                       ? "phorus " PH_VERSION ", SRAP with the exact solver"
                       : "phorus " PH_VERSION ", SRAP with the regularised solver"},
        {"comment",
         "The inversion is ill-posed, and has not been validated on real granules. A time is the start of a "
         "date, whose passes are those of that day in the solar time of the grid's centre."},
        {0}};
    return !ph_save_series(maps, times, count, variables, LENGTH(variables), SERIES_FILE,
                           &(ph_series_options){sizeof(ph_series_options), about, task->compress});
}

bool publish(const Task *task)
{
    ph_image *maps = allocated(calloc(task->day_count + 1, sizeof *maps));
    double *times = allocated(calloc(task->day_count + 1, sizeof *times));
    size_t count = 0;
    Skips skips = {0};
    for (Day *day = task->days; day < task->days + task->day_count; day++) {
        if (day->facts.status != PH_DAY_WAITING)
            continue;
        day_read(".", day);
        for (int satellite = 0; satellite < SATELLITES; satellite++)
            skips_read(".", day, satellite, &skips);
        if (day->facts.status == PH_DAY_DONE && ph_time_parse(day->date.text, &times[count], NULL))
            maps[count++] = ph_load(day->map);
    }
    bool ok = (count || REFUSE("no day could be retrieved")) && save_series(task, maps, times, count) &&
              save_mean(task) && write_report(task, &skips);
    skips_free(&skips);
    free(maps);
    free(times);
    return ok;
}
