#include "core/routine.h"

#include <string.h>

static ARRAY(Routine *) routines;

const Routine *routine_find(const char *name)
{
    for (int64_t i = 0; i < routines.count; i++)
        if (strcmp(routines.items[i]->name, name) == 0)
            return routines.items[i];
    return NULL;
}

Routine *routine_register(const char *name)
{
    Routine *routine = (Routine *)routine_find(name);
    if (routine)
        return routine;
    routine = NEW(Routine, 1);
    routine->name = name;
    ARRAY_PUSH(routines, routine);
    return routine;
}

Range routine_rows_read(const Routine *routine, const Launch *launch, int64_t input, Range rows,
                        int64_t height)
{
    const Reach *reach = &launch_reaches(launch)[input];
    if (range_empty(rows))
        return (Range){0, 0};
    if (reach->kind == REACH_ANYWHERE)
        return (Range){0, height};
    int64_t times = max64(reach->times, 1);
    int64_t over = max64(reach->over, 1);
    Range read = {rows.begin * times / over - reach->before,
                  divide_up(rows.end * times, over) + reach->after};
    if (reach->kind == REACH_CUSTOM)
        read = routine->area_read ? routine->area_read(launch, (Area){{0, launch->width}, rows}).rows
                                  : routine->rows_read(launch, input, rows);
    return border_fold_range(read, height, (ph_border)reach->border);
}

Range routine_rows_written(const Launch *launch, int64_t output, Range rows)
{
    const Yield *yield = &launch_yields(launch)[output];
    int64_t granule = max64(launch->granule, 1);
    if (yield->combine)
        return (Range){0, yield->height};
    if (!yield->rows_per_granule || range_empty(rows))
        return rows;
    return (Range){rows.begin / granule * yield->rows_per_granule,
                   divide_up(rows.end, granule) * yield->rows_per_granule};
}

ph_kernel_call routine_call(const Launch *launch)
{
    return (ph_kernel_call){.input_count = launch->inputs,
                            .output_count = launch->outputs,
                            .width = (int)launch->width,
                            .height = (int)launch->height,
                            .variant = launch->variant,
                            .border = launch->border,
                            .reach = launch->reach,
                            .border_value = launch->border_value};
}

Scalar combine_identity(Combine combine, ph_type type)
{
    return scalar_from(type, combine == COMBINE_MIN   ? type_highest(type)
                             : combine == COMBINE_MAX ? type_lowest(type)
                                                      : 0);
}

void combine_start(Combine combine, ph_type type, void *samples, int64_t count)
{
    Scalar identity = combine_identity(combine, type);
    bool narrow = type_size(type) == 4;
    for (int64_t i = 0; narrow && i < count; i++)
        ((uint32_t *)samples)[i] = identity.u32;
    for (int64_t i = 0; !narrow && i < count; i++)
        ((uint64_t *)samples)[i] = identity.u64;
}

#define COMBINE_AS(Type)                                                                                  \
    for (int64_t i = 0; i < count; i++) {                                                                 \
        Type a = ((Type *)into)[i];                                                                       \
        Type b = ((const Type *)from)[i];                                                                 \
        ((Type *)into)[i] = combine == COMBINE_ADD ? a + b : (combine == COMBINE_MIN) == (a < b) ? a : b; \
    }

void combine_samples(Combine combine, ph_type type, void *into, const void *from, int64_t count)
{
    if (type == PH_U32)
        COMBINE_AS(uint32_t)
    else if (type == PH_I32)
        COMBINE_AS(int32_t)
    else if (type == PH_U64)
        COMBINE_AS(uint64_t)
    else
        COMBINE_AS(int64_t)
}
