/* The operations over an element, for one type. See window.c. */

#include "core/median_networks.inc"

/* The first of `in` may be `out`. Adding 0 turns -0 into +0. */
INLINE void NAMED(fold_rows)(const Op op, T *out, const T *const *in, const int rows, int64_t count)
{
    const T *const row[5] = {in[0], in[1], in[2], in[3], in[4]};
    EACH_PADDED(x, count)
    {
        T result = row[0][x];
        bool nodata = false;
        UNROLL
        for (int k = 1; k < rows; k++) {
            const T value = row[k][x];
            if (k % 2 || k == rows - 1)
                nodata |= UNORDERED(row[k - 1][x], value);
            result = (T)(op == OP_ERODE    ? LESSER(result, value)
                         : op == OP_DILATE ? GREATER(result, value)
                                           : result + value);
        }
        out[x] = (T)(op == OP_WINDOW_SUM ? result : nodata ? NODATA : result + 0);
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
            const T better = op == OP_ERODE ? LESSER(value, out[x]) : GREATER(value, out[x]);
            out[x] = UNORDERED(value, value) ? value : better;
        }
    }
}

/* Larger for NaN than for any other real. Tests of reals beside a network would lead compilers to branch. */
INLINE Bits NAMED(unsigned_bits)(T value)
{
    Bits bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return IS_REAL ? (Bits)(bits << 1) : 0;
}

INLINE void NAMED(median)(const FilterRow *row, const int side)
{
    enum { CHUNK = 2048 / sizeof(T) };
    _Alignas(64) T sorted[5][CHUNK + 64];
    for (int64_t first = 0; first < row->count; first += CHUNK) {
        const int64_t count = min64(CHUNK, row->count - first);
        const T *in[5];
        for (int r = 0; r < side; r++)
            in[r] = (const T *)row->under[r] + first;
        Bits largest = 0;
        EACH_PADDED(x, count + side - 1)
        {
            T column[5];
            Bits in_column = 0;
            UNROLL
            for (int r = 0; r < side; r++) {
                column[r] = in[r][x];
                in_column = GREATER(in_column, NAMED(unsigned_bits)(column[r]));
            }
            largest = GREATER(largest, in_column);
            NAMED(sort)(column, side);
            UNROLL
            for (int r = 0; r < side; r++)
                sorted[r][x] = column[r];
        }
        T *out = (T *)row->out[0] + first;
        EACH_PADDED(x, count)
        {
            T m[5][5];
            UNROLL
            for (int r = 0; r < side; r++) {
                UNROLL
                for (int c = 0; c < side; c++)
                    m[r][c] = sorted[r][x + c];
            }
            out[x] = (T)(NAMED(median_of_columns)(m, side) + 0);
        }
        const bool nodata = largest > NAMED(unsigned_bits)((T)(IS_REAL ? INFINITY : 0));
        for (int k = 0; nodata && k < side * side; k++) {
            const T *member = in[k / side] + k % side;
            EACH_PADDED(x, count)
            {
                const T median = out[x];
                out[x] = UNORDERED(member[x], member[x]) ? NODATA : median;
            }
        }
    }
}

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
