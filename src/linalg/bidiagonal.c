/* The panels of a bidiagonalisation, and handing what is left of the matrix to fewer ranks. */
#include "linalg/bidiagonal.h"

#include "comm/comm.h"
#include "core/clock.h"
#include "core/pages.h"
#include "core/progress.h"
#include "linalg/bidiagonal_mirror.h"
#include "linalg/bidiagonal_model.h"
#include "linalg/crew.h"

#include <math.h>

typedef struct {
    Bidiagonal *job;
    Stepper stepper;
    Mirror mirror; /* if the job has an accelerator */
    int64_t widest;
    double spare_bytes; /* that later sheets may take, on all ranks together */
} Reduction;

static double entries_left(const Sheet *sheet, int64_t k)
{
    return (double)(sheet->rows.end - k) * (double)(sheet->columns.end - k);
}

static double entries_in_steps(const Sheet *sheet, int64_t first, int64_t end)
{
    double entries = 0;
    for (int64_t k = first; k < end; k++)
        entries += entries_left(sheet, k);
    return entries;
}

/* Every rank of the sheet gets the same figures, and so makes the same choices. */
static PanelCost run_panel(Reduction *reduction, Range steps)
{
    Stepper *stepper = &reduction->stepper;
    int64_t ranks = stepper->sheet.ranks;
    double began = clock_seconds();
    stepper->times = (StepTimes){0};
    for (int64_t k = steps.begin; k < steps.end; k++)
        if (reduction->job->accelerator)
            mirror_step(&reduction->mirror, k);
        else
            stepper_step(stepper, k);
    if (reduction->job->accelerator)
        mirror_end_panel(&reduction->mirror, steps.end);
    else
        stepper_end_panel(stepper, steps.end);
    double seconds[] = {stepper->times.passes, stepper->times.finishing, stepper->times.updates,
                        clock_seconds() - began};
    crew_sum(ranks, seconds, COUNT_OF(seconds), stepper->room);
    reduction->job->effort.rank_seconds += (double)ranks * (clock_seconds() - began);
    return (PanelCost){.ranks = ranks,
                       .steps = range_length(steps),
                       .entries = entries_left(&stepper->sheet, (steps.begin + steps.end - 1) / 2),
                       .passes = seconds[0],
                       .finishing = seconds[1],
                       .updates = seconds[2],
                       .whole = seconds[3]};
}

static int64_t choose_ranks(const Reduction *reduction, const PanelModel *model, int64_t k)
{
    enum { WORTH_MOVING = 32 }; /* steps that must be left */
    const Bidiagonal *job = reduction->job;
    const Sheet *sheet = &reduction->stepper.sheet;
    double bytes = entries_left(sheet, k) * sizeof(double);
    if (job->tactics.fixed || k == sheet->columns.end)
        return sheet->ranks;
    if (job->tactics.hasty)
        return divide_up(sheet->ranks, 2);
    if (sheet->columns.end - k < WORTH_MOVING || bytes > reduction->spare_bytes)
        return sheet->ranks;
    return model_ranks(model, entries_left(sheet, k), (int64_t)ceil(4 * bytes / (double)job->memory),
                       sheet->ranks);
}

static bool new_l(const Reduction *reduction, const Sheet *sheet, Sheet *l, Fault *fault)
{
    return sheet_new(l, sheet->rows, (Range){0, 2 * reduction->widest}, sheet->ranks, fault);
}

/* False, with nothing changed, if some rank lacks the memory. */
static bool hand_over(Reduction *reduction, int64_t k, int64_t ranks)
{
    Stepper *stepper = &reduction->stepper;
    Sheet old = stepper->sheet;
    Sheet sheet;
    Sheet l = {0};
    Fault unreported;
    double began = clock_seconds();
    double failures = !sheet_new(&sheet, (Range){k, old.rows.end}, (Range){k / LINE * LINE, old.columns.end},
                                 ranks, &unreported) ||
                      !new_l(reduction, &sheet, &l, &unreported);
    crew_sum(old.ranks, &failures, 1, stepper->room);
    reduction->spare_bytes = failures ? 0 : reduction->spare_bytes - entries_left(&old, k) * sizeof(double);
    if (failures) {
        sheet_free(&sheet);
        sheet_free(&l);
        return false;
    }
    if (reduction->job->accelerator)
        mirror_fetch_sheet(&reduction->mirror);
    spread_move(sheet_spread(&old, k, k), sheet_spread(&sheet, k, k), old.ranks, reduction->job->parcels);
    sheet_free(&stepper->l);
    stepper->sheet = sheet;
    stepper->l = l;
    if (reduction->job->accelerator)
        mirror_send_sheet(&reduction->mirror);
    reduction->job->effort.rank_seconds += (double)old.ranks * (clock_seconds() - began);
    reduction->job->effort.handovers++;
    reduction->job->effort.last_ranks = ranks;
    return true;
}

/* Returns the step at which it has handed over, or the end. */
static int64_t run_panels(Reduction *reduction, int64_t k)
{
    Bidiagonal *job = reduction->job;
    int64_t n = job->sheet->columns.end;
    PanelModel model = {0};
    while (k < n) {
        int64_t width = job->tactics.panel_width ? reduction->widest : model_width(&model, reduction->widest);
        if (k <= n / 4) /* where more than half of the work is done */
            job->effort.panel_width = width;
        PanelCost cost = run_panel(reduction, (Range){k, min64(k + width, n)});
        progress_advance(entries_in_steps(job->sheet, k, k + cost.steps));
        k += cost.steps;
        model_learn(&model, &cost);
        int64_t ranks = choose_ranks(reduction, &model, k);
        if (ranks < cost.ranks && hand_over(reduction, k, ranks))
            break;
    }
    return k;
}

static void drop_sheet(Reduction *reduction, Sheet *sheet)
{
    reduction->spare_bytes += entries_left(sheet, sheet->rows.begin) * sizeof(double);
    sheet_free(sheet);
    pages_trim();
}

/* A rank that is released goes on to its next message, and sleeps while it waits for that. */
static void reduce(Reduction *reduction)
{
    const Bidiagonal *job = reduction->job;
    Sheet sheets[64] = {*job->sheet};
    int last = 0;
    for (int64_t k = 0; comm_rank() < sheets[last].ranks;) {
        k = run_panels(reduction, k);
        if (k == job->sheet->columns.end) {
            if (job->accelerator && job->keeps_reflections)
                mirror_fetch_sheet(&reduction->mirror);
            break;
        }
        if (!job->keeps_reflections)
            drop_sheet(reduction, last ? &sheets[last] : job->sheet);
        sheets[++last] = reduction->stepper.sheet;
    }
    for (; last > 0; last--) {
        int64_t k = sheets[last].rows.begin;
        if (job->keeps_reflections)
            spread_move(sheet_spread(&sheets[last], k, k), sheet_spread(&sheets[last - 1], k, k),
                        sheets[last - 1].ranks, job->parcels);
        sheet_free(&sheets[last]);
    }
}

bool bidiagonalise(Bidiagonal *job, Fault *fault)
{
    enum { SMALL_BYTES = 8 << 20 };
    int64_t n = job->sheet->columns.end;
    double began = clock_seconds();
    double bytes = entries_left(job->sheet, 0) * sizeof(double);

    /* Unless the matrix is small, L is at most an eighth of it, and later sheets add as much. Vectors take
     * several times the matrix in any case. */
    int64_t widest =
        bytes < SMALL_BYTES ? min64(n, WIDEST_PANEL / 2) : min64(max64(n / 16, 1), WIDEST_PANEL / 2);
    Reduction reduction = {.job = job,
                           .widest = job->tactics.panel_width ? min64(job->tactics.panel_width, n) : widest,
                           .spare_bytes = fmax(job->keeps_reflections ? bytes : bytes / 8, SMALL_BYTES)};
    job->effort = (BidiagonalEffort){.last_ranks = comm_size(), .on_gpu = job->accelerator != NULL};
    job->memory = job->accelerator ? min64(job->memory, job->accelerator->room) : job->memory;
    comm_broadcast_fixed(&job->memory, sizeof job->memory);
    bool ok = stepper_open(&reduction.stepper, job, reduction.widest, fault) &&
              new_l(&reduction, job->sheet, &reduction.stepper.l, fault);
    if (ok && job->accelerator) {
        mirror_open(&reduction.mirror, &reduction.stepper);
        ok = accelerator_succeeded(job->accelerator, fault);
    }
    ok = comm_agree(ok, fault) && ok;
    if (ok) {
        /* The rest is for taking each side's vectors back. */
        progress_begin_part(job->keeps_reflections ? 0.6 : 1, entries_in_steps(job->sheet, 0, n));
        reduce(&reduction);
        comm_broadcast_fixed(job->entries, (size_t)n * sizeof *job->entries);
        ok = !job->accelerator || comm_agree(accelerator_succeeded(job->accelerator, fault), fault);
    }
    if (reduction.mirror.accelerator)
        mirror_close(&reduction.mirror);
    stepper_close(&reduction.stepper);
    job->effort.seconds = clock_seconds() - began;
    return ok;
}
