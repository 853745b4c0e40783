#include "core/routines/covariance.h"
#include "cpu/routines/samples.h"

enum { WIDE = VECTOR_BYTES / 8 };

/* Each band's run, padded with zeros to whole vectors. Then come the ones, and bands of zeros. */
static void load_bands(const Call *call, Run run, double *runs)
{
    const int bands = call->inputs->bands;
    const uint8_t *valid = mask_run(mask_after(call, 1), run);
    for (run.band = 0; run.band < bands + SPARE_BANDS; run.band++) {
        double *restrict values = runs + run.band * RUN_PITCH;
        if (run.band < bands) {
            load_doubles(values, call->inputs, NULL, run);
            for (int i = 0; i < run.count; i++)
                values[i] = scaled_sample(call, run.band, values[i]);
        }
        for (int i = 0; run.band >= bands && i < run.count; i++)
            values[i] = run.band == bands;
        for (int i = 0; valid && i < run.count; i++)
            values[i] = valid[i] ? values[i] : 0;
        memset(values + run.count, 0, WIDE * sizeof *values);
    }
}

INLINE double sum_of_vector(Doubles vector)
{
    UNROLL
    for (int half = WIDE / 2; half > 0; half /= 2) {
        UNROLL
        for (int lane = 0; lane < half; lane++)
            vector[lane] += vector[lane + half];
    }
    return vector[0];
}

static void add_block(const Call *call, const double *runs, int count, int row, int column)
{
    const double *down = runs + row * RUN_PITCH;
    const double *across = runs + column * RUN_PITCH;
    Doubles sums[PAIR_ROWS * PAIR_COLUMNS] = {{0}};
    for (int64_t x = 0; x < count; x += WIDE) {
        Doubles others[PAIR_COLUMNS];
        UNROLL
        for (int j = 0; j < PAIR_COLUMNS; j++) {
            others[j] = *(const Doubles *)(across + j * RUN_PITCH + x);
            IN_REGISTER(others[j]);
        }
        UNROLL
        for (int i = 0; i < PAIR_ROWS; i++) {
            Doubles own = *(const Doubles *)(down + i * RUN_PITCH + x);
            IN_REGISTER(own);
            UNROLL
            for (int j = 0; j < PAIR_COLUMNS; j++)
                sums[i * PAIR_COLUMNS + j] = doubles_fma(own, others[j], sums[i * PAIR_COLUMNS + j]);
        }
    }
    double totals[PAIR_ROWS * PAIR_COLUMNS];
    unsigned long long parts[PAIR_ROWS][2 * PAIR_COLUMNS];
    UNROLL
    for (int k = 0; k < PAIR_ROWS * PAIR_COLUMNS; k++)
        totals[k] = sum_of_vector(sums[k]);
    for (int64_t k = 0; k < PAIR_ROWS * PAIR_COLUMNS; k++)
        to_fixed_point(call, totals[k], (unsigned long long *)parts + 2 * k);
    const Image out = *call->outputs;
    UNROLL
    for (int i = 0; i < PAIR_ROWS; i++) {
        UNROLL
        for (int j = 0; j < 2 * PAIR_COLUMNS; j++)
            emit_sum(&out, 0, 2 * column + j, row + i, parts[i][j]);
    }
}

/* The grid's bands are the GPU's blocks of pairs. Here the first takes them all, to convert samples once. */
static void products(const Call *call, Tile tile)
{
    if (tile.band)
        return;
    EACH_RUN (run, tile, PRODUCTS_TILE_WIDTH) {
        load_bands(call, run, call->scratch);
        for (int row = 0; row <= call->inputs->bands; row += PAIR_ROWS)
            for (int column = 0; column < row + PAIR_ROWS && column < call->inputs->bands;
                 column += PAIR_COLUMNS)
                add_block(call, call->scratch, run.count, row, column);
    }
}
ROUTINE(covariance, products, NULL)
