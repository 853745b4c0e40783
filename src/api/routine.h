/* Recording a use of a routine: see core/routine.h. */
#ifndef API_ROUTINE_H
#define API_ROUTINE_H

#include "core/routine.h"
#include "lazy/node.h"

typedef struct {
    Node *node; /* a constant is given pixels: spread it first, if it is to have a size */
    Reach reach;
} RoutineInput;

/* `launch` needs its counts and parameter_bytes, and the parameters must have no padding. The results, one
 * for each output, are borrowed. They are computed together, and one that nobody holds serves as scratch. */
void record_routine(const Launch *launch, const RoutineInput *inputs, const Yield *outputs,
                    const void *parameters, Node **results);

/* The usual case: one output, on whose grid the tiles lie. It fills in the launch's width, height and
 * outputs, and its bands and tiles if they are 0. */
Node *record_map(Launch launch, const RoutineInput *inputs, Shape result, const void *parameters);

/* A one-row image from `count` samples in memory, such as a table. NULL, with the call failed, without
 * memory. */
Node *record_table(const void *samples, int64_t count, ph_type type);

#endif
