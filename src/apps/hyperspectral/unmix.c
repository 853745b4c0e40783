/* Least-squares abundances. */
#include "algebra.h"
#include "kernels/active_set.h"
#include "maps.h"

#include <stdio.h>
#include <string.h>

/* The solver is built for each of these sizes, and takes one endmember fewer. */
static const int64_t solver_sizes[] = {8, 20, 32, 64, 96, 132};
enum { MOST_CONSTRAINED = 128 };

typedef struct {
    ph_image abundances, squared_error;
} Solution;

/* Spectrum i is the sum over k of triangle[i][k] times row k of the orthonormal basis. */
typedef struct {
    double *basis, *triangle;
} Factors;

/* Under a sum of 1, only the differences from the first spectrum need be independent. */
static bool factor(Analysis *analysis, const ph_spectra *spectra, bool affine, Factors *factors)
{
    int64_t bands = spectra->bands;
    int64_t rank = spectra->count - affine;
    if (!REQUIRE(analysis, rank <= bands, "%" PRId64 " endmembers cannot be independent in %" PRId64 " bands",
                 spectra->count, bands))
        return false;
    *factors = (Factors){new_matrix(analysis, rank, bands), new_matrix(analysis, rank, rank)};
    for (int64_t i = 0; i < rank && !analysis->failed; i++) {
        const double *spectrum = spectra->values + (i + affine) * bands;
        double *row = memcpy(factors->basis + i * bands, spectrum, (size_t)bands * sizeof *row);
        vector_add(row, -affine, spectra->values, bands);
        double left = factors->triangle[i * (rank + 1)] =
            basis_extend(factors->basis, i, bands, factors->triangle + i * rank);
        double length = sqrt(vector_dot(spectrum, spectrum, bands));
        if (!(left > 1e-6 * length))
            analysis_refuse(analysis, "the endmembers are dependent: %s is %s", spectra->names[i + affine],
                            length == 0 && !affine ? "all zeros" : "a copy or a mixture of those before it");
    }
    return !analysis->failed;
}

static Solution solve_freely(Analysis *analysis, const Factors *factors, int64_t count)
{
    double *inverse = new_matrix(analysis, count, count);
    if (!inverse)
        return (Solution){analysis->error, analysis->error};
    for (int64_t i = count - 1; i >= 0; i--) {
        inverse[i * (count + 1)] = 1;
        for (int64_t later = i + 1; later < count; later++)
            vector_add(inverse + i * count, -factors->triangle[later * count + i], inverse + later * count,
                       count);
        vector_scale(inverse + i * count, 1 / factors->triangle[i * (count + 1)], count);
    }
    ph_image coordinates = project(analysis, factors->basis, count);
    return (Solution){ph_mix_bands(coordinates, inverse, count),
                      ph_sub(analysis->power, ph_dot(coordinates, coordinates))};
}

/* Moves the origin to the spectra's mean if the sum is 1, which changes no solution but keeps far more
 * digits. Returns the largest squared length. */
static double centre_spectra(const ph_spectra *spectra, bool sum_to_one, double *centre, double *rows)
{
    int64_t bands = spectra->bands;
    double largest = 0;
    for (int64_t i = 0; sum_to_one && i < spectra->count; i++)
        vector_add(centre, 1 / (double)spectra->count, spectra->values + i * bands, bands);
    memcpy(rows, spectra->values, (size_t)(spectra->count * bands) * sizeof *rows);
    for (double *row = rows; row < rows + spectra->count * bands; row += bands) {
        vector_add(row, -1, centre, bands);
        largest = fmax(largest, vector_dot(row, row, bands));
    }
    return largest > 0 ? largest : 1;
}

static Solution solve_constrained(Analysis *analysis, const ph_spectra *spectra, bool sum_to_one)
{
    int64_t count = spectra->count;
    int64_t bands = spectra->bands;
    const int64_t *most = solver_sizes;
    while (*most <= count)
        most++;
    int64_t parameters = SOLVER_HEADER + *most * *most;
    double *problem = new_matrix(analysis, 1, parameters);
    double *centre = new_matrix(analysis, 1, bands);
    double *rows = new_matrix(analysis, count, bands);
    if (analysis->failed)
        return (Solution){analysis->error, analysis->error};
    double unit = centre_spectra(spectra, sum_to_one, centre, rows);

    /* Centred spectra are dependent. Adding the square of the sum, which is constant, mends that. */
    double lift = sum_to_one ? 1 / (double)count : 0;
    problem[SOLVER_COUNT] = (double)count;
    problem[SOLVER_SUM_TO_ONE] = sum_to_one;
    for (int64_t j = 0; j < count; j++)
        for (int64_t i = 0; i <= count; i++)
            problem[SOLVER_HEADER + j * *most + i] =
                i < count ? vector_dot(rows + i * bands, rows + j * bands, bands) / unit + lift : 1;
    vector_scale(rows, 1 / unit, count * bands);
    ph_image products = project_from(analysis, centre, rows, count);

    char name[32];
    snprintf(name, sizeof name, "phorus-active-set-%d", (int)*most);
    ph_kernel_options options = {.size = sizeof options,
                                 .parameters = problem,
                                 .parameter_bytes = (size_t)parameters * sizeof *problem};
    ph_image results[2];
    ph_run_kernel(name, &products, 1, results, 2, &options);
    ph_image from_centre = sum_to_one ? squared_distance_from(analysis, centre) : analysis->power;
    return (Solution){results[0], ph_add(from_centre, ph_mul(ph_sub(results[1], lift), unit))};
}

static Solution unmix(Analysis *analysis, ph_image cube, const ph_spectra *spectra, ph_unmix_method method)
{
    Factors factors;
    bool freely = method == PH_UNMIX_UNCONSTRAINED;
    bool sum_to_one = method == PH_UNMIX_FULLY_CONSTRAINED;
    if (!REQUIRE(analysis, freely || sum_to_one || method == PH_UNMIX_NON_NEGATIVE, "%d is not a method",
                 (int)method) ||
        !analysis_accepts(analysis, cube, spectra) ||
        !REQUIRE(analysis, freely || spectra->count <= MOST_CONSTRAINED,
                 "there are %" PRId64 " endmembers, but the constrained methods take at most %d",
                 spectra->count, MOST_CONSTRAINED) ||
        !factor(analysis, spectra, sum_to_one, &factors) || !analysis_open(analysis, cube))
        return (Solution){analysis->error, analysis->error};
    return freely ? solve_freely(analysis, &factors, spectra->count)
                  : solve_constrained(analysis, spectra, sum_to_one);
}

ph_image ph_unmix_with(ph_image cube, const ph_spectra *endmembers, const ph_unmix_options *options)
{
    Analysis analysis;
    ph_unmix_options chosen = {0};
    const char *problem = ph_read_options(&chosen, sizeof chosen, options);
    if (problem)
        return ph_fail("ph_unmix", "%s", problem);
    reserve_result(chosen.residual, cube);
    analysis_begin(&analysis, "ph_unmix");
    Solution solution = unmix(&analysis, cube, endmembers, chosen.method);
    if (chosen.residual) {
        ph_image mean_square = ph_div(ph_max(solution.squared_error, 0.0), (double)analysis.bands);
        ph_assign(chosen.residual, ph_cast(ph_sqrt(mean_square), PH_F32));
    }
    return analysis_result(
        &analysis, analysis.failed ? cube : band_for_each(&analysis, solution.abundances, endmembers));
}

ph_image ph_unmix(ph_image cube, const ph_spectra *endmembers)
{
    return ph_unmix_with(cube, endmembers, NULL);
}

ph_image ph_classify_osp(ph_image cube, const ph_spectra *targets)
{
    Analysis analysis;
    analysis_begin(&analysis, __func__);
    ph_image responses = unmix(&analysis, cube, targets, PH_UNMIX_UNCONSTRAINED).abundances;
    return analysis_result(&analysis,
                           analysis.failed ? cube : where_usable(&analysis, best_band(responses, -INFINITY)));
}

double ph_scale_against_spectra(ph_image cube, const ph_spectra *spectra)
{
    Analysis analysis;
    double ratio = NAN;
    analysis_begin(&analysis, __func__);
    if (analysis_accepts(&analysis, cube, spectra) && analysis_open(&analysis, cube))
        ratio = sqrt(ph_mean(analysis.power) * (double)spectra->count /
                     vector_dot(spectra->values, spectra->values, spectra->count * spectra->bands));
    return analysis_end(&analysis) ? ratio : NAN;
}
