#include "core/pages.h"

#include "core/memory.h"

#include <string.h>
#include <sys/mman.h>

/* A block's capacity is stored in the cache line before it. */
enum { HEADER = 64, HUGE_PAGE = 2 << 20, SPARE_BLOCKS = 6 };

static char *spare[SPARE_BLOCKS + 1]; /* oldest first */
static int spare_count;

static size_t capacity_of(const char *start)
{
    size_t capacity = 0;
    memcpy(&capacity, start, sizeof capacity);
    return capacity;
}

static char *take_spare(int index)
{
    char *start = spare[index];
    spare_count--;
    memmove(&spare[index], &spare[index + 1], (size_t)(spare_count - index) * sizeof *spare);
    return start;
}

void pages_trim(void)
{
    while (spare_count)
        free(take_spare(0));
}

void *pages_allocate(size_t bytes, Fault *fault)
{
    size_t wanted = bytes + HEADER;
    bool large = wanted >= HUGE_PAGE / 2;
    int best = -1;
    for (int i = 0; large && i < spare_count; i++) {
        size_t capacity = capacity_of(spare[i]);
        if (capacity >= wanted && capacity <= 2 * wanted && (best < 0 || capacity < capacity_of(spare[best])))
            best = i;
    }
    if (best >= 0)
        return take_spare(best) + HEADER;
    /* Spares go as fresh memory comes, so that they add little to the peak. */
    for (size_t freed = 0; large && spare_count > 1 && freed < wanted;) {
        freed += capacity_of(spare[0]);
        free(take_spare(0));
    }
    size_t alignment = large ? HUGE_PAGE : HEADER;
    size_t capacity = (size_t)round_up((int64_t)wanted, (int64_t)alignment);
    char *start = aligned_alloc(alignment, capacity);
    if (!start) {
        pages_trim();
        start = aligned_alloc(alignment, capacity);
    }
    if (!start) {
        fault_set(fault, "out of memory: cannot allocate %.1f MiB", (double)bytes / (1 << 20));
        return NULL;
    }
    if (large)
        madvise(start, capacity, MADV_HUGEPAGE);
    memcpy(start, &capacity, sizeof capacity);
    return start + HEADER;
}

void pages_release(void *block)
{
    if (!block)
        return;
    char *start = (char *)block - HEADER;
    if (capacity_of(start) < HUGE_PAGE) {
        free(start);
        return;
    }
    spare[spare_count++] = start;
    if (spare_count > SPARE_BLOCKS)
        free(take_spare(0));
}
