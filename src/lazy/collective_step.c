#include "lazy/collective_step.h"

#include "comm/comm.h"
#include "core/clock.h"
#include "core/trace.h"
#include "cpu/cpu.h"
#include "lazy/evaluate.h"
#include "lazy/file_source.h"
#include "lazy/move.h"
#include "lazy/placement.h"
#include "lazy/record.h"
#include "lazy/runtime.h"
#include "lazy/store.h"

#include <stdio.h>

/* The start of the step's text. The parameters follow, and then the ports' texts. The step's buffers are the
 * inputs and then the outputs. */
typedef struct {
    char name[ROUTINE_NAME_CAPACITY];
    int64_t inputs, takes_device_views, least_device_bytes;
    Bytes *answer; /* the driver's */
} Heading;

/* Stands for the sharing_key of collective_share. */
enum { EVEN_SHARES = 1 };

static bool streams(const CollectiveInput *input)
{
    return input->may_stream && input->node->op == OP_FILE &&
           (comm_size() == 1 || ((const FileBands *)input->node->parameters)->source->shared);
}

/* Fills in `stored`, with NULL for those that stream. */
static bool store_inputs(const CollectiveUse *use, Node **stored, Fault *fault)
{
    ARRAY(Node *) roots = {0};
    for (int64_t k = 0; k < use->input_count; k++)
        if (!streams(&use->inputs[k]))
            ARRAY_PUSH(roots, stored[k] = record_storable(use->inputs[k].node));
    bool ok = !roots.count || evaluate(roots.items, roots.count, fault);
    for (int64_t k = 0; k < use->input_count; k++)
        if (use->inputs[k].node->op == OP_STORED) /* another input may have needed the file */
            stored[k] = use->inputs[k].node;
    free((void *)roots.items);
    return ok;
}

static Placement *with_shares_provided(const Placement *before, Bytes *plan)
{
    Placement *placement = placement_copy(before);
    Range *needed = NEW(Range, comm_size());
    for (int64_t rank = 0; rank < comm_size(); rank++)
        needed[rank] = collective_share(placement->buffer.shape.height, rank, comm_size());
    placement_provide(placement, needed, false, plan);
    free(needed);
    return placement;
}

static Placement *place_output(Shape shape)
{
    Placement *placement = placement_new(shape);
    placement->partition = EVEN_SHARES;
    for (int64_t rank = 0; rank < comm_size(); rank++) {
        Range share = collective_share(shape.height, rank, comm_size());
        placement->rank[rank] = (Holding){share, share};
    }
    return placement;
}

/* `placements` is by buffer, and gets what will hold once the plan has run. */
static Bytes plan_use(const CollectiveUse *use, Node *const *stored, Placement **placements, Bytes *answer)
{
    Bytes plan = {0};
    Bytes text = {0};
    ARRAY(Port) ports = {0};
    int64_t count = use->input_count + use->output_count;
    BufferName *names = NEW(BufferName, count);
    Heading heading = {.inputs = use->input_count,
                       .takes_device_views = use->takes_device_views,
                       .least_device_bytes = use->least_device_bytes,
                       .answer = answer};
    snprintf(heading.name, sizeof heading.name, "%s", use->name);
    bytes_append(&text, &heading, sizeof heading);
    bytes_append(&text, use->parameters, use->parameter_bytes);
    placement_append_releases(&plan);
    for (int64_t k = 0; k < count; k++) {
        if (k >= use->input_count) {
            placements[k] = place_output(use->outputs[k - use->input_count]);
        } else if (stored[k]) {
            placements[k] = with_shares_provided(stored[k]->parameters, &plan);
        } else {
            ARRAY_PUSH(ports, file_source_port(use->inputs[k].node, &text));
            ports.items[ports.count - 1].slot = k;
            names[k] = (BufferName){NONE, use->inputs[k].node->shape};
        }
        if (placements[k])
            names[k] = placements[k]->buffer;
    }
    plan_append(&plan, &(Step){.kind = STEP_COLLECTIVE,
                               .buffers = names,
                               .buffer_count = count,
                               .ports = ports.items,
                               .port_count = ports.count,
                               .text = text.data,
                               .text_bytes = (int64_t)text.size});
    free(names);
    ARRAY_FREE(ports);
    bytes_free(&text);
    return plan;
}

bool collective_evaluate(const CollectiveUse *use, Node **results, Bytes *answer, Fault *fault)
{
    Node **stored = NEW(Node *, use->input_count);
    if (!store_inputs(use, stored, fault)) {
        free((void *)stored);
        return false;
    }
    Bytes unwanted = {0};
    Placement **placements = NEW(Placement *, use->input_count + use->output_count);
    Bytes plan = plan_use(use, stored, placements, answer ? answer : &unwanted);
    runtime.counters.plans++;
    bool ok = runtime_run(&plan, NULL, fault);
    for (int64_t k = 0; k < use->input_count; k++) {
        free(ok && stored[k] ? stored[k]->parameters : placements[k]);
        if (ok && stored[k])
            stored[k]->parameters = placements[k];
    }
    for (int64_t k = 0; k < use->output_count; k++) {
        Placement *placement = placements[use->input_count + k];
        results[k] = ok ? node_record(OP_STORED, use->outputs[k], NULL, placement, 0) : NULL;
        if (!ok)
            placement_release(placement);
    }
    bytes_free(&plan);
    bytes_free(&unwanted);
    free((void *)placements);
    free((void *)stored);
    return ok;
}

typedef struct {
    CollectiveCall call;
    const Step *step;
} Running;

static bool read_rows(const CollectiveCall *call, int64_t input, const View *to, bool to_device, Fault *fault)
{
    const Step *step = ((const Running *)call)->step;
    for (const Port *port = step->ports; port < step->ports + step->port_count; port++)
        if (port->slot == input)
            return move_rows(port, step->text, to, to_device, to->rows, fault);
    if (range_empty(to->rows))
        return true;
    Port stored = port_of_view(&call->inputs[input], false);
    if (to->pitch != call->inputs[input].pitch) /* whole runs of a spilled image cannot be copied then */
        stored.kind = PORT_MEMORY;
    return move_rows(&stored, NULL, to, to_device, to->rows, fault);
}

static bool write_rows(const CollectiveCall *call, int64_t output, const View *from, Fault *fault)
{
    if (range_empty(from->rows))
        return true;
    Port stored = port_of_view(&call->outputs[output], true);
    return move_rows(&stored, NULL, from, true, from->rows, fault);
}

/* An output leaves half of the device's room for the work. */
static bool belongs_on_device(BufferName name, bool writes)
{
    Range share = collective_share(name.shape.height, comm_rank(), comm_size());
    return name.id != NONE && !range_empty(share) &&
           (writes ? store_bytes_for_device(name, share) <= store_device_room() / 2
                   : store_has_copy(name.id, SIDE_DEVICE));
}

/* Collective. */
static const Backend *device_for(const Heading *heading)
{
    enum { SLACK = 8 << 20 };
    bool fits = heading->least_device_bytes <= max64(store_device_room() / 2, SLACK);
    return runtime.backend->algebra && comm_all(fits) ? runtime.backend : NULL;
}

static bool view_share(BufferName name, bool writes, bool on_device, View *view, Fault *fault)
{
    Range share = collective_share(name.shape.height, comm_rank(), comm_size());
    *view = view_packed(NULL, name.shape, share);
    if (name.id == NONE || range_empty(share))
        return true;
    if (!store_view(name, on_device ? SIDE_DEVICE : SIDE_HOST, writes ? share : (Range){0, 0}, view, fault))
        return false;
    view->data = view_row(view, 0, share.begin);
    view->rows = share;
    return true;
}

bool collective_step_run(const Step *step, bool ok, Fault *fault)
{
    const Heading *heading = (const Heading *)step->text;
    CollectiveFunction *function = collective_find(heading->name);
    View *views = NEW(View, step->buffer_count);
    ok = ok && (function || FAIL(fault, "there is no collective called %s", heading->name));
    ok = ok && (!runtime.backend->algebra ||
                store_make_room(runtime.device_budget / 4, step->buffers, step->buffer_count, fault));
    const Backend *device = device_for(heading);
    bool *on_device = NEW(bool, step->buffer_count);
    for (int64_t k = 0; ok && k < step->buffer_count; k++) {
        bool writes = k >= heading->inputs;
        on_device[k] = device && heading->takes_device_views && belongs_on_device(step->buffers[k], writes);
        ok = view_share(step->buffers[k], writes, on_device[k], &views[k], fault);
    }
    Running running = {{.inputs = views,
                        .outputs = views + heading->inputs,
                        .input_count = heading->inputs,
                        .output_count = step->buffer_count - heading->inputs,
                        .parameters = heading + 1,
                        .answer = comm_rank() == 0 ? heading->answer : NULL,
                        .threads = runtime.settings.threads,
                        .memory = runtime.settings.memory,
                        .simd_level = cpu_simd_level(runtime.settings.simd),
                        .device = device,
                        .device_room = store_device_room(),
                        .on_device = on_device,
                        .read = read_rows,
                        .write = write_rows},
                       step};
    ok = comm_agree(ok, fault) && function;
    if (ok) {
        double start = clock_seconds();
        ok = function(&running.call, fault);
        runtime.effort.compute_seconds += clock_seconds() - start;
        trace_span(start, "collective", "%s", heading->name);
        ok = comm_agree(ok, fault);
    }
    free(on_device);
    free(views);
    return ok;
}

void collective_step_explain(Bytes *text, const Step *step)
{
    bytes_print(text, "  collective %s", ((const Heading *)step->text)->name);
    for (const Port *port = step->ports; port < step->ports + step->port_count; port++)
        bytes_print(text, "; streams from %s",
                    port->kind == PORT_MEMORY ? "memory" : step->text + port->text_offset);
    bytes_print(text, "\n");
}
