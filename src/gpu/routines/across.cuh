#include "core/routines/across.h"
#include "gpu/routines/samples.cuh"

enum { N = 4 };

// Calls visit(i, samples) for each pixel of a pack, in every band.
template <class Visit> INLINE void each_band(const Call &call, int x, int y, Visit visit)
{
#pragma unroll 4
    for (int band = 0; band < call.inputs->bands; band++) {
        Samples<In0, N> in(call.inputs, is_real<In0> ? nullptr : mask_after(call, 1), band, x, y);
        EACH visit(i, in);
    }
}

INLINE void fold(const Call &call, Tile tile)
{
    constexpr bool spread = int(VARIANT) == PH_VARIANCE || int(VARIANT) == PH_DEVIATION;
    each_pack<N>(tile, [&](int x, int y) {
        int count[N] = {};
        double total[N], centre[N], drift[N] = {};
        i64 exponent[N] = {};
        EACH total[i] = int(VARIANT) == PH_PRODUCT;
        each_band(call, x, y, [&](int i, const Samples<In0, N> &in) {
            count[i] += in.valid(i);
            fold_sample(spread ? PH_SUM : VARIANT, in.as<double>(i), 0, &total[i], &drift[i], &exponent[i]);
        });
        if (spread) {
            EACH centre[i] = total[i] / count[i], total[i] = 0;
            each_band(call, x, y, [&](int i, const Samples<In0, N> &in) {
                fold_sample(PH_VARIANCE, in.as<double>(i), centre[i], &total[i], &drift[i], &exponent[i]);
            });
        }
        Pack<Out0, N> out;
        EACH out.at[i] = canonical(Out0(fold_result(VARIANT, count[i], total[i], drift[i], exponent[i])));
        pack_at<Out0, N>(call.outputs, 0, x, y) = out;
    });
}

// With no valid band the last key is left, which for a real type is NaN.
INLINE void extreme(const Call &call, Tile tile)
{
    constexpr Key<In0> invert = int(VARIANT) == PH_MAXIMUM ? last_key<In0> : 0;
    each_pack<N>(tile, [&](int x, int y) {
        Key<In0> least[N];
        EACH least[i] = last_key<In0>;
        each_band(call, x, y, [&](int i, const Samples<In0, N> &in) {
            if (in.valid(i))
                least[i] = min(least[i], key_of(in.pack.at[i]) ^ invert);
        });
        Pack<In0, N> out;
        EACH out.at[i] = is_real<In0> && least[i] == last_key<In0> ? canonical(not_a_number<In0>())
                                                                   : sample_of<In0>(least[i] ^ invert);
        pack_at<In0, N>(call.outputs, 0, x, y) = out;
    });
}

// The lower middle is the largest key that few enough lie below, which is found a bit at a time.
INLINE void median(const Call &call, Tile tile)
{
    each_pack<N>(tile, [&](int x, int y) {
        int count[N] = {}, up_to[N] = {};
        Key<In0> lower[N] = {}, next[N];
        each_band(call, x, y, [&](int i, const Samples<In0, N> &in) { count[i] += in.valid(i); });
#pragma unroll 1
        for (Key<In0> bit = last_key<In0> / 2 + 1; bit; bit >>= 1) {
            int below[N] = {};
            each_band(call, x, y, [&](int i, const Samples<In0, N> &in) {
                below[i] += in.valid(i) && key_of(in.pack.at[i]) < (lower[i] | bit);
            });
            EACH lower[i] |= 2 * below[i] < count[i] ? bit : 0;
        }
        EACH next[i] = last_key<In0>;
        each_band(call, x, y, [&](int i, const Samples<In0, N> &in) {
            Key<In0> key = key_of(in.pack.at[i]);
            up_to[i] += in.valid(i) && key <= lower[i];
            next[i] = in.valid(i) && key > lower[i] ? min(next[i], key) : next[i];
        });
        Pack<Out0, N> out;
        EACH
        {
            double middle = between_samples(sample_of<In0>(lower[i]), sample_of<In0>(next[i]),
                                            2 * up_to[i] > count[i] ? 0 : 0.5);
            out.at[i] = canonical(count[i] ? Out0(middle) : not_a_number<Out0>());
        }
        pack_at<Out0, N>(call.outputs, 0, x, y) = out;
    });
}
