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
    bool valid[N];
    EACH results[i] = as_output(compute(x, min(y + i * 32 / N, tile.bottom - 1), valid[i] = true));
    EACH if (y + i * 32 / N < tile.bottom)
    {
        ROW(Out0, call.outputs, tile.band, y + i * 32 / N)[x] = results[i];
        if (!is_real<Out0> && call.output_count > 1)
            ROW(u8, &call.outputs[1], tile.band, y + i * 32 / N)[x] = valid[i];
    }
}

__device__ __noinline__ double far_to_near(double at, int length, int border)
{
    return brought_near(at, length, border == MIRROR || border == WRAP);
}

// A position that is not finite gives nodata, and clears `valid`.
template <int INTERPOLATION>
INLINE auto read_anywhere(const Call &call, const Plane &plane, double x, double y, bool &valid)
{
    using T = typename Choose<INTERPOLATION == NEAREST, In0, Real>::type;
    if (!(fabs(x) <= FARTHEST && fabs(y) <= FARTHEST)) {
        x = far_to_near(x, plane.width, call.border);
        y = far_to_near(y, plane.height, call.border);
        valid = x == x && y == y;
        if (!valid)
            return convert<T>(x + y);
    }
    return read_at<INTERPOLATION, T>(plane, x, y, call.border,
                                     *(const In0 *)&((const Projection *)call.parameters)->border_bits);
}

template <int INTERPOLATION>
INLINE auto read_projected(const Call &call, const Plane &plane, double x, double y, bool &valid)
{
    const double *m = ((const Projection *)call.parameters)->m;
    double scale = m[6] == 0 && m[7] == 0 ? 1 : 1 / (m[6] * x + (m[7] * y + m[8]));
    return read_anywhere<INTERPOLATION>(call, plane, (m[0] * x + (m[1] * y + m[2])) * scale,
                                        (m[3] * x + (m[4] * y + m[5])) * scale, valid);
}

template <int INTERPOLATION = VARIANT> INLINE void project(const Call &call, Tile tile)
{
    const Projection &projection = *(const Projection *)call.parameters;
    const Plane plane = plane_of(call.inputs[0], tile.band);
    fill_patches(call, tile, [&](int x, int y, bool &valid) {
        if constexpr (INTERPOLATION != AREA) {
            return read_projected<INTERPOLATION>(call, plane, x, y, valid);
        } else {
            double sum = 0;
            for (int down = 0; down < projection.down; down++)
                for (int across = 0; across < projection.across; across++)
                    sum +=
                        read_projected<BILINEAR>(call, plane, x + subsample_offset(across, projection.across),
                                                 y + subsample_offset(down, projection.down), valid);
            return Real(sum / (projection.across * projection.down));
        }
    });
}

template <int INTERPOLATION = VARIANT> INLINE void remap(const Call &call, Tile tile)
{
    const Plane plane = plane_of(call.inputs[0], tile.band);
    fill_patches(call, tile, [&](int x, int y, bool &valid) {
        return read_anywhere<INTERPOLATION>(call, plane, __ldg(ROW(In1, &call.inputs[1], 0, y) + x),
                                            __ldg(ROW(In2, &call.inputs[2], 0, y) + x), valid);
    });
}
