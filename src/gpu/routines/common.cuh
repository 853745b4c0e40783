// For built-in routines on the GPU. Each is `INLINE void function(const Call &call, Tile tile)`, which all
// THREADS threads of a block run. The generated source defines THREADS and VARIANT, and the types of the
// first four inputs and outputs as In0 ... In3 and Out0 ... Out3. All functions of a family are compiled with
// any of them, so one that suits only some types must be a template or use `if constexpr` in one. Stored
// reals must go through canonical().
#include "core/routines/common.h"

// Calls visit(x, y) for each pixel, with neighbouring threads on neighbouring pixels.
template <class Visit> INLINE void each_pixel(Tile tile, Visit visit)
{
    int width = tile.right - tile.left, count = width * (tile.bottom - tile.top);
    for (int item = threadIdx.x; item < count; item += THREADS)
        visit(tile.left + item % width, tile.top + item / width);
}
