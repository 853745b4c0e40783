/* phorus/kernel.h */
#include "api/call.h"
#include "api/operands.h"
#include "api/routine.h"

#include <inttypes.h>
#include <phorus/kernel.h>
#include <phorus/kernel_definition.h>
#include <stdio.h>
#include <string.h>

enum { MAX_SLOTS = 64, MAX_PARAMETER_BYTES = 1 << 24, SHARED_SCATTER_BYTES = 32 << 10 };

void ph_register_kernel(const ph_kernel_definition *definition)
{
    call_begin_always(__func__);
    Routine *routine = routine_register(definition->name);
    routine->ambiguous =
        routine->ambiguous || (routine->source && strcmp(routine->source, definition->source) != 0);
    routine->cpu[0] = definition->portable;
    routine->cpu[1] = definition->avx2 ? definition->avx2 : routine->cpu[0];
    routine->cpu[2] = definition->avx512 ? definition->avx512 : routine->cpu[1];
    routine->source = definition->source;
    routine->definition = definition;
    call_end();
}

typedef struct {
    const ph_kernel_definition *kernel;
    ph_kernel_options options;
    Launch launch;
    Shape grid;
    Metadata metadata; /* of the inputs on the grid */
    RoutineInput inputs[MAX_SLOTS];
    Yield outputs[MAX_SLOTS];
} Use;

static bool find_kernel(const char *name, Use *use)
{
    const Routine *routine = name ? routine_find(name) : NULL;
    if (!call_check(routine && routine->definition,
                    "there is no kernel called \"%s\"; add it to this program with phorus_add_kernel()",
                    name ? name : "") ||
        !call_check(!routine->ambiguous, "two different kernels are called %s", name) ||
        !call_check(strlen(name) < ROUTINE_NAME_CAPACITY, "the name %s is too long", name))
        return false;
    use->kernel = routine->definition;
    if (!call_check(use->kernel->layout <= PH_KERNEL_LAYOUT,
                    "%s was built for a later release than " PH_VERSION, name))
        return false;
    snprintf(use->launch.name, sizeof use->launch.name, "%s", name);
    for (const ph_kernel_slot *slot = use->kernel->slots; slot < use->kernel->slots + use->kernel->slot_count;
         slot++) {
        bool is_input = slot->role == PH_KERNEL_INPUT;
        bool combines = slot->type >= PH_U32 && slot->type <= PH_I64 && slot->detail >= COMBINE_ADD &&
                        slot->detail <= COMBINE_MAX;
        if (!call_check(slot->role && !(is_input && use->launch.outputs),
                        "%s must declare all its inputs, and then its outputs", name) ||
            !call_check(
                slot->role != PH_KERNEL_SCATTER || combines,
                "%s: the scatter %s must be u32, i32, u64 or i64, with PH_ADD, PH_LEAST or PH_GREATEST", name,
                slot->name) ||
            !call_check(slot->detail >= (is_input ? SLOT_ANYWHERE : 0), "%s declares %s with %d", name,
                        slot->name, slot->detail))
            return false;
        use->launch.inputs += is_input;
        use->launch.outputs += !is_input;
    }
    return true;
}

static bool check_options(const Use *use, size_t input_count, size_t output_count)
{
    const ph_kernel_options *options = &use->options;
    const char *name = use->launch.name;
    size_t declared = *use->kernel->parameter_bytes;
    size_t given = options->parameters ? options->parameter_bytes : 0;
    return call_check(input_count == (size_t)use->launch.inputs &&
                          output_count == (size_t)use->launch.outputs && output_count,
                      "%s has %d inputs and %d outputs, but was given %zu and %zu", name, use->launch.inputs,
                      use->launch.outputs, input_count, output_count) &&
           call_check(given == declared && given <= MAX_PARAMETER_BYTES,
                      "%s takes %zu bytes of parameters, but was given %zu", name, declared, given) &&
           call_check(options->reach >= 0 && options->reach < MAX_SIDE, "the reach is %" PRId64,
                      options->reach) &&
           call_border(options->border);
}

/* The inputs that lie on the grid must agree in size and place, but may have any bands. */
static bool find_grid(Use *use, const ph_image *images)
{
    Value model = {0};
    use->grid = (Shape){use->options.width, use->options.height, 1, PH_U8};
    for (int k = 0; k < use->launch.inputs; k++) {
        const Value *value = call_operand(images[k]);
        if (!value)
            return false;
        if (use->kernel->slots[k].detail == SLOT_ANYWHERE || value->pixels->uniform)
            continue;
        if (!model.pixels || use->grid.bands == 1) {
            use->grid = value->pixels->shape;
            use->metadata.bands = value->metadata.bands;
        }
        if (!operand_joins(&model, value))
            return false;
    }
    use->metadata.place = model.metadata.place;
    return call_check(use->grid.width && use->grid.height,
                      "no input of %s lies on its grid, so the options must give a width and a height",
                      use->launch.name) &&
           call_try(shape_check(use->grid, &call_fault));
}

static RoutineInput input_for(const Use *use, const ph_kernel_slot *slot, const Value *value)
{
    ph_type type = (ph_type)slot->type;
    Node *node = operand_as(value, type);
    if (!type_is_real(type) && value->valid)
        node = value_filled(&(Value){.pixels = node, .valid = value->valid}, 0);
    if (slot->detail == SLOT_ANYWHERE)
        return (RoutineInput){node, {.kind = REACH_ANYWHERE}};
    Shape grid = use->grid;
    grid.bands = node->shape.bands;
    int64_t radius = slot->detail == SLOT_RADIUS_GIVEN ? use->options.reach : slot->detail;
    return (RoutineInput){record_spread(node, grid),
                          {.border = (int32_t)use->options.border, .before = radius, .after = radius}};
}

static bool output_for(const Use *use, int k, Yield *yield)
{
    const ph_kernel_slot *slot = &use->kernel->slots[use->launch.inputs + k];
    ph_kernel_size size = use->options.output_sizes ? use->options.output_sizes[k] : (ph_kernel_size){0};
    bool scatters = slot->role == PH_KERNEL_SCATTER;
    int64_t bands = scatters ? use->launch.bands : slot->detail ? slot->detail : use->grid.bands;
    Shape shape = {size.width ? size.width : use->grid.width, size.height ? size.height : use->grid.height,
                   size.bands ? size.bands : bands, (ph_type)slot->type};
    *yield = yield_of(shape);
    yield->combine = scatters ? slot->detail : COMBINE_NONE;
    return call_try(shape_check(shape, &call_fault)) &&
           call_check(scatters || (shape.width == use->grid.width && shape.height == use->grid.height),
                      "%s: %s is no scatter, so it has the grid's size", use->launch.name, slot->name) &&
           call_check(scatters || !use->kernel->per_band || shape.bands == use->grid.bands,
                      "%s runs for each sample, so %s must have the input's %" PRId64 " bands",
                      use->launch.name, slot->name, use->grid.bands);
}

static bool record_use(Use *use, const ph_image *images, Node **results)
{
    Launch *launch = &use->launch;
    launch->width = use->grid.width;
    launch->height = use->grid.height;
    launch->bands = use->kernel->per_band ? use->grid.bands : 1;
    launch->border = (int32_t)use->options.border;
    launch->border_value = use->options.border_value;
    launch->reach = (int32_t)use->options.reach;
    launch->parameter_bytes = (int64_t)*use->kernel->parameter_bytes;
    for (int k = 0; k < launch->inputs; k++)
        use->inputs[k] = input_for(use, &use->kernel->slots[k], call_operand(images[k]));
    for (int k = 0; k < launch->outputs; k++)
        if (!output_for(use, k, &use->outputs[k]))
            return false;
    int64_t first_bytes = shape_bytes(yield_shape(use->outputs));
    launch->variant = first_bytes <= SHARED_SCATTER_BYTES ? use->outputs->combine : 0;
    launch->gpu_shared = launch->variant ? first_bytes : 0;
    launch->cpu_tile = (TileSize){1024, 4};
    launch->gpu_tile[0] = launch->variant ? (TileSize){256, 64} : (TileSize){64, 8};
    record_routine(launch, use->inputs, use->outputs, use->options.parameters, results);
    return true;
}

static Metadata output_metadata(const Use *use, int k)
{
    const Yield *yield = &use->outputs[k];
    bool on_grid = yield->width == use->grid.width && yield->height == use->grid.height;
    bool named = use->kernel->per_band && yield->bands == use->grid.bands;
    return (Metadata){on_grid ? use->metadata.place : NULL, named ? use->metadata.bands : NULL, false};
}

int ph_run_kernel(const char *name, const ph_image *inputs, size_t input_count, ph_image *outputs,
                  size_t output_count, const ph_kernel_options *options)
{
    Use use = {0};
    Node *results[MAX_SLOTS];
    bool ok = call_begin("ph_run_kernel") &&
              call_check((inputs || !input_count) && outputs, "a list is NULL") &&
              call_options(&use.options, sizeof use.options, options) && find_kernel(name, &use) &&
              check_options(&use, input_count, output_count) && find_grid(&use, inputs) &&
              record_use(&use, inputs, results);
    if (ok)
        call_compute_if_due(results, (int64_t)output_count);
    for (size_t k = 0; outputs && k < output_count; k++)
        outputs[k] = handle_new(call_outcome(
            ok ? &(Value){.pixels = results[k], .metadata = output_metadata(&use, (int)k)} : NULL));
    ok = !call_has_failed();
    call_end();
    return !ok;
}

ph_image ph_kernel(const char *name, const ph_image *inputs, size_t input_count,
                   const ph_kernel_options *options)
{
    ph_image result = {0};
    ph_run_kernel(name, inputs, input_count, &result, 1, options);
    return result;
}
