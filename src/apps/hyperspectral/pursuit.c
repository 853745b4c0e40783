/* A step lowers each score by the square of one dot product, which takes a pass over the cube. But scores
 * only fall, so old ones are upper bounds, and that saves passes in two ways. Rank 0 keeps a pool of the
 * highest pixels, and goes on with those alone for as long as the best of them beats the old score of every
 * other. And while some pixel is known to stay above a cutoff, only the few above it are brought up to date.
 */
#include "pursuit.h"

#include "algebra.h"
#include "kernels/few_steps.h"
#include "leaders.h"

#include <string.h>

/* Each takes an f64 band. */
enum { STEPS_A_PASS = 3, STEPS_A_CHEAP_PASS = 6 };

typedef struct {
    ph_image image;
    int64_t steps; /* that it allows for */
} Scores;

typedef struct {
    Analysis *analysis;
    const double *origin;
    double least;
    int64_t count, taken;
    ph_position *found;
    double *basis; /* a row for each pixel taken */
    Scores whole;  /* right for every pixel, but perhaps of an earlier step */
    Scores latest; /* the same, or else right only above the cutoff */
    double cutoff; /* a score that few pixels of `whole` exceed */
    FewSteps *few;

    Leaders pool;
    double pool_scores[LEADERS + 1];
    double *spectra;
} Pursuit;

static int64_t best_member(const Pursuit *pursuit)
{
    const double *scores = pursuit->pool_scores;
    const int64_t *indices = pursuit->pool.indices;
    int64_t best = 0;
    for (int64_t i = 1; i < pursuit->pool.count; i++)
        if (scores[i] > scores[best] || (scores[i] == scores[best] && indices[i] < indices[best]))
            best = i;
    return best;
}

static bool pool_exceeds(const Pursuit *pursuit, double score)
{
    return pursuit->pool.count && pursuit->pool_scores[best_member(pursuit)] > score;
}

/* For when too many scores are almost equal. */
static bool admit_the_best(Pursuit *pursuit)
{
    ph_position top;
    if (ph_argmax(pursuit->latest.image, &top))
        return false;
    pursuit->pool.indices[pursuit->pool.count] = top.y * pursuit->analysis->width + top.x;
    pursuit->pool_scores[pursuit->pool.count++] = top.value;
    return true;
}

/* The pool's best is then the best of all. */
static bool fill_pool(Pursuit *pursuit)
{
    Analysis *analysis = pursuit->analysis;
    Leaders *pool = &pursuit->pool;
    double floor = pursuit->latest.steps > pursuit->whole.steps ? pursuit->cutoff : 0;
    bool ok =
        find_leaders(analysis, pursuit->latest.image, floor, pool) &&
        !ph_get_pixels(pursuit->latest.image, pool->indices, (size_t)pool->count, pursuit->pool_scores) &&
        (pool_exceeds(pursuit, pool->bound) || admit_the_best(pursuit)) &&
        !ph_get_pixels(analysis->values, pool->indices, (size_t)pool->count, pursuit->spectra);
    for (int64_t i = 0; ok && pursuit->origin && i < pool->count; i++)
        vector_add(pursuit->spectra + i * analysis->bands, -1, pursuit->origin, analysis->bands);
    return ok;
}

/* Takes members for as long as they are certain. Returns whether the search goes on. */
static bool take_from_pool(Pursuit *pursuit)
{
    int64_t bands = pursuit->analysis->bands;
    int64_t width = pursuit->analysis->width;
    do {
        int64_t member = best_member(pursuit);
        int64_t index = pursuit->pool.indices[member];
        double *direction = pursuit->basis + pursuit->taken * bands;
        memcpy(direction, pursuit->spectra + member * bands, (size_t)bands * sizeof *direction);
        double distance = basis_extend(pursuit->basis, pursuit->taken, bands, NULL);
        if (distance <= pursuit->least)
            return false;
        pursuit->found[pursuit->taken] = (ph_position){index % width, index / width, 0, distance};
        if (++pursuit->taken == pursuit->count)
            return false;
        for (int64_t i = 0; i < pursuit->pool.count; i++) {
            double along = vector_dot(direction, pursuit->spectra + i * bands, bands);
            pursuit->pool_scores[i] -= along * along;
        }
    } while (pool_exceeds(pursuit, pursuit->pool.bound));
    return true;
}

static ph_image lower_all(const Pursuit *pursuit, ph_image scores, const double *rows, int64_t count)
{
    ph_image along = project_from(pursuit->analysis, pursuit->origin, rows, count);
    for (int64_t k = 0; k < count; k++)
        scores = ph_sub(scores, ph_mul(ph_band(along, k), ph_band(along, k)));
    return scores;
}

static ph_image lower_few(const Pursuit *pursuit, ph_image scores, const double *rows, int64_t count)
{
    int64_t bands = pursuit->analysis->bands;
    FewSteps *few = memset(pursuit->few, 0, sizeof *few);
    few->cutoff = pursuit->cutoff;
    for (int64_t i = 0; i < count * bands; i++)
        few->directions[i % bands][i / bands] = rows[i];
    if (pursuit->origin)
        matrix_apply(few->at_origin, rows, count, pursuit->origin, bands);
    ph_kernel_options options = {.size = sizeof options, .parameters = few, .parameter_bytes = sizeof *few};
    return kernel_on_cube(pursuit->analysis, "lower-few", scores, &options);
}

/* By as many steps as one pass takes. */
static bool advance(Pursuit *pursuit, Scores *scores)
{
    bool few = scores == &pursuit->latest;
    const double *rows = pursuit->basis + scores->steps * pursuit->analysis->bands;
    int64_t most = few ? FEW_STEPS : sweeps_are_cheap() ? STEPS_A_CHEAP_PASS : STEPS_A_PASS;
    int64_t count = pursuit->taken - scores->steps < most ? pursuit->taken - scores->steps : most;
    ph_scope scope = ph_scope_begin();
    ph_assign(&scores->image, (few ? lower_few : lower_all)(pursuit, scores->image, rows, count));
    ph_scope_end(scope);
    scores->steps += count;
    return !ph_compute(&scores->image, 1);
}

static bool few_will_do(const Pursuit *pursuit)
{
    double beyond_rounding = 1.001 * pursuit->cutoff + pursuit->least * pursuit->least;
    return pursuit->cutoff > 0 && pool_exceeds(pursuit, beyond_rounding) &&
           pursuit->analysis->bands <= FEW_STEPS_BANDS && kernels_take_its_type(pursuit->analysis);
}

static bool update_scores(Pursuit *pursuit)
{
    bool ok = true;
    while (ok && pursuit->latest.steps < pursuit->taken) {
        if (few_will_do(pursuit)) {
            ok = advance(pursuit, &pursuit->latest);
            continue;
        }
        ph_assign(&pursuit->latest.image, pursuit->whole.image); /* to free its own pixels first */
        ok = advance(pursuit, &pursuit->whole) &&
             (sweeps_are_cheap() ||
              estimate_quantile(pursuit->analysis, pursuit->whole.image, 1.0 / 64, &pursuit->cutoff));
        ph_assign(&pursuit->latest.image, pursuit->whole.image);
        pursuit->latest.steps = pursuit->whole.steps;
    }
    return ok;
}

int64_t pursue(Analysis *analysis, ph_image scores, const double *origin, double least, int64_t count,
               ph_position *found)
{
    Pursuit pursuit = {.analysis = analysis,
                       .origin = origin,
                       .least = least,
                       .count = count,
                       .found = found,
                       .basis = new_matrix(analysis, count, analysis->bands),
                       .few = TAKE(analysis, FewSteps, 1),
                       .spectra = new_matrix(analysis, LEADERS + 1, analysis->bands)};
    ph_scope scope = ph_scope_begin();
    ph_assign(&pursuit.whole.image, ph_cache(scores));
    ph_assign(&pursuit.latest.image, scores);
    for (bool more = count > 0 && !analysis->failed; more;)
        more = analysis_try(analysis, update_scores(&pursuit) && fill_pool(&pursuit)) &&
               take_from_pool(&pursuit);
    ph_scope_end(scope);
    return pursuit.taken;
}
