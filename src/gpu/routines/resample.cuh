#include "core/routines/resample.h"
#include "gpu/routines/sampling.cuh"

// Tiles are 32 x 32. The lanes cover 8 x 4 pixels, so that they read few cache lines at any angle.
template <class Compute> INLINE void fill_patches(const Call &call, Tile tile, Compute compute)
{
    constexpr int N = 32 * 32 / THREADS;
    const int x = tile.left + threadIdx.x / 32 % 4 * 8 + threadIdx.x % 8;
    const int y = tile.top + threadIdx.x / 128 * 4 + threadIdx.x / 8 % 4;
    if (x >= tile.right)
        return;
    Out0 results[N];
    EACH results[i] = compute(x, min(y + i * 32 / N, tile.bottom - 1));
    EACH if (y + i * 32 / N < tile.bottom) ROW(Out0, call.outputs, tile.band, y + i * 32 / N)[x] =
        canonical(results[i]);
}

__device__ __noinline__ double far_to_near(double at, int length, int border)
{
    return brought_near(at, length, border == MIRROR || border == WRAP);
}

// A position that is not finite gives nodata.
template <int INTERPOLATION>
INLINE Out0 read_anywhere(const Call &call, const Plane &plane, double x, double y)
{
    const Projection &projection = *(const Projection *)call.parameters;
    if (!(fabs(x) <= FARTHEST && fabs(y) <= FARTHEST)) {
        x = far_to_near(x, plane.width, call.border);
        y = far_to_near(y, plane.height, call.border);
        if (x != x || y != y)
            return *(const Out0 *)&projection.nodata_bits;
    }
    return read_at<INTERPOLATION, Out0>(plane, x, y, call.border, *(const In0 *)&projection.border_bits);
}

template <int INTERPOLATION>
INLINE Out0 read_projected(const Call &call, const Plane &plane, double x, double y)
{
    const double *m = ((const Projection *)call.parameters)->m;
    double scale = m[6] == 0 && m[7] == 0 ? 1 : 1 / (m[6] * x + (m[7] * y + m[8]));
    return read_anywhere<INTERPOLATION>(call, plane, (m[0] * x + (m[1] * y + m[2])) * scale,
                                        (m[3] * x + (m[4] * y + m[5])) * scale);
}

template <int INTERPOLATION = VARIANT> INLINE void project(const Call &call, Tile tile)
{
    const Projection &projection = *(const Projection *)call.parameters;
    const Plane plane = plane_of(call.inputs[0], tile.band);
    fill_patches(call, tile, [&](int x, int y) {
        if constexpr (INTERPOLATION != AREA) {
            return read_projected<INTERPOLATION>(call, plane, x, y);
        } else {
            double sum = 0;
            for (int down = 0; down < projection.down; down++)
                for (int across = 0; across < projection.across; across++)
                    sum +=
                        read_projected<BILINEAR>(call, plane, x + subsample_offset(across, projection.across),
                                                 y + subsample_offset(down, projection.down));
            return Out0(sum / (projection.across * projection.down));
        }
    });
}

template <int INTERPOLATION = VARIANT> INLINE void remap(const Call &call, Tile tile)
{
    const Plane plane = plane_of(call.inputs[0], tile.band);
    fill_patches(call, tile, [&](int x, int y) {
        return read_anywhere<INTERPOLATION>(call, plane, __ldg(ROW(In1, &call.inputs[1], 0, y) + x),
                                            __ldg(ROW(In2, &call.inputs[2], 0, y) + x));
    });
}
