#include "lazy/planner.h"

#include "comm/comm.h"
#include "lazy/file_source.h"
#include "lazy/runtime.h"

typedef struct {
    Planner *planner;
    Bytes *plan;
    Lowered lowered;
    Work *works, *reads; /* by rank */
    ARRAY(BufferName) names;
    ARRAY(Port) ports;
} Schedule;

static Entry *buffer_entry(const Schedule *schedule, int64_t slot)
{
    int32_t entry = schedule->lowered.buffers.items[slot].entry;
    return entry == NONE ? NULL : &schedule->planner->entries.items[entry];
}

/* Each rank moves the rows in schedule->reads. */
static void append_move(Schedule *schedule, const Entry *entry, Port port, const Bytes *text)
{
    plan_append(schedule->plan, &(Step){.kind = STEP_MOVE,
                                        .buffers = &entry->placement->buffer,
                                        .buffer_count = 1,
                                        .ports = &port,
                                        .port_count = 1,
                                        .works = schedule->reads,
                                        .work_count = comm_size(),
                                        .text = text->data,
                                        .text_bytes = (int64_t)text->size});
}

/* Between them the ranks read every row, so that later needs are met without decoding the file again. */
static void read_file(Schedule *schedule, Entry *entry, const Range *needed, bool at_driver)
{
    const FileBands *file = entry->node->parameters;
    int64_t height = entry->node->shape.height;
    bool shared = file->source->shared && !at_driver;
    entry->placement = placement_new(entry->node->shape);
    entry->placement->partitioned = shared;
    for (int64_t rank = 0; rank < (shared ? comm_size() : 1); rank++) {
        Range share = shared ? range_share(height, 1, rank, comm_size()) : (Range){0, height};
        entry->placement->rank[rank] = (Holding){range_hull(share, needed[rank]), share};
    }
    for (int64_t rank = 0; rank < comm_size(); rank++)
        schedule->reads[rank].rows = entry->placement->rank[rank].held;
    Bytes text = {0};
    append_move(schedule, entry, file_source_port(entry->node, &text), &text);
    bytes_free(&text);
}

static void provide(Schedule *schedule, Entry *entry, const Range *needed, bool gathering)
{
    if (!entry->placement)
        read_file(schedule, entry, needed, gathering);
    placement_provide(entry->placement, needed, gathering, schedule->plan);
}

/* Each rank computes for itself what its own strip of the warp will read. */
static void share_by_footprint(Schedule *schedule, const Group *group)
{
    const Group *reader = &schedule->planner->groups.items[group->sole_reader];
    const Affine *to_source = &((const Warp *)reader->warp->parameters)->to_source;
    Range columns = {0, reader->grid.width};
    for (int64_t rank = 0; rank < comm_size(); rank++) {
        Range rows = range_share(reader->grid.height, 1, rank, comm_size());
        rows = range_meet(range_grow(rows, reader->reach_y), (Range){0, reader->grid.height});
        Range reached = affine_reach(to_source, 1, columns, rows);
        schedule->works[rank] = (Work){range_meet(reached, (Range){0, group->grid.height}),
                                       true,
                                       {affine_inverse(to_source), columns, rows}};
    }
}

/* A stage follows the strips of an input that is already partitioned, so that nothing has to move. */
static void share_rows(Schedule *schedule, const Group *group, const Stage *stage)
{
    const Placement *followed = NULL;
    int64_t granule = stage_granule(stage);
    for (int64_t i = 0; !followed && granule == 1 && !group->reads_culled && i < stage->length; i++) {
        const Instruction *instruction = &stage->code[i];
        bool same_rows =
            instruction->buffer != NONE &&
            (instruction->op == OP_LOAD || instruction->op == OP_EXTEND || instruction->op == OP_INPUT);
        const Placement *input = same_rows ? buffer_entry(schedule, instruction->buffer)->placement : NULL;
        followed =
            input && input->partitioned && input->buffer.shape.height == group->grid.height ? input : NULL;
    }
    for (int64_t rank = 0; rank < comm_size(); rank++)
        schedule->works[rank] =
            (Work){.rows = followed ? followed->rank[rank].made
                                    : range_share(group->grid.height, granule, rank, comm_size())};
}

static void add_port(Schedule *schedule, Port port, int64_t slot)
{
    port.slot = slot;
    ARRAY_PUSH(schedule->ports, port);
}

static void provide_inputs(Schedule *schedule, int32_t group, const Stage *stage, Bytes *text)
{
    int64_t ranks = comm_size();
    Readers readers = {0};
    Range *needed = NEW(Range, schedule->lowered.buffers.count * ranks);
    for (const Instruction *use = stage->code; use < stage->code + stage->length; use++)
        for (int64_t rank = 0; use->buffer != NONE && !instruction_writes(use) && rank < ranks; rank++) {
            int64_t height = buffer_entry(schedule, use->buffer)->node->shape.height;
            Range *rows = &needed[use->buffer * ranks + rank];
            *rows = range_hull(*rows, stage_rows_used(stage, use, schedule->works[rank].rows, height));
        }
    for (int64_t slot = 0; slot < schedule->lowered.buffers.count; slot++) {
        Entry *entry = buffer_entry(schedule, slot);
        const Delivery *delivery = schedule->lowered.buffers.items[slot].delivery;
        if (delivery) {
            Port port = delivery->port;
            port.text_offset = (int64_t)bytes_append(text, delivery->layout.data, delivery->layout.size);
            add_port(schedule, port, slot);
        }
        if (!entry)
            continue;
        bool made_for_this = entry->group != NONE && schedule->planner->groups.items[entry->group].cullable;
        if (planner_can_stream(entry, group, stage, slot, &readers))
            add_port(schedule, file_source_port(entry->node, text), slot);
        else if (entry->group != group && !made_for_this)
            provide(schedule, entry, &needed[slot * ranks], false);
    }
    free(needed);
}

static void append_on_names(Schedule *schedule, StepKind kind)
{
    if (schedule->names.count)
        plan_append(
            schedule->plan,
            &(Step){.kind = kind, .buffers = schedule->names.items, .buffer_count = schedule->names.count});
    schedule->names.count = 0;
}

static void place_outputs(Schedule *schedule, const Group *group, const Stage *stage)
{
    for (const Instruction *use = stage->code; use < stage->code + stage->length; use++) {
        Entry *entry = instruction_writes(use) ? buffer_entry(schedule, use->buffer) : NULL;
        if (!entry)
            continue;
        bool combined = stage_combines(stage, use) != COMBINE_NONE;
        entry->placement = placement_new(entry->node->shape);
        entry->placement->partitioned = !group->cullable && !combined;
        for (int64_t rank = 0; rank < comm_size(); rank++) {
            Range rows = stage_rows_used(stage, use, schedule->works[rank].rows, entry->node->shape.height);
            entry->placement->rank[rank] = (Holding){rows, combined ? (Range){0, 0} : rows};
        }
    }
}

static void schedule_group(Schedule *schedule, int32_t index)
{
    const Group *group = &schedule->planner->groups.items[index];
    Lowered *lowered = &schedule->lowered;
    planner_lower(schedule->planner, index, lowered);
    Stage stage = {group->grid,
                   group->bank ? ((const Filter *)group->bank->parameters)->fft_margin : 0,
                   lowered->code.items,
                   lowered->code.count,
                   lowered->constants.data,
                   group->routine ? routine_find(lowered->constants.data) : NULL};
    if (group->cullable)
        share_by_footprint(schedule, group);
    else
        share_rows(schedule, group, &stage);
    Bytes text = {0};
    bytes_append(&text, lowered->constants.data, lowered->constants.size);
    schedule->ports.count = 0;
    provide_inputs(schedule, index, &stage, &text);
    place_outputs(schedule, group, &stage);
    for (int64_t slot = 0; slot < lowered->buffers.count; slot++) {
        const Entry *entry = buffer_entry(schedule, slot);
        ARRAY_PUSH(schedule->names, entry && entry->placement
                                        ? entry->placement->buffer
                                        : (BufferName){NONE, lowered->buffers.items[slot].shape});
    }
    plan_append(schedule->plan, &(Step){.kind = STEP_STAGE,
                                        .stage = stage,
                                        .buffers = schedule->names.items,
                                        .buffer_count = schedule->names.count,
                                        .works = schedule->works,
                                        .work_count = comm_size(),
                                        .ports = schedule->ports.items,
                                        .port_count = schedule->ports.count,
                                        .text = text.data,
                                        .text_bytes = (int64_t)text.size});
    bytes_free(&text);
    for (const Instruction *use = stage.code; comm_size() > 1 && use < stage.code + stage.length; use++)
        if (stage_combines(&stage, use) && buffer_entry(schedule, use->buffer))
            plan_append(schedule->plan, &(Step){.kind = STEP_COMBINE,
                                                .combine = stage_combines(&stage, use),
                                                .buffers = &schedule->names.items[use->buffer],
                                                .buffer_count = 1});
    schedule->names.count = 0;
    for (int64_t slot = 0; slot < lowered->buffers.count; slot++) {
        const Entry *entry = buffer_entry(schedule, slot);
        if (entry && entry->placement && entry->last_reader == index && !entry->keep)
            ARRAY_PUSH(schedule->names, entry->placement->buffer);
    }
    append_on_names(schedule, STEP_RELEASE);
}

/* The naive mode leaves nothing on the workers, so that each call scatters anew. */
static void recall_everything(Schedule *schedule)
{
    for (int64_t i = 0; i < schedule->planner->entries.count; i++) {
        const Entry *entry = &schedule->planner->entries.items[i];
        if (!entry->keep)
            continue;
        Placement *placement = entry->placement;
        placement->partitioned = false;
        for (int64_t rank = 0; rank < comm_size(); rank++)
            placement->rank[rank] = (Holding){.held = {0, rank ? 0 : placement->buffer.shape.height}};
        ARRAY_PUSH(schedule->names, placement->buffer);
    }
    append_on_names(schedule, STEP_RECALL);
}

/* For a result that has been stored. */
static void deliver(Schedule *schedule, const Delivery *delivery, Range *needed)
{
    Entry *entry = entry_of(schedule->planner, delivery->node);
    bool by_all = delivery->shared && entry->placement && entry->placement->partitioned;
    needed[0] = (Range){0, entry->node->shape.height};
    if (!by_all)
        provide(schedule, entry, needed, true);
    for (int64_t rank = 0; rank < comm_size(); rank++)
        schedule->reads[rank].rows = by_all ? entry->placement->rank[rank].made : needed[rank];
    if (delivery->port.kind != PORT_NONE)
        append_move(schedule, entry, delivery->port, &delivery->layout);
}

void planner_schedule(Planner *planner, Bytes *plan)
{
    Schedule schedule = {
        .planner = planner, .plan = plan, .works = NEW(Work, comm_size()), .reads = NEW(Work, comm_size())};
    bool naive = !runtime.settings.lazy;
    placement_append_releases(plan);
    for (Entry *entry = planner->entries.items; entry < planner->entries.items + planner->entries.count;
         entry++)
        if (entry->node->op == OP_STORED)
            entry->placement = placement_copy(entry->node->parameters);
    for (int32_t group = 0; group < planner->groups.count; group++)
        schedule_group(&schedule, group);
    Range *needed = NEW(Range, comm_size());
    for (const Delivery *delivery = planner->deliveries;
         delivery < planner->deliveries + planner->delivery_count; delivery++)
        if (entry_of(planner, delivery->node)->delivery != delivery)
            deliver(&schedule, delivery, needed);
    for (Entry *entry = planner->entries.items; entry < planner->entries.items + planner->entries.count;
         entry++) {
        needed[0] = (Range){0, naive ? entry->node->shape.height : 0};
        if (entry->keep)
            provide(&schedule, entry, needed, naive);
    }
    if (naive)
        recall_everything(&schedule);
    free(needed);
    free(schedule.works);
    free(schedule.reads);
    ARRAY_FREE(schedule.names);
    ARRAY_FREE(schedule.ports);
    ARRAY_FREE(schedule.lowered.code);
    ARRAY_FREE(schedule.lowered.buffers);
    bytes_free(&schedule.lowered.constants);
}
