#include "core/routines/sliding_gauss.h"
#include "cpu/routines/write_lines.h"

enum { PIECE = 64 }; /* pixels of each row that are turned into columns at a time */

/* The same place in each of some rows, any of which may be NULL. */
typedef struct {
    const char *const *rows;
    int64_t offset;
} Upcoming;

INLINE void fetch_upcoming(Upcoming upcoming, int64_t row)
{
    for (int line = 0; upcoming.rows && upcoming.rows[row] && line < 2 * VECTOR_BYTES; line += 64)
        __builtin_prefetch(upcoming.rows[row] + upcoming.offset + line, 0, 2);
}

INLINE void fetch_piece(const void *piece, size_t size)
{
    for (size_t line = 0; line < PIECE * size; line += 64)
        __builtin_prefetch((const char *)piece + line, 0, 2);
}

#define Real float
#define Vector Floats
#define FMA floats_fma
#define NAME(name) name##_f32
#include "cpu/routines/sliding_gauss.inc"

#define Real double
#define Vector Doubles
#define FMA doubles_fma
#define NAME(name) name##_f64
#include "cpu/routines/sliding_gauss.inc"

static void blur_rows(const Call *call, Tile tile)
{
    (call->outputs->type == PH_F32 ? blur_rows_f32 : blur_rows_f64)(call, tile);
}
ROUTINE(sliding_gauss, blur_rows, NULL)

static void blur_columns(const Call *call, Tile tile)
{
    (call->outputs->type == PH_F32 ? blur_columns_f32 : blur_columns_f64)(call, tile);
}
ROUTINE(sliding_gauss, blur_columns, NULL)
