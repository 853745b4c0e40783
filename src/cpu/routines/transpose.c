#include "core/routines/transpose.h"
#include "cpu/routines/common.h"
#include "cpu/simd/samples.h"

typedef uint8_t Lane __attribute__((vector_size(16), aligned(1), may_alias));

/* The samples of the lower halves of a and b in turn, or of the upper halves. */
INLINE Lane interleave(Lane a, Lane b, const int upper, const int64_t size)
{
#define BYTE(i, half, size) ((half)*8 + (i) / (2 * (size)) * (size) + (i) % (size) + (i) / (size) % 2 * 16)
#define FOUR(i, ...) \
    BYTE(i, __VA_ARGS__), BYTE((i) + 1, __VA_ARGS__), BYTE((i) + 2, __VA_ARGS__), BYTE((i) + 3, __VA_ARGS__)
#define HALF(...)                                                                                   \
    __builtin_shufflevector(a, b, FOUR(0, __VA_ARGS__), FOUR(4, __VA_ARGS__), FOUR(8, __VA_ARGS__), \
                            FOUR(12, __VA_ARGS__))
#define EITHER(size) (upper ? HALF(1, size) : HALF(0, size))
    return size == 1 ? EITHER(1) : size == 2 ? EITHER(2) : size == 4 ? EITHER(4) : EITHER(8);
}

/* A square whose rows are 16 bytes long. */
INLINE void transpose_square(char *out, int64_t out_step, const char *in, int64_t in_step, const int64_t size)
{
    const int64_t side = 16 / size;
    Lane rows[16];
    UNROLL
    for (int64_t i = 0; i < side; i++)
        rows[i] = *(const Lane *)(in + i * in_step);
    UNROLL
    for (int round = 0; round < __builtin_ctzll((uint64_t)side); round++) {
        Lane next[16];
        UNROLL
        for (int64_t i = 0; i < side; i++)
            next[i] = interleave(rows[i / 2], rows[i / 2 + side / 2], (int)(i % 2), size);
        UNROLL
        for (int64_t i = 0; i < side; i++)
            rows[i] = next[i];
    }
    UNROLL
    for (int64_t i = 0; i < side; i++)
        *(Lane *)(out + i * out_step) = rows[i];
}

/* Row i of `out` becomes column i of `in`, which has `columns` and `rows`. */
INLINE void transpose_block(char *out, int64_t out_step, const char *in, int64_t in_step, int64_t columns,
                            int64_t rows, const int64_t size)
{
    const int64_t side = 16 / size;
    const int64_t whole_columns = columns / side * side;
    const int64_t whole_rows = rows / side * side;
    for (int64_t x = 0; x < whole_columns; x += side)
        for (int64_t y = 0; y < whole_rows; y += side)
            transpose_square(out + x * out_step + y * size, out_step, in + y * in_step + x * size, in_step,
                             size);
    for (int64_t x = 0; x < columns; x++)
        for (int64_t y = x < whole_columns ? whole_rows : 0; y < rows; y++)
            memcpy(out + x * out_step + y * size, in + y * in_step + x * size, (size_t)size);
}

static void turn(const Call *call, Tile tile)
{
    const Transposition *by = call->parameters;
    const int64_t bytes = type_size((ph_type)call->inputs->type);
    int y = by->column_step > 0 ? tile.top : tile.bottom - 1; /* which has the leftmost column */
    const char *in = image_row(call->inputs, tile.band, by->row + tile.left * by->row_step) +
                     (by->column + y * by->column_step) * bytes;
    char *out = image_row(call->outputs, tile.band, y) + tile.left * bytes;
    WITH_SIZE(bytes, transpose_block(out, call->outputs->pitch * by->column_step, in,
                                     call->inputs->pitch * by->row_step, tile.bottom - tile.top,
                                     tile.right - tile.left, size))
}

static Range stepped(Range range, int64_t first, int64_t step)
{
    return step > 0 ? (Range){first + range.begin, first + range.end}
                    : (Range){first - range.end + 1, first - range.begin + 1};
}

static Area area_turned(const Launch *launch, Area piece)
{
    const Transposition *by = launch_parameters(launch);
    return (Area){stepped(piece.rows, by->column, by->column_step),
                  stepped(piece.columns, by->row, by->row_step)};
}
TURNING_ROUTINE(transpose, turn, area_turned)
