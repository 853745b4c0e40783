/* Running a collective (core/collective.h) as a step of a plan. */
#ifndef LAZY_COLLECTIVE_STEP_H
#define LAZY_COLLECTIVE_STEP_H

#include "core/collective.h"
#include "lazy/node.h"
#include "lazy/plan.h"

typedef struct {
    Node *node;
    bool may_stream; /* a file or a loan that each rank can read is then not stored */
} CollectiveInput;

typedef struct {
    const char *name;
    const CollectiveInput *inputs;
    const Shape *outputs;
    int64_t input_count, output_count;
    const void *parameters;
    size_t parameter_bytes;
    bool takes_device_views;    /* of the inputs that are there, and of the outputs that fit */
    int64_t least_device_bytes; /* without that much room on every rank, it gets no device */
} CollectiveUse;

/* On the driver: computes the inputs, brings each rank its rows, and runs the function at once. The results,
 * one for each output, are borrowed nodes that stay with their ranks. `answer` may be NULL. */
bool collective_evaluate(const CollectiveUse *use, Node **results, Bytes *answer, Fault *fault);

/* On every rank, for a STEP_COLLECTIVE. If one rank is not `ok`, none runs it. All get the same outcome. */
bool collective_step_run(const Step *step, bool ok, Fault *fault);
void collective_step_explain(Bytes *text, const Step *step);

#endif
