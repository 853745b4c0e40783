/* core/routines/spectra.h for one real type. The includer defines Real, its Vector, FMA and LOAD, and the
 * names of the functions. */

/* Writes whole vectors, as a row's padding allows. */
INLINE void STORE(const Image *out, Run run, const Real *values)
{
    const int lanes = VECTOR_BYTES / sizeof(Real);
    Real *row = ROW(Real, out, run.band, run.y) + run.x;
    const bool past_cache = outgrows_cache(out);
    for (int64_t x = 0; x < run.count; x += lanes) {
        Real vector[VECTOR_BYTES / sizeof(Real)];
        _Pragma("GCC unroll 1") for (int i = 0; i < lanes; i++) vector[i] = CANONICAL(values[x + i]);
        write_lines(row + x, vector, VECTOR_BYTES, past_cache);
    }
}

/* `rows` results for `wide` vectors of pixels at a time. */
INLINE void MATRIX_ROWS(const Call *call, Run run, const Real *weights, const int rows, const int wide)
{
    const int lanes = VECTOR_BYTES / sizeof(Real);
    const Image out = *call->outputs;
    const int64_t bands = call->inputs->bands;
    const int64_t group = call->variant;
    Vector results[SMALL_GROUP][RUN / (VECTOR_BYTES / sizeof(Real))];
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
        for (int k = 0; k < rows * wide; k++)
            results[k / wide][x / lanes + k % wide] = sums[k / wide][k % wide];
    }
    for (int row = 0; row < rows && run.band < out.bands; row++, run.band++)
        STORE(&out, run, (const Real *)results[row]);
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
    const Image out = *call->outputs;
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
        STORE(&out, run, sums);
    }
}

static void OPPONENT_COLOURS(const Call *call, Tile tile)
{
    const Image out = *call->outputs;
    _Alignas(64) Real rgb[3][RUN] = {{0}};
    _Alignas(64) Real colours[RUN];
    EACH_RUN (run, tile, RUN) {
        for (Run band = run; band.band < 3; band.band++)
            LOAD(rgb[band.band], call->inputs, mask_after(call, 1), band);
        UNROLL
        for (int channel = 0; channel < 3; channel++) {
            for (int i = 0; i < RUN; i++)
                colours[i] = OPPONENT(Real, channel, rgb[0][i], rgb[1][i], rgb[2][i]);
            STORE(&out, (Run){channel, run.x, run.y, run.count}, colours);
        }
    }
}

#undef Real
#undef Vector
#undef FMA
#undef LOAD
#undef STORE
#undef MATRIX_ROWS
#undef MATRIX
#undef DOT
#undef OPPONENT_COLOURS
