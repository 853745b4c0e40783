#include "gpu_stand_in.h"

#include "gpu/compile.h"
#include "gpu/emit_routine.h"
#include "lazy/runtime.h"

static const Backend *cpu;
static int64_t shared_limit;

static bool compile_and_free(Kernel kernel, Fault *fault)
{
    Bytes cubin = {0};
    bool ok = (kernel.shared_bytes <= shared_limit || FAIL(fault, "too much shared memory")) &&
              compile_kernel(kernel.source.data, 90, &cubin, fault);
    bytes_free(&cubin);
    kernel_free(&kernel);
    return ok;
}

static bool compile_and_run(const Stage *stage, const Work *work, const View *buffers, Summary *summaries,
                            Fault *fault)
{
    Task task = {stage, work, buffers, 0, 0, shared_limit, 132};
    return compile_and_free(stage->routine ? emit_routine(&task, 0) : emit_stage(&task), fault) &&
           (!stage->fft_margin || compile_and_free(emit_spectra(shared_limit), fault)) &&
           cpu->run(stage, work, buffers, summaries, fault);
}

void compile_for_gpu_too(int64_t shared_bytes)
{
    static Backend both;
    cpu = cpu ? cpu : runtime.backend;
    both = *cpu;
    both.limits = emit_limits;
    both.run = compile_and_run;
    runtime.backend = &both;
    shared_limit = shared_bytes;
}
