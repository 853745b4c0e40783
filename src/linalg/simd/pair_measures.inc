/* From products to distances and kernels: |a - b|^2 = |a|^2 + |b|^2 - 2 a.b, unless that cancels. */
#include "linalg/simd/pair_products.inc"

/* A square below this share of the two norms has lost four bits or more, and is computed again. */
#define CANCELLED ((Real)1 / 16)

/* Below this, terms may have underflowed. */
#define TINY (REAL_MIN / REAL_EPSILON)

INLINE bool any(Truths truths)
{
#if VECTOR_BYTES == 64
    return _mm512_test_epi32_mask((__m512i)truths, (__m512i)truths);
#elif VECTOR_BYTES == 32
    return !_mm256_testz_si256((__m256i)truths, (__m256i)truths);
#else
    bool found = false;
    for (int i = 0; i < WIDTH; i++)
        found |= truths[i] != 0;
    return found;
#endif
}

INLINE Truths are_finite(Reals values)
{
    return values - values == 0; /* NOLINT(misc-redundant-expression): it is NaN for the others */
}

static int64_t find_nonfinite(const void *row, int64_t length)
{
    const Real *values = row;
    int64_t k = 0;
    while (k + WIDTH <= length && !any(~are_finite(reals_at(values + k))))
        k += WIDTH;
    while (k < length && isfinite(values[k]))
        k++;
    return k < length ? k : NONE;
}

/* The median of a few rows: an outlier does not move it, and whole numbers stay whole. */
static void find_centre(const View *view, void *centre)
{
    int64_t count = min64(CENTRE_SAMPLES, range_length(view->rows));
    for (int64_t k = 0; k < view->shape.width; k++) {
        Real sorted[CENTRE_SAMPLES] = {0};
        for (int64_t i = 0; i < count; i++) {
            Real value = row_of(view, view->rows.begin + i * range_length(view->rows) / count)[k];
            int64_t at = i;
            for (; at && sorted[at - 1] > value; at--)
                sorted[at] = sorted[at - 1];
            sorted[at] = value;
        }
        ((Real *)centre)[k] = sorted[count / 2];
    }
}

/* In short runs, so that the error does not grow with the length. */
static double sum_of_squares(const Real *a, const Real *b, int64_t length)
{
    enum { CHAINS = 4, RUN = 16 * CHAINS * WIDTH };
    typedef double Wide __attribute__((vector_size(WIDTH * sizeof(double))));
    Wide totals = {0};
    for (int64_t k = 0; k < length;) {
        Reals sums[CHAINS] = {{0}};
        for (int64_t end = min64(k + RUN, length); k < end;) {
            UNROLL
            for (int i = 0; i < CHAINS; i++, k += WIDTH) {
                if (k >= end)
                    continue;
                Reals differences = differences_at(a, b, k, length);
                sums[i] = reals_fma(differences, differences, sums[i]);
            }
        }
        totals += __builtin_convertvector((sums[0] + sums[1]) + (sums[2] + sums[3]), Wide);
    }
    double total = 0;
    for (int i = 0; i < WIDTH; i++)
        total += totals[i];
    return total;
}

static void find_norms(const Vectors *vectors, Range rows, const void *centre)
{
    const View *view = &vectors->view;
    for (int64_t row = rows.begin; row < rows.end; row++)
        ((Real *)vectors->norms)[row - view->rows.begin] =
            (Real)sum_of_squares(row_of(view, row), centre, view->shape.width);
}

INLINE const Real *norms_from(const Vectors *vectors, int64_t row)
{
    return (const Real *)vectors->norms + (row - vectors->view.rows.begin);
}

static bool are_alike(const Vectors *vectors, Range rows)
{
    const Real *norms = norms_from(vectors, rows.begin);
    Real least = *norms;
    Real most = *norms;
    for (int64_t i = 1; i < range_length(rows); i++) {
        least = norms[i] < least ? norms[i] : least;
        most = norms[i] > most ? norms[i] : most;
    }
    return most <= 4 * least && most < REAL_MAX / 64;
}

/* From the vectors as they were given, and safe from overflow and underflow. */
static long double direct_square(const Pairs *pairs, int64_t row, int64_t column)
{
    const Real *a = row_of(&pairs->a.view, row);
    const Real *b = row_of(&pairs->b.view, column);
    int64_t length = pairs->a.view.shape.width;
    double quick = sum_of_squares(a, b, length);
    if ((quick > TINY && isfinite(quick)) || memcmp(a, b, (size_t)length * sizeof *a) == 0)
        return quick;
    long double sum = 0;
    for (int64_t k = 0; k < length; k++)
        sum += ((long double)a[k] - b[k]) * ((long double)a[k] - b[k]);
    return sum;
}

static Real direct_value(const Pairs *pairs, int64_t row, int64_t column)
{
    if (pairs->measure == PAIR_DISTANCE)
        return (Real)sqrtl(direct_square(pairs, row, column));
    if (pairs->measure == PAIR_RBF)
        return (Real)(-pairs->gamma * direct_square(pairs, row, column));
    long double sum = 0;
    for (int64_t k = 0; k < pairs->a.view.shape.width; k++)
        sum += (long double)row_of(&pairs->a.view, row)[k] * row_of(&pairs->b.view, column)[k];
    return (Real)sum;
}

/* Turns a row of products into results, in place, and copies them out. */
static void finish_row(const Pairs *pairs, int64_t row, Range columns, Real *values)
{
    const Real own_norm = *norms_from(&pairs->a, row);
    const Real *norms = norms_from(&pairs->b, columns.begin);
    const int64_t count = range_length(columns);
    const PairMeasure measure = pairs->measure;
    const Real factor = (Real)-pairs->gamma;
    for (int64_t j = 0; j < count; j += WIDTH) {
        Reals results = reals_at(values + j);
        Truths sound = are_finite(results);
        if (measure != PAIR_PRODUCT) {
            Reals both = own_norm + reals_at(norms + j);
            results = both - 2 * results;
            sound = (results > CANCELLED * both + TINY) & (results <= REAL_MAX);
        }
        if (measure == PAIR_RBF)
            results *= factor;
        *(Reals *)(values + j) = results;
        if (measure == PAIR_DISTANCE)
            for (int i = 0; i < WIDTH; i++)
                values[j + i] = real_sqrt(values[j + i]);
        if (any(~sound))
            for (int64_t i = 0; i < min64(WIDTH, count - j); i++)
                if (!sound[i])
                    values[j + i] = direct_value(pairs, row, columns.begin + j + i);
    }
    Real *out = (Real *)view_row(pairs->result, 0, row) + columns.begin;
    PixelRow powers = {
        .op = OP_EXP, .result_type = REAL_TYPE, .out = out, .operand = {values}, .count = count};
    if (measure == PAIR_RBF)
        AT_LEVEL(maths_row)(&powers);
    else
        memcpy(out, values, (size_t)count * sizeof *values);
}

/* Products only rule codewords out, with a margin for the worst of their rounding. Direct sums decide among
 * the rest, so the winner does not depend on tiles or ranks. */
static void choose_in_row(const Pairs *pairs, int64_t row, Range columns, Real *values)
{
    const Real own_norm = *norms_from(&pairs->a, row);
    const Real *norms = norms_from(&pairs->b, columns.begin);
    const int64_t count = range_length(columns);
    const int64_t roundings = BLOCK_DEPTH + pairs->a.view.shape.width / BLOCK_DEPTH + 64;
    const Real margin = (Real)roundings * REAL_EPSILON;
    Nearest *nearest = &pairs->nearest[row - pairs->a.view.rows.begin];
    Reals ceilings = SPLAT(Reals, (Real)nearest->square);
    for (int64_t j = count; j % WIDTH; j++)
        values[j] = NAN;
    for (int64_t j = 0; j < count; j += WIDTH) {
        Reals both = own_norm + reals_at(norms + j);
        Reals squares = both - 2 * reals_at(values + j);
        Reals slack = margin * both + TINY;
        Truths finite = are_finite(squares);
        Truths lower = finite & (squares + slack < ceilings);
        ceilings = (Reals)((lower & (Truths)(squares + slack)) | (~lower & (Truths)ceilings));
        *(Reals *)(values + j) = (Reals)(finite & (Truths)(squares - slack));
    }
    Real ceiling = INFINITY;
    for (int i = 0; i < WIDTH; i++)
        ceiling = ceilings[i] < ceiling ? ceilings[i] : ceiling;
    for (int64_t j = 0; j < count; j += WIDTH) {
        if (!any(reals_at(values + j) <= ceiling))
            continue;
        for (int64_t i = j; i < min64(j + WIDTH, count); i++) {
            if (values[i] > ceiling)
                continue;
            Nearest found = {direct_square(pairs, row, columns.begin + i), columns.begin + i};
            if (found.square < nearest->square ||
                (found.square == nearest->square && found.index < nearest->index))
                *nearest = found;
        }
    }
}

static void run_tile(const Pairs *pairs, Area tile, bool strassen, void *memory)
{
    Scratch *scratch = memory;
    multiply_tile(pairs, tile, strassen, scratch);
    for (int64_t row = tile.rows.begin; row < tile.rows.end; row++)
        (pairs->measure == PAIR_NEAREST ? choose_in_row : finish_row)(
            pairs, row, tile.columns, scratch->products[row - tile.rows.begin]);
}

const PairLoops PAIR_LOOPS = {TILE_COLUMNS, scratch_bytes, find_nonfinite, find_centre,
                              find_norms,   run_tile,      are_alike};
