/* ph_reconstruct. */
#include "core/routines/reconstruct.h"
#include "api/connectivity.h"
#include "api/operands.h"
#include "api/promotion.h"
#include "api/routine.h"
#include "comm/comm.h"
#include "lazy/evaluate.h"
#include "lazy/runtime.h"

#include <phorus/propagate.h>

/* It takes a round to cross a seam, so there are no more granules than keep all busy and fit in memory. The
 * result is the same. */
static int64_t choose_granule(Shape shape, int64_t cell)
{
    int64_t budget = runtime.device_budget ? runtime.device_budget : runtime.settings.memory;
    int64_t threads = runtime.device_budget ? 1 : divide_up(runtime.settings.threads, shape.bands);
    int64_t fitting = budget / (8 * threads * shape.bands * shape_pitch(shape));
    return round_up(max64(min64(divide_up(shape.height, comm_size() * threads), fitting), 1), cell);
}

static Shape cells_of(Shape shape, int64_t granule, int64_t cell)
{
    return (Shape){divide_up(shape.width, cell), divide_up(shape.height, granule) * (granule / cell),
                   shape.bands, PH_U8};
}

/* `images` has the round's inputs, and gets its outputs. */
static void record_round(Node *images[3], int64_t granule, const Round *round)
{
    Shape shape = images[STATE]->shape;
    int cell = round->cell;
    Launch launch = {.name = "reconstruct.raise_granules",
                     .width = shape.width,
                     .height = shape.height,
                     .bands = shape.bands,
                     .granule = granule,
                     .reach = (int32_t)granule,
                     .variant = cell,
                     .gpu_threads = 4 * cell,
                     .cpu_scratch = shape_pitch(shape) + round->queue_slots * (int64_t)sizeof(Place),
                     .cpu_tile = {(int32_t)shape.width, (int32_t)granule},
                     .inputs = 3,
                     .outputs = 2,
                     .parameter_bytes = sizeof *round};
    for (int phase = 0; phase < MAX_PHASES; phase++)
        launch.gpu_tile[phase] = (TileSize){cell, cell};
    Reach beside = {.border = PH_BORDER_CLAMP, .before = 1, .after = 1};
    RoutineInput inputs[] = {[STATE] = {images[STATE], beside},
                             [STIRRED] = {images[STIRRED], beside},
                             [LIMIT] = {.node = images[LIMIT]}};
    inputs[STIRRED].reach.over = cell;
    Yield yields[] = {[STATE] = yield_of(shape), [STIRRED] = yield_of(images[STIRRED]->shape)};
    yields[STIRRED].rows_per_granule = granule / cell;
    record_routine(&launch, inputs, yields, round, images);
}

static bool any_stirred(const View *cells, int64_t rows)
{
    for (int64_t row = 0; row < rows * cells->shape.bands; row++)
        for (int64_t x = 0; x < cells->shape.width; x++)
            if (view_row(cells, row / rows, row % rows)[x])
                return true;
    return false;
}

/* Replaces the held images by those of the next round. */
static bool run_round(Node *held[3], int64_t granule, const Round *round, View *stirred, Fault *fault)
{
    Node *images[] = {held[STATE], held[STIRRED], held[LIMIT]};
    nodes_release_temporaries();
    record_round(images, granule, round);
    for (int k = 0; k < 3; k++) {
        node_hold(images[k]);
        node_release(held[k]);
        held[k] = images[k];
    }
    return evaluate(held, 3, fault) && evaluate_to_view(held[STIRRED], stirred, fault);
}

/* NULL on failure. Nodes that were borrowed before do not outlast this, so that the rounds do not pile up. */
static Node *dilate_under(Node *start, Node *limit, int connectivity, Fault *fault)
{
    Shape shape = start->shape;
    Round round = {connectivity, true, type_size(shape.type) < 8 ? 64 : 32, 1024};
    int64_t granule = choose_granule(shape, round.cell);
    while (round.queue_slots < min64(granule * shape.width / 64, 1 << 24))
        round.queue_slots *= 2;
    Node *all_cells = record_spread(record_number(PH_U8, 1), cells_of(shape, granule, round.cell));
    Node *held[] = {[STATE] = node_hold(start), [STIRRED] = node_hold(all_cells), [LIMIT] = node_hold(limit)};
    View stirred;
    bool ok = true;
    do {
        ok = run_round(held, granule, &round, &stirred, fault);
        round.is_first = false;
    } while (ok && any_stirred(&stirred, divide_up(shape.height, round.cell)));
    for (int k = 0; k < 3; k++)
        node_release(held[k]);
    return ok ? held[STATE] : NULL;
}

/* Reverses the order of the type's values, for an erosion. Either way a real 0 loses its sign, which would
 * otherwise depend on the order of the work. */
static Node *oriented(Node *image, bool reversed)
{
    ph_type type = image->shape.type;
    if (!reversed && !type_is_real(type))
        return image;
    Node *pivot = record_number(type, type_is_real(type) ? 0 : type_lowest(type) + type_highest(type));
    return record_pixel(reversed ? OP_SUB : OP_ADD, pivot, image, NULL);
}

/* Nodata becomes the lowest value, which nothing can pass. */
static Node *with_barriers(Node *image, Node *valid)
{
    ph_type type = image->shape.type;
    Node *lowest = record_number(type, type_is_real(type) ? -INFINITY : type_lowest(type));
    return valid ? record_pixel(OP_SELECT, valid, image, lowest) : image;
}

static Node *shared_validity(const Value *marker, const Value *limit)
{
    return both_valid(value_validity(marker), value_validity(limit));
}

static Node *reconstruct(const Value *marker, const Value *limit, ph_type type,
                         const ph_reconstruct_options *options)
{
    Node *ceiling = with_barriers(oriented(record_cast(limit->pixels, type), options->by_erosion),
                                  shared_validity(marker, limit));
    Node *seeds = with_barriers(oriented(record_cast(marker->pixels, type), options->by_erosion),
                                value_validity(marker));
    Node *start = record_storable(record_pixel(OP_MIN, seeds, ceiling, NULL));
    return dilate_under(start, record_storable(record_spread(ceiling, start->shape)), options->connectivity,
                        &call_fault);
}

ph_image ph_reconstruct_with(ph_image marker, ph_image limit, const ph_reconstruct_options *options)
{
    call_begin("ph_reconstruct");
    const Value *operands[] = {call_operand(marker), NULL};
    operands[1] = call_operand(limit);
    ph_reconstruct_options chosen = {0};
    Metadata metadata;
    if (!operands[0] || !operands[1] || !call_options(&chosen, sizeof chosen, options) ||
        !call_connectivity(&chosen.connectivity) || !operands_agree(operands, 2, 0, &metadata))
        return call_failure();
    Promotion common = promote(RULE_COMMON, operands[0], operands[1]);
    Node *raised = reconstruct(operands[0], operands[1], common.type, &chosen);
    if (!call_try(raised))
        return call_failure();
    Value result =
        value_masked(oriented(raised, chosen.by_erosion), shared_validity(operands[0], operands[1]));
    result.metadata = metadata;
    result.bounds = common.bounds;
    return call_result(result);
}

ph_image ph_reconstruct(ph_image marker, ph_image limit)
{
    return ph_reconstruct_with(marker, limit, NULL);
}
