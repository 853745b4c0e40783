#include "jobs/plan/workers.h"

#include "api/sized.h"
#include "core/memory.h"
#include "jobs/workflow/failure.h"

enum { MOST_OF_ANY = 1 << 20 };

static bool read_worker(const ph_worker *given, long long number, ph_worker *worker, Fault *fault)
{
    if (!jobs_read_options(worker, sizeof *worker, given, fault))
        return false;
    worker->speed = worker->speed ? worker->speed : 1;
    worker->cores = worker->cores ? worker->cores : 1;
    worker->slots = worker->slots ? worker->slots : worker->cores;
    if (!(worker->speed >= 1e-12 && worker->speed <= 1e12))
        return FAIL(fault, "worker %lld has the speed %g, which must be from 1e-12 to 1e12", number,
                    worker->speed);
    if (min64(min64(worker->cores, worker->slots), min64(worker->gpus, worker->memory)) < 0 ||
        max64(max64(worker->cores, worker->slots), worker->gpus) > MOST_OF_ANY)
        return FAIL(fault, "worker %lld has cores, memory, GPUs or slots that are negative or absurd",
                    number);
    return true;
}

ph_worker *workers_read(const ph_worker *given, size_t count, Fault *fault)
{
    if (!given || !count || count > MOST_OF_ANY) {
        fault_set(fault, "there must be from 1 to %d workers", MOST_OF_ANY);
        return NULL;
    }
    ph_worker *workers = NEW(ph_worker, (int64_t)count);
    for (size_t i = 0; i < count; i++)
        if (!read_worker(sized_item(given, i), (long long)i, &workers[i], fault)) {
            free(workers);
            return NULL;
        }
    return workers;
}
