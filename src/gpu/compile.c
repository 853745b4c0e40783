#include "gpu/compile.h"

#include "core/memory.h"
#include "gpu/disk_cache.h"

#include <nvrtc.h>
#include <stdio.h>
#include <string.h>

/* The files that generated source includes are built into the module. */
#define FILE(id, name, path)                                                                  \
    __asm__(".pushsection .rodata\n.hidden text_of_" #id "\ntext_of_" #id ": .incbin \"" path \
            "\"\n.byte 0\n.popsection");                                                      \
    extern const char text_of_##id[] __attribute__((visibility("hidden")));
#include "device_files.def"
#undef FILE

static const char *const texts[] = {
#define FILE(id, name, path) text_of_##id,
#include "device_files.def"
#undef FILE
};

static const char *const names[] = {
#define FILE(id, name, path) name,
#include "device_files.def"
#undef FILE
};

static bool run_compiler(const char *source, const char *const *options, int count, Bytes *cubin,
                         Fault *fault)
{
    nvrtcProgram program = NULL;
    size_t size = 0;
    nvrtcResult result = nvrtcCreateProgram(&program, source, "stage.cu", COUNT_OF(texts), texts, names);
    if (result == NVRTC_SUCCESS)
        result = nvrtcCompileProgram(program, count, options);
    if (result == NVRTC_SUCCESS)
        result = nvrtcGetCUBINSize(program, &size);
    if (result == NVRTC_SUCCESS) {
        bytes_append(cubin, NULL, size);
        result = nvrtcGetCUBIN(program, cubin->data);
    }
    if (result != NVRTC_SUCCESS) {
        nvrtcGetProgramLogSize(program, &size);
        char *log = NEW(char, (int64_t)size + 1);
        nvrtcGetProgramLog(program, log);
        fault_set(fault, "cannot compile a GPU kernel: %s: %s", nvrtcGetErrorString(result), log);
        free(log);
    }
    nvrtcDestroyProgram(&program);
    return result == NVRTC_SUCCESS;
}

bool compile_kernel(const char *source, int architecture, Bytes *cubin, Fault *fault)
{
    char target[32];
    snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);
    /* Contracting across operations would make the bits depend on what was fused. */
    const char *const options[] = {target, "--fmad=false", "--std=c++17", "--disable-warnings",
                                   "--device-as-default-execution-space"};
    int version[2] = {0};
    nvrtcVersion(&version[0], &version[1]);
    uint64_t context = hash_bytes(0, version, sizeof version);
    for (int i = 0; i < COUNT_OF(options); i++)
        context = hash_bytes(context, options[i], strlen(options[i]));
    for (int i = 0; i < COUNT_OF(texts); i++)
        context = hash_bytes(context, texts[i], strlen(texts[i]));
    if (disk_cache_read(context, source, cubin))
        return true;
    if (!run_compiler(source, options, COUNT_OF(options), cubin, fault))
        return false;
    disk_cache_write(context, source, cubin);
    return true;
}

bool compiler_supports(int architecture)
{
    int count = 0;
    nvrtcGetNumSupportedArchs(&count);
    int *supported = NEW(int, count);
    nvrtcGetSupportedArchs(supported);
    bool found = false;
    for (int i = 0; i < count; i++)
        found = found || supported[i] == architecture;
    free(supported);
    return found;
}
