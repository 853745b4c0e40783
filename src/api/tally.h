/* Routines that read every sample of an image, in its stored type, into a few totals. */
#ifndef API_TALLY_H
#define API_TALLY_H

#include "api/routine.h"
#include "api/value.h"
#include "core/stage.h"

/* The pixels, those of `second` if it is not NULL, and the mask if there is one. Returns how many. */
int tally_inputs(const Value *value, const Value *second, RoutineInput inputs[3]);

/* Gives the launch its grid, and tiles of about 2^20 pixels at most. They are large enough to be worth
 * adding `totals` numbers for. */
Launch tally_launch(Launch launch, Shape grid, int64_t totals);

Node *record_tally(Launch launch, const Value *value, Yield totals, const void *parameters);

/* Gives one of the histogram routines room to count these cells privately. */
Launch counting_launch(Launch launch, Yield cells);

/* Computes a small image, and shows it until the call ends. If that fails, so does the call. */
bool tally_read(Node *totals, View *view);

/* The value's summary, which it keeps. */
Node *value_summary(Value *value);

/* The reductions that have files of their own. `results` takes those of each band, or of all. */
bool compute_product(const Value *value, bool per_band, double *results);
bool compute_percentiles(const Value *value, bool per_band, const double *percents, int64_t count,
                         double *results);

#endif
