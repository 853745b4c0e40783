/* The singular value decomposition: all ranks reduce the matrix to a bidiagonal, LAPACK decomposes that on
 * the driver, and all ranks take its vectors back through the reflections. */
#include "linalg/svd.h"

#include "comm/comm.h"
#include "core/pages.h"
#include "linalg/bidiagonal_mirror.h"
#include "linalg/blas.h"
#include "linalg/svd_input.h"
#include "linalg/svd_vectors.h"

#include <math.h>
#include <string.h>

typedef struct {
    const CollectiveCall *call;
    const SvdRequest *request;
    Parcels parcels;
    SvdInput input;
    Bidiagonal reduced;
    double *values, *signs, *means;
    double *small_vectors; /* on the driver: the bidiagonal's U and V', each column after column */
    Sheet left, right;     /* the sheet's vectors, as columns */
} Svd;

/* Fortran passes the lengths of texts last. */
typedef void Dbdsqr(const char *, const int *, const int *, const int *, const int *, double *, double *,
                    double *, const int *, double *, const int *, double *, const int *, double *, int *,
                    size_t);
typedef void Dbdsdc(const char *, const char *, const int *, double *, double *, double *, const int *,
                    double *, const int *, double *, int *, double *, int *, int *, size_t, size_t);

static bool decompose_bidiagonal(Svd *svd, Fault *fault)
{
    int64_t n = svd->input.sheet.columns.end;
    bool vectors = svd->reduced.keeps_reflections;
    double *above = numbers_new(9 * n + (vectors ? 3 * n * n : 0), fault);
    svd->small_vectors = above && vectors ? numbers_new(2 * n * n, fault) : NULL;
    if (!above || (vectors && !svd->small_vectors)) {
        pages_release(above);
        return false;
    }
    for (int64_t k = 0; k < n; k++) {
        svd->values[k] = svd->reduced.entries[k].diagonal;
        above[k] = svd->reduced.entries[k].above;
    }
    const int side = (int)n, zero = 0, one = 1;
    int failure = 0;
    int *integers = (int *)(above + n);
    double *work = above + 5 * n;
    if (vectors)
        ((Dbdsdc *)blas_symbol("dbdsdc_"))("U", "I", &side, svd->values, above, svd->small_vectors, &side,
                                           svd->small_vectors + n * n, &side, work, integers, work, integers,
                                           &failure, 1, 1);
    else
        ((Dbdsqr *)blas_symbol("dbdsqr_"))("U", &side, &zero, &zero, &zero, svd->values, above, work, &one,
                                           work, &one, work, &one, work, &failure, 1);
    pages_release(above);
    pages_trim();
    for (int64_t k = 0; k < n; k++)
        svd->values[k] = fabs(ldexp(svd->values[k], svd->input.exponent));
    if (failure)
        return FAIL(fault, "LAPACK did not converge on the bidiagonal (code %d)", failure);
    return isfinite(svd->values[0]) || FAIL(fault, "the largest singular value is too large for f64");
}

static bool find_vectors(Svd *svd, bool left, Fault *fault)
{
    const Sheet *sheet = &svd->input.sheet;
    Sheet *vectors = left ? &svd->left : &svd->right;
    int64_t n = sheet->columns.end;
    Range kept = {0, svd->request->count};
    if (!comm_agree(sheet_new(vectors, left ? sheet->rows : sheet->columns, kept, comm_size(), fault), fault))
        return false;
    Spread small = spread_new(svd->small_vectors ? svd->small_vectors + (left ? 0 : n * n) : NULL, n);
    small.patches[0] = (Patch){{0, 1, n}, {0, 1, n}};
    spread_move(left ? spread_transposed(small) : small, sheet_spread(vectors, 0, 0), comm_size(),
                &svd->parcels);
    return svd_reflect_back(&svd->reduced, left, vectors, fault);
}

static void deliver(const Svd *svd, const Sheet *vectors, const View *output, bool is_u)
{
    int64_t rows = sheet_rows(vectors, comm_rank(), 0).count;
    bool scales = is_u && svd->request->scales_u;
    for (int64_t y = 0; y < rows; y++)
        for (int64_t x = 0; x < vectors->columns.end; x++)
            vectors->data[y * vectors->pitch + x] *= svd->signs[x] * (scales ? svd->values[x] : 1);
    Spread strips = spread_new((double *)output->data, output->pitch / (int64_t)sizeof(double));
    for (int64_t rank = 0; rank < comm_size(); rank++)
        strips.patches[rank] = (Patch){series_of(collective_share(output->shape.height, rank, comm_size())),
                                       {0, 1, output->shape.width}};
    Spread dealt = sheet_spread(vectors, 0, 0);
    spread_move(is_u ? dealt : spread_transposed(dealt), strips, comm_size(), &svd->parcels);
}

/* V is found even if only U is wanted, since it settles the signs. */
static bool deliver_vectors(Svd *svd, Fault *fault)
{
    const SvdRequest *request = svd->request;
    bool transposed = svd->input.transposed;
    if (!find_vectors(svd, transposed, fault) || (request->wants_u && !find_vectors(svd, !transposed, fault)))
        return false;
    pages_release(svd->small_vectors);
    svd->small_vectors = NULL;
    sheet_free(&svd->input.sheet);
    pages_trim();
    const Sheet *v = transposed ? &svd->left : &svd->right;
    svd_find_signs(v, svd->signs);
    comm_broadcast_fixed(svd->values, (size_t)request->count * sizeof *svd->values);
    if (request->wants_u)
        deliver(svd, transposed ? &svd->right : &svd->left, svd->call->outputs, true);
    if (request->wants_vt)
        deliver(svd, v, svd->call->outputs + request->wants_u, false);
    return true;
}

static void answer(const Svd *svd)
{
    Shape shape = svd->call->inputs->shape;
    SvdAnswer head = {svd->reduced.effort, 0};
    for (int64_t k = min64(shape.width, shape.height) - 1; k >= 0; k--)
        head.norm = hypot(head.norm, svd->values[k]);
    bytes_append(svd->call->answer, &head, sizeof head);
    bytes_append(svd->call->answer, svd->values, (size_t)svd->request->count * sizeof(double));
    bytes_append(svd->call->answer, svd->means,
                 svd->request->centres ? (size_t)shape.width * sizeof(double) : 0);
}

static bool decompose(Svd *svd, Fault *fault)
{
    if (!svd_input_read(&svd->input, svd->call, &svd->parcels, fault))
        return false;
    if (svd->request->centres)
        svd_input_centre(&svd->input, svd->means, &svd->parcels);
    if (!bidiagonalise(&svd->reduced, fault))
        return false;
    blas_set_threads(svd->call->threads);
    if (!comm_agree(comm_rank() != 0 || decompose_bidiagonal(svd, fault), fault))
        return false;
    if (svd->call->answer)
        answer(svd);
    return !svd->reduced.keeps_reflections || deliver_vectors(svd, fault);
}

/* Every step goes through the whole matrix, so from a spilled one it would take days. */
static bool fits_budget(const CollectiveCall *call, const SvdRequest *request, Fault *fault)
{
    const double mebibyte = 1 << 20, allowance = 64 * mebibyte;
    Shape shape = call->inputs->shape;
    double rows = (double)divide_up(max64(shape.width, shape.height), comm_size());
    double n = (double)min64(shape.width, shape.height);
    double square = comm_rank() == 0 ? n * n : 0;
    double beside = rows * n / 8;
    if (request->wants_u || request->wants_vt)
        beside = fmax(5 * square, 2 * square + (rows + n / (double)comm_size()) * (double)request->count);
    double bytes = (rows * n + beside) * sizeof(double);
    return bytes <= (double)call->memory + allowance ||
           FAIL(fault,
                "the matrix must stay in memory: a rank needs %.0f MiB, but may use %.0f MiB; raise "
                "PHORUS_MEMORY, or use more ranks",
                ceil(bytes / mebibyte), (double)call->memory / mebibyte);
}

static bool svd_collective(const CollectiveCall *call, Fault *fault)
{
    enum { PARCEL = 16 << 10 };
    const SvdRequest *request = call->parameters;
    Shape shape = call->inputs->shape;
    int64_t n = min64(shape.width, shape.height);
    Svd svd = {.call = call,
               .request = request,
               .parcels.count = max64(max64(shape.width, shape.height), PARCEL),
               .reduced = {.sheet = &svd.input.sheet,
                           .tactics = request->tactics,
                           .keeps_reflections = request->wants_u || request->wants_vt,
                           .threads = call->threads,
                           .memory = call->memory,
                           .simd_level = call->simd_level,
                           .parcels = &svd.parcels,
                           .entries = NEW(BidiagonalEntry, n)}};
    Accelerator accelerator = call->device ? accelerator_of(call) : (Accelerator){0};
    int64_t rows = divide_up(max64(shape.width, shape.height), comm_size());
    if (call->device && mirror_bytes(call->device, rows, n) <= accelerator.room) {
        svd.reduced.accelerator = &accelerator;
        accelerator_open(&accelerator);
    }
    pages_trim();

    /* Not cleared, since most of it is seldom touched. */
    size_t bytes = (size_t)(2 * svd.parcels.count + 2 * n + shape.width) * sizeof(double);
    double *memory = fits_budget(call, request, fault) ? pages_allocate(bytes, fault) : NULL;
    bool begun = memory && blas_begin(fault);
    bool ok = comm_agree(begun, fault) && begun;
    if (ok) {
        svd.values = memory;
        svd.signs = memory + n;
        svd.means = svd.signs + n;
        memset(svd.means, 0, request->centres ? (size_t)shape.width * sizeof *memory : 0);
        svd.parcels.sent = svd.means + shape.width;
        svd.parcels.received = svd.parcels.sent + svd.parcels.count;
        ok = decompose(&svd, fault);
    }
    if (begun)
        blas_end();
    sheet_free(&svd.input.sheet);
    sheet_free(&svd.left);
    sheet_free(&svd.right);
    pages_release(svd.small_vectors);
    pages_release(memory);
    free(svd.reduced.entries);
    return ok;
}

COLLECTIVE(svd_collective)
