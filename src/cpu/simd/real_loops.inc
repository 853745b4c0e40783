/* Convolution, interpolation and summaries on rows of one real type. The includer defines T, its Vector
 * and FMA, and the names of the functions. */

/* `width` vectors of results at a time, to keep that many independent sums in flight. */
INLINE void CONVOLVE_BLOCK(T *out, const T *const *rows, const Filter *filter, int64_t x, const int width)
{
    const T *taps = filter_taps(filter);
    Vector sums[8] = {{0}};
    for (int32_t j = 0; j < filter->height; j++) {
        const T *in = rows[j] + x;
        for (int32_t i = 0; i < filter->width; i++) {
            Vector tap = SPLAT(Vector, *taps++);
            UNROLL
            for (int k = 0; k < width; k++)
                sums[k] = FMA(tap, ((const Vector *)(in + i))[k], sums[k]);
        }
    }
    UNROLL
    for (int k = 0; k < width; k++)
        ((Vector *)(out + x))[k] = sums[k];
}

static void CONVOLVE_ROW(T *out, const T *const *rows, const Filter *filter, int64_t count)
{
    const int64_t lanes = VECTOR_BYTES / sizeof(T);
    int64_t x = 0;
    for (; count - x > 4 * lanes; x += 8 * lanes)
        CONVOLVE_BLOCK(out, rows, filter, x, 8);
    if (x < count)
        CONVOLVE_BLOCK(out, rows, filter, x, 4);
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
    int32_t left[WARP_RUN];
    int32_t top[WARP_RUN];
    T upper[2 * WARP_RUN];
    T lower[2 * WARP_RUN];
    const int count = run->count;
    for (int i = 0; i < count; i++) {
        double x = warp_x(run, i);
        double y = warp_y(run, i);
        left[i] = (int32_t)floor(x);
        top[i] = (int32_t)floor(y);
        share_x[i] = (T)(x - floor(x));
        share_y[i] = (T)(y - floor(y));
    }
    /* The points lie on a line, so those whose four neighbours are all inside come together. */
    int first = 0;
    int end = count;
    while (first < end && !warp_inside(run, left[first], top[first]))
        first++;
    while (first < end && !warp_inside(run, left[end - 1], top[end - 1]))
        end--;
    const char *pixels = run->pixels;
    const int64_t pitch = run->source->pitch;
    const int64_t first_row = run->source->rows.begin;
    for (int64_t i = first; i < end; i++) {
        const char *corner = pixels + (top[i] - first_row) * pitch + left[i] * (int64_t)sizeof(T);
        memcpy(&upper[2 * i], corner, 2 * sizeof(T));
        memcpy(&lower[2 * i], corner + pitch, 2 * sizeof(T));
    }
    for (int64_t i = first ? 0 : end; i < count; i = i + 1 == first ? end : i + 1)
        for (int dx = 0; dx < 2; dx++) {
            upper[2 * i + dx] = *(const T *)warp_sample(run, left[i] + dx, top[i], sizeof(T));
            lower[2 * i + dx] = *(const T *)warp_sample(run, left[i] + dx, top[i] + 1, sizeof(T));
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
