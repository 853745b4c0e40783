/* Minima, maxima, sums, variances and ranks over an element. */
#include "core/pixel_maths.h"
#include "cpu/simd/level.h"
#include "cpu/simd/vector.h"

#define WIDTH ((int64_t)(VECTOR_BYTES / sizeof(T)))
#define SIGN_BIT ((Bits)((Bits)1 << (8 * sizeof(T) - 1)))
#define NODATA ((T)(IS_REAL ? NAN : 0))
#define UNORDERED(a, b) (IS_REAL && isunordered((double)(a), (double)(b)))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define NETWORK INLINE

#if VECTOR_BYTES == 64
#define INTRINSIC(name) _mm512_##name
#elif VECTOR_BYTES == 32
#define INTRINSIC(name) _mm256_##name
#endif

/* Whole vectors, so that the compiler makes no code for a tail. */
/* NOLINTBEGIN(bugprone-macro-parentheses): x is declared */
#define EACH_PADDED(x, count) \
    _Pragma("GCC ivdep") for (int64_t x = 0, end = ((count) + WIDTH - 1) & -WIDTH; x < end; x++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define UNDER(row, member) ((const T *)(row)->under[(member).y] + (member).x)

#define LOOPS_FILE "cpu/simd/window_loops.inc"
#include "cpu/simd/each_type.inc"

/* About the mean, which is found about a member, so that a large offset costs no precision. */
static void variance_row(const FilterRow *row)
{
#define T double
    enum { BLOCK = ROW_PADDING / sizeof(double) };
    const Element *element = (const Element *)row->filter[0];
    const Member *members = element_members(element);
    const double fewest = element->skips_nodata ? 1 : element->count;
    for (int64_t x = 0; x < row->count; x += BLOCK) {
        double count[BLOCK] = {0};
        double mean[BLOCK] = {0};
        double sum[BLOCK] = {0};
        double squares[BLOCK] = {0};
        for (int32_t m = 0; m < element->count; m++)
            for (int64_t i = 0; i < BLOCK; i++) {
                double value = UNDER(row, members[m])[x + i];
                mean[i] = count[i] == 0 ? value : mean[i];
                sum[i] += value == value ? value - mean[i] : 0;
                count[i] += value == value ? 1.0 : 0.0;
            }
        for (int64_t i = 0; i < BLOCK; i++)
            mean[i] += sum[i] / count[i];
        for (int32_t m = 0; m < element->count; m++)
            for (int64_t i = 0; i < BLOCK; i++) {
                double value = UNDER(row, members[m])[x + i];
                squares[i] += value == value ? (value - mean[i]) * (value - mean[i]) : 0;
            }
        for (int64_t i = 0; i < BLOCK; i++)
            ((double *)row->out[0])[x + i] = count[i] < fewest ? NAN : squares[i] / count[i];
    }
#undef T
}

void AT_LEVEL(window_row)(Op op, ph_type type, const FilterRow *row)
{
    static void (*const loops[])(Op op, const FilterRow *row) = BY_TYPE(window_row);
    if (op == OP_WINDOW_VARIANCE)
        variance_row(row);
    else
        loops[type](op, row);
}
