/* Running a series, and finding out what became of each day. */
#include "series.h"

#include <unistd.h>

typedef struct {
    ph_aod_series *series;
    ph_run_options run;
    const ph_submit_options *submit; /* NULL to run here */

    /* From the latest attempt. */
    char *cause;
    bool blocked, unfinished;
} Runner;

static void note_day_task(ph_aod_series *series, const ph_record *record, size_t index)
{
    const ph_recorded_task *task = ph_record_task(record, index);
    const char *at = strchr(task->id, '@');
    PlannedDay *planned = series->days;
    while (at && planned < series->days + series->day_count && strcmp(planned->day.date.text, at + 1) != 0)
        planned++;
    if (!at || planned == series->days + series->day_count)
        return;
    Day *day = &planned->day;
    if (task->status == PH_TASK_FAILED) {
        char *cause = task_failure(record, index);
        char *message = text_of("%.*s: %s", (int)(at - task->id), task->id, cause);
        day_set(day, PH_DAY_FAILED, message);
        free(message);
        free(cause);
    }
    for (int satellite = 0; task->status == PH_TASK_DONE && satellite < SATELLITES; satellite++)
        if (strncmp(task->id, step_title(EXTRACT, satellite).text, (size_t)(at - task->id)) == 0)
            skips_read(series->folder, day, satellite, &series->skips);
    if (task->status == PH_TASK_DONE && strncmp(task->id, step_names[RETRIEVE], (size_t)(at - task->id)) == 0)
        day_read(series->folder, day);
}

static void read_record(Runner *runner, const char *state)
{
    ph_aod_series *series = runner->series;
    ph_record *record = ph_record_load(state);
    if (!record)
        ph_error(); /* then the days only stay waiting */
    const ph_recorded_task *task = NULL;
    for (size_t i = 0; record && (task = ph_record_task(record, i)); i++) {
        note_day_task(series, record, i);
        runner->unfinished |=
            task->status != PH_TASK_DONE && task->status != PH_TASK_FAILED && task->status != PH_TASK_BLOCKED;
        if (task->status == PH_TASK_FAILED && !strchr(task->id, '@')) {
            free(runner->cause);
            runner->cause = task_failure(record, i);
        }
        if (strcmp(task->id, step_names[PUBLISH]) != 0)
            continue;
        runner->blocked = task->status == PH_TASK_BLOCKED;
        if (task->status == PH_TASK_DONE)
            series->report = text_of("%s/" REPORT_FILE, series->folder);
    }
    char *page = text_of("%s/phorus-report.html", state);
    if (record && ph_record_save_report(record, page, "Aerosol series"))
        ph_error(); /* the maps matter more */
    free(page);
    ph_record_free(record);
}

/* A run that is refused leaves an earlier one's record, which says nothing of this. */
typedef struct {
    ph_run_options users;
    bool started;
} Watch;

static int watch_progress(const ph_run_progress *progress, void *context)
{
    Watch *watch = context;
    watch->started = true;
    return watch->users.progress ? watch->users.progress(progress, watch->users.context) : 0;
}

static void attempt(Runner *runner, ph_workflow *workflow, const char *state)
{
    Watch watch = {runner->run, false};
    ph_run_options run = runner->run;
    run.folder = state;
    run.progress = watch_progress;
    run.context = &watch;
    ph_submit_options submit = runner->submit ? *runner->submit : (ph_submit_options){0};
    submit.run = &run;
    int status = runner->submit ? ph_submit_workflow(workflow, &submit) : ph_run_workflow(workflow, &run);
    free(runner->cause);
    runner->cause = status ? text_of("%s", last_cause()) : NULL;
    runner->blocked = runner->unfinished = false;
    if (watch.started || !status)
        read_record(runner, state);
}

static size_t count_days(const ph_aod_series *series, ph_aod_day_status status)
{
    size_t count = 0;
    for (size_t i = 0; i < series->day_count; i++)
        count += series->days[i].day.facts.status == status;
    return count;
}

/* A failed day blocks the tasks that need every day, so those run again without it. */
static void run_and_salvage(Runner *runner)
{
    ph_aod_series *series = runner->series;
    char *state =
        runner->run.folder ? text_of("%s", runner->run.folder) : text_of("%s/workflow.run", series->folder);
    attempt(runner, series->workflow, state);
    if (runner->blocked && !runner->unfinished && count_days(series, PH_DAY_FAILED) &&
        count_days(series, PH_DAY_DONE) + count_days(series, PH_DAY_WAITING)) {
        char *second = text_of("%s/without-failed-days", state);
        ph_workflow *rest = build_workflow(series, true);
        remove_tree(second);
        attempt(runner, rest, second);
        ph_workflow_free(rest);
        free(second);
    }
    free(state);
}

static int run_series(ph_aod_series *series, const ph_run_options *options, const ph_submit_options *submit)
{
    Runner runner = {.series = series, .submit = submit};
    const char *problem =
        series ? ph_read_options(&runner.run, sizeof runner.run, options) : "the series is NULL";
    if (problem)
        return !REFUSE("%s", problem);
    skips_free(&series->skips);
    free(series->report);
    series->report = NULL;
    for (size_t i = 0; i < series->day_count; i++)
        if (series->days[i].has_tasks)
            day_set(&series->days[i].day, PH_DAY_WAITING, "");
    if (series->workflow)
        run_and_salvage(&runner);
    size_t failed = count_days(series, PH_DAY_FAILED);
    size_t skipped = count_days(series, PH_DAY_SKIPPED);
    bool ok =
        runner.cause
            ? REFUSE("%s", runner.cause)
            : !(failed + skipped + series->skips.count) ||
                  REFUSE(
                      "the series is incomplete (days failed: %zu, days skipped: %zu, granules skipped: %zu)",
                      failed, skipped, series->skips.count);
    free(runner.cause);
    return !ok;
}

int ph_aod_series_run(ph_aod_series *series, const ph_run_options *options)
{
    return run_series(series, options, NULL);
}

int ph_aod_series_submit(ph_aod_series *series, const ph_submit_options *options)
{
    ph_submit_options submit = {0};
    const char *problem = ph_read_options(&submit, sizeof submit, options);
    return problem ? !REFUSE("%s", problem) : run_series(series, submit.run, &submit);
}
