#include "core/spill.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    void *start;
    size_t bytes;
} Mapping;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(Mapping) mappings;
static int64_t allowance;
static bool watching;

/* The process's resident pages of files: the third number of statm. */
static int64_t mapped_bytes(int statm)
{
    char text[128] = {0};
    char *at = text;
    int64_t pages = 0;
    if (pread(statm, text, sizeof text - 1, 0) <= 0)
        return INT64_MAX / 2;
    for (int field = 0; field < 3; field++)
        pages = strtoll(at, &at, 10);
    return pages * sysconf(_SC_PAGESIZE);
}

/* Dropping the pages of a shared file loses nothing, even while other threads use them. So a thread that
 * watches bounds every algorithm and library, and none of them needs to know. */
static void *watch(void *unused)
{
    int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    int64_t least = 0;
    pthread_mutex_lock(&lock);
    while (mappings.count) {
        if (mapped_bytes(statm) > least + allowance) {
            for (int64_t i = 0; i < mappings.count; i++)
                madvise(mappings.items[i].start, mappings.items[i].bytes, MADV_DONTNEED);
            least = min64(mapped_bytes(statm), least + allowance); /* libraries count too */
        }
        least = min64(least, mapped_bytes(statm));
        pthread_mutex_unlock(&lock);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        pthread_mutex_lock(&lock);
    }
    watching = false;
    pthread_mutex_unlock(&lock);
    if (statm >= 0)
        close(statm);
    return unused;
}

/* The program's signals are for its own threads. */
static bool start_watching(void)
{
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&thread, NULL, watch, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

/* Not /tmp, which is often memory. */
static const char *scratch_folder(void)
{
    const char *folder = getenv("PHORUS_SCRATCH");
    folder = folder && *folder ? folder : getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

/* The space is claimed now: a disk that filled later would end the process with a signal. */
static void *map_new_file(size_t bytes)
{
    char *path = string_format("%s/phorus-XXXXXX", scratch_folder());
    int file = mkostemp(path, O_CLOEXEC);
    void *block = MAP_FAILED;
    int error = file < 0 || unlink(path) != 0 ? errno : posix_fallocate(file, 0, (off_t)bytes);
    if (!error && (block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) == MAP_FAILED)
        error = errno;
    if (file >= 0)
        close(file);
    free(path);
    errno = error;
    return error ? NULL : block;
}

void *spill_allocate(size_t bytes, int64_t resident, Fault *fault)
{
    void *block = map_new_file(bytes);
    if (!block) {
        fault_set(fault,
                  "out of memory: %.1f MiB more would exceed PHORUS_MEMORY, and cannot be put in %s "
                  "(PHORUS_SCRATCH): %s",
                  (double)bytes / (1 << 20), scratch_folder(), strerror(errno));
        return NULL;
    }
    pthread_mutex_lock(&lock);
    ARRAY_PUSH(mappings, (Mapping){block, bytes});
    allowance = resident;
    watching = watching || start_watching();
    pthread_mutex_unlock(&lock);
    return block;
}

void spill_release(void *block)
{
    Mapping found = {0};
    pthread_mutex_lock(&lock);
    for (int64_t i = mappings.count - 1; i >= 0 && !found.start; i--)
        if (mappings.items[i].start == block) {
            found = mappings.items[i];
            mappings.items[i] = mappings.items[--mappings.count];
        }
    pthread_mutex_unlock(&lock);
    munmap(found.start, found.bytes);
}
