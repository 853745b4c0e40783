#include "lazy/planner.h"

#include "lazy/file_source.h"
#include "lazy/runtime.h"

typedef struct {
    Planner *planner;
    Bytes *plan;
    Lowered lowered;
    int64_t ranks;
    Work *works, *reads; /* by rank */
    Range *strips;
    Range **foreseen; /* by entry, and then by rank: what culled stages will need of it, or NULL */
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
                                        .work_count = schedule->ranks,
                                        .text = text->data,
                                        .text_bytes = (int64_t)text->size});
}

static void place(Schedule *schedule, Entry *entry)
{
    Shape shape = entry->node->shape;
    entry->placement =
        schedule->planner->sketch ? placement_sketched(shape, schedule->ranks) : placement_new(shape);
}

static const Range *cut_strips(Schedule *schedule, int32_t team, int64_t height, int64_t granule)
{
    sharing_cut(&schedule->planner->sharing, team, height, granule, schedule->strips);
    return schedule->strips;
}

/* Between them the ranks read every row, so that later needs are met without decoding the file again. */
static void read_file(Schedule *schedule, Entry *entry, const Range *needed, bool at_driver)
{
    const FileBands *file = entry->node->parameters;
    int64_t height = entry->node->shape.height;
    bool shared = file->source->shared && !at_driver;
    const Range *strips = cut_strips(schedule, EVERYONE, height, 1);
    place(schedule, entry);
    entry->placement->partition = shared ? sharing_key(&schedule->planner->sharing, EVERYONE) : 0;
    for (int64_t rank = 0; rank < (shared ? schedule->ranks : 1); rank++) {
        Range share = shared ? strips[rank] : (Range){0, height};
        entry->placement->rank[rank] = (Holding){range_hull(share, needed[rank]), share};
    }
    for (int64_t rank = 0; rank < schedule->ranks; rank++)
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
    const Range *strips = cut_strips(schedule, reader->team, reader->grid.height, 1);
    for (int64_t rank = 0; rank < schedule->ranks; rank++) {
        Range rows = range_meet(range_grow(strips[rank], reader->reach_y), (Range){0, reader->grid.height});
        Range reached = affine_reach(to_source, 1, columns, rows);
        schedule->works[rank] = (Work){range_meet(reached, (Range){0, group->grid.height}),
                                       true,
                                       {affine_inverse(to_source), columns, rows}};
    }
}

/* A stage follows the strips of an input that was shared in the same way, so that nothing has to move. */
static void share_rows(Schedule *schedule, const Group *group, const Stage *stage)
{
    const Placement *followed = NULL;
    int64_t granule = stage_granule(stage);
    uint64_t key = sharing_key(&schedule->planner->sharing, group->team);
    for (int64_t i = 0; !followed && granule == 1 && !group->reads_culled && i < stage->length; i++) {
        const Instruction *instruction = &stage->code[i];
        bool same_rows =
            instruction->buffer != NONE &&
            (instruction->op == OP_LOAD || instruction->op == OP_EXTEND || instruction->op == OP_INPUT);
        const Placement *input = same_rows ? buffer_entry(schedule, instruction->buffer)->placement : NULL;
        followed = input && input->partition == key && input->buffer.shape.height == group->grid.height
                       ? input
                       : NULL;
    }
    const Range *strips = cut_strips(schedule, group->team, group->grid.height, granule);
    for (int64_t rank = 0; rank < schedule->ranks; rank++) {
        Range own = schedule->strips[rank] = followed ? followed->rank[rank].made : strips[rank];
        Range wider = range_meet(range_grow(own, group->border), (Range){0, group->grid.height});
        schedule->works[rank] = (Work){.rows = range_empty(own) ? own : wider};
    }
}

static void add_port(Schedule *schedule, Port port, int64_t slot)
{
    port.slot = slot;
    ARRAY_PUSH(schedule->ports, port);
}

/* By slot, and then by rank. The caller frees it. */
static Range *find_needs(const Schedule *schedule, const Stage *stage)
{
    int64_t ranks = schedule->ranks;
    Range *needed = NEW(Range, schedule->lowered.buffers.count * ranks);
    for (const Instruction *use = stage->code; use < stage->code + stage->length; use++) {
        bool like_first = use->op == OP_FFT_CONVOLVE && use > stage->code;
        if (use->buffer == NONE || instruction_writes(use) || like_first)
            continue;
        int64_t height = buffer_entry(schedule, use->buffer)->node->shape.height;
        for (int64_t rank = 0; rank < ranks; rank++) {
            Range *rows = &needed[use->buffer * ranks + rank];
            if (!range_empty(schedule->works[rank].rows))
                *rows = range_hull(*rows, stage_rows_used(stage, use, &schedule->works[rank], height));
        }
    }
    return needed;
}

static bool is_culled(const Schedule *schedule, const Entry *entry)
{
    return entry->group != NONE && schedule->planner->groups.items[entry->group].cullable;
}

/* A turn by another angle needs a slightly different halo, so the first of them fetches enough for all. */
static void add_foreseen(Schedule *schedule, const Entry *entry, Range *needed)
{
    const Range *foreseen = schedule->foreseen ? schedule->foreseen[entry->node->entry] : NULL;
    for (int64_t rank = 0; foreseen && rank < schedule->ranks; rank++)
        needed[rank] = range_hull(needed[rank], foreseen[rank]);
}

static void provide_inputs(Schedule *schedule, int32_t group, const Stage *stage, Bytes *text)
{
    int64_t ranks = schedule->ranks;
    Readers readers = {0};
    Range *needed = find_needs(schedule, stage);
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
        if (planner_can_stream(entry, group, stage, slot, &readers)) {
            add_port(schedule, file_source_port(entry->node, text), slot);
        } else if (entry->group != group && !is_culled(schedule, entry)) {
            if (schedule->planner->groups.items[group].cullable)
                add_foreseen(schedule, entry, &needed[slot * ranks]);
            provide(schedule, entry, &needed[slot * ranks], false);
        }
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
        place(schedule, entry);
        entry->placement->partition =
            group->cullable || combined ? 0 : sharing_key(&schedule->planner->sharing, group->team);
        for (int64_t rank = 0; rank < schedule->ranks; rank++) {
            Range rows = stage_rows_used(stage, use, &schedule->works[rank], entry->node->shape.height);
            Range made = group->border ? schedule->strips[rank] : rows;
            entry->placement->rank[rank] = (Holding){rows, combined ? (Range){0, 0} : made};
        }
    }
}

/* Fills in schedule->lowered and schedule->works. */
static Stage lower_and_share(Schedule *schedule, int32_t index)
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
    return stage;
}

/* Adds the group's needs of what all ranks have made to `wanted`, which is by entry and then by rank. */
static void add_wants(Schedule *schedule, int32_t group, Range **wanted)
{
    Planner *planner = schedule->planner;
    bool sketch = planner->sketch;
    int64_t left_out = planner->bytes_left_out;
    planner->sketch = true;
    Stage stage = lower_and_share(schedule, group);
    planner->sketch = sketch;
    planner->bytes_left_out = left_out;
    Range *needed = find_needs(schedule, &stage);
    for (int64_t slot = 0; slot < schedule->lowered.buffers.count; slot++) {
        const Entry *entry = buffer_entry(schedule, slot);
        if (entry->team != EVERYONE || is_culled(schedule, entry))
            continue;
        Range **rows = &wanted[entry->node->entry];
        *rows = *rows ? *rows : NEW(Range, schedule->ranks);
        for (int64_t rank = 0; rank < schedule->ranks; rank++)
            (*rows)[rank] = range_hull((*rows)[rank], needed[slot * schedule->ranks + rank]);
    }
    free(needed);
}

static void free_wants(const Schedule *schedule, Range **wanted)
{
    for (int64_t i = 0; wanted && i < schedule->planner->entries.count; i++)
        free(wanted[i]);
    free((void *)wanted);
}

/* All ranks meet at a transfer, so teams work side by side only if they have their inputs beforehand. */
static void provide_for_teams(Schedule *schedule, int32_t first)
{
    Planner *planner = schedule->planner;
    Range **wanted = NEW(Range *, planner->entries.count);
    for (int32_t group = first; planner->groups.items[group].team != EVERYONE; group++)
        add_wants(schedule, group, wanted);
    for (int64_t i = 0; i < planner->entries.count; i++)
        if (wanted[i])
            provide(schedule, &planner->entries.items[i], wanted[i], false);
    free_wants(schedule, wanted);
}

static void foresee_culled_stages(Schedule *schedule)
{
    const Planner *planner = schedule->planner;
    for (int32_t group = 0; schedule->ranks > 1 && group < planner->groups.count; group++) {
        if (!planner->groups.items[group].cullable || planner->groups.items[group].team != EVERYONE)
            continue;
        if (!schedule->foreseen)
            schedule->foreseen = NEW(Range *, planner->entries.count);
        add_wants(schedule, group, schedule->foreseen);
    }
}

static void schedule_group(Schedule *schedule, int32_t index)
{
    const Group *group = &schedule->planner->groups.items[index];
    const Lowered *lowered = &schedule->lowered;
    if (group->team != EVERYONE && (index == 0 || group[-1].team == EVERYONE))
        provide_for_teams(schedule, index);
    Stage stage = lower_and_share(schedule, index);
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
                                        .work_count = schedule->ranks,
                                        .ports = schedule->ports.items,
                                        .port_count = schedule->ports.count,
                                        .text = text.data,
                                        .text_bytes = (int64_t)text.size});
    bytes_free(&text);
    for (const Instruction *use = stage.code; schedule->ranks > 1 && use < stage.code + stage.length; use++)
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
        placement->partition = 0;
        for (int64_t rank = 0; rank < schedule->ranks; rank++)
            placement->rank[rank] = (Holding){.held = {0, rank ? 0 : placement->buffer.shape.height}};
        ARRAY_PUSH(schedule->names, placement->buffer);
    }
    append_on_names(schedule, STEP_RECALL);
}

/* For a result that has been stored. */
static void deliver(Schedule *schedule, const Delivery *delivery, Range *needed)
{
    Entry *entry = entry_of(schedule->planner, delivery->node);
    bool by_all = delivery->shared && entry->placement && entry->placement->partition;
    needed[0] = (Range){0, entry->node->shape.height};
    if (!by_all)
        provide(schedule, entry, needed, true);
    for (int64_t rank = 0; rank < schedule->ranks; rank++)
        schedule->reads[rank].rows = by_all ? entry->placement->rank[rank].made : needed[rank];
    if (delivery->port.kind != PORT_NONE)
        append_move(schedule, entry, delivery->port, &delivery->layout);
}

void planner_schedule(Planner *planner, Bytes *plan)
{
    int64_t ranks = planner->sharing.ranks;
    Schedule schedule = {.planner = planner,
                         .plan = plan,
                         .ranks = ranks,
                         .works = NEW(Work, ranks),
                         .reads = NEW(Work, ranks),
                         .strips = NEW(Range, ranks)};
    bool naive = !runtime.settings.lazy;
    if (!planner->sketch)
        placement_append_releases(plan);
    for (Entry *entry = planner->entries.items; entry < planner->entries.items + planner->entries.count;
         entry++)
        if (entry->node->op == OP_STORED && !entry->placement)
            entry->placement = placement_copy(entry->node->parameters);
    planner_widen(planner, ranks);
    foresee_culled_stages(&schedule);
    for (int32_t group = 0; group < planner->groups.count; group++)
        schedule_group(&schedule, group);
    Range *needed = NEW(Range, ranks);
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
    free_wants(&schedule, schedule.foreseen);
    free(schedule.works);
    free(schedule.reads);
    free(schedule.strips);
    ARRAY_FREE(schedule.names);
    ARRAY_FREE(schedule.ports);
    ARRAY_FREE(schedule.lowered.code);
    ARRAY_FREE(schedule.lowered.buffers);
    bytes_free(&schedule.lowered.constants);
}
