#include "core/routines/sliding_gauss.h"
#include "cpu/routines/common.h"

enum { PIECE = 64 }; /* pixels of each row that are turned into columns at a time */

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
