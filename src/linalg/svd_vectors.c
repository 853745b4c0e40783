#include "linalg/svd_vectors.h"

#include "comm/comm.h"
#include "core/pages.h"
#include "core/progress.h"
#include "linalg/blas.h"
#include "linalg/crew.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 96 };

typedef struct {
    double *w, *t, *sums, *room, *vectors;
} Places;

/* A block of reflections is I - W T W', with their vectors as the columns of W. */
typedef struct {
    const Bidiagonal *reduced;
    const Sheet *vectors;
    bool by_q;
    int64_t pitch;            /* of w and t: the most reflections in a block */
    Accelerator *accelerator; /* NULL if the cores multiply */
    Places here, there;       /* in host memory, and where the products are made */
} Block;

static void fetch_left(const Block *block, Range steps)
{
    const Sheet *sheet = block->reduced->sheet;
    Series rows = sheet_rows(sheet, comm_rank(), steps.begin);
    const double *stored = sheet_at(sheet, steps.begin, 0);
    for (int64_t i = 0; i < rows.count; i++)
        for (int64_t k = steps.begin, y = rows.first + i * rows.step; k < steps.end; k++)
            block->here.w[i * block->pitch + k - steps.begin] =
                y > k ? stored[i * sheet->pitch + k] * block->reduced->entries[k].left_scale : y == k;
}

/* These are stored as rows, so they are dealt out anew. */
static void fetch_right(const Block *block, Range steps)
{
    Sheet stored = *block->reduced->sheet;
    stored.rows.end = steps.end;
    Sheet w = {{steps.begin, stored.columns.end}, steps, comm_size(), block->pitch, block->here.w};
    spread_move(spread_transposed(sheet_spread(&stored, steps.begin, steps.begin)),
                sheet_spread(&w, steps.begin, steps.begin), comm_size(), block->reduced->parcels);
    Series rows = sheet_rows(&w, comm_rank(), steps.begin);
    for (int64_t i = 0; i < rows.count; i++)
        for (int64_t k = rows.first + i * rows.step; k < steps.end; k++)
            block->here.w[i * block->pitch + k - steps.begin] = 0;
}

/* T is upper triangular, and follows from W'W by substitution. */
static void form_t(const Block *block, Range steps, const double *gram)
{
    int64_t count = range_length(steps);
    memset(block->here.t, 0, (size_t)(count * block->pitch) * sizeof *block->here.t);
    for (int64_t j = count - 1; j >= 0; j--) {
        const BidiagonalEntry *entry = &block->reduced->entries[steps.begin + j];
        double tau = block->by_q ? entry->left_tau : entry->right_tau;
        double *row = block->here.t + j * block->pitch;
        row[j] = tau;
        for (int64_t later = j + 1; later < count; later++)
            for (int64_t x = later; x < count; x++)
                row[x] -= tau * gram[j * count + later] * block->here.t[later * block->pitch + x];
    }
}

static void multiply(const Block *block, Product product)
{
    product.type = PH_F64;
    if (block->accelerator)
        accelerator_multiply(block->accelerator, &product);
    else if (product.k)
        blas_dgemm(product.a.transposed ? TRANSPOSED : AS_STORED, AS_STORED, product.m, product.n, product.k,
                   product.alpha, product.a.data, product.a.pitch, product.b.data, product.b.pitch,
                   product.beta, (double *)product.c.data, product.c.pitch);
}

static void copy(const Block *block, double *to, const double *from, int64_t count)
{
    if (block->accelerator)
        accelerator_copy(block->accelerator, to, from, count * (int64_t)sizeof *to);
}

static Factor factor(const double *data, int64_t pitch)
{
    return (Factor){.data = data, .pitch = pitch};
}

static void apply(const Block *block, Range steps)
{
    const Sheet *vectors = block->vectors;
    const Places *here = &block->here, *there = &block->there;
    int64_t count = range_length(steps);
    int64_t width = vectors->columns.end;
    int64_t rows = sheet_rows(vectors, comm_rank(), steps.begin).count;
    int64_t shared = count * (count + (comm_size() > 1 ? width : 0)); /* W'W, and then W' times the vectors */
    Factor w = factor(there->w, block->pitch);
    Factor w_transposed = {.data = there->w, .pitch = block->pitch, .transposed = true};
    Factor target =
        factor(there->vectors + (sheet_at(vectors, steps.begin, 0) - vectors->data), vectors->pitch);
    Factor sums = factor(there->sums + count * count, width);
    Factor room = factor(there->room, width);
    (block->by_q ? fetch_left : fetch_right)(block, steps);
    copy(block, there->w, here->w, rows * block->pitch);
    multiply(block, (Product){.m = count,
                              .n = count,
                              .k = rows,
                              .alpha = 1,
                              .a = w_transposed,
                              .b = w,
                              .c = factor(there->sums, count)});
    multiply(
        block,
        (Product){.m = count, .n = width, .k = rows, .alpha = 1, .a = w_transposed, .b = target, .c = sums});
    copy(block, here->sums, there->sums, shared);
    if (!rows)
        memset(here->sums, 0, (size_t)shared * sizeof *here->sums);
    crew_sum(comm_size(), here->sums, shared, here->room);
    form_t(block, steps, here->sums);
    copy(block, there->sums, here->sums, shared);
    copy(block, there->t, here->t, count * block->pitch);
    multiply(block, (Product){.m = count,
                              .n = width,
                              .k = count,
                              .alpha = 1,
                              .a = factor(there->t, block->pitch),
                              .b = sums,
                              .c = room});
    multiply(
        block,
        (Product){.m = rows, .n = width, .k = count, .alpha = -1, .beta = 1, .a = w, .b = room, .c = target});
}

static Places places_in(double *memory, int64_t pitch, int64_t sums, double *vectors)
{
    return (Places){.sums = memory,
                    .room = memory + sums,
                    .t = memory + 2 * sums,
                    .w = memory + 2 * sums + pitch * pitch,
                    .vectors = vectors};
}

bool svd_reflect_back(const Bidiagonal *reduced, bool by_q, const Sheet *vectors, Fault *fault)
{
    int64_t n = reduced->sheet->columns.end;
    int64_t pitch = min64(BLOCK, n);
    int64_t rows = sheet_rows(vectors, comm_rank(), 0).count;
    int64_t sums = pitch * (vectors->columns.end + pitch);
    int64_t numbers = 2 * sums + (pitch + rows) * pitch;
    int64_t bytes = (numbers + rows * vectors->pitch) * (int64_t)sizeof(double);
    Accelerator *accelerator =
        reduced->accelerator && bytes <= reduced->accelerator->room ? reduced->accelerator : NULL;
    double *memory = numbers_new(numbers, fault);
    double *on_device = accelerator ? accelerator_allocate(accelerator, bytes) : NULL;
    bool ok =
        comm_agree(memory && (!accelerator || accelerator_succeeded(accelerator, fault)), fault) && memory;
    if (ok) {
        Places here = places_in(memory, pitch, sums, vectors->data);
        Block block = {reduced,
                       vectors,
                       by_q,
                       pitch,
                       accelerator,
                       here,
                       on_device ? places_in(on_device, pitch, sums, on_device + numbers) : here};
        progress_begin_part(0.2, (double)divide_up(n, BLOCK));
        copy(&block, block.there.vectors, vectors->data, rows * vectors->pitch);
        for (int64_t first = (n - 1) / BLOCK * BLOCK; first >= 0; first -= BLOCK) {
            apply(&block, (Range){first, min64(first + BLOCK, n)});
            progress_advance(1);
        }
        copy(&block, vectors->data, block.there.vectors, rows * vectors->pitch);
        ok = comm_agree(!accelerator || accelerator_succeeded(accelerator, fault), fault);
    }
    if (accelerator)
        accelerator_release(accelerator, on_device);
    pages_release(memory);
    return ok;
}

/* For each column, the least of every rank's numbers by magnitude, or else the greatest. */
static void agree_on_extremes(double *own, int64_t width, bool greatest)
{
    double *all = memory_resize(NULL, width * comm_size(), sizeof *all);
    comm_gather_to_all(own, all, (size_t)width * sizeof *own);
    for (int64_t i = 0; i < width * comm_size(); i++)
        if ((fabs(all[i]) > fabs(own[i % width])) == greatest)
            own[i % width] = all[i];
    free(all);
}

void svd_find_signs(const Sheet *vectors, double *signs)
{
    const int64_t width = vectors->columns.end;
    const Series rows = sheet_rows(vectors, comm_rank(), 0);
    double *largest = NEW(double, width);
    for (int64_t i = 0; i < rows.count; i++)
        for (int64_t x = 0; x < width; x++)
            largest[x] = fmax(largest[x], fabs(vectors->data[i * vectors->pitch + x]));
    agree_on_extremes(largest, width, true);

    /* Entries that only rounding tells apart are a tie. Here a sign is carried by its row's number, from 1.
     */
    for (int64_t x = 0; x < width; x++)
        signs[x] = INFINITY;
    for (int64_t i = rows.count - 1; i >= 0; i--)
        for (int64_t x = 0; x < width; x++) {
            const double entry = vectors->data[i * vectors->pitch + x];
            if (fabs(entry) >= (1 - 1e-9) * largest[x])
                signs[x] = copysign((double)(rows.first + i * rows.step + 1), entry);
        }
    agree_on_extremes(signs, width, false);
    for (int64_t x = 0; x < width; x++)
        signs[x] = copysign(1, signs[x]);
    free(largest);
}
