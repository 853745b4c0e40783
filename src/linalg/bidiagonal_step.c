/* Within a panel the sheet is not changed: the true matrix is A - L R, and each reflection adds a column to L
 * and a row to R. L has the sheet's rows, and every rank has all of R.
 *
 * A step passes over A once, where LAPACK passes twice. As soon as a row has had the previous right
 * reflection, its entry c in the next column is known. The left reflection's vector is those entries, but for
 * its scale and its first place, so its product with A follows from the sum of c times each row (Howell et
 * al., 2008).
 *
 * The owner of row k alone works out both reflections, and tells the others. If each rank did, and they
 * rounded differently, they would make different reflections of a row that is only noise. */
#include "linalg/bidiagonal_step.h"

#include "comm/comm.h"
#include "core/clock.h"
#include "core/pages.h"
#include "cpu/team.h"
#include "linalg/blas.h"
#include "linalg/crew.h"

#include <math.h>
#include <string.h>

/* A thread's sums are those of L's columns, that of the squares, and from SUMS_HEAD on those of A's columns.
 */
enum { SQUARES = DEEPEST, SUMS_HEAD = DEEPEST + LINE, NEWS_HEAD = sizeof(StepNews) / sizeof(double) };

int64_t stepper_pitch(int64_t columns)
{
    return (divide_up(SUMS_HEAD + columns, LINE) | 1) * LINE;
}

bool stepper_open(Stepper *stepper, const Bidiagonal *job, int64_t widest_panel, Fault *fault)
{
    int64_t pitch = stepper_pitch(job->sheet->columns.end);
    int64_t r_rows = 2 * widest_panel + 1;
    double *r = numbers_new((r_rows + job->threads + 4) * pitch, fault);
    *stepper = (Stepper){.job = job, .loops = reflect_loops(job->simd_level), .sheet = *job->sheet};
    if (!r)
        return false;
    stepper->pitch = pitch;
    stepper->r = r;
    stepper->sums = r + r_rows * pitch;
    stepper->pivot = stepper->sums + job->threads * pitch;
    stepper->room = stepper->pivot + pitch;
    stepper->news = (StepNews *)(stepper->room + pitch);
    return true;
}

void stepper_close(Stepper *stepper)
{
    pages_release(stepper->r);
    sheet_free(&stepper->l);
}

static double *r_row(const Stepper *stepper, int64_t j)
{
    return stepper->r + j * stepper->pitch;
}

static int threads_for(const Stepper *stepper, int64_t entries)
{
    enum { WORTH_A_THREAD = 16 << 10 };
    return (int)max64(min64(stepper->job->threads, entries / WORTH_A_THREAD), 1);
}

/* Over this rank's rows from y on, of which it takes `part`. The sums start at column k's cache line. */
static void pass_over(const Stepper *stepper, int64_t k, int64_t y, Range part, const double *r_lead,
                      double *sums)
{
    const Sheet *sheet = &stepper->sheet;
    int64_t start = k / LINE * LINE;
    int64_t width = sheet->columns.end - start;
    memset(sums, 0, (size_t)(SUMS_HEAD + width) * sizeof *sums);
    stepper->loops->pass(&(ReflectPass){.rows = sheet_at(sheet, y, start) + part.begin * sheet->pitch,
                                        .l = sheet_at(&stepper->l, y, 0) + part.begin * stepper->l.pitch,
                                        .count = range_length(part),
                                        .width = width,
                                        .pitch = sheet->pitch,
                                        .l_pitch = stepper->l.pitch,
                                        .lead = k - start,
                                        .depth = stepper->depth,
                                        .backwards = k % 2, /* the last rows are still in cache */
                                        .stores_lead = stepper->job->keeps_reflections,
                                        .tau = stepper->news->entry.right_tau,
                                        .v = r_row(stepper, stepper->depth) + start,
                                        .r_times_v = stepper->news->r_times_v,
                                        .r_lead = r_lead,
                                        .row_sum = sums + SUMS_HEAD,
                                        .l_sum = sums,
                                        .squares = sums + SQUARES});
}

static void sum_rows_below(const Stepper *stepper, int64_t k, int64_t count, const double *r_lead)
{
    int64_t rows = sheet_rows(&stepper->sheet, comm_rank(), k + 1).count;
    int threads = threads_for(stepper, rows * (stepper->sheet.columns.end - k));
#pragma omp parallel for num_threads(team_for(threads)) schedule(static)
    for (int64_t part = 0; part < threads; part++)
        pass_over(stepper, k, k + 1, range_share(rows, 1, part, threads), r_lead,
                  stepper->sums + part * stepper->pitch);
    for (int64_t part = 1; part < threads; part++)
        stepper->loops->add(stepper->sums, 1, stepper->sums + part * stepper->pitch, count);
}

/* Gives the pivot row its left reflection in those columns, and R its new row. `products` gains the row's
 * products with R's rows and then with itself, from column k + 2 on. */
static void reflect_pivot(const Stepper *stepper, int64_t k, Range columns, Reflection left, double *products)
{
    const ReflectLoops *loops = stepper->loops;
    int64_t depth = stepper->depth + 1;
    int64_t width = range_length(columns);
    double *sum = stepper->sums + SUMS_HEAD + (columns.begin - k / LINE * LINE);
    double *pivot = stepper->pivot + columns.begin;
    double *y = r_row(stepper, depth) + columns.begin;
    memcpy(pivot, sheet_at(&stepper->sheet, k, columns.begin), (size_t)width * sizeof *pivot);
    loops->subtract_twice(sum, pivot, stepper->sums, sheet_at(&stepper->l, k, 0), stepper->r + columns.begin,
                          stepper->pitch, depth, width);
#pragma omp simd
    for (int64_t x = 0; x < width; x++) {
        double change = left.tau * (pivot[x] + left.scale * sum[x]);
        pivot[x] -= change;
        y[x] = left.scale * change; /* since L holds c unscaled */
    }
    Range rest = {max64(columns.begin, k + 2), columns.end};
    for (int64_t j = 0; j <= depth + 1; j++)
        products[j] +=
            loops->dot(stepper->pivot + rest.begin,
                       (j <= depth ? r_row(stepper, j) : stepper->pivot) + rest.begin, range_length(rest));
}

/* On the owner of row k: fills in the news, and R's next two rows. */
static void find_reflections(const Stepper *stepper, int64_t k)
{
    enum { RUN = 256 }; /* columns of R, which stay in cache from one use to the next */
    int64_t depth = stepper->depth + 2;
    int64_t n = stepper->sheet.columns.end;
    Reflection left = reflection_of(sheet_at(&stepper->l, k, 0)[depth - 1], stepper->sums[SQUARES]);
    int64_t first_run = (k + 1) / RUN;
    int64_t runs = k + 1 < n ? divide_up(n, RUN) - first_run : 0;
    int threads = threads_for(stepper, (n - k) * depth);
    double(*products)[SUMS_HEAD] = memory_zeroed(threads, sizeof *products);
#pragma omp parallel for num_threads(team_for(threads)) schedule(static)
    for (int64_t part = 0; part < threads; part++)
        for (int64_t run = first_run + runs * part / threads; run < first_run + runs * (part + 1) / threads;
             run++)
            reflect_pivot(stepper, k, (Range){max64(run * RUN, k + 1), min64((run + 1) * RUN, n)}, left,
                          products[part]);
    for (int64_t part = 1; part < threads; part++)
        stepper->loops->add(products[0], 1, products[part], depth + 1);
    Reflection right = reflection_of(stepper->pivot[k + 1], products[0][depth]);
    stepper->news->entry = (BidiagonalEntry){left.image, right.image, left.tau, left.scale, right.tau};
    for (int64_t j = 0; j < depth; j++)
        stepper->news->r_times_v[j] = r_row(stepper, j)[k + 1] + right.scale * products[0][j];
    free(products);
    double *v = r_row(stepper, depth);
    v[k + 1] = 1;
#pragma omp simd
    for (int64_t x = k + 2; x < n; x++)
        v[x] = right.scale * stepper->pivot[x];
    if (stepper->job->keeps_reflections)
        memcpy(sheet_at(&stepper->sheet, k, k + 1), v + k + 1, (size_t)(n - k - 1) * sizeof *v);
}

static void spread_news(const Stepper *stepper, int64_t k, int64_t owner)
{
    int64_t width = stepper->sheet.columns.end - k - 1;
    size_t bytes = (size_t)width * sizeof(double);
    double *message = (double *)stepper->news;
    for (int64_t j = 0; comm_rank() == owner && j < 2; j++)
        memcpy(message + NEWS_HEAD + j * width, r_row(stepper, stepper->depth + 1 + j) + k + 1, bytes);
    crew_broadcast(stepper->sheet.ranks, owner, message, NEWS_HEAD + 2 * width);
    for (int64_t j = 0; comm_rank() != owner && j < 2; j++)
        memcpy(r_row(stepper, stepper->depth + 1 + j) + k + 1, message + NEWS_HEAD + j * width, bytes);
}

void stepper_step(Stepper *stepper, int64_t k)
{
    int64_t ranks = stepper->sheet.ranks;
    int64_t owner = k % ranks;
    int64_t start = k / LINE * LINE;
    int64_t count = SUMS_HEAD + stepper->sheet.columns.end - start;
    double began = clock_seconds();
    double r_lead[DEEPEST];
    for (int64_t j = 0; j < stepper->depth; j++)
        r_lead[j] = r_row(stepper, j)[k];
    memset(r_row(stepper, stepper->depth) + start, 0, (size_t)(k - start) * sizeof(double));
    if (comm_rank() == owner)
        pass_over(stepper, k, k, (Range){0, 1}, r_lead, stepper->room);
    sum_rows_below(stepper, k, count, r_lead);
    stepper->times.passes += clock_seconds() - began;
    crew_sum_at(ranks, owner, stepper->sums, count, stepper->room);
    if (comm_rank() == owner) {
        began = clock_seconds();
        find_reflections(stepper, k);
        stepper->times.finishing += clock_seconds() - began;
    }
    if (ranks > 1)
        spread_news(stepper, k, owner);
    stepper->job->entries[k] = stepper->news->entry;
    stepper->depth += 2;
}

void stepper_end_panel(Stepper *stepper, int64_t next)
{
    const Sheet *sheet = &stepper->sheet;
    int64_t width = sheet->columns.end - next;
    int64_t rows = sheet_rows(sheet, comm_rank(), next).count;
    int threads = threads_for(stepper, rows * width);
    double began = clock_seconds();
#pragma omp parallel for num_threads(team_for(threads)) schedule(static)
    for (int64_t part = 0; part < threads; part++) {
        Range share = range_share(rows, 1, part, threads);
        blas_dgemm(AS_STORED, AS_STORED, range_length(share), width, stepper->depth, -1,
                   sheet_at(&stepper->l, next, 0) + share.begin * stepper->l.pitch, stepper->l.pitch,
                   stepper->r + next, stepper->pitch, 1,
                   sheet_at(sheet, next, next) + share.begin * sheet->pitch, sheet->pitch);
    }
    memcpy(stepper->r + next, r_row(stepper, stepper->depth) + next, (size_t)width * sizeof(double));
    stepper->depth = 0;
    stepper->times.updates += clock_seconds() - began;
}
