// Input 0 is the image and input 1 the indices. The parameter is the sample that stands for nodata.
#include "gpu/routines/sampling.cuh"

// Tiles are 1024 x 16.
INLINE void take(const Call &call, Tile tile)
{
    constexpr int N = 16 / (sizeof(In0) > sizeof(In1) ? sizeof(In0) : sizeof(In1));
    constexpr int across = 1024 / N, together = 4;
    const Plane image = plane_of(call.inputs[0], tile.band);
    const Out0 nodata = *(const Out0 *)call.parameters;
    const u64 count = u64(image.width) * image.height;
    auto named = [&](In1 index) {
        if (u64(index) >= count)
            return nodata;
        int y = image.height == 1  ? 0
                : sizeof index < 8 ? u32(index) / u32(image.width)
                                   : u64(index) / image.width;
        return __ldg(pixel<In0>(image, int(u64(index) - u64(y) * image.width), y));
    };
    for (int item = threadIdx.x; item < across * 16 / together; item += THREADS) {
        const int x = tile.left + item % across * N, top = tile.top + item / across * together;
        if (x >= tile.right)
            continue;
        Pack<In1, N> indices[together];
        UNROLL
        for (int k = 0; k < together; k++)
            indices[k] =
                *(const Pack<In1, N> *)(ROW(In1, &call.inputs[1], tile.band, min(top + k, tile.bottom - 1)) +
                                        x);
        UNROLL
        for (int k = 0; k < together; k++) {
            Pack<Out0, N> pack;
            EACH pack.sample[i] = named(indices[k].sample[i]);
            if (top + k < tile.bottom)
                *(Pack<Out0, N> *)(ROW(Out0, call.outputs, tile.band, top + k) + x) = pack;
        }
    }
}
