/* Small sets of spectra, such as endmembers, targets or a spectral library. */
#ifndef PHORUS_SPECTRA_H
#define PHORUS_SPECTRA_H

#include <phorus/reduce.h>

/* Only the library makes these, so fields may be appended. The numbers are yours to change. A call that
 * returns a set returns NULL on failure, and ph_error gives the cause. */
typedef struct ph_spectra {
    int64_t count, bands;
    double *values;         /* one spectrum after another */
    char **names;           /* of each spectrum */
    ph_position *positions; /* where each was found in a cube, and its score; else -1 and NaN */
    double *wavelengths;    /* of each band; NaN where unknown */
    char *wavelength_units; /* NULL if unknown */
} ph_spectra;

/* Copies `values`, or gives zeros if that is NULL. The names are spectrum_1, spectrum_2 and so on. */
PH_API ph_spectra *ph_spectra_new(const double *values, int64_t count, int64_t bands);

/* Those of a cube's pixels, with its wavelengths. The positions' bands are ignored. */
PH_API ph_spectra *ph_spectra_at(ph_image cube, const ph_position *positions, int64_t count);

PH_API int ph_name_spectrum(ph_spectra *spectra, int64_t index, const char *name);
PH_API void ph_spectra_free(ph_spectra *spectra);

#endif
