/* From the MEI to endmembers: candidates, seeds among them, and the mean of each seed's group. */
#include "morphology.h"
#include "pursuit.h"
#include "statistics.h"

#include <float.h>
#include <string.h>

/* The value at that place, from 0, among `count` in rising order. */
static double value_at_rank(ph_image image, int64_t rank, int64_t count)
{
    return ph_percentile(image, count > 1 ? 100 * (double)rank / (double)(count - 1) : 0);
}

/* A mask of the `wanted` pixels of highest MEI, with ties to the first, and without those of MEI 0. */
static ph_image choose_candidates(const Analysis *analysis, ph_image mei, int64_t wanted)
{
    double lowest = wanted < analysis->usable
                        ? (float)value_at_rank(mei, analysis->usable - wanted, analysis->usable)
                        : 0;
    ph_image above = ph_gt(mei, lowest);
    if (!(lowest > 0))
        return above;
    ph_image tied = ph_eq(mei, lowest);
    double ties = ph_count_nonzero(tied);
    double room = (double)wanted - ph_count_nonzero(above);
    if (!(room < ties))
        return ph_or(above, tied);
    ph_image indices = pixel_indices(analysis);
    double last = value_at_rank(ph_mask(indices, tied), (int64_t)room - 1, (int64_t)ties);
    return ph_or(above, ph_and(tied, ph_lt(indices, last + 0.5)));
}

/* NULL on failure. */
static ph_spectra *find_seeds(Analysis *analysis, ph_image cube, ph_image candidates, int64_t count)
{
    ph_position *positions = TAKE(analysis, ph_position, count);
    double *origin = new_matrix(analysis, 1, analysis->bands);
    if (analysis->failed ||
        !analysis_try(analysis, !ph_argmax(ph_mask(analysis->power, candidates), positions)) ||
        !REQUIRE(analysis, positions->x >= 0,
                 "there are no endmembers, since no pixel's spectrum differs from its neighbours' in shape"))
        return NULL;
    int64_t first = positions->y * analysis->width + positions->x;
    if (!analysis_try(analysis, !ph_get_pixels(analysis->values, &first, 1, origin)))
        return NULL;
    count = 1 + pursue(analysis, ph_mask(squared_distance_from(analysis, origin), candidates), origin,
                       PURSUIT_TOLERANCE * sqrt(positions->value), count - 1, positions + 1);
    ph_spectra *seeds = analysis->failed ? NULL : spectra_like(cube, "endmember", count);
    analysis_try(analysis, seeds && spectra_read(seeds, analysis->values, positions));
    return seeds;
}

/* In fixed point, so that the order of the pixels does not matter. *unit gets its step. */
static ph_image sum_groups(const Analysis *analysis, ph_image groups, int64_t count, double *unit)
{
    double scale = ldexp(1, 61 - ilogb(sqrt(ph_maximum(analysis->power)) * (double)analysis->usable));
    *unit = 1 / scale;
    ph_kernel_options options = {.size = sizeof options,
                                 .parameters = &scale,
                                 .parameter_bytes = sizeof scale,
                                 .output_sizes = &(ph_kernel_size){count, analysis->bands, 1}};
    return kernel_on_cube(analysis, "group-sums", groups, &options);
}

/* Replaces each seed by its group's mean. One that is parallel to an earlier seed has no group, and goes. */
static void average_groups(Analysis *analysis, ph_spectra *seeds, ph_image candidates, double angle)
{
    int64_t count = seeds->count;
    int64_t bands = seeds->bands;
    int64_t *sums = analysis_memory(analysis, count * bands, sizeof *sums);
    int64_t *sizes = TAKE(analysis, int64_t, count);
    double rounding = 4 * DBL_EPSILON * sqrt((double)bands);
    ph_image groups = best_band(ph_mask(cosines_with(analysis, seeds), candidates), cos(angle) - rounding);
    double unit = 0;
    ph_image totals[] = {sum_groups(analysis, groups, count, &unit),
                         ph_histogram(groups, (ph_bins){count, -0.5, (double)count - 0.5})};
    size_t capacities[] = {(size_t)(count * bands) * sizeof *sums, (size_t)count * sizeof *sizes};
    if (analysis->failed ||
        !analysis_try(analysis, !ph_to_memory_all(totals, (void *[]){sums, sizes}, capacities, 2, NULL)))
        return;
    int64_t kept = 0;
    for (int64_t group = 0; group < count; group++) {
        if (!sizes[group])
            continue;
        for (int64_t b = 0; b < bands; b++)
            seeds->values[kept * bands + b] = (double)sums[b * count + group] * unit / (double)sizes[group];
        seeds->positions[kept++] = seeds->positions[group];
    }
    while (seeds->count > kept)
        free(seeds->names[--seeds->count]);
}

static void score_by_mei(Analysis *analysis, ph_spectra *endmembers, ph_image mei)
{
    ph_spectra *scores = ph_spectra_at(mei, endmembers->positions, endmembers->count);
    for (int64_t i = 0; analysis_try(analysis, scores) && scores && i < endmembers->count; i++)
        endmembers->positions[i].value = scores->values[i];
    ph_spectra_free(scores);
}

static ph_spectra *extract(Analysis *analysis, ph_image cube, ph_amee_options *options)
{
    Statistics statistics;
    if (!complete_amee_options(analysis, options) || !analysis_open(analysis, cube) ||
        (!options->count && !(find_statistics(analysis, &statistics) &&
                              count_endmembers(analysis, &statistics, &options->count))))
        return NULL;
    ph_image mei = eccentricity(analysis, options);
    if (!analysis_try(analysis, !ph_compute(&mei, 1)))
        return NULL;
    if (options->mei)
        ph_assign(options->mei, mei);
    int64_t wanted = (int64_t)ceil(options->share * (double)analysis->usable);
    ph_image candidates = choose_candidates(analysis, mei, wanted > options->count ? wanted : options->count);
    ph_spectra *endmembers = find_seeds(
        analysis, cube, candidates, options->count <= analysis->bands ? options->count : analysis->bands + 1);
    if (endmembers && !analysis->failed)
        average_groups(analysis, endmembers, candidates, options->angle);
    if (endmembers && !analysis->failed)
        score_by_mei(analysis, endmembers, mei);
    return endmembers;
}

ph_spectra *ph_amee_with(ph_image cube, const ph_amee_options *options)
{
    Analysis analysis;
    ph_amee_options chosen = {0};
    const char *problem = ph_read_options(&chosen, sizeof chosen, options);
    if (problem) {
        ph_free(ph_fail("ph_amee", "%s", problem));
        return NULL;
    }
    reserve_result(chosen.mei, cube);
    analysis_begin(&analysis, "ph_amee");
    ph_spectra *endmembers = extract(&analysis, cube, &chosen);
    if (chosen.mei && analysis.failed)
        ph_assign(chosen.mei, analysis.error);
    return analysis_spectra(&analysis, endmembers);
}

ph_spectra *ph_amee(ph_image cube)
{
    return ph_amee_with(cube, NULL);
}
