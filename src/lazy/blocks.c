#include "lazy/blocks.h"

#include "core/spill.h"
#include "lazy/lanes.h"

#include <string.h>

/* A block is this many times what it shares with the next, since filters compute their margins twice. */
enum { OVERLAPS_IN_A_BLOCK = 10 };
enum { OPEN_FILES = 512, WORTH_A_LANE = 128 << 10, LONE_LANE_BLOCK = 64 << 20 };

void part_windows(Part part, Range *windows)
{
    const Job *job = part.job;
    Work work = job->work;
    work.rows = part.rows;
    memset(windows, 0, (size_t)job->lead_count * sizeof *windows);
    for (const Instruction *use = job->stage.code; use < job->stage.code + job->stage.length; use++)
        if (use->buffer != NONE && job->leads[use->buffer].windowed)
            windows[use->buffer] =
                range_hull(windows[use->buffer], stage_rows_used(&job->stage, use, &work,
                                                                 job->leads[use->buffer].view.shape.height));
}

/* Adds to `by_zone` too, unless that is NULL. */
static int64_t part_bytes(Part part, int64_t *by_zone)
{
    Range *windows = NEW(Range, part.job->lead_count);
    int64_t total = 0;
    part_windows(part, windows);
    for (int64_t slot = 0; slot < part.job->lead_count; slot++) {
        const Lead *lead = &part.job->leads[slot];
        int64_t bytes = shape_bytes_in_rows(lead->view.shape, range_length(windows[slot]));
        total += bytes;
        if (by_zone)
            by_zone[lead_zone(lead)] += bytes;
    }
    free(windows);
    return total;
}

static Part granules_from(const Job *job, int64_t first_row, int64_t granules)
{
    return (Part){job,
                  {first_row, min64(first_row + granules * stage_granule(&job->stage), job->work.rows.end)}};
}

/* The most granules, perhaps none, whose windows take no more than `room`. */
static int64_t granules_within(const Job *job, int64_t first_row, int64_t room)
{
    int64_t low = 0;
    int64_t high = divide_up(job->work.rows.end - first_row, stage_granule(&job->stage));
    while (low < high) {
        int64_t middle = (low + high + 1) / 2;
        if (part_bytes(granules_from(job, first_row, middle), NULL) <= room)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

typedef struct {
    int64_t total, granules;
    int64_t smallest, overlap, held_by_readers, files, file_block_rows; /* the most of any job */
    bool has_bank, reads_spilled; /* a bank has much to set up, and a turn reads square pieces */
} Demand;

static void add_demand(Demand *demand, const Job *job)
{
    int64_t granule = stage_granule(&job->stage);
    int64_t granules = divide_up(range_length(job->work.rows), granule);
    int64_t middle = job->work.rows.begin + (granules - 1) / 2 * granule;
    int64_t one = part_bytes(granules_from(job, middle, 1), NULL);
    int64_t held = 0;
    int64_t files = 0;
    for (const Lead *lead = job->leads; lead < job->leads + job->lead_count; lead++) {
        demand->reads_spilled = demand->reads_spilled || (!lead->windowed && spill_holds(lead->view.data));
        files += lead->port.kind == PORT_FILE;
        held += port_bytes_held(&lead->port, lead->view.shape);
        demand->file_block_rows = max64(demand->file_block_rows, lead->port.key.block_rows);
    }
    demand->total += part_bytes((Part){job, job->work.rows}, NULL);
    demand->granules += granules;
    demand->smallest = max64(demand->smallest, one);
    demand->overlap =
        max64(demand->overlap, granules < 2 ? 0 : 2 * one - part_bytes(granules_from(job, middle, 2), NULL));
    demand->held_by_readers = max64(demand->held_by_readers, held);
    demand->files = max64(demand->files, files);
    demand->has_bank = demand->has_bank || job->stage.fft_margin;
}

/* (block + result) x lanes stays within the budget, unless one granule alone is more. */
static int64_t choose_lanes(const Demand *demand, bool on_device, int64_t *block_bytes)
{
    int64_t wanted = lanes_wanted(on_device);
    int64_t lanes = min64(wanted, lanes_budget() /
                                      max64(demand->smallest + demand->overlap + demand->held_by_readers, 1));
    lanes = min64(min64(lanes, OPEN_FILES / max64(demand->files, 1)), demand->granules);
    lanes = min64(lanes, demand->total / WORTH_A_LANE);
    *block_bytes = max64(lanes_block_bytes(on_device), OVERLAPS_IN_A_BLOCK * demand->overlap);

    /* A lone lane has all the threads, or the whole device, for each block. */
    if (lanes < 1 || demand->has_bank || demand->reads_spilled || (!on_device && 2 * lanes <= wanted)) {
        lanes = 1;
        *block_bytes = max64(*block_bytes, LONE_LANE_BLOCK);
    }
    int64_t worthwhile = max64(4 * demand->overlap, demand->reads_spilled ? LANES_SLACK / 4 : 0);
    int64_t slack = lanes == 1 && !on_device ? min64(worthwhile, LANES_SLACK) : 0;
    *block_bytes = min64(*block_bytes, max64(lanes_budget() / lanes, slack));
    *block_bytes = min64(*block_bytes, demand->total / lanes + demand->smallest);
    return lanes;
}

Blocks blocks_cut(const Job *jobs, int64_t count, bool on_device)
{
    Demand demand = {0};
    for (int64_t i = 0; i < count; i++)
        add_demand(&demand, &jobs[i]);
    int64_t block_bytes = 0;
    Blocks cut = {.lanes = choose_lanes(&demand, on_device, &block_bytes)};
    int64_t used = 0;
    for (const Job *job = jobs; job < jobs + count; job++)
        for (int64_t y = job->work.rows.begin; y < job->work.rows.end;) {
            bool starts_job = y == job->work.rows.begin && cut.blocks.count;
            int64_t granules = starts_job ? granules_within(job, y, block_bytes - used) : 0;
            if (!granules) {
                ARRAY_PUSH(cut.blocks, (Block){.parts = {cut.parts.count, cut.parts.count}});
                granules = max64(granules_within(job, y, block_bytes), 1);
                used = 0;
            }
            Block *block = &cut.blocks.items[cut.blocks.count - 1];
            Part part = granules_from(job, y, granules);
            ARRAY_PUSH(cut.parts, part);
            block->parts.end++;
            used += part_bytes(part, block->bytes);
            cut.largest = max64(cut.largest, used);
            y = part.rows.end;
        }

    /* Each run opens its files anew, and decodes the row of their blocks that it starts in. */
    cut.lanes = min64(cut.lanes, cut.blocks.count);
    cut.runs =
        min64(cut.lanes > 1 && demand.file_block_rows < 64 ? 4 * cut.lanes : cut.lanes, cut.blocks.count);
    return cut;
}

void blocks_free(Blocks *blocks)
{
    ARRAY_FREE(blocks->parts);
    ARRAY_FREE(blocks->blocks);
}
