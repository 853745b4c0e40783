/* Convolution, interpolation and summaries on rows of one real type. The includer defines T, its Vector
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

/* A neighbour with no weight has no say, even if it is nodata. */
INLINE T BLEND(T from, T to, T share)
{
    return share == 0 ? from : from + share * (to - from);
}

static void BILINEAR_ROW(T *restrict out, const WarpRun *run)
{
    T share_x[WARP_RUN];
    T share_y[WARP_RUN];
    int32_t offsets[WARP_RUN]; /* from the upper left neighbour of the first point inside */
    T upper[2 * WARP_RUN];
    T lower[2 * WARP_RUN];
    const int count = run->count;
    const Range inside = warp_inside(run);
    const int64_t pitch = run->source->pitch;
    const double first_x = floor(warp_x(run, (int)inside.begin));
    const double first_y = floor(warp_y(run, (int)inside.begin));
    for (int i = 0; i < count; i++) {
        double x = warp_x(run, i);
        double y = warp_y(run, i);
        offsets[i] = (int32_t)((floor(y) - first_y) * (double)pitch + (floor(x) - first_x) * sizeof(T));
        share_x[i] = (T)(x - floor(x));
        share_y[i] = (T)(y - floor(y));
    }
    const char *top = warp_sample(run, (int64_t)first_x, (int64_t)first_y, sizeof(T));
    const char *bottom = top + pitch;
    const char *later = top + run->later_row;
    for (int64_t i = inside.begin + run->y % 8; i < inside.end; i += 8)
        __builtin_prefetch(later + offsets[i], 0, 2);
    _Pragma("GCC unroll 4") for (int64_t i = inside.begin; i < inside.end; i++)
    {
        int64_t offset = offsets[i];
        __asm__("" : "+r"(offset)); /* keeps the compiler from using gathers, which are slower */
        memcpy(&upper[2 * i], top + offset, 2 * sizeof(T));
        memcpy(&lower[2 * i], bottom + offset, 2 * sizeof(T));
    }
    for (int64_t i = inside.begin ? 0 : inside.end; i < count;
         i = i + 1 == inside.begin ? inside.end : i + 1) {
        int64_t x = (int64_t)floor(warp_x(run, (int)i));
        int64_t y = (int64_t)floor(warp_y(run, (int)i));
        for (int dx = 0; dx < 2; dx++) {
            upper[2 * i + dx] = *(const T *)warp_sample(run, x + dx, y, sizeof(T));
            lower[2 * i + dx] = *(const T *)warp_sample(run, x + dx, y + 1, sizeof(T));
        }
    }
    for (int64_t i = 0; i < count; i++)
        out[i] = BLEND(BLEND(upper[2 * i], upper[2 * i + 1], share_x[i]),
                       BLEND(lower[2 * i], lower[2 * i + 1], share_x[i]), share_y[i]);
}

static void SUMMARISE_SEGMENT(Summary *summary, const T *restrict in)
{
    double sums[SUM_LANES];
    T lowest[SUM_LANES];
    T highest[SUM_LANES];
    int32_t count = 0;
    for (int lane = 0; lane < SUM_LANES; lane++) {
        double sum = 0;
        T low = INFINITY;
        T high = -INFINITY;
        UNROLL
        for (int x = 0; x < SUM_SEGMENT; x += SUM_LANES) {
            T value = in[x + lane];
            sum += value == value ? value : 0;
            count += value == value;
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        sums[lane] = sum;
        lowest[lane] = low;
        highest[lane] = high;
    }
    UNROLL
    for (int half = SUM_LANES / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++) {
            sums[lane] += sums[lane + half];
            lowest[lane] = lowest[lane + half] < lowest[lane] ? lowest[lane + half] : lowest[lane];
            highest[lane] = highest[lane + half] > highest[lane] ? highest[lane + half] : highest[lane];
        }
    summary_add_segment(summary, sums[0], count, lowest[0], highest[0]);
}

static void SUMMARISE_ROW(Summary *summary, const T *in, int64_t count)
{
    for (; count >= SUM_SEGMENT; count -= SUM_SEGMENT, in += SUM_SEGMENT)
        SUMMARISE_SEGMENT(summary, in);
    if (count == 0)
        return;
    T padded[SUM_SEGMENT];
    for (int64_t x = 0; x < SUM_SEGMENT; x++)
        padded[x] = NAN;
    memcpy(padded, in, (size_t)count * sizeof(T));
    SUMMARISE_SEGMENT(summary, padded);
}

static void STORE_ROW(T *restrict out, const T *restrict in, int64_t count)
{
    for (int64_t x = 0; x < count; x++)
        out[x] = in[x] == in[x] ? in[x] : NAN;
}

#undef T
#undef Vector
#undef FMA
#undef CONVOLVE_BLOCK
#undef CONVOLVE_ROW
#undef BLEND
#undef BILINEAR_ROW
#undef SUMMARISE_SEGMENT
#undef SUMMARISE_ROW
#undef STORE_ROW
