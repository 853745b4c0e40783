/* Interpolation on rows of one real type. The includer defines T and the names of the functions. */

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

#undef T
#undef BLEND
#undef BILINEAR_ROW
