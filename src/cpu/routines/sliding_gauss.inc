/* The recursive Gaussian for one real type: Real, with its Vector and FMA. NAME makes names unique. */

/* One position of all the lines that are filtered side by side. */
typedef struct {
    Vector half[2];
} NAME(Slice);

enum { NAME(LINES) = sizeof(NAME(Slice)) / sizeof(Real) };

typedef struct {
    Vector pull[RESONATORS], from_level[RESONATORS], from_slope[RESONATORS], gain;
    int64_t radius;
} NAME(Weights);

typedef struct {
    Vector level[RESONATORS], slope[RESONATORS];
} NAME(State);

static NAME(Weights) NAME(spread_weights)(const SlidingGauss *given)
{
    NAME(Weights) weights = {.gain = SPLAT(Vector, (Real)given->gain), .radius = given->radius};
    for (int k = 0; k < RESONATORS; k++) {
        weights.pull[k] = SPLAT(Vector, (Real)given->pull[k]);
        weights.from_level[k] = SPLAT(Vector, (Real)given->from_level[k]);
        weights.from_slope[k] = SPLAT(Vector, (Real)given->from_slope[k]);
    }
    return weights;
}

/* Feeds in a pixel, and returns the weighted sum. */
INLINE Vector NAME(step)(NAME(State) * state, const NAME(Weights) * weights, Vector pixel)
{
    Vector scaled = pixel * weights->gain;
    Vector sum = {0};
    UNROLL
    for (int k = 0; k < RESONATORS; k++) {
        state->slope[k] = FMA(weights->pull[k], state->level[k], state->slope[k] + scaled);
        state->level[k] += state->slope[k];
        sum = FMA(weights->from_level[k], state->level[k], sum);
        sum = FMA(weights->from_slope[k], state->slope[k], sum);
    }
    return sum;
}

/* The first `count` results of a block. in[0] is `radius` before the first. Meanwhile, for each pixel that it
 * reads, it fetches a line that the caller will want. */
INLINE void NAME(blur_block)(NAME(Slice) *restrict out, const NAME(Slice) * in, int64_t count,
                             const NAME(Weights) * weights, Upcoming upcoming)
{
    int64_t pivot = 2 * weights->radius;
    NAME(State) low = {0}, high = {0};
    for (int64_t i = pivot; i >= 0; i--) {
        fetch_upcoming(upcoming, i);
        NAME(Slice) *sums = &out[min64(i, count - 1)];
        sums->half[0] = NAME(step)(&low, weights, in[i].half[0]);
        sums->half[1] = NAME(step)(&high, weights, in[i].half[1]);
    }
    low = high = (NAME(State)){0};
    for (int64_t i = 1; i < count; i++) {
        fetch_upcoming(upcoming, pivot + i);
        out[i].half[0] += NAME(step)(&low, weights, in[pivot + i].half[0]);
        out[i].half[1] += NAME(step)(&high, weights, in[pivot + i].half[1]);
    }
}

INLINE void NAME(store)(Real *restrict to, const Real *from, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        to[i] = CANONICAL(from[i]);
}

static void NAME(blur_columns)(const Call *call, Tile tile)
{
    const NAME(Weights) weights = NAME(spread_weights)(call->parameters);
    const Image blurred = *call->outputs;
    int64_t count = tile.bottom - tile.top;
    int64_t reads = count + 2 * weights.radius;
    NAME(Slice) *in = call->scratch, *out = in + reads;
    const char **rows = (const char **)(out + count);
    NAME(Slice) beyond = {{SPLAT(Vector, (Real)call->border_value), SPLAT(Vector, (Real)call->border_value)}};
    for (int64_t i = 0; i < reads; i++) {
        int64_t y = border_fold(tile.top - weights.radius + i, call->height, (ph_border)call->border);
        rows[i] = y < 0 ? NULL : image_row(call->inputs, tile.band, y);
        in[i] = beyond;
    }
    for (int64_t x = tile.left; x < tile.right; x += NAME(LINES)) {
        int64_t bytes = min64(NAME(LINES), tile.right - x) * (int64_t)sizeof(Real);
        bool whole = bytes == sizeof *in;
        for (int64_t i = 0; i < reads; i++) {
            if (rows[i] && whole) {
                in[i] = *(const NAME(Slice) *)(rows[i] + x * (int64_t)sizeof(Real));
            } else if (rows[i]) {
                memcpy(&in[i], rows[i] + x * (int64_t)sizeof(Real), (size_t)bytes);
            }
        }
        NAME(blur_block)
        (out, in, count, &weights, (Upcoming){rows, (x + NAME(LINES)) * (int64_t)sizeof(Real)});
        for (int64_t i = 0; i < count; i++) {
            Real results[NAME(LINES)];
            NAME(store)(results, (const Real *)&out[i], NAME(LINES));
            write_lines(ROW(Real, &blurred, tile.band, tile.top + i) + x, results, bytes,
                        outgrows_cache(&blurred));
        }
    }
    finish_lines();
}

/* PIECE pixels of a row, from x on, which may lie beyond the image. */
static void NAME(read_piece)(Real *restrict piece, const Call *call, const void *row, int64_t x){
    WITH_TYPE(call->inputs->type,
              {
                  const T *pixels = row;
                  bool inside = x >= 0 && x + PIECE <= call->width;
                  if (inside)
                      fetch_piece(pixels + x + PIECE, sizeof(T));
                  for (int64_t i = 0; inside && i < PIECE; i++)
                      piece[i] = (Real)pixels[x + i];
                  for (int64_t i = 0; !inside && i < PIECE; i++) {
                      int64_t at = border_fold(x + i, call->width, (ph_border)call->border);
                      piece[i] = at < 0 ? (Real)call->border_value : (Real)pixels[at];
                  }
              })}

/* Turns `rows` by `columns` samples about the diagonal. Both are multiples of a vector's lanes. */
INLINE void NAME(turn)(Real *restrict to, const Real *from, int64_t rows, int64_t columns)
{
    int64_t step = sizeof(Real) == 4 ? LANES : 1;
    for (int64_t y = 0; y < rows; y += step)
        for (int64_t x = 0; x < columns; x += step)
            if (step > 1)
                transpose((Floats *)&to[x * rows + y], rows / step, (const Floats *)&from[y * columns + x],
                          columns / step);
            else
                to[x * rows + y] = from[y * columns + x];
}

static void NAME(blur_rows)(const Call *call, Tile tile)
{
    const NAME(Weights) weights = NAME(spread_weights)(call->parameters);
    int64_t count = tile.right - tile.left;
    int64_t block = 2 * weights.radius + 1;
    int64_t reads = round_up(count + block - 1, PIECE);
    NAME(Slice) *in = call->scratch, *out = in + reads;
    _Alignas(64) Real pieces[NAME(LINES)][PIECE] = {{0}};
    for (int64_t top = tile.top; top < tile.bottom; top += NAME(LINES)) {
        int64_t lines = min64(NAME(LINES), tile.bottom - top);
        for (int64_t i = 0; i < reads; i += PIECE) {
            for (int64_t line = 0; line < lines; line++)
                NAME(read_piece)
            (pieces[line], call, image_row(call->inputs, tile.band, top + line),
             tile.left - weights.radius + i);
            NAME(turn)((Real *)&in[i], *pieces, NAME(LINES), PIECE);
        }
        for (int64_t i = 0; i < count; i += block)
            NAME(blur_block)(out + i, in + i, min64(block, count - i), &weights, (Upcoming){0});
        for (int64_t i = 0; i < count; i += PIECE) {
            NAME(turn)(*pieces, (const Real *)&out[i], PIECE, NAME(LINES));
            for (int64_t line = 0; line < lines; line++) {
                Real *row = ROW(Real, call->outputs, tile.band, top + line) + tile.left + i;
                fetch_piece(row + PIECE, sizeof(Real));
                NAME(store)(row, pieces[line], min64(PIECE, count - i));
            }
        }
    }
}

#undef Real
#undef Vector
#undef FMA
#undef NAME
