/* Medians of 3 x 3 and 5 x 5 values by comparisons in a fixed order. Both C and CUDA C++ read this file. The
 * includer defines T, LESSER, GREATER, NAMED, and NETWORK to start each function.
 *
 * Each column is sorted first, which neighbouring windows share. Once the rows are sorted too, the median
 * lies on one of the three middle diagonals. Compilers drop the comparisons whose results are not used. */

NETWORK void NAMED(order)(T *v, int first, int second)
{
    T low = LESSER(v[first], v[second]);
    v[second] = GREATER(v[first], v[second]);
    v[first] = low;
}

/* `side` is 3 or 5. */
NETWORK void NAMED(sort)(T *v, int side)
{
    NAMED(order)(v, 0, 1);
    if (side == 3) {
        NAMED(order)(v, 1, 2);
        NAMED(order)(v, 0, 1);
        return;
    }
    NAMED(order)(v, 3, 4);
    NAMED(order)(v, 2, 4);
    NAMED(order)(v, 2, 3);
    NAMED(order)(v, 0, 3);
    NAMED(order)(v, 0, 2);
    NAMED(order)(v, 1, 4);
    NAMED(order)(v, 1, 3);
    NAMED(order)(v, 1, 2);
}

NETWORK T NAMED(largest)(T a, T b, T c)
{
    a = GREATER(a, b);
    return GREATER(a, c);
}

NETWORK T NAMED(smallest)(T a, T b, T c)
{
    a = LESSER(a, b);
    return LESSER(a, c);
}

NETWORK T NAMED(middle)(T a, T b, T c)
{
    T v[3] = {a, b, c};
    NAMED(sort)(v, 3);
    return v[1];
}

/* m[r][c] is the value at position r of sorted column c. */
NETWORK T NAMED(median_of_columns)(T m[5][5], int side)
{
    if (side == 3)
        return NAMED(middle)(NAMED(largest)(m[0][0], m[0][1], m[0][2]),
                             NAMED(middle)(m[1][0], m[1][1], m[1][2]),
                             NAMED(smallest)(m[2][0], m[2][1], m[2][2]));
    UNROLL
    for (int r = 0; r < 5; r++)
        NAMED(sort)(m[r], 5);
    T diagonal[5] = {m[0][4], m[1][3], m[2][2], m[3][1], m[4][0]};
    NAMED(sort)(diagonal, 5);
    return NAMED(middle)(NAMED(largest)(GREATER(m[0][3], m[1][2]), m[2][1], m[3][0]), diagonal[2],
                         NAMED(smallest)(LESSER(m[1][4], m[2][3]), m[3][2], m[4][1]));
}
