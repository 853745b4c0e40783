#include "lazy/stream.h"

#include "core/pages.h"
#include "lazy/lanes.h"
#include "lazy/runtime.h"

#include <pthread.h>
#include <string.h>

/* A lane's connections for one direction of one job. */
typedef struct {
    const Job *job;
    Channel *channels;
    View *carried; /* by lead: the rows of the last window that the next one starts with */
} Links;

typedef struct {
    const Blocks *cut;
    const Lane *lane;
    Links in, out;
    Summary *summaries;
    int64_t uploaded;
} Run;

static bool links_close(Links *links, bool ok, Fault *fault)
{
    for (int64_t slot = 0; links->job && slot < links->job->lead_count; slot++) {
        ok = channel_close(&links->channels[slot], ok, fault);
        pages_release(links->carried[slot].data);
    }
    free(links->channels);
    free(links->carried);
    *links = (Links){0};
    return ok;
}

static bool links_switch(Links *links, const Job *job, Fault *fault)
{
    if (links->job == job)
        return true;
    bool ok = links_close(links, true, fault);
    *links = (Links){job, NEW(Channel, job->lead_count), NEW(View, job->lead_count)};
    for (int64_t slot = 0; slot < job->lead_count; slot++)
        links->channels[slot] = (Channel){.port = job->leads[slot].port, .text = job->text};
    return ok;
}

static void copy_rows(const View *to, const View *from, Range rows)
{
    for (int64_t band = 0; band < to->shape.bands && !range_empty(rows); band++)
        memcpy(view_row(to, band, rows.begin), view_row(from, band, rows.begin),
               (size_t)(range_length(rows) * to->pitch));
}

/* Halos are carried over, so that a file is read once and in order. */
static bool fill_window(Channel *channel, View *carried, const View *window, Range next, Fault *fault)
{
    Range had = range_meet(carried->rows, window->rows);
    had = !range_empty(had) && had.begin == window->rows.begin
              ? had
              : (Range){window->rows.begin, window->rows.begin};
    copy_rows(window, carried, had);
    pages_release(carried->data);
    *carried = (View){0};
    if (!channel_move(channel, window, (Range){had.end, window->rows.end}, fault))
        return false;
    Range shared = range_meet(window->rows, next);
    if (channel->port.kind != PORT_FILE || range_empty(shared))
        return true;
    View kept = view_packed(NULL, window->shape, shared);
    if (!(kept.data = pages_allocate((size_t)(kept.band_pitch * kept.shape.bands), fault)))
        return false;
    copy_rows(&kept, window, shared);
    *carried = kept;
    return true;
}

static bool fill_part(Run *run, const Part *part, const View *views, Fault *fault)
{
    const Job *job = part->job;
    Range *next = NEW(Range, job->lead_count);
    if (part->rows.end < job->work.rows.end)
        part_windows(part[1], next);
    bool ok = links_switch(&run->in, job, fault);
    for (int64_t slot = 0; ok && slot < job->lead_count; slot++)
        if (lead_zone(&job->leads[slot]) == ZONE_IN && !range_empty(views[slot].rows))
            ok =
                fill_window(&run->in.channels[slot], &run->in.carried[slot], &views[slot], next[slot], fault);
    free(next);
    return ok;
}

static bool compute_part(Run *run, const Part *part, const View *views, Fault *fault)
{
    const Job *job = part->job;
    Work work = job->work;
    work.rows = part->rows;
    if (job->summaries && !run->summaries)
        run->summaries = NEW(Summary, job->stage.grid.bands);
    return runtime.backend->run(&job->stage, &work, views, job->summaries ? run->summaries : NULL, fault);
}

static bool drain_part(Run *run, const Part *part, const View *views, Fault *fault)
{
    const Job *job = part->job;
    bool ok = links_switch(&run->out, job, fault);
    for (int64_t slot = 0; ok && slot < job->lead_count; slot++)
        if (lead_zone(&job->leads[slot]) == ZONE_OUT)
            ok = channel_move(&run->out.channels[slot], &views[slot], views[slot].rows, fault);
    return ok;
}

typedef bool PartAction(Run *run, const Part *part, const View *views, Fault *fault);

static bool for_each_part(Run *run, const Block *block, char *memory, PartAction *action, Fault *fault)
{
    char *next[ZONES] = {memory, memory + block->bytes[ZONE_IN],
                         memory + block->bytes[ZONE_IN] + block->bytes[ZONE_OUT]};
    bool ok = true;
    for (int64_t index = block->parts.begin; ok && index < block->parts.end; index++) {
        const Part *part = &run->cut->parts.items[index];
        Range *windows = NEW(Range, part->job->lead_count);
        View *views = NEW(View, part->job->lead_count);
        part_windows(*part, windows);
        for (int64_t slot = 0; slot < part->job->lead_count; slot++) {
            const Lead *lead = &part->job->leads[slot];
            views[slot] = lead->windowed ? view_packed(next[lead_zone(lead)], lead->view.shape, windows[slot])
                                         : lead->view;
            next[lead_zone(lead)] += lead->windowed ? views[slot].band_pitch * lead->view.shape.bands : 0;
        }
        ok = action(run, part, views, fault);
        free(views);
        free(windows);
    }
    return ok;
}

static bool compute_on_device(Run *run, const Block *block, Fault *fault)
{
    const Backend *backend = runtime.backend;
    const Lane *lane = run->lane;
    size_t in = (size_t)block->bytes[ZONE_IN];
    size_t out = (size_t)block->bytes[ZONE_OUT];
    run->uploaded += (int64_t)in;
    return (!in || backend->copy(lane->device, lane->host, in, fault)) &&
           for_each_part(run, block, lane->device, compute_part, fault) &&
           (!out || backend->copy(lane->host + in, lane->device + in, out, fault)) && backend->finish(fault);
}

static void add_totals(const Run *run, Range blocks)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const Job *last = run->cut->parts.items[run->cut->blocks.items[blocks.end - 1].parts.end - 1].job;
    pthread_mutex_lock(&lock);
    runtime.effort.bytes_to_device += run->uploaded;
    for (int64_t band = 0; run->summaries && band < last->stage.grid.bands;
         band++) /* a plan ends in its summary */
        summary_merge(&last->summaries[band], &run->summaries[band]);
    pthread_mutex_unlock(&lock);
}

static bool run_blocks(void *context, const Lane *lane, int64_t index, Fault *fault)
{
    Run run = {.cut = context, .lane = lane};
    Range blocks = range_share(run.cut->blocks.count, 1, index, run.cut->runs);
    bool ok = true;
    for (const Block *block = run.cut->blocks.items + blocks.begin;
         ok && block < run.cut->blocks.items + blocks.end; block++)
        ok = for_each_part(&run, block, lane->host, fill_part, fault) &&
             (lane->device ? compute_on_device(&run, block, fault)
                           : for_each_part(&run, block, lane->host, compute_part, fault)) &&
             for_each_part(&run, block, lane->host, drain_part, fault);
    if (ok)
        add_totals(&run, blocks);
    free(run.summaries);
    return links_close(&run.out, links_close(&run.in, ok, fault), fault);
}

bool stream_jobs(const Job *jobs, int64_t count, Fault *fault)
{
    bool on_device = runtime.backend->allocate != NULL;
    Blocks cut = blocks_cut(jobs, count, on_device);
    runtime.effort.blocks += cut.blocks.count;
    bool ok = lanes_run(&(LaneWork){cut.lanes, cut.runs, cut.largest, on_device ? max64(cut.largest, 1) : 0,
                                    on_device, run_blocks, &cut},
                        fault);
    blocks_free(&cut);
    return ok;
}
