#include "core/routines/variance.h"
#include "cpu/routines/samples.h"

typedef int64_t Tests __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));

INLINE double add_lanes(double lanes[MOMENT_LANES])
{
    UNROLL
    for (int half = MOMENT_LANES / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++)
            lanes[lane] += lanes[lane + half];
    return lanes[0];
}

static Moments segment_moments(const Call *call, Run segment)
{
    enum { WIDE = VECTOR_BYTES / 8, VECTORS = MOMENT_LANES / WIDE };
    _Alignas(64) double values[RUN];
    double sums[MOMENT_LANES] = {0};
    double squares[MOMENT_LANES] = {0};
    Tests counts = {0};
    Moments moments = {.shift = NAN};
    Tile tile = {segment.x, segment.y, segment.x + segment.count, segment.y + 1, segment.band};
    EACH_RUN (run, tile, RUN) {
        load_doubles(values, call->inputs, mask_after(call, 1), run);
        for (int i = run.count; i < RUN; i++)
            values[i] = NAN;
        for (int i = 0; isnan(moments.shift) && i < run.count; i++)
            moments.shift = values[i];
        for (int lane = 0; lane < VECTORS; lane++) {
            Doubles sum = ((Doubles *)sums)[lane];
            Doubles square = ((Doubles *)squares)[lane];
            UNROLL
            for (int i = 0; i < RUN / WIDE; i += VECTORS) {
                Doubles value = ((const Doubles *)values)[i + lane];
                Tests valid = value == value; /* NOLINT(misc-redundant-expression) */
                Doubles difference = (Doubles)((Tests)(value - moments.shift) & valid);
                counts -= valid;
                sum += difference;
                square += difference * difference;
            }
            ((Doubles *)sums)[lane] = sum;
            ((Doubles *)squares)[lane] = square;
        }
    }
    for (int lane = 0; lane < WIDE; lane++)
        moments.count += counts[lane];
    return (Moments){moments.shift, add_lanes(sums), add_lanes(squares), moments.count};
}

/* The same for f32 with no nodata, without the tests. If there is some, the sum is NaN. */
static Moments unbroken_moments(const Call *call, Run segment)
{
    const float *in = ROW(const float, call->inputs, segment.band, segment.y) + segment.x;
    const double shift = *in;
    double sums[MOMENT_LANES] = {0};
    double squares[MOMENT_LANES] = {0};
    int64_t x = 0;
    for (; x + MOMENT_LANES <= segment.count; x += MOMENT_LANES) {
        fetch_later_step(in + x);
        _Pragma("GCC unroll 4") for (int lane = 0; lane < MOMENT_LANES; lane++)
        {
            sums[lane] += in[x + lane] - shift;
            squares[lane] += (in[x + lane] - shift) * (in[x + lane] - shift);
        }
    }
    for (int lane = 0; x + lane < segment.count; lane++) {
        sums[lane] += in[x + lane] - shift;
        squares[lane] += (in[x + lane] - shift) * (in[x + lane] - shift);
    }
    return (Moments){shift, add_lanes(sums), add_lanes(squares), segment.count};
}

/* Short integers are added as they are: a tile's sums fit f64 exactly. For bytes, the sum comes from that of
 * value x (value + 1), since processors add products more quickly than they widen. */
#define ADD_SHORT_INTEGERS(Sample, Wide, Square)                                       \
    {                                                                                  \
        const Sample *in = fetch_run(call->inputs, run, sizeof(Sample));               \
        int32_t sum = 0;                                                               \
        Square squares = 0;                                                            \
        for (int i = 0; i < run.count; i++) {                                          \
            Wide value = (Wide)(!valid || valid[i] ? in[i] : 0);                       \
            sum += (int32_t)(sizeof(Sample) == 1 ? value * (Wide)(value + 1) : value); \
            squares += (Square)(value * value);                                        \
        }                                                                              \
        moments.sum += sum - (sizeof(Sample) == 1 ? (double)squares : 0);              \
        moments.squares += (double)squares;                                            \
    }

static Moments short_integer_moments(const Call *call, Tile tile)
{
    Moments moments = {0};
    EACH_RUN (run, tile, 4 * RUN) {
        const uint8_t *valid = mask_run(mask_after(call, 1), run);
        int count = run.count;
        for (int i = 0; valid && i < run.count; i++)
            count -= !valid[i];
        moments.count += count;
        if (call->inputs->type == PH_U8)
            ADD_SHORT_INTEGERS(uint8_t, int16_t, int32_t)
        else if (call->inputs->type == PH_I8)
            ADD_SHORT_INTEGERS(int8_t, int16_t, int32_t)
        else if (call->inputs->type == PH_U16)
            ADD_SHORT_INTEGERS(uint16_t, uint32_t, uint64_t)
        else
            ADD_SHORT_INTEGERS(int16_t, int32_t, int64_t)
    }
    return moments;
}

static void add_moments(long long *totals, Moments part)
{
    UNROLL
    for (int term = 0; term < MOMENT_TERMS; term++)
        if (part.count)
            add_moment_term(totals, part, term);
}

static void moments(const Call *call, Tile tile)
{
    long long totals[TOTAL_COLUMNS] = {0};
    if (type_size((ph_type)call->inputs->type) <= 2) {
        add_moments(totals, short_integer_moments(call, tile));
    } else {
        bool hopeful = call->inputs->type == PH_F32;
        EACH_RUN (segment, tile, MOMENT_SEGMENT) {
            Moments part = hopeful ? unbroken_moments(call, segment) : (Moments){.sum = NAN};
            hopeful = !isnan(part.sum);
            add_moments(totals, hopeful ? part : segment_moments(call, segment));
        }
    }
    for (int column = 0; column < TOTAL_COLUMNS; column++)
        if (totals[column])
            emit_sum(call->outputs, tile.band, column, 0, (uint64_t)totals[column]);
}
ROUTINE(variance, moments, NULL)

static void conclude(const Call *call, Tile tile)
{
    *ROW(double, call->outputs, tile.band, 0) =
        variance_of_totals(ROW(const long long, call->inputs, tile.band, 0));
}
ROUTINE(variance, conclude, NULL)
