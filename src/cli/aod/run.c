#include "cli/aod/aod.h"
#include "cli/aod/solver_options.h"
#include "cli/catalog/catalog.h"
#include "cli/jobs_run.h"
#include "core/quantity.h"

#include <math.h>
#include <string.h>

enum {
    FROM = SOLVER_OPTIONS_END,
    TO,
    REGION,
    GRANULES,
    RESOLUTION,
    WARP_RESOLUTION,
    WEATHER,
    TIE_POINTS,
    CLEAREST,
    URGENT,
    TASK_CORES,
    TASK_MEMORY,
    KEEP_WORK,
    COMPRESS,
    NO_RUN,
    SUBMIT,
    PARTITION,
    ACCOUNT,
    DIRECTIVE,
    DETACH
};
enum { DAY = 86400 };

static Json *day_as_json(const ph_aod_day *day)
{
    Json *object = json_new_object();
    json_put(object, "date", json_new_text(day->date));
    json_put(object, "status", json_new_text(ph_aod_day_status_name(day->status)));
    if (*day->message)
        json_put(object, "error", json_new_text(day->message));
    if (day->map) {
        json_put(object, "output", json_new_text(day->map));
        summary_put(object, day->summary);
    }
    return object;
}

static int print_as_json(const ph_aod_series *series, const int64_t *counts)
{
    Json *result = json_new_object();
    for (ph_aod_day_status status = PH_DAY_WAITING; status <= PH_DAY_FAILED; status++)
        json_put(result, ph_aod_day_status_name(status), json_new_integer(counts[status]));
    Json *days = json_new_array();
    for (size_t i = 0; ph_aod_series_day(series, i); i++)
        json_push(days, day_as_json(ph_aod_series_day(series, i)));
    json_put(result, "days", days);
    Json *granules = json_new_array();
    const ph_aod_skipped_granule *skipped = NULL;
    for (size_t i = 0; (skipped = ph_aod_series_skipped(series, i)); i++) {
        Json *granule = json_new_object();
        json_put(granule, "date", json_new_text(skipped->date));
        json_put(granule, "path", json_new_text(skipped->path));
        json_put(granule, "problem", json_new_text(ph_granule_problem_name(skipped->problem)));
        json_put(granule, "error", json_new_text(skipped->message));
        json_push(granules, granule);
    }
    json_put(result, "skipped_granules", granules);
    if (ph_aod_series_report(series))
        json_put(result, "report", json_new_text(ph_aod_series_report(series)));
    return print_json(result);
}

static int print_results(const Arguments *arguments, const ph_aod_series *series)
{
    bool json = arguments->values[OPTION_JSON];
    size_t skips = 0;
    for (const ph_aod_skipped_granule *granule = NULL; (granule = ph_aod_series_skipped(series, skips));
         skips++)
        fprintf(stderr, "Skipped a granule of %s: %s\n", granule->date, granule->message);
    int64_t counts[PH_DAY_FAILED + 1] = {0};
    const ph_aod_day *day = NULL;
    for (size_t i = 0; (day = ph_aod_series_day(series, i)); i++) {
        counts[day->status]++;
        if (*day->message)
            fprintf(json ? stderr : stdout, "%s  %s: %s\n", day->date, ph_aod_day_status_name(day->status),
                    day->message);
        if (day->summary && !json) {
            printf("%s  ", day->date);
            summary_print(day->summary);
            putchar('\n');
        }
    }
    if (json)
        return print_as_json(series, counts);
    const char *before = "Days:";
    for (ph_aod_day_status status = PH_DAY_WAITING; status <= PH_DAY_FAILED; status++)
        if (counts[status]) {
            printf("%s %lld %s", before, (long long)counts[status], ph_aod_day_status_name(status));
            before = ",";
        }
    printf(". Granules skipped: %zu.\n", skips);
    if (ph_aod_series_report(series))
        printf("The report is %s\n", ph_aod_series_report(series));
    else if (counts[PH_DAY_WAITING] && arguments->values[NO_RUN])
        printf("The workflow is %s/workflow.json\n", arguments->values[OPTION_OUTPUT]);
    else if (counts[PH_DAY_WAITING])
        puts("Repeat this command to go on.");
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int start(const Arguments *arguments, ph_aod_series *series, ph_run_options running, int system)
{
    Display display = display_new();
    run_prepare(&running, &display);
    running.algorithm = arguments->values[ALGORITHM] ? running.algorithm : PH_ALGORITHM_HEFT;
    if (!arguments->values[SUBMIT])
        return ph_aod_series_run(series, &running);
    const Words *given = &arguments->repeated[DIRECTIVE];
    const char **directives = NEW(const char *, given->count + 1);
    for (int64_t i = 0; i < given->count; i++)
        directives[i] = given->items[i];
    const ph_submit_options options = {.size = sizeof options,
                                       .run = &running,
                                       .system = (ph_batch_system)system,
                                       .partition = arguments->values[PARTITION],
                                       .account = arguments->values[ACCOUNT],
                                       .directives = directives,
                                       .detach = arguments->values[DETACH] != NULL};
    int status = ph_aod_series_submit(series, &options);
    free((void *)directives);
    return status;
}

static bool read_period(const Arguments *arguments, ph_aod_series_options *options)
{
    double until = 0;
    double unused = 0;
    bool has_region = false;
    const ph_geo_box *region = &options->region;
    bool ok = option_time(arguments, FROM, &options->from, &until) &&
              option_time(arguments, TO, &unused, &until) &&
              (until > options->from || usage_error(arguments->command, "--to is before --from")) &&
              (options->from >= 0 || wrong_value(arguments, FROM, "a date from 1970 on")) &&
              option_geo_box(arguments, REGION, &has_region, &options->region) &&
              ((region->south < region->north && region->west != region->east) ||
               wrong_value(arguments, REGION, "a box with some area"));
    options->days = (int64_t)(ceil(until / DAY) - floor(options->from / DAY));
    return ok;
}

/* Further dates may follow the option's own, and arrive as operands. */
static bool read_urgent(const Arguments *arguments, ph_aod_series_options *options, double *days)
{
    const Words *own = &arguments->repeated[URGENT];
    if (arguments->operands.count && !own->count)
        return usage_error(arguments->command, "unexpected argument \"%s\"", arguments->operands.items[0]);
    double first = floor(options->from / DAY) * DAY;
    for (int64_t i = 0; i < own->count + arguments->operands.count; i++) {
        const char *word = i < own->count ? own->items[i] : arguments->operands.items[i - own->count];
        double end = 0;
        if (!ph_time_parse(word, &days[i], &end) || end - days[i] > DAY || days[i] < first ||
            days[i] >= first + (double)options->days * DAY)
            return usage_error(arguments->command, "--urgent has \"%s\", which is no day of the period",
                               word);
        options->urgent_count++;
    }
    options->urgent = days;
    return true;
}

static bool check_combination(const Arguments *arguments, const ph_aod_options *aod)
{
    const char *const *values = arguments->values;
    const Command *command = arguments->command;
    for (int option = PARTITION; option <= DETACH; option++)
        if (values[option] && !values[SUBMIT])
            return usage_error(command, "--%s goes with --submit", command->options[option].name);
    if (!values[FROM] || !values[REGION] || !values[OPTION_OUTPUT] || (!values[GRANULES] && !values[CATALOG]))
        return usage_error(command, "give --from, --region, -o OUT, and --granules or --catalog");
    return !values[CLEAREST] || (!values[AOD_SURFACE] && aod->solver != PH_AOD_EXACT) ||
           usage_error(command, "--clearest goes with neither --surface nor the exact solver");
}

static int run(const Arguments *arguments)
{
    const char *const *values = arguments->values;
    char *program = realpath("/proc/self/exe", NULL);
    double *urgent = NEW(double, arguments->repeated[URGENT].count + arguments->operands.count);
    ph_aod_options aod = {0};
    ph_aod_series_options options = {.size = sizeof options,
                                     .granules = values[GRANULES],
                                     .catalog = values[CATALOG],
                                     .weather = values[WEATHER],
                                     .tie_points = values[TIE_POINTS] != NULL,
                                     .aod = &aod,
                                     .surface = values[AOD_SURFACE],
                                     .keep_work = values[KEEP_WORK] != NULL,
                                     .compress = values[COMPRESS] != NULL,
                                     .program = program};
    ph_run_options running;
    int system = PH_BATCH_SLURM;
    bool ok = solver_options_read(arguments, &aod) && check_combination(arguments, &aod) &&
              read_period(arguments, &options) && read_urgent(arguments, &options, urgent) &&
              run_options_read(arguments, &running) &&
              option_positive(arguments, RESOLUTION, &options.step) &&
              option_positive(arguments, WARP_RESOLUTION, &options.warp_step) &&
              option_count(arguments, CLEAREST, &options.clearest) &&
              option_count(arguments, TASK_CORES, &options.task_cores) &&
              option_choice(arguments, SUBMIT, &system) &&
              (!values[TASK_MEMORY] || quantity_bytes(values[TASK_MEMORY], &options.task_memory) ||
               wrong_value(arguments, TASK_MEMORY, "a size such as 512M or 4G"));
    ph_aod_series *series = ok ? ph_aod_series_new(values[OPTION_OUTPUT], &options) : NULL;
    int status = ok ? !series : EXIT_USAGE;
    if (series) {
        status = !values[NO_RUN] && start(arguments, series, running, system);
        status |= print_results(arguments, series);
    }
    ph_aod_series_free(series);
    solver_options_free(&aod);
    free(urgent);
    free(program);
    return status;
}

/* clang-format off */
const Command aod_run_command = {
    .name = "aod run",
    .summary = "Turns an archive of Level 1B granules into daily maps, their mean, a netCDF file and a report.",
    .notes = "OUT is a folder. The same command resumes. A granule or a day that cannot be used is reported and\n"
             "skipped, and the exit status is then 1. The method has not been validated on real granules.",
    .example = "phorus aod run --from 2012-04-01 --to 2012-04-03 --region 112,36,116,39 --granules granules -o maps",
    .more_operands = "[--urgent DATE...]",
    .takes = TAKES_OUTPUT | TAKES_NO_PREVIEW,
    .options = {
        [CATALOG] = {"catalog", "FILE|mongodb://...", "where granules are looked up; by default one in OUT"},
        RUN_OPTIONS_PLANNED_BY("heft"),
        SOLVER_OPTIONS,
        [FROM] = {"from", "DATE", "the first day"},
        [TO] = {"to", "DATE", "the last; by default the same"},
        [REGION] = {"region", "WEST,SOUTH,EAST,NORTH", "in degrees; with WEST > EAST it crosses the date line"},
        [GRANULES] = {"granules", "FOLDER", "of MOD021KM, MYD021KM, MOD03 and MYD03 files, and its sub-folders"},
        [RESOLUTION] = {"resolution", "DEGREES", "of the maps; 0.01 by default"},
        [WARP_RESOLUTION] = {"warp-resolution", "DEGREES", "of the mosaics, which are then resized"},
        [WEATHER] = {"weather", "GRIB", "a file or folder of water vapour and ozone; by default a climatology"},
        [TIE_POINTS] = {"tie-points", NULL, "without a geolocation file, use the granule's 5 km tie points"},
        [CLEAREST] = {"clearest", "N", "make a surface prior from each cell's N clearest days"},
        [URGENT] = {"urgent", "DATE...", "do these days first"},
        [TASK_CORES] = {"task-cores", "N", "for each task; 1 by default"},
        [TASK_MEMORY] = {"task-memory", "SIZE", "for each task; 768M to 1.5G by default"},
        [KEEP_WORK] = {"keep-work", NULL, "keep every step's images, so that a change reruns less"},
        [COMPRESS] = {"compress", NULL, "deflate the results"},
        [NO_RUN] = {"no-run", NULL, "only write the workflow"},
        [SUBMIT] = {"submit", "slurm|pbs", "run each task as a batch job"},
        [PARTITION] = {"partition", "NAME", "for the jobs, or PBS's queue"},
        [ACCOUNT] = {"account", "NAME", "to charge them to"},
        [DIRECTIVE] = {"directive", "OPTION", "a further option for every job; may repeat"},
        [DETACH] = {"detach", NULL, "return once all are submitted"}},
    .run = run,
};
/* clang-format on */

static int run_task(const Arguments *arguments)
{
    int status = ph_aod_series_task(arguments->operands.items, (size_t)arguments->operands.count);
    if (status || !arguments->values[OPTION_JSON])
        return status;
    Json *result = json_new_object();
    json_put(result, "step", json_new_text(arguments->operands.items[0]));
    return print_json(result);
}

const Command aod_task_command = {
    .name = "aod task",
    .summary = "Does one task of the workflow that phorus aod run writes.",
    .example = "phorus jobs run maps/workflow.json",
    .operands = {"STEP"},
    .more_operands = "[KEY=VALUE]...",
    .takes = TAKES_NO_PREVIEW,
    .run = run_task,
};
