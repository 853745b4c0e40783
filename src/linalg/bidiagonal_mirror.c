/* A lone rank only queues work until a panel ends. Several wait for their devices twice in each step, and
 * exchange their sums and the news through host memory. */
#include "linalg/bidiagonal_mirror.h"

#include "comm/comm.h"
#include "core/clock.h"
#include "linalg/crew.h"

enum { NUMBER = sizeof(double), ENTRY = sizeof(BidiagonalEntry) / NUMBER, NEWS = sizeof(StepNews) / NUMBER };

/* Where the parts of one block start, in numbers. R comes first. */
typedef struct {
    int64_t sums, pivot, news, entries, products, partials, end;
} Layout;

static Layout layout_of(const Backend *device, int64_t columns)
{
    int64_t pitch = stepper_pitch(columns);
    int64_t teams = REFLECT_THREADS / SMALLEST_TEAM;
    Layout at = {.sums = (DEEPEST + 1) * pitch};
    at.pivot = at.sums + pitch;
    at.news = at.pivot + pitch;
    at.entries = at.news + NEWS;
    at.products = at.entries + ENTRY * columns;
    at.partials = round_up(at.products + (DEEPEST + 1) * divide_up(columns, REFLECT_RUN), LINE);
    at.end = at.partials + device->algebra->multiprocessors *
                               (teams * DEEPEST +
                                max64(columns, min64(teams * columns, REFLECT_THREADS * REFLECT_ENTRIES)));
    return at;
}

int64_t mirror_bytes(const Backend *device, int64_t rows, int64_t columns)
{
    return NUMBER *
           (rows * (columns + 2 * LINE + min64(2 * columns, DEEPEST)) + layout_of(device, columns).end);
}

static int64_t bytes_of(const Sheet *sheet)
{
    return NUMBER * sheet_rows(sheet, comm_rank(), sheet->rows.begin).count * sheet->pitch;
}

void mirror_open(Mirror *mirror, Stepper *stepper)
{
    Accelerator *accelerator = stepper->job->accelerator;
    Layout at = layout_of(accelerator->device, stepper->sheet.columns.end);
    double *r = accelerator_allocate(accelerator, NUMBER * at.end);
    *mirror = (Mirror){.stepper = stepper, .accelerator = accelerator, .r = r};
    if (!r)
        return;
    accelerator_clear(accelerator, r, NUMBER * at.products);
    mirror->sums = r + at.sums;
    mirror->pivot = r + at.pivot;
    mirror->news = (StepNews *)(r + at.news);
    mirror->entries = (BidiagonalEntry *)(r + at.entries);
    mirror->products = r + at.products;
    mirror->partials = r + at.partials;
    mirror_send_sheet(mirror);
}

void mirror_close(const Mirror *mirror)
{
    accelerator_release(mirror->accelerator, mirror->sheet.data);
    accelerator_release(mirror->accelerator, mirror->l.data);
    accelerator_release(mirror->accelerator, mirror->r);
}

void mirror_send_sheet(Mirror *mirror)
{
    Accelerator *accelerator = mirror->accelerator;
    accelerator_release(accelerator, mirror->sheet.data);
    accelerator_release(accelerator, mirror->l.data);
    mirror->sheet = mirror->stepper->sheet;
    mirror->l = mirror->stepper->l;
    mirror->sheet.data = accelerator_allocate(accelerator, bytes_of(&mirror->sheet));
    mirror->l.data = accelerator_allocate(accelerator, bytes_of(&mirror->l));
    accelerator_copy(accelerator, mirror->sheet.data, mirror->stepper->sheet.data, bytes_of(&mirror->sheet));
}

void mirror_fetch_sheet(const Mirror *mirror)
{
    accelerator_copy(mirror->accelerator, mirror->stepper->sheet.data, mirror->sheet.data,
                     bytes_of(&mirror->sheet));
}

static ReflectStep step_at(const Mirror *mirror, int64_t k)
{
    const Sheet *sheet = &mirror->sheet;
    int64_t start = k / LINE * LINE;
    int64_t width = sheet->columns.end - start;
    int64_t count = sheet_rows(sheet, comm_rank(), k).count;
    int64_t team = SMALLEST_TEAM;
    while (team < REFLECT_THREADS && team * REFLECT_ENTRIES < width)
        team *= 2;
    int64_t in_a_block = REFLECT_THREADS / team;
    int64_t blocks =
        min64(mirror->accelerator->device->algebra->multiprocessors, divide_up(count, in_a_block));
    return (ReflectStep){.rows = sheet_at(sheet, k, start),
                         .l = sheet_at(&mirror->l, k, 0),
                         .count = (int)count,
                         .pitch = sheet->pitch,
                         .l_pitch = mirror->l.pitch,
                         .r = mirror->r + start,
                         .r_pitch = mirror->stepper->pitch,
                         .partials = mirror->partials,
                         .sums = mirror->sums,
                         .pivot = mirror->pivot,
                         .products = mirror->products,
                         .news = mirror->news,
                         .entry = mirror->entries + k,
                         .width = (int)width,
                         .lead = (int)(k - start),
                         .depth = (int)mirror->stepper->depth,
                         .team = (int)team,
                         .teams = (int)(blocks * in_a_block),
                         .runs = (int)divide_up(sheet->columns.end - k - 1, REFLECT_RUN),
                         .has_pivot = k % sheet->ranks == comm_rank(),
                         .backwards = (int)(k % 2),
                         .keeps_reflections = mirror->stepper->job->keeps_reflections};
}

static void launch(const Mirror *mirror, const char *function, int64_t blocks, const ReflectStep *step)
{
    accelerator_launch(mirror->accelerator,
                       &(AlgebraKernel){"reflect", function, PH_F64, blocks, REFLECT_THREADS}, step);
}

static const char *pass_for(const ReflectStep *step)
{
    return step->width > step->team * REFLECT_ENTRIES ? "pass_far"
           : step->team == 128                        ? "pass_by_128"
           : step->team == 256                        ? "pass_by_256"
                                                      : "pass_by_512";
}

/* To or from the stepper's own, which are laid out as one message. */
static void copy_news(const Mirror *mirror, int64_t k, bool to_device)
{
    const Stepper *stepper = mirror->stepper;
    int64_t width = stepper->sheet.columns.end - k - 1;
    double *here = (double *)stepper->news;
    for (int64_t part = 0; part < 3 && !mirror->accelerator->failed; part++) {
        double *there =
            part ? mirror->r + (stepper->depth + part) * stepper->pitch + k + 1 : (double *)mirror->news;
        int64_t count = part ? width : NEWS;
        accelerator_copy(mirror->accelerator, to_device ? there : here, to_device ? here : there,
                         NUMBER * count);
        here += count;
    }
}

void mirror_step(const Mirror *mirror, int64_t k)
{
    Stepper *stepper = mirror->stepper;
    int64_t ranks = stepper->sheet.ranks;
    int64_t owner = k % ranks;
    int64_t sums = DEEPEST + stepper->sheet.columns.end - k / LINE * LINE;
    ReflectStep step = mirror->accelerator->failed ? (ReflectStep){0} : step_at(mirror, k);
    double began = clock_seconds();
    launch(mirror, pass_for(&step), step.teams * step.team / REFLECT_THREADS, &step);
    launch(mirror, "add_partials", divide_up(sums, REFLECT_RUN), &step);
    if (ranks > 1) {
        accelerator_copy(mirror->accelerator, stepper->sums, mirror->sums, NUMBER * sums);
        stepper->times.passes += clock_seconds() - began;
        crew_sum_at(ranks, owner, stepper->sums, sums, stepper->room);
        began = clock_seconds();
        accelerator_copy(mirror->accelerator, mirror->sums, stepper->sums,
                         step.has_pivot ? NUMBER * sums : 0);
    }
    if (comm_rank() == owner) {
        launch(mirror, "reflect_pivot", step.runs, &step);
        launch(mirror, "reflect_right", max64(step.depth + 2, divide_up(step.width, REFLECT_THREADS)), &step);
    }
    if (ranks > 1) {
        if (comm_rank() == owner) {
            copy_news(mirror, k, false);
            stepper->times.finishing += clock_seconds() - began;
        }
        crew_broadcast(ranks, owner, (double *)stepper->news,
                       NEWS + 2 * (stepper->sheet.columns.end - k - 1));
        if (comm_rank() != owner)
            copy_news(mirror, k, true);
        stepper->job->entries[k] = stepper->news->entry;
    }
    stepper->depth += 2;
}

static void update(const Mirror *mirror, int64_t next)
{
    const Sheet *sheet = &mirror->sheet;
    int64_t depth = mirror->stepper->depth;
    int64_t pitch = mirror->stepper->pitch;
    int64_t width = sheet->columns.end - next;
    accelerator_multiply(mirror->accelerator,
                         &(Product){.type = PH_F64,
                                    .m = sheet_rows(sheet, comm_rank(), next).count,
                                    .n = width,
                                    .k = depth,
                                    .alpha = -1,
                                    .beta = 1,
                                    .a = {.data = sheet_at(&mirror->l, next, 0), .pitch = mirror->l.pitch},
                                    .b = {.data = mirror->r + next, .pitch = pitch},
                                    .c = {.data = sheet_at(sheet, next, next), .pitch = sheet->pitch}});
    accelerator_copy(mirror->accelerator, mirror->r + next, mirror->r + depth * pitch + next, NUMBER * width);
}

void mirror_end_panel(const Mirror *mirror, int64_t next)
{
    Stepper *stepper = mirror->stepper;
    int64_t steps = stepper->depth / 2;
    double began = clock_seconds();
    if (!mirror->accelerator->failed) {
        update(mirror, next);
        if (stepper->sheet.ranks == 1)
            accelerator_copy(mirror->accelerator, stepper->job->entries + next - steps,
                             mirror->entries + next - steps, NUMBER * ENTRY * steps);
        accelerator_finish(mirror->accelerator);
    }
    stepper->depth = 0;

    /* A lone rank has waited for the whole panel here, and that is mostly passes. */
    *(stepper->sheet.ranks > 1 ? &stepper->times.updates : &stepper->times.passes) += clock_seconds() - began;
}
