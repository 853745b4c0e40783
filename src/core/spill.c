#include "core/spill.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

/* Work that has mapped every block this many times over jumps about, and would crawl within the allowance. */
enum { REVISITS = 4, ALIGNMENT = 64 << 10 };

typedef struct {
    char *start;
    int64_t offset, bytes;
} Mapping;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(Mapping) mappings; /* in the file's order */
static int file = -1;
static int64_t allowance, raised_by, dropped;
static bool watching;

/* The process's resident pages of files: the third number of statm. */
static int64_t mapped_bytes(int statm)
{
    char text[128] = {0};
    char *at = text;
    int64_t pages = 0;
    if (pread(statm, text, sizeof text - 1, 0) <= 0)
        return 0;
    for (int field = 0; field < 3; field++)
        pages = strtoll(at, &at, 10);
    return pages * sysconf(_SC_PAGESIZE);
}

/* Dropping the pages of a shared file loses nothing, even while other threads use them. */
static void drop_pages(int64_t resident)
{
    int64_t total = 0;
    for (const Mapping *mapping = mappings.items; mapping < mappings.items + mappings.count; mapping++) {
        madvise(mapping->start, (size_t)mapping->bytes, MADV_DONTNEED);
        total += mapping->bytes;
    }
    dropped += resident;
    if (dropped > REVISITS * total) {
        raised_by = 2 * raised_by + allowance;
        dropped = 0;
    }
}

/* A thread that watches bounds every algorithm and library, and none of them needs to know. */
static void *watch(void *unused)
{
    int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    int64_t least = mapped_bytes(statm); /* libraries count too */
    pthread_mutex_lock(&lock);
    while (mappings.count) {
        int64_t mapped = mapped_bytes(statm);
        if (mapped > least + allowance + raised_by) {
            drop_pages(mapped - least);
            mapped = mapped_bytes(statm);
            least += 1 << 20; /* in case more of the libraries has been loaded */
        }
        least = min64(least, mapped);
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

void spill_begin_work(void)
{
    pthread_mutex_lock(&lock);
    raised_by = dropped = 0;
    pthread_mutex_unlock(&lock);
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

static int open_file(void)
{
    char *path = string_format("%s/phorus-XXXXXX", scratch_folder());
    file = mkostemp(path, O_CLOEXEC);
    int error = file < 0 || unlink(path) != 0 ? errno : 0;
    free(path);
    return error;
}

static void free_space(Mapping mapping)
{
    if (mappings.count) {
        fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, mapping.offset, mapping.bytes);
    } else if (file >= 0) {
        close(file);
        file = -1;
    }
}

/* Into the first gap that fits. The space is claimed now: a disk that filled later would end the process with
 * a signal. Returns 0, or an errno value. */
static int add_mapping(Mapping *mapping)
{
    int64_t place = 0;
    for (; place < mappings.count && mappings.items[place].offset - mapping->offset < mapping->bytes; place++)
        mapping->offset = mappings.items[place].offset + mappings.items[place].bytes;
    int error = file < 0 ? open_file() : 0;
    struct statvfs disk;
    if (!error && fstatvfs(file, &disk) == 0 && disk.f_bavail * disk.f_frsize < (uint64_t)mapping->bytes)
        error = ENOSPC; /* rather than fill the disk on the way to finding out */
    error = error ? error : posix_fallocate(file, mapping->offset, mapping->bytes);
    if (!error && (mapping->start = mmap(NULL, (size_t)mapping->bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                                         file, mapping->offset)) == MAP_FAILED)
        error = errno;
    if (error) {
        free_space(*mapping);
        return error;
    }
    ARRAY_PUSH(mappings, *mapping);
    memmove(mappings.items + place + 1, mappings.items + place,
            (size_t)(mappings.count - 1 - place) * sizeof *mapping);
    mappings.items[place] = *mapping;
    return 0;
}

void *spill_allocate(size_t bytes, int64_t resident, Fault *fault)
{
    Mapping mapping = {.bytes = round_up((int64_t)bytes, ALIGNMENT)};
    pthread_mutex_lock(&lock);
    int error = add_mapping(&mapping);
    allowance = resident;
    watching = watching || (!error && start_watching());
    pthread_mutex_unlock(&lock);
    if (error)
        fault_set(fault,
                  "out of memory: %.1f MiB more would exceed PHORUS_MEMORY, and cannot be put in %s "
                  "(PHORUS_SCRATCH): %s",
                  (double)bytes / (1 << 20), scratch_folder(), strerror(error));
    return error ? NULL : mapping.start;
}

/* Its position in the list, or the list's length. */
static int64_t position_of(const void *address)
{
    int64_t at = 0;
    while (at < mappings.count &&
           (uintptr_t)address - (uintptr_t)mappings.items[at].start >= (uint64_t)mappings.items[at].bytes)
        at++;
    return at;
}

void spill_release(void *block)
{
    pthread_mutex_lock(&lock);
    int64_t at = position_of(block);
    Mapping mapping = mappings.items[at];
    memmove(mappings.items + at, mappings.items + at + 1, (size_t)(--mappings.count - at) * sizeof mapping);
    munmap(mapping.start, (size_t)mapping.bytes);
    free_space(mapping);
    pthread_mutex_unlock(&lock);
}

bool spill_holds(const void *address)
{
    pthread_mutex_lock(&lock);
    bool holds = position_of(address) < mappings.count;
    pthread_mutex_unlock(&lock);
    return holds;
}

bool spill_copy(SpillCopy copy, Fault *fault)
{
    pthread_mutex_lock(&lock);
    Mapping mapping = mappings.items[position_of(copy.spilled)];
    pthread_mutex_unlock(&lock);
    for (int64_t row = 0; row < copy.rows; row++)
        for (int64_t done = 0; done < copy.bytes;) {
            char *memory = copy.memory + row * copy.memory_pitch + done;
            int64_t offset =
                mapping.offset + (copy.spilled - mapping.start) + row * copy.spilled_pitch + done;
            size_t rest = (size_t)(copy.bytes - done);
            ssize_t moved =
                copy.writes ? pwrite(file, memory, rest, offset) : pread(file, memory, rest, offset);
            if (moved <= 0 && !(moved < 0 && errno == EINTR))
                return FAIL(fault, "cannot use the temporary file in %s: %s", scratch_folder(),
                            strerror(moved ? errno : EIO));
            done += max64(moved, 0);
        }
    return true;
}
