#include "core/routines/resample.h"
#include "gpu/routines/sampling.cuh"

// Tiles are 32 x 32. The lanes cover 16 x 2 pixels, so that they read few cache lines at any angle. A thread
// has N pixels of a column.
enum { N = 4, ROW_STEP = 32 / N };

struct Place {
    int x, y;
};

INLINE Place place_in(Tile tile)
{
    return {tile.left + int(threadIdx.x / 32 % 2 * 16 + threadIdx.x % 16),
            tile.top + int(threadIdx.x / 64 * 2 + threadIdx.x / 16 % 2)};
}

template <int INTERPOLATION> using Sample = typename Choose<INTERPOLATION == NEAREST, In0, Real>::type;

// A position that is not finite gives nodata.
template <int INTERPOLATION>
__device__ __noinline__ Sample<INTERPOLATION> read_anywhere(const Plane plane, double x, double y, int border,
                                                            In0 border_value)
{
    x = brought_near(x, plane.width, border == MIRROR || border == WRAP);
    y = brought_near(y, plane.height, border == MIRROR || border == WRAP);
    if (x != x || y != y)
        return convert<Sample<INTERPOLATION>>(x + y);
    return read_near<INTERPOLATION, Sample<INTERPOLATION>>(plane, x, y, border, border_value);
}

template <int INTERPOLATION, class T, class Coordinate>
INLINE void read_points(T (&out)[N], const Call &call, int band, const Coordinate (&x)[N],
                        const Coordinate (&y)[N])
{
    const Plane plane = plane_of(call.inputs[0], band);
    if (!read_all_held<INTERPOLATION, In0>(out, plane, x, y))
        EACH out[i] =
            read_anywhere<INTERPOLATION>(plane, x[i], y[i], call.border,
                                         *(const In0 *)&((const Projection *)call.parameters)->border_bits);
}

template <class T> INLINE void write_column(const Image *image, Tile tile, Place place, const T (&values)[N])
{
    char *first = (char *)(ROW(T, image, tile.band, place.y) + place.x);
    EACH if (place.y + i * ROW_STEP < tile.bottom) * (T *)(first + i * ROW_STEP * image->pitch) = values[i];
}

template <class T> INLINE void write_results(const Call &call, Tile tile, Place place, const T (&results)[N])
{
    Out0 outputs[N];
    EACH outputs[i] = as_output(results[i]);
    write_column(call.outputs, tile, place, outputs);
}

template <int INTERPOLATION, class T>
INLINE void read_projected(T (&out)[N], const Call &call, int band, double x, int top, double offset)
{
    const double *m = ((const Projection *)call.parameters)->m;
    double ys[N], at_x[N], at_y[N];
    EACH
    {
        double y = ys[i] = (double(top) + i * ROW_STEP) + offset;
        at_x[i] = m[0] * x + (m[1] * y + m[2]);
        at_y[i] = m[3] * x + (m[4] * y + m[5]);
    }
    if (m[6] != 0 || m[7] != 0)
        EACH
        {
            double scale = __drcp_rn(m[6] * x + (m[7] * ys[i] + m[8]));
            at_x[i] *= scale;
            at_y[i] *= scale;
        }
    read_points<INTERPOLATION>(out, call, band, at_x, at_y);
}

template <int INTERPOLATION = VARIANT> INLINE void project(const Call &call, Tile tile)
{
    const Projection &projection = *(const Projection *)call.parameters;
    const Place place = place_in(tile);
    if (place.x >= tile.right)
        return;
    Sample<INTERPOLATION> results[N];
    if constexpr (INTERPOLATION != AREA) {
        read_projected<INTERPOLATION>(results, call, tile.band, place.x, place.y, 0);
    } else {
        double sums[N] = {};
        for (int down = 0; down < projection.down; down++)
            for (int across = 0; across < projection.across; across++) {
                read_projected<BILINEAR>(results, call, tile.band,
                                         place.x + subsample_offset(across, projection.across), place.y,
                                         subsample_offset(down, projection.down));
                EACH sums[i] += results[i];
            }
        EACH results[i] = sums[i] / (projection.across * projection.down);
    }
    write_results(call, tile, place, results);
}

template <int INTERPOLATION = VARIANT, class Coordinate = In1> INLINE void remap(const Call &call, Tile tile)
{
    const Place place = place_in(tile);
    if (place.x >= tile.right)
        return;
    Coordinate x[N], y[N];
    u8 valid[N];
    EACH
    {
        int row = min(place.y + i * ROW_STEP, tile.bottom - 1);
        x[i] = __ldcs(ROW(Coordinate, &call.inputs[1], 0, row) + place.x);
        y[i] = __ldcs(ROW(Coordinate, &call.inputs[2], 0, row) + place.x);
        valid[i] = x[i] - x[i] == y[i] - y[i];
    }
    Sample<INTERPOLATION> results[N];
    read_points<INTERPOLATION>(results, call, tile.band, x, y);
    write_results(call, tile, place, results);
    if (!is_real<Out0> && call.output_count > 1)
        write_column(&call.outputs[1], tile, place, valid);
}
