#include "core/pages.h"

#include "core/memory.h"
#include "core/spill.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

/* malloc would hand a block of this size back to the system, and the next would have to be faulted in. */
enum { SMALLEST_SPARE = 64 << 10 };

enum { HUGE_PAGE = 2 << 20, SPARE_BLOCKS = 128, SMALLEST_SPILLED = 64 << 10, LEAST_RESIDENT = 24 << 20 };

/* The cache line before a block. */
typedef struct {
    _Alignas(64) int64_t capacity;
    bool spilled;
} Header;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Header *spare[SPARE_BLOCKS + 1]; /* oldest first */
static int spare_count;
static int64_t budget = INT64_MAX;
static int64_t in_use, in_spares;

void pages_set_budget(int64_t bytes)
{
    budget = bytes;
}

static bool has_room_for(int64_t bytes)
{
    return in_use + in_spares + bytes <= budget / 4 * 3;
}

static Header *take_spare(int index)
{
    Header *header = spare[index];
    spare_count--;
    in_spares -= header->capacity;
    memmove(&spare[index], &spare[index + 1], (size_t)(spare_count - index) * sizeof(Header *));
    return header;
}

/* Not through malloc, which may keep what is freed. */
static Header *map_large(int64_t capacity)
{
    char *start =
        mmap(NULL, (size_t)capacity + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t skipped = -(uintptr_t)start % HUGE_PAGE;
    if (skipped)
        munmap(start, skipped);
    munmap(start + skipped + capacity, HUGE_PAGE - skipped);
    madvise(start + skipped, (size_t)capacity, MADV_HUGEPAGE);
    return (Header *)(start + skipped);
}

static int64_t free_spare(int index)
{
    Header *header = take_spare(index);
    int64_t capacity = header->capacity;
    if (capacity < HUGE_PAGE)
        free(header);
    else
        munmap(header, (size_t)capacity);
    return capacity;
}

void pages_trim(void)
{
    pthread_mutex_lock(&lock);
    while (spare_count)
        free_spare(0);
    pthread_mutex_unlock(&lock);
}

/* Images that grow from step to step, as rotated ones do, would each have all their pages cleared anew. So
 * the pages of a spare that is a little too small move to the start of the fresh block. */
static Header *map_over(Header *smaller, int64_t capacity)
{
    Header *fresh = map_large(capacity);
    size_t had = (size_t)smaller->capacity;
    if (fresh && mremap(smaller, had, (size_t)capacity, MREMAP_MAYMOVE | MREMAP_FIXED, fresh) != MAP_FAILED)
        return fresh;
    munmap(smaller, had); /* and the kernel may have unmapped the fresh one */
    return NULL;
}

static Header *take_fitting_spare(int64_t capacity)
{
    int best = -1;
    for (int i = 0; capacity >= SMALLEST_SPARE && i < spare_count; i++) {
        int64_t its = spare[i]->capacity;
        if (its >= capacity && its <= 2 * capacity && (best < 0 || its < spare[best]->capacity))
            best = i;
    }
    return best < 0 ? NULL : take_spare(best);
}

/* The oldest small spare gives way, so that they never outnumber the blocks that were once in use. */
static Header *make_small(int64_t capacity)
{
    for (int i = 0; capacity >= SMALLEST_SPARE && i < spare_count; i++)
        if (spare[i]->capacity < HUGE_PAGE) {
            free_spare(i);
            break;
        }
    while (capacity >= SMALLEST_SPARE && spare_count && !has_room_for(capacity))
        free_spare(0);
    Header *header = aligned_alloc(sizeof(Header), (size_t)capacity);
    if (header)
        *header = (Header){.capacity = capacity};
    return header;
}

static Header *make_large(int64_t capacity)
{
    int near = -1;
    for (int i = 0; i < spare_count; i++) {
        int64_t its = spare[i]->capacity;
        if (its < capacity && 2 * its > capacity && (near < 0 || its > spare[near]->capacity))
            near = i;
    }
    Header *smaller = near >= 0 ? take_spare(near) : NULL;

    /* Spares go as fresh memory comes, so that they add little to the peak. */
    for (int64_t freed = smaller ? smaller->capacity : 0;
         (spare_count > 1 && freed < capacity) || (spare_count && !has_room_for(capacity));)
        freed += free_spare(0);
    Header *header = smaller ? map_over(smaller, capacity) : NULL;
    header = header ? header : map_large(capacity);
    while (!header && spare_count) {
        free_spare(0);
        header = map_large(capacity);
    }
    if (header)
        header->capacity = capacity;
    return header;
}

void *pages_allocate(size_t bytes, Fault *fault)
{
    int64_t wanted = round_up((int64_t)(bytes + sizeof(Header)), sizeof(Header));
    bool large = wanted >= HUGE_PAGE / 2;
    int64_t capacity = large ? round_up(wanted, HUGE_PAGE) : wanted;
    pthread_mutex_lock(&lock);
    Header *header = take_fitting_spare(capacity);
    if (!header)
        header = large ? make_large(capacity) : make_small(capacity);
    in_use += header ? header->capacity : 0;
    pthread_mutex_unlock(&lock);
    if (!header)
        fault_set(fault, "out of memory: cannot allocate %.1f MiB", (double)bytes / (1 << 20));
    return header ? header + 1 : NULL;
}

void *pages_allocate_image(size_t bytes, Fault *fault)
{
    pthread_mutex_lock(&lock);
    bool fits = bytes < SMALLEST_SPILLED || has_room_for((int64_t)bytes - in_spares);
    pthread_mutex_unlock(&lock);
    if (fits)
        return pages_allocate(bytes, fault);
    Header *header = spill_allocate(bytes + sizeof(Header), max64(budget / 8, LEAST_RESIDENT), fault);
    if (header)
        header->spilled = true;
    return header ? header + 1 : NULL;
}

void pages_release(void *block)
{
    Header *header = block ? (Header *)block - 1 : NULL;
    if (!header || header->spilled) {
        if (header)
            spill_release(header);
        return;
    }
    pthread_mutex_lock(&lock);
    in_use -= header->capacity;
    if (header->capacity < SMALLEST_SPARE) {
        free(header);
    } else {
        spare[spare_count++] = header;
        in_spares += header->capacity;
    }
    if (spare_count > SPARE_BLOCKS)
        free_spare(0);
    pthread_mutex_unlock(&lock);
}
