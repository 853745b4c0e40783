/* Joining the labels that granules gave to their regions. */
#ifndef API_SEAMS_H
#define API_SEAMS_H

#include "core/stage.h"
#include "lazy/node.h"

/* From the seams to the renumbering: see core/routines/components.h. It also gives the most labels that a
 * granule has. NULL on failure. */
Node *join_seams(const View *seams, int connectivity, int64_t *most_labels, Fault *fault);

#endif
