#include "core/settings.h"

#include "core/bytes.h"
#include "core/choice.h"
#include "core/memory.h"
#include "core/quantity.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 4096 };

static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

/* `choices` is "a, b, c"; the position of the value in it goes to *index. */
static bool read_choice(const char *name, const char *choices, int *index, Fault *fault)
{
    const char *text = variable(name);
    return !text || choice_find(choices, text, index) ||
           FAIL(fault, "%s is \"%s\", but must be one of %s", name, text, choices);
}

static bool read_count(const char *name, int most, int64_t *count, Fault *fault)
{
    const char *text = variable(name);
    if (!text)
        return true;
    char *end = NULL;
    *count = strtoll(text, &end, 10);
    return (!*end && *count >= 1 && *count <= most) ||
           FAIL(fault, "%s is \"%s\", but must be a number from 1 to %d", name, text, most);
}

static bool read_memory(int64_t *memory, Fault *fault)
{
    const char *text = variable("PHORUS_MEMORY");
    return !text || quantity_bytes(text, memory) ||
           FAIL(fault, "PHORUS_MEMORY is \"%s\", but must be a size such as 512M or 4G", text);
}

bool settings_read(Settings *settings, Fault *fault)
{
    int device = DEVICE_AUTO;
    int simd = SIMD_AUTO;
    int transport = TRANSPORT_AUTO;
    int lazy = 1;
    int explain = 0;
    *settings = (Settings){0};
    bool ok = read_choice("PHORUS_DEVICE", "auto, cpu, gpu", &device, fault) &&
              read_choice("PHORUS_SIMD", "auto, portable, avx2, avx512", &simd, fault) &&
              read_choice("PHORUS_TRANSPORT", "auto, mpi, nccl", &transport, fault) &&
              read_choice("PHORUS_LAZY", "0, 1", &lazy, fault) &&
              read_choice("PHORUS_EXPLAIN", "0, 1", &explain, fault) &&
              read_count("PHORUS_THREADS", MAX_THREADS, &settings->threads, fault) &&
              read_count("PHORUS_STREAMS", MAX_STREAMS, &settings->streams, fault) &&
              read_memory(&settings->memory, fault);
    settings->device = (DeviceChoice)device;
    settings->simd = (SimdChoice)simd;
    settings->transport = (TransportChoice)transport;
    settings->lazy = lazy;
    settings->explain = explain;
    return ok;
}

/* The first number in a file, over the second if there is one. Infinite for "max", -1 or no file. */
static double limit_in(const char *folder, const char *name)
{
    char *path = string_format("%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    free(path);
    char line[64] = "";
    if (!file)
        return INFINITY;
    bool read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    char *rest = line;
    double limit = read ? strtod(line, &rest) : 0;
    double period = strtod(rest, NULL);
    return limit <= 0 ? INFINITY : period > 0 ? limit / period : limit;
}

typedef struct {
    double cores, memory;
} Limits;

/* A limit may sit on any cgroup from ours up to the root. */
static void tighten_along(char *folder, size_t root_length, Limits *limits)
{
    for (char *end = folder + strlen(folder); end && (size_t)(end - folder) >= root_length;
         end = strrchr(folder, '/')) {
        *end = '\0';
        double quota = limit_in(folder, "cpu.cfs_quota_us");
        if (isfinite(quota))
            limits->cores = fmin(limits->cores, quota / limit_in(folder, "cpu.cfs_period_us"));
        limits->cores = fmin(limits->cores, limit_in(folder, "cpu.max"));
        limits->memory = fmin(limits->memory, limit_in(folder, "memory.max"));
        limits->memory = fmin(limits->memory, limit_in(folder, "memory.limit_in_bytes"));
    }
}

static Limits cgroup_limits(void)
{
    Limits limits = {INFINITY, INFINITY};
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return limits;
    for (char line[4096]; fgets(line, sizeof line, file);) { /* number:controllers:path */
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        char *folder = string_format("/sys/fs/cgroup%s%s%s", *controllers ? "/" : "", controllers, path);
        tighten_along(folder, strlen(folder) - strlen(path), &limits);
        free(folder);
    }
    fclose(file);
    return limits;
}

static cpu_set_t affinity(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    return cores;
}

uint64_t affinity_hash(void)
{
    cpu_set_t cores = affinity();
    return hash_bytes(0, &cores, sizeof cores);
}

void settings_share_host(Settings *settings, int64_t local_ranks, int64_t core_sharers)
{
    Limits limits = cgroup_limits();
    cpu_set_t cores = affinity();
    double threads =
        fmin((double)CPU_COUNT(&cores) / (double)core_sharers, ceil(limits.cores) / (double)local_ranks);
    double memory = fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), limits.memory);
    if (!settings->threads)
        settings->threads = max64((int64_t)threads, 1);
    if (!settings->memory)
        settings->memory = (int64_t)(memory / 2) / local_ranks;
}
