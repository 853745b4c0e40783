#include "lazy/forecast.h"

#include "comm/comm.h"
#include "core/clock.h"
#include "lazy/choose.h"
#include "lazy/numbers.h"
#include "lazy/runtime.h"
#include "lazy/speeds.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_RANKS = 4096 };

typedef struct {
    int64_t ranks;
    double *speeds;
    Cost cost;
    double planning, idled;
    ARRAY(Placement *) stored; /* by buffer: where it would be. It has the real one's serial. */
} Forecast;

static struct {
    ARRAY(Forecast) all;
    Link link; /* zeros unless it is stated */
    double start, in_plans, in_forecasts;
} forecasts;

static bool read_ranks(Fault *fault)
{
    Numbers counts = {0};
    bool ok = numbers_read("PHORUS_FORECAST", "64,256,1024", &counts, fault);
    for (const double *count = counts.items; ok && count < counts.items + counts.count; count++) {
        ok = (*count >= 1 && *count <= MOST_RANKS && *count == floor(*count)) ||
             FAIL(fault, "PHORUS_FORECAST has %g, but each count of ranks must be from 1 to %d", *count,
                  MOST_RANKS);
        if (ok)
            ARRAY_PUSH(forecasts.all,
                       (Forecast){.ranks = (int64_t)*count, .speeds = NEW(double, (int64_t)*count)});
    }
    ARRAY_FREE(counts);
    return ok;
}

static bool read_link(Fault *fault)
{
    static const char name[] = "PHORUS_FORECAST_LINK";
    Numbers link = {0};
    bool ok =
        numbers_read(name, "2e-6,1e10", &link, fault) &&
        (!link.count || (link.count == 2 && link.items[1] > 0) ||
         FAIL(fault, "%s must be a latency in seconds and a bandwidth in bytes a second, such as 2e-6,1e10",
              name));
    forecasts.link = link.count == 2 ? (Link){link.items[0], link.items[1]} : (Link){0};
    ARRAY_FREE(link);
    return ok;
}

bool forecast_start(Fault *fault)
{
    forecasts.start = clock_seconds();
    return read_ranks(fault) && read_link(fault);
}

void forecast_stop(void)
{
    for (Forecast *one = forecasts.all.items; one < forecasts.all.items + forecasts.all.count; one++) {
        for (int64_t id = 0; id < one->stored.count; id++)
            free(one->stored.items[id]);
        ARRAY_FREE(one->stored);
        free(one->speeds);
    }
    ARRAY_FREE(forecasts.all);
    memset(&forecasts, 0, sizeof forecasts);
}

bool forecast_is_wanted(void)
{
    return forecasts.all.count > 0;
}

static void remember(Forecast *forecast, const Placement *real, Placement *imagined)
{
    while (forecast->stored.count <= real->buffer.id)
        ARRAY_PUSH(forecast->stored, NULL);
    free(forecast->stored.items[real->buffer.id]);
    forecast->stored.items[real->buffer.id] = imagined;
    imagined->serial = real->serial;
}

/* An image that no plan has made was put at the driver. */
static Placement *recall(Forecast *forecast, const Placement *real)
{
    int64_t id = real->buffer.id;
    Placement *imagined = id < forecast->stored.count ? forecast->stored.items[id] : NULL;
    if (imagined && imagined->serial == real->serial)
        return imagined;
    imagined = placement_sketched(real->buffer.shape, forecast->ranks);
    imagined->rank[0].held = (Range){0, real->buffer.shape.height};
    remember(forecast, real, imagined);
    return imagined;
}

static void add_plan(Forecast *forecast, const Planner *planner, const Folds *folds)
{
    int64_t count = planner->entries.count;
    const Entry *entries = planner->entries.items;
    Placement **before = NEW(Placement *, 2 * count);
    Placement **after = before + count;
    for (int64_t i = 0; i < count; i++)
        if (entries[i].node->op == OP_STORED)
            before[i] = recall(forecast, entries[i].node->parameters);
    for (int64_t rank = 0; rank < forecast->ranks; rank++)
        forecast->speeds[rank] =
            rank ? forecast->speeds[0] : machine_speed(speeds_machine()) / (double)comm_size();
    Link link = forecasts.link.bandwidth > 0 ? forecasts.link : machine_farthest_link(speeds_machine());
    Machine machine = {forecast->ranks, forecast->speeds, speeds_latest_rates(), &link, {1, 1}};
    Trial trial = {.planner = planner, .folds = folds, .machine = &machine, .stored = before};
    Choice choice = {.sharing = {forecast->ranks, forecast->speeds, 0, forecast->ranks, 1}};
    double start = clock_seconds();
    if (runtime.settings.lazy && forecast->ranks > 1 && choice_can_pay(planner, &machine))
        choice = choose_sharing(&trial, choice.sharing, forecast->idled);
    forecast->idled = choice.sharing.active < forecast->ranks ? forecast->idled + choice.idled : 0;
    forecast->planning += clock_seconds() - start;
    Cost cost = trial_price(&trial, choice.sharing, after);
    forecast->cost.work += cost.work;
    forecast->cost.messages += cost.messages;
    for (int64_t i = 0; i < count; i++)
        if (entries[i].keep && after[i])
            remember(forecast, entries[i].placement, after[i]);
        else
            free(after[i]);
    free((void *)before);
    if (runtime.settings.explain) {
        Bytes text = {0};
        bytes_print(&text, "  forecast for %" PRId64 " ranks: %.3f ms", forecast->ranks,
                    1e3 * cost_total(cost));
        sharing_print(&choice.sharing, &text);
        fprintf(stderr, "%s\n", text.data);
        bytes_free(&text);
    }
}

void forecast_plan(const Planner *planner, double seconds)
{
    if (!forecast_is_wanted())
        return;
    double start = clock_seconds();
    Folds folds = folds_find(planner);
    for (int64_t i = 0; i < forecasts.all.count; i++)
        add_plan(&forecasts.all.items[i], planner, &folds);
    folds_free(&folds);
    forecasts.in_plans += seconds;
    forecasts.in_forecasts += clock_seconds() - start;
}

/* What the driver does between plans takes as long on any number of ranks. */
void forecast_report(Json *stats)
{
    double elapsed = clock_seconds() - forecasts.start - forecasts.in_forecasts;
    json_put(stats, "elapsed_seconds", json_new_number(elapsed));
    Link farthest = machine_farthest_link(speeds_machine());
    Json *link = json_new_object();
    json_put(link, "latency", json_new_number(farthest.latency));
    json_put(link, "bandwidth", json_new_number(farthest.bandwidth));
    json_put(stats, "link", link);
    if (!forecast_is_wanted())
        return;
    Json *list = json_new_array();
    for (const Forecast *one = forecasts.all.items; one < forecasts.all.items + forecasts.all.count; one++) {
        double alone = elapsed - forecasts.in_plans + one->planning;
        Json *item = json_new_object();
        json_put(item, "ranks", json_new_integer(one->ranks));
        json_put(item, "seconds", json_new_number(alone + cost_total(one->cost)));
        json_put(item, "driver_seconds", json_new_number(alone));
        json_put(item, "work_seconds", json_new_number(one->cost.work));
        json_put(item, "message_seconds", json_new_number(one->cost.messages));
        json_push(list, item);
    }
    json_put(stats, "forecast", list);
}
