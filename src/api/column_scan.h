/* Running sums and maxima along columns. They are taken in chunks of rows that are counted from the top of
 * the image, so no rank needs more than its own chunks, and the order of rounding is fixed. */
#ifndef API_COLUMN_SCAN_H
#define API_COLUMN_SCAN_H

#include "api/routine.h"
#include "core/routines/column_scan.h"

/* A row for each `chunk` rows. The type has 4 or 8 bytes; for a maximum it is u32, as the image is. */
Node *record_chunk_totals(Node *image, ScanKind kind, int32_t chunk, ph_type type);

/* At each pixel, the total of those above it, or below it. The image has a type that totals may have. */
Node *record_column_scan(Node *image, ScanKind kind);

#endif
