/* Histograms of one image, and of two. */
#include "core/routines/histogram.h"
#include "api/call.h"
#include "api/operands.h"
#include "api/tally.h"

#include <inttypes.h>
#include <phorus/distribution.h>

enum { MOST_BINS = 1 << 26 };

Launch counting_launch(Launch launch, Yield cells)
{
    launch.cpu_scratch = CPU_PRIVATE_CELLS * sizeof(uint32_t);
    launch.variant = cells.width * cells.height <= GPU_PRIVATE_CELLS;
    launch.gpu_shared = launch.variant ? cells.width * cells.height * (int64_t)sizeof(uint32_t) : 0;
    return launch;
}

static bool read_bins(ph_bins given, Bins *bins)
{
    double range = given.high - given.low;
    *bins = (Bins){given.low,
                   given.high,
                   (double)given.count,
                   range,
                   range > 0 ? 1 / range : 0,
                   0x1p52 + (range > 0 ? 0 : (double)given.count - 1)};
    return call_check(given.count >= 1 && given.count <= MOST_BINS,
                      "there are %" PRId64 " bins, but there must be from 1 to %d", given.count, MOST_BINS) &&
           call_check(isfinite(given.low) && isfinite(given.high) && range >= 0,
                      "the bins run from %g to %g, but must be finite and must not fall", given.low,
                      given.high) &&
           call_check(isfinite(range * bins->count) && isfinite(bins->inverse_range),
                      "the bins from %g to %g are too wide or too narrow for f64", given.low, given.high);
}

static ph_image histogram(const char *name, ph_image image, ph_bins given, bool per_band)
{
    call_begin(name);
    const Value *value = call_operand(image);
    Bins bins;
    if (!value || !read_bins(given, &bins))
        return call_failure();
    Yield cells = {given.count, 1, per_band ? value->pixels->shape.bands : 1, PH_U64, COMBINE_ADD, 0};
    Launch launch =
        counting_launch((Launch){.name = "histogram.single", .parameter_bytes = sizeof bins}, cells);
    return call_result((Value){.pixels = record_tally(launch, value, cells, &bins)});
}

ph_image ph_histogram(ph_image image, ph_bins bins)
{
    return histogram(__func__, image, bins, false);
}

ph_image ph_histogram_per_band(ph_image image, ph_bins bins)
{
    return histogram(__func__, image, bins, true);
}

static ph_image joint_histogram(const char *name, ph_image first, ph_image second, ph_bins across,
                                ph_bins down, bool per_band)
{
    call_begin(name);
    const Value *a = call_operand(first);
    const Value *b = call_operand(second);
    Metadata unused;
    Bins bins[2];
    if (!a || !b || !operands_agree((const Value *[]){a, b}, 2, 0, &unused) || !read_bins(across, &bins[0]) ||
        !read_bins(down, &bins[1]) ||
        !call_check(across.count * down.count <= MOST_BINS, "%" PRId64 " x %" PRId64 " bins are more than %d",
                    across.count, down.count, MOST_BINS))
        return call_failure();
    RoutineInput inputs[3];
    Launch launch = {
        .name = "histogram.joint", .inputs = tally_inputs(a, b, inputs), .parameter_bytes = sizeof bins};
    Shape grid = inputs->node->shape;
    grid.bands = max64(grid.bands, b->pixels->shape.bands);
    Yield cells = {across.count, down.count, per_band ? grid.bands : 1, PH_U64, COMBINE_ADD, 0};
    bool bytes =
        grid.type == PH_U8 && b->pixels->shape.type == PH_U8; /* the CPU counts each pair of values */
    launch = tally_launch(counting_launch(launch, cells), grid, cells.width * cells.height);
    launch.cpu_tile = bytes ? tally_launch(launch, grid, 256 * 256).cpu_tile : launch.cpu_tile;
    Value result = {0};
    record_routine(&launch, inputs, &cells, bins, &result.pixels);
    return call_result(result);
}

ph_image ph_joint_histogram(ph_image a, ph_image b, ph_bins bins_a, ph_bins bins_b)
{
    return joint_histogram(__func__, a, b, bins_a, bins_b, false);
}

ph_image ph_joint_histogram_per_band(ph_image a, ph_image b, ph_bins bins_a, ph_bins bins_b)
{
    return joint_histogram(__func__, a, b, bins_a, bins_b, true);
}
