/* The figures of a retrieval. */
#include "settings.h"

#include <string.h>

const char *ph_aod_flag_name(int64_t bit)
{
    static const char *const names[PH_AOD_FLAG_COUNT] = {
        "no_data",  "cloud", "not_land",    "out_of_domain", "not_converged",  "at_bound",
        "poor_fit", "weak",  "bad_surface", "filled",        "gas_climatology"};
    return bit >= 0 && bit < PH_AOD_FLAG_COUNT ? names[bit] : NULL;
}

static ph_image check(const char *operation, ph_image retrieval, ph_aod_summary *summary)
{
    if (ph_failed(retrieval))
        return ph_abs(retrieval);
    const char *problem = summary ? ph_write_report(summary, NULL, 0) : "the summary is NULL";
    if (problem)
        return ph_fail(operation, "%s", problem);
    return ph_bands(retrieval) > PH_AOD_FLAGS ? (ph_image){0}
                                              : ph_fail(operation, "the image is no retrieval");
}

int ph_aod_summarise(ph_image retrieval, ph_aod_summary *summary)
{
    ph_image error = check(__func__, retrieval, summary);
    if (error.id) {
        ph_free(error);
        return 1;
    }
    ph_scope scope = ph_scope_begin();
    /* Band by band, so that a file streams once and nothing is stored. */
    enum { SUMS_OF_FLAGS = 1 << PH_AOD_FLAG_COUNT, COUNT = PH_AOD_FLAGS, HISTOGRAM, FIGURES };
    double numbers[HISTOGRAM];
    uint64_t cells[SUMS_OF_FLAGS];
    ph_image figures[FIGURES];
    void *places[FIGURES] = {[HISTOGRAM] = cells};
    size_t sizes[FIGURES] = {[HISTOGRAM] = sizeof cells};
    for (int i = 0; i < HISTOGRAM; i++) {
        figures[i] = i == COUNT ? ph_reduce(ph_band(retrieval, PH_AOD_TERRA), PH_COUNT_VALID)
                                : ph_reduce(ph_band(retrieval, i), PH_MEAN);
        places[i] = &numbers[i];
        sizes[i] = sizeof *numbers;
    }
    figures[HISTOGRAM] =
        ph_histogram(ph_band(retrieval, PH_AOD_FLAGS), (ph_bins){SUMS_OF_FLAGS, 0, SUMS_OF_FLAGS});
    int status = ph_to_memory_all(figures, places, sizes, FIGURES, NULL);
    if (!status) {
        ph_aod_summary whole = {.cells = ph_width(retrieval) * ph_height(retrieval),
                                .retrieved = (int64_t)numbers[COUNT]};
        memcpy(whole.aod, numbers + PH_AOD_TERRA, sizeof whole.aod);
        memcpy(whole.uncertainty, numbers + PH_AOD_TERRA_UNCERTAINTY, sizeof whole.uncertainty);
        for (int flags = 0; flags < SUMS_OF_FLAGS; flags++)
            for (int bit = 0; bit < PH_AOD_FLAG_COUNT; bit++)
                whole.flagged[bit] += flags >> bit & 1 ? (int64_t)cells[flags] : 0;
        ph_write_report(summary, &whole, sizeof whole);
    }
    ph_scope_end(scope);
    return status;
}
