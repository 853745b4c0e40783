/* The operations over an element, for one type. See window.c. */

typedef T NAMED(Values) __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef Bits NAMED(Keys) __attribute__((vector_size(VECTOR_BYTES)));

#if IS_REAL

INLINE NAMED(Keys) NAMED(nodata_in)(NAMED(Values) values)
{
    return (NAMED(Keys))(values != values); /* NOLINT(misc-redundant-expression): the test for NaN */
}

/* NaN is dealt with apart. */
INLINE NAMED(Values) NAMED(fold_pair)(const Op op, NAMED(Values) a, NAMED(Values) b)
{
    if (op == OP_WINDOW_SUM)
        return a + b;
#ifdef INTRINSIC
    if (sizeof(T) == 4)
        return (NAMED(Values))(op == OP_ERODE ? INTRINSIC(min_ps)((Floats)a, (Floats)b)
                                              : INTRINSIC(max_ps)((Floats)a, (Floats)b));
    return (NAMED(Values))(op == OP_ERODE ? INTRINSIC(min_pd)((Doubles)a, (Doubles)b)
                                          : INTRINSIC(max_pd)((Doubles)a, (Doubles)b));
#else
    NAMED(Keys) first = (NAMED(Keys))(op == OP_ERODE ? a < b : a > b);
    return (NAMED(Values))(((NAMED(Keys))a & first) | ((NAMED(Keys))b & ~first));
#endif
}

/* A block stays in registers through all the members. All ones is a NaN, and adding 0 turns -0 into +0. */
INLINE void NAMED(fold)(const Op op, const FilterRow *row, const Element *element)
{
    enum { VECTORS = 4 };
    const Member *members = element_members(element);
    const int32_t count = element->count;
    for (int64_t x = 0; x < row->count; x += VECTORS * WIDTH) {
        NAMED(Values) results[VECTORS];
        NAMED(Keys) nodata[VECTORS];
        UNROLL
        for (int k = 0; k < VECTORS; k++) {
            results[k] = ((const NAMED(Values) *)(UNDER(row, members[0]) + x))[k];
            nodata[k] = NAMED(nodata_in)(results[k]);
        }
        for (int32_t m = 1; m < count; m++) {
            const NAMED(Values) *in = (const NAMED(Values) *)(UNDER(row, members[m]) + x);
            UNROLL
            for (int k = 0; k < VECTORS; k++) {
                NAMED(Values) values = in[k];
                IN_REGISTER(values);
                nodata[k] |= NAMED(nodata_in)(values);
                results[k] = NAMED(fold_pair)(op, results[k], values);
            }
        }
        UNROLL
        for (int k = 0; k < VECTORS; k++)
            ((NAMED(Values) *)((T *)row->out[0] + x))[k] =
                op == OP_WINDOW_SUM ? results[k] : (NAMED(Values))((NAMED(Keys))(results[k] + 0) | nodata[k]);
    }
}

#else

/* The first of `in` may be `out`. */
INLINE void NAMED(fold_rows)(const Op op, T *out, const T *const *in, const int rows, int64_t count)
{
    const T *const row[5] = {in[0], in[1], in[2], in[3], in[4]};
    EACH_PADDED(x, count)
    {
        T result = row[0][x];
        UNROLL
        for (int k = 1; k < rows; k++) {
            const T value = row[k][x];
            result = (T)(op == OP_ERODE    ? LESSER(result, value)
                         : op == OP_DILATE ? GREATER(result, value)
                                           : result + value);
        }
        out[x] = result;
    }
}

/* Up to five rows in a pass. A lone member stands twice in a minimum or a maximum; a sum has two or more. */
INLINE void NAMED(fold)(const Op op, const FilterRow *row, const Element *element)
{
    const Member *members = element_members(element);
    T *out = row->out[0];
    const T *in[5] = {UNDER(row, members[0]), UNDER(row, members[0])};
    int32_t next = 1;
    do {
        int rows = 1;
        for (; rows < 5 && next < element->count; next++)
            in[rows++] = UNDER(row, members[next]);
        if (rows == 5)
            NAMED(fold_rows)(op, out, in, 5, row->count);
        else if (rows == 4)
            NAMED(fold_rows)(op, out, in, 4, row->count);
        else if (rows == 3)
            NAMED(fold_rows)(op, out, in, 3, row->count);
        else
            NAMED(fold_rows)(op, out, in, 2, row->count);
        in[0] = out;
    } while (next < element->count);
}

#endif

INLINE void NAMED(fold_with_heights)(const Op op, const FilterRow *row, const Element *element)
{
    const Member *members = element_members(element);
    T *out = row->out[0];
    EACH_PADDED(x, row->count)
    out[x] = (T)(!IS_REAL ? 0 : op == OP_ERODE ? INFINITY : -INFINITY);
    for (int32_t m = 0; m < element->count; m++) {
        const T *in = UNDER(row, members[m]);
        T height = 0;
        memcpy(&height, &members[m].height, sizeof height);
        height = (T)(height + 0);
        EACH_PADDED(x, row->count)
        {
            const T value = (T)(in[x] + height);
            const T better = (T)(op == OP_ERODE ? LESSER(value, out[x]) : GREATER(value, out[x]));
            out[x] = (T)(UNORDERED(value, value) ? value : better);
        }
    }
}

/* Reals go through the networks as integers in the same order, since compilers turn their comparisons into
 * branches. NaN lies beyond either infinity. */
#if IS_REAL
#define Ordered Bits
#define ORDERED(function) _Generic((Bits)0, uint32_t : function##_u32, default : function##_u64)
#else
#include "core/median_networks.inc"
#define Ordered T
#define ORDERED(function) NAMED(function)
#endif

INLINE Ordered NAMED(to_ordered)(T value)
{
    Bits bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return IS_REAL ? (Ordered)(bits ^ (-(bits >> (8 * sizeof(T) - 1)) | SIGN_BIT)) : (Ordered)value;
}

INLINE T NAMED(from_ordered)(Ordered key)
{
    Bits bits = (Bits)((Bits)key ^ ((((Bits)key >> (8 * sizeof(T) - 1)) - 1U) | SIGN_BIT));
    T value = 0;
    memcpy(&value, &bits, sizeof value);
    return (T)(IS_REAL ? value + 0 : (T)key);
}

INLINE void NAMED(median)(const FilterRow *row, const int side)
{
    enum { CHUNK = 2048 / sizeof(T) };
    _Alignas(64) Ordered sorted[5][CHUNK + 64];
    for (int64_t first = 0; first < row->count; first += CHUNK) {
        const int64_t count = min64(CHUNK, row->count - first);
        const T *in[5];
        for (int r = 0; r < side; r++)
            in[r] = (const T *)row->under[r] + first;
        const Ordered floor_key = NAMED(to_ordered)((T)(IS_REAL ? -INFINITY : 0));
        const Ordered ceiling_key = NAMED(to_ordered)((T)(IS_REAL ? INFINITY : 0));
        Ordered lowest = floor_key;
        Ordered highest = ceiling_key;
        EACH_PADDED(x, count + side - 1)
        {
            Ordered column[5];
            UNROLL
            for (int r = 0; r < side; r++)
                column[r] = NAMED(to_ordered)(in[r][x]);
            ORDERED(sort)(column, side);
            lowest = (Ordered)LESSER(lowest, column[0]);
            highest = (Ordered)GREATER(highest, column[side - 1]);
            UNROLL
            for (int r = 0; r < side; r++)
                sorted[r][x] = column[r];
        }
        T *out = (T *)row->out[0] + first;
        EACH_PADDED(x, count)
        {
            Ordered m[5][5];
            UNROLL
            for (int r = 0; r < side; r++) {
                UNROLL
                for (int c = 0; c < side; c++)
                    m[r][c] = sorted[r][x + c];
            }
            out[x] = NAMED(from_ordered)(ORDERED(median_of_columns)(m, side));
        }
        for (int k = 0; IS_REAL && (lowest < floor_key || highest > ceiling_key) && k < side * side; k++)
            EACH_PADDED(x, count)
            {
                const T median = out[x];
                const T member = in[k / side][x + k % side];
                out[x] = (T)(UNORDERED(member, 0) ? NODATA : median);
            }
    }
}

#undef Ordered
#undef ORDERED

#include "cpu/simd/rank_loops.inc"

static void NAMED(window_row)(Op op, const FilterRow *row)
{
    const Element *element = (const Element *)row->filter[0];
    const int side = op == OP_RANK ? element_median_side(element) : 0;
    if (side == 3)
        NAMED(median)(row, 3);
    else if (side == 5)
        NAMED(median)(row, 5);
    else if (op == OP_RANK)
        NAMED(rank)(row, element);
    else if (op == OP_WINDOW_SUM)
        NAMED(fold)(OP_WINDOW_SUM, row, element);
    else if (IS_REAL && element->has_heights)
        NAMED(fold_with_heights)(op, row, element);
    else if (op == OP_ERODE)
        NAMED(fold)(OP_ERODE, row, element);
    else
        NAMED(fold)(OP_DILATE, row, element);
}
