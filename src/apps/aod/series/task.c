/* ph_aod_series_task: reading a task's words. */
#include "task.h"

typedef struct {
    Task task;
    ph_aod_options options;
    ph_aod_parameter *parameters;
    Words names; /* of those */
    long version;
} Reading;

static const char *value_of(const char *word, const char *key)
{
    size_t length = strlen(key);
    return strncmp(word, key, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

/* day=DATE, or day=DATE,STATUS,MESSAGE for one that is known to have no map. */
static void add_day(Task *task, const char *value)
{
    Day *day = &task->days[task->day_count++];
    snprintf(day->date.text, sizeof day->date.text, "%.10s", value);
    char *rest = strchr(value, ',');
    long status = rest ? strtol(rest + 1, &rest, 10) : PH_DAY_WAITING;
    day_set(day,
            status == PH_DAY_SKIPPED ? PH_DAY_SKIPPED
            : status                 ? PH_DAY_FAILED
                                     : PH_DAY_WAITING,
            rest && *rest ? rest + 1 : "");
}

/* terra=TIME,PATH or aqua=TIME,PATH, which geolocation=PATH may follow. */
static bool read_source(const char *word, Task *task)
{
    for (int satellite = 0; satellite < SATELLITES; satellite++) {
        const char *value = value_of(word, satellite_names[satellite]);
        if (value && strchr(value, ',')) {
            task->sources[task->source_count++] =
                (Source){strchr(value, ',') + 1, NULL, strtod(value, NULL), satellite};
            return true;
        }
    }
    const char *geolocation = task->source_count ? value_of(word, "geolocation") : NULL;
    if (geolocation)
        task->sources[task->source_count - 1].geolocation = geolocation;
    return geolocation;
}

static bool read_plain_word(const char *word, Task *task)
{
    const struct {
        const char *key, **text;
        double *number;
        bool *yes;
    } keys[] = {{"date", .text = &task->date},
                {"weather", .text = &task->weather},
                {"surface", .text = &task->surface},
                {"west", .number = &task->region.west},
                {"south", .number = &task->region.south},
                {"east", .number = &task->region.east},
                {"north", .number = &task->region.north},
                {"step", .number = &task->step},
                {"warp_step", .number = &task->warp_step},
                {"tie_points", .yes = &task->tie_points},
                {"keep_work", .yes = &task->keep_work},
                {"keep_passes", .yes = &task->keep_passes},
                {"compress", .yes = &task->compress}};
    for (int i = 0; i < LENGTH(keys); i++) {
        const char *value = value_of(word, keys[i].key);
        if (value && keys[i].text)
            *keys[i].text = value;
        if (value && keys[i].number)
            *keys[i].number = strtod(value, NULL);
        if (value && keys[i].yes)
            *keys[i].yes = true;
        if (value)
            return true;
    }
    return false;
}

static void read_word(const char *word, Reading *reading)
{
    Task *task = &reading->task;
    const char *value = NULL;
    if (read_source(word, task) || read_plain_word(word, task))
        return;
    if ((value = value_of(word, "version"))) {
        reading->version = strtol(value, NULL, 10);
    } else if ((value = value_of(word, "satellite"))) {
        task->satellite = strcmp(value, satellite_names[AQUA]) == 0 ? AQUA : TERRA;
    } else if ((value = value_of(word, "solver"))) {
        reading->options.solver = strcmp(value, "exact") == 0 ? PH_AOD_EXACT : PH_AOD_REGULARISED;
    } else if ((value = value_of(word, "clearest"))) {
        task->clearest = strtol(value, NULL, 10);
    } else if ((value = value_of(word, "day"))) {
        add_day(task, value);
    } else {
        size_t length = strcspn(word, "=");
        words_add(&reading->names, text_of("%.*s", (int)length, word));
        reading->parameters[reading->options.parameter_count++] =
            (ph_aod_parameter){reading->names.items[reading->names.count - 1],
                               strtod(word + length + (word[length] != 0), NULL)};
    }
}

static bool is_date(const char *text)
{
    double time = 0;
    return text && ph_time_parse(text, &time, NULL) && strcmp(date_of(time).text, text) == 0;
}

static bool run_task(const char *name, Reading *reading)
{
    Task *task = &reading->task;
    Step step = EXTRACT;
    while (step < STEPS && strcmp(name, step_names[step]) != 0)
        step++;
    bool dated = step >= SURFACE || is_date(task->date);
    for (size_t i = 0; i < task->day_count; i++)
        dated = dated && is_date(task->days[i].date.text);
    if (reading->version > TASK_VERSION)
        return REFUSE("the task is of version %ld, and this phorus reads up to %d: use a newer phorus",
                      reading->version, TASK_VERSION);
    if (step == STEPS || reading->version != TASK_VERSION || !dated)
        return REFUSE("this is no task of a series; repeat phorus aod run to write the workflow again");
    if (aod_settings_read("ph_aod_series", &reading->options, &task->settings).id)
        return false;
    return step == PUBLISH   ? publish(task)
           : step == SURFACE ? make_surface(task)
                             : run_step(task, step, task->satellite);
}

int ph_aod_series_task(const char *const *words, size_t count)
{
    if (!words || !count)
        return !REFUSE("the task has no words");
    Reading reading = {.task = {.sources = allocated(calloc(count, sizeof(Source))),
                                .days = allocated(calloc(count, sizeof(Day)))},
                       .parameters = allocated(calloc(count, sizeof(ph_aod_parameter)))};
    reading.options = (ph_aod_options){.size = sizeof reading.options, .parameters = reading.parameters};
    locale_t usual = plain_numbers_begin();
    for (size_t i = 1; i < count; i++)
        read_word(words[i], &reading);
    plain_numbers_end(usual);
    ph_scope scope = ph_scope_begin();
    bool ok = run_task(words[0], &reading);
    ph_scope_end(scope);
    for (size_t i = 0; i < reading.task.day_count; i++)
        day_free(&reading.task.days[i]);
    free(reading.task.days);
    free(reading.task.sources);
    free(reading.parameters);
    words_free(&reading.names);
    return !ok;
}
