#include "lazy/plan.h"

#include "comm/comm.h"

#include <string.h>

static void append_array(Bytes *plan, const void *items, int64_t count, size_t size)
{
    bytes_append(plan, items, (size_t)count * size);
}

void plan_append(Bytes *plan, const Step *step)
{
    append_array(plan, step, 1, sizeof *step);
    append_array(plan, step->buffers, step->buffer_count, sizeof *step->buffers);
    append_array(plan, step->ports, step->port_count, sizeof *step->ports);
    append_array(plan, step->works, step->work_count, sizeof *step->works);
    append_array(plan, step->pieces, step->piece_count, sizeof *step->pieces);
    append_array(plan, step->stage.code, step->stage.length, sizeof *step->stage.code);
    append_array(plan, step->text, step->text_bytes, 1);
}

static const void *take_array(const Bytes *plan, size_t *offset, int64_t count, size_t size)
{
    const char *items = plan->data + *offset;
    *offset += (size_t)round_up(count * (int64_t)size, 8);
    return items;
}

bool plan_next(const Bytes *plan, size_t *offset, Step *step)
{
    if (*offset >= plan->size)
        return false;
    memcpy(step, take_array(plan, offset, 1, sizeof *step), sizeof *step);
    step->buffers = take_array(plan, offset, step->buffer_count, sizeof *step->buffers);
    step->ports = take_array(plan, offset, step->port_count, sizeof *step->ports);
    step->works = take_array(plan, offset, step->work_count, sizeof *step->works);
    step->pieces = take_array(plan, offset, step->piece_count, sizeof *step->pieces);
    step->stage.code = take_array(plan, offset, step->stage.length, sizeof *step->stage.code);
    step->stage.constants = step->text = take_array(plan, offset, step->text_bytes, 1);
    step->stage.routine = step->stage.routine ? routine_find(stage_launch(&step->stage)->name) : NULL;
    return true;
}

int64_t step_bytes_moved(const Step *step)
{
    int64_t bytes =
        step->kind == STEP_COMBINE ? 2 * (comm_size() - 1) * shape_bytes(step->buffers->shape) : 0;
    for (int64_t i = 0; i < step->piece_count; i++)
        bytes += shape_bytes_in_rows(step->buffers->shape, range_length(step->pieces[i].rows));
    return bytes;
}
