/* Spectra as CSV: a row for each band, and a column for each spectrum. */
#ifndef IO_SPECTRA_CSV_H
#define IO_SPECTRA_CSV_H

#include "core/bytes.h"
#include "core/fault.h"

#include <phorus/spectra_files.h>

/* The result is for ph_spectra_free. NULL on failure. */
ph_spectra *spectra_csv_read(const char *path, const ph_load_spectra_options *options, Fault *fault);

void spectra_csv_print(Bytes *text, const ph_spectra *spectra, const ph_save_spectra_options *options);

/* Its number in files and plots, from 1. */
static inline int64_t band_number(const ph_save_spectra_options *options, int64_t band)
{
    return (options->bands ? options->bands[band] : band) + 1;
}

#endif
