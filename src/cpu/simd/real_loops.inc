/* Convolution and summaries on rows of one real type. The includer defines T, its Vector
 * and FMA, and the names of the functions. */

/* `width` vectors of results at a time, to keep many independent sums in flight. */
INLINE void CONVOLVE_BLOCK(const FilterRow *row, int64_t x, const int filters, const int width)
{
    const int32_t taps_across = row->filter[0]->width;
    const T *taps[2] = {filter_taps(row->filter[0]), filter_taps(row->filter[filters - 1])};
    Vector sums[2][8] = {{{0}}};
    for (int64_t j = 0, tap = 0; j < row->filter[0]->height; j++) {
        const T *in = (const T *)row->under[j] + x;
        for (int32_t i = 0; i < taps_across; i++, tap++) {
            UNROLL
            for (int k = 0; k < width; k++) {
                Vector pixels = ((const Vector *)(in + i))[k];
                if (filters == 2)
                    IN_REGISTER(pixels);
                UNROLL
                for (int f = 0; f < filters; f++)
                    sums[f][k] = FMA(SPLAT(Vector, taps[f][tap]), pixels, sums[f][k]);
            }
        }
    }
    UNROLL
    for (int k = 0; k < filters * width; k++)
        ((Vector *)((T *)row->out[k / width] + x))[k % width] = sums[k / width][k % width];
}

static void CONVOLVE_ROW(const FilterRow *row)
{
    const int64_t lanes = VECTOR_BYTES / sizeof(T);
    int64_t x = 0;
    if (row->filter[1]) {
        for (; row->count - x > 4 * lanes; x += 6 * lanes)
            CONVOLVE_BLOCK(row, x, 2, 6);
        if (x < row->count)
            CONVOLVE_BLOCK(row, x, 2, 4);
        return;
    }
    for (; row->count - x > 4 * lanes; x += 8 * lanes)
        CONVOLVE_BLOCK(row, x, 1, 8);
    if (x < row->count)
        CONVOLVE_BLOCK(row, x, 1, 4);
}

#undef T
#undef Vector
#undef FMA
#undef CONVOLVE_BLOCK
#undef CONVOLVE_ROW
