/* core/routines/spectra.h for one real type. The includer defines Real, its Vector, FMA and LOAD, and the
 * names of the functions. */

INLINE Vector WITH_CANONICAL_NAN(Vector values)
{
    Vector result = values;
    _Pragma("GCC unroll 1") for (size_t i = 0; i < VECTOR_BYTES / sizeof(Real); i++) result[i] =
        CANONICAL(values[i]);
    return result;
}

/* `rows` results for `wide` vectors of pixels at a time. A stored row is padded to whole vectors. */
INLINE void MATRIX_ROWS(const Call *call, Run run, const Real *weights, const int rows, const int wide)
{
    const int lanes = VECTOR_BYTES / sizeof(Real);
    const Image out = *call->outputs;
    const int64_t bands = call->inputs->bands;
    const int64_t group = call->variant;
    for (int x = 0; x < run.count; x += wide * lanes) {
        const Real *in = (const Real *)call->scratch + x;
        Vector sums[SMALL_GROUP][8] = {{{0}}};
        for (int64_t band = 0; band < bands; band++, in += SPECTRA_RUN_PITCH) {
            UNROLL
            for (int k = 0; k < rows * wide; k++)
                sums[k / wide][k % wide] = FMA(SPLAT(Vector, weights[band * group + k / wide]),
                                               ((const Vector *)in)[k % wide], sums[k / wide][k % wide]);
        }
        UNROLL
        for (int k = 0; k < rows * wide; k++) {
            int at = x + k % wide * lanes;
            if (at < run.count && run.band + k / wide < out.bands)
                *(Vector *)(ROW(Real, &out, run.band + k / wide, run.y) + run.x + at) =
                    WITH_CANONICAL_NAN(sums[k / wide][k % wide]);
        }
    }
}

static void MATRIX(const Call *call, Tile tile)
{
    const int group = call->variant;
    const int bands = call->inputs->bands;
    EACH_RUN (run, tile, RUN) {
        for (Run band = run; band.band < bands; band.band++)
            LOAD((Real *)call->scratch + band.band * SPECTRA_RUN_PITCH, call->inputs, mask_after(call, 1),
                 band);
        for (Run rows = run; rows.band < call->outputs->bands; rows.band += SMALL_GROUP) {
            int within = rows.band % group;
            const Real *weights =
                (const Real *)call->parameters + (int64_t)(rows.band - within) * bands + within;
            UNROLL
            for (int count = 1; count <= SMALL_GROUP;
                 count++) /* unrolled, so that each has loops of its own */
                if (count == min64(group, SMALL_GROUP))
                    MATRIX_ROWS(call, rows, weights, count,
                                count == 1                         ? 8
                                : count <= 3 || VECTOR_BYTES == 64 ? 4
                                                                   : 2);
        }
    }
}

static void DOT(const Call *call, Tile tile)
{
    _Alignas(64) Real a[RUN] = {0};
    _Alignas(64) Real b[RUN] = {0};
    EACH_RUN (run, tile, RUN) {
        _Alignas(64) Real sums[RUN] = {0};
        for (Run band = run; band.band < max64(call->inputs[0].bands, call->inputs[1].bands); band.band++) {
            LOAD(a, call->inputs, mask_after(call, 2), band);
            LOAD(b, call->inputs + 1, NULL, band);
            for (size_t i = 0; i < sizeof sums / VECTOR_BYTES; i++)
                ((Vector *)sums)[i] = FMA(((Vector *)a)[i], ((Vector *)b)[i], ((Vector *)sums)[i]);
        }
        Real *out = ROW(Real, call->outputs, 0, run.y) + run.x;
        for (int i = 0; i < run.count; i++)
            out[i] = CANONICAL(sums[i]);
    }
}

static void OPPONENT_COLOURS(const Call *call, Tile tile)
{
    _Alignas(64) Real rgb[3][RUN];
    EACH_RUN (run, tile, RUN) {
        for (Run band = run; band.band < 3; band.band++)
            LOAD(rgb[band.band], call->inputs, mask_after(call, 1), band);
        UNROLL
        for (int channel = 0; channel < 3; channel++) {
            Real *out = ROW(Real, call->outputs, channel, run.y) + run.x;
            for (int i = 0; i < run.count; i++) {
                Real value = OPPONENT(Real, channel, rgb[0][i], rgb[1][i], rgb[2][i]);
                out[i] = CANONICAL(value);
            }
        }
    }
}

#undef Real
#undef Vector
#undef FMA
#undef LOAD
#undef WITH_CANONICAL_NAN
#undef MATRIX_ROWS
#undef MATRIX
#undef DOT
#undef OPPONENT_COLOURS
