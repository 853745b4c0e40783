/* Resizing in one real type. The includer defines T and the functions' names. */

INLINE void ADD_ROWS(T *restrict line, const Pass *pass, int64_t count, const int others, const bool first,
                     const ph_type type)
{
    const Pass own = *pass;
    const bool bytes = VECTOR_BYTES > 16 && sizeof(T) == 4 && type == PH_U8 && first;
    for (int64_t x = bytes ? blend_bytes((float *)line, pass, count, others) : 0; x < count; x++) {
        T base = SAMPLE_AS(T, own.base, x, type);
        T sum = first ? base : line[x];
        UNROLL
        for (int k = 0; k < others; k++)
            sum = MULTIPLY_ADD((T)own.weight[k], SAMPLE_AS(T, own.other[k], x, type) - base, sum);
        line[x] = sum;
    }
}

/* A pass after the first has one row or three. */
INLINE void RUN_PASS(T *line, const Pass *pass, int64_t count, const ph_type type)
{
    if (!pass->first && pass->count == 1)
        ADD_ROWS(line, pass, count, 1, false, type);
    else if (!pass->first)
        ADD_ROWS(line, pass, count, 3, false, type);
    else if (pass->count <= 0)
        ADD_ROWS(line, pass, count, 0, true, type);
    else if (pass->count == 1)
        ADD_ROWS(line, pass, count, 1, true, type);
    else if (pass->count == 2)
        ADD_ROWS(line, pass, count, 2, true, type);
    else
        ADD_ROWS(line, pass, count, 3, true, type);
}

/* For columns that lie in the image. A row with no weight has no say, even if it is nodata. */
static void BLEND_COLUMNS(T *line, const Plan *plan, Stencil stencil, Range columns)
{
    const Axis *axis = &plan->stretch->y;
    int others = (int)axis->others;
    while (others > 0 && other_weight(axis, plan->interpolation, stencil, others - 1) == 0)
        others--;
    Pass pass = {source_row(plan, stencil.base, columns.begin), .first = true};
    pass.pitch = plan->in->pitch;
    for (int k = 0; pass.first || k < others; pass.first = false) {
        pass.count = others - k >= 3 ? 3 : pass.first ? others : 1;
        for (int i = 0; i < pass.count; i++, k++) {
            pass.other[i] =
                source_row(plan, stencil.base + other_offset(plan->interpolation, k), columns.begin);
            pass.weight[i] = other_weight(axis, plan->interpolation, stencil, k);
        }
        if (plan->in->type == PH_U8)
            RUN_PASS(line, &pass, range_length(columns), PH_U8);
        else if (plan->in->type == PH_U16)
            RUN_PASS(line, &pass, range_length(columns), PH_U16);
        else if (plan->in->type == PH_I16)
            RUN_PASS(line, &pass, range_length(columns), PH_I16);
        else if (plan->in->type == PH_F32 || sizeof(T) == 4)
            RUN_PASS(line, &pass, range_length(columns), PH_F32);
        else
            RUN_PASS(line, &pass, range_length(columns), PH_F64);
    }
}

static void FILL_LINE(const Plan *plan, Stencil stencil)
{
    T *line = plan->line;
    const Range columns = plan->columns;
    const Range inside = range_meet(columns, (Range){0, plan->in->width});
    if (!range_empty(inside))
        BLEND_COLUMNS(line + (inside.begin - columns.begin), plan, stencil, inside);
    for (int64_t x = columns.begin; x < columns.end; x++) {
        T *to = line + (x - columns.begin);
        int64_t from = border_fold(x, plan->in->width, plan->border);
        if (from < 0)
            *to = SAMPLE_AS(T, plan->border_row, 0, plan->in->type);
        else if (from == x)
            x = inside.end - 1;
        else if (from >= inside.begin && from < inside.end)
            *to = line[from - columns.begin];
        else
            BLEND_COLUMNS(to, plan, stencil, (Range){from, from + 1});
    }
}

static void BLEND_ALONG(T *restrict out, const Plan *plan, int64_t first)
{
    const Plan own = *plan;
    const int64_t others = own.stretch->x.others;
    for (int64_t x = first; x < own.count; x++) {
        const T *base = (const T *)own.line + own.bases[x];
        T sum = *base;
        for (int k = 0; k < others; k++) {
            T weight = ((const T *)own.weights)[k * own.padded + x];
            sum =
                MULTIPLY_ADD(weight, weight != 0 ? base[other_offset(own.interpolation, k)] - *base : 0, sum);
        }
        out[x] = CANONICAL(sum);
    }
}

#undef T
#undef ADD_ROWS
#undef RUN_PASS
#undef BLEND_COLUMNS
#undef FILL_LINE
#undef BLEND_ALONG
