#include "cpu/cpu.h"

#include "core/simd_sets.h"
#include "cpu/bank.h"
#include "cpu/routine_run.h"
#include "cpu/sweep.h"
#include "cpu/team.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

float fft_twiddles[16][8][2];

static Cpu cpu;

static int simd_level;
static _Thread_local bool in_lane;

static bool run(const Stage *stage, const Work *work, const View *buffers, Summary *summaries, Fault *fault)
{
    Cpu share = {cpu.primitives, in_lane ? 1 : cpu.threads};
    if (stage->routine)
        return routine_run(stage, work->rows, buffers, simd_level, share.threads, fault);
    if (stage->fft_margin)
        return bank_run(&share, stage, work, buffers, fault);
    return sweep_run(&share, stage, work, buffers, summaries, fault);
}

void cpu_run_lanes(int64_t lanes, void (*function)(void *context, int64_t lane), void *context)
{
    if (lanes == 1) {
        function(context, 0);
        return;
    }
#pragma omp parallel num_threads(team_for(lanes))
    if (omp_get_thread_num() < lanes) {
        in_lane = true;
        function(context, omp_get_thread_num());
        in_lane = false;
    }
}

static const Primitives *supported(SimdChoice simd)
{
#if defined(__x86_64__)
    const Primitives *avx2 = IF_AVX2_BUILT(&primitives_avx2);
    const Primitives *avx512 = IF_AVX512_BUILT(&primitives_avx512);
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (avx512 && has_avx512 && (simd == SIMD_AUTO || simd == SIMD_AVX512))
        return avx512;
    if (avx2 && has_avx2 && (simd == SIMD_AUTO || simd == SIMD_AVX2))
        return avx2;
#endif
    return simd == SIMD_AUTO || simd == SIMD_PORTABLE ? &primitives_portable : NULL;
}

int cpu_simd_level(SimdChoice simd)
{
    const Primitives *primitives = supported(simd);
    return !primitives || primitives == &primitives_portable ? 0
           : strcmp(primitives->name, "avx2") == 0           ? 1
                                                             : 2;
}

const Backend *cpu_open(SimdChoice simd, int64_t threads, Fault *fault)
{
    static Backend backend = {
        .name = "cpu",
        .limits = {.operations = 4096, .margin = 32, .tile_bytes = 256 << 10, .reduces_filters = true},
        .run = run,
    };
    cpu = (Cpu){supported(simd), threads};
    if (!cpu.primitives) {
        fault_set(fault, "PHORUS_SIMD asks for %s, which this build or this processor lacks",
                  simd == SIMD_AVX2 ? "avx2" : "avx512");
        return NULL;
    }
    simd_level = cpu_simd_level(simd);
    for (int k = 0; k < 16; k++)
        for (int n = 0; n < 8; n++) {
            fft_twiddles[k][n][0] = (float)cos(2 * PH_PI * k * n / FFT_SIZE);
            fft_twiddles[k][n][1] = (float)sin(2 * PH_PI * k * n / FFT_SIZE);
        }
    snprintf(backend.description, sizeof backend.description, "%s, %" PRId64 " thread%s",
             cpu.primitives->name, threads, threads == 1 ? "" : "s");
    return &backend;
}

Scalar cpu_evaluate(Op op, ph_type type, ph_type operand_type, const Scalar operands[3])
{
    Scalar result = {0};
    const Primitives *primitives = cpu.primitives ? cpu.primitives : &primitives_portable;
    primitives->pixel[operand_type](&(PixelRow){.op = op,
                                                .result_type = type,
                                                .out = &result,
                                                .operand = {operands, operands + 1, operands + 2},
                                                .count = 1});
    return result;
}
