// Runs a user's kernel, whose text comes last in the program. If VARIANT is not 0, the first
// output is a small scatter that combines in that way, and each block gathers its share in shared memory.

namespace ph_user
{
#include <phorus/kernel_body.h>
INLINE void ph_kernel_body(ph_at at);
} // namespace ph_user

INLINE void clear_pixel(const Image &image, int band, int x, int y)
{
    char *row = ph_user::ph_row(&image, y, band);
    if (image.type == 9)
        ((f32 *)row)[x] = NAN;
    else if (image.type == 10)
        ((f64 *)row)[x] = NAN;
    else if (image.type >= 7)
        ((u64 *)row)[x] = 0;
    else if (image.type >= 5)
        ((u32 *)row)[x] = 0;
    else if (image.type >= 3)
        ((u16 *)row)[x] = 0;
    else
        row[x] = 0;
}

template <int COMBINE, class T> INLINE T identity()
{
    if constexpr (is_real<T>)
        return 0;
    else
        return COMBINE == ph_user::PH_LEAST ? highest<T> : COMBINE == ph_user::PH_GREATEST ? lowest<T> : 0;
}

// Inside, no window reaches the border.
template <bool INSIDE> INLINE void run_pixels(const Call &call, Tile tile, const Image *images)
{
    const int band = PER_BAND ? tile.band : 0;
    each_pixel(tile, [&](int x, int y) {
        UNROLL
        for (int slot = INPUTS; slot < SLOTS; slot++)
            for (int b = band; !images[slot].contended && b < (PER_BAND ? band + 1 : images[slot].bands); b++)
                clear_pixel(images[slot], b, x, y);
        ph_user::ph_kernel_body(
            ph_user::ph_at{x, y, band, call.width, call.height, INSIDE, PER_BAND, &call, images, 1});
    });
}

INLINE void ph_kernel_run(const Call &call, Tile tile)
{
    Image images[SLOTS];
    UNROLL
    for (int slot = 0; slot < SLOTS; slot++)
        images[slot] = call.inputs[slot];
    const int samples = VARIANT ? int(call.outputs->bands * call.outputs->band_pitch / sizeof(Out0)) : 0;
    if (VARIANT) {
        images[INPUTS].origin = u64(shared);
        for (int i = threadIdx.x; i < samples; i += THREADS)
            ((Out0 *)shared)[i] = identity<VARIANT, Out0>();
        __syncthreads();
    }
    const int margin = max(int(WIDEST_RADIUS), RADIUS_IS_GIVEN ? call.reach : 0);
    if ((WIDEST_RADIUS || RADIUS_IS_GIVEN) && min(tile.left, tile.top) >= margin &&
        min(call.width - tile.right, call.height - tile.bottom) >= margin)
        run_pixels<true>(call, tile, images);
    else
        run_pixels<false>(call, tile, images);
    if (VARIANT) {
        __syncthreads();
        for (int i = threadIdx.x; i < samples; i += THREADS)
            if (((Out0 *)shared)[i] != identity<VARIANT, Out0>())
                ph_user::ph_combine((Out0 *)call.outputs->origin + i, ((Out0 *)shared)[i], VARIANT);
    }
}
