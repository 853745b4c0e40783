/* One round takes the best pixel of each cell, and a second the next best, which only gives the bound. */
#include "leaders.h"

#include "kernels/cells.h"

#include <string.h>

enum { ROUNDS = 2, SAMPLES = 1024 };

/* Keeps the `size` highest words, in a heap with the lowest first. */
static void offer(uint64_t *heap, int64_t size, uint64_t word)
{
    if (word <= heap[0])
        return;
    int64_t at = 0;
    for (int64_t child; (child = 2 * at + 1) < size; at = child) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (heap[child] >= word)
            break;
        heap[at] = heap[child];
    }
    heap[at] = word;
}

bool estimate_quantile(const Analysis *analysis, ph_image scores, double share, double *score)
{
    int64_t indices[SAMPLES];
    double samples[SAMPLES];
    uint64_t heap[SAMPLES] = {0};
    for (int64_t i = 0; i < SAMPLES; i++)
        indices[i] = i * 2654435761 % (analysis->width * analysis->height);
    if (ph_get_pixels(scores, indices, SAMPLES, samples))
        return false;
    for (int64_t i = 0; share < 1 && i < SAMPLES; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &samples[i], sizeof bits);
        offer(heap, (int64_t)(share * SAMPLES), samples[i] > 0 ? bits : 0);
    }
    memcpy(score, heap, sizeof *score);
    return true;
}

static bool run_rounds(ph_image scores, double threshold, uint64_t *words)
{
    ph_kernel_options options = {.size = sizeof options,
                                 .parameters = &threshold,
                                 .parameter_bytes = sizeof threshold,
                                 .output_sizes = &(ph_kernel_size){CELLS_A_SIDE, CELLS_A_SIDE, 1}};
    ph_image tables[ROUNDS + 1] = {ph_constant(CELLS_A_SIDE, CELLS_A_SIDE, 1, PH_U64, 0x1p63)};
    for (int round = 0; round < ROUNDS; round++)
        tables[round + 1] =
            ph_kernel("phorus-cell-leaders", (ph_image[]){scores, tables[round]}, 2, &options);
    size_t bytes = CELLS * sizeof *words;
    return !ph_to_memory_all(tables + 1, (void *[]){words, words + CELLS}, (size_t[]){bytes, bytes}, ROUNDS,
                             NULL);
}

static void pick(const uint64_t *words, Leaders *leaders)
{
    uint64_t heap[LEADERS + 1] = {0};
    uint64_t highest = 0;
    for (int64_t cell = 0; cell < CELLS; cell++) {
        offer(heap, LEADERS + 1, words[cell]);
        highest = words[CELLS + cell] > highest ? words[CELLS + cell] : highest;
    }
    leaders->count = 0;
    for (int64_t i = 1; i <= LEADERS; i++)
        if (heap[i])
            leaders->indices[leaders->count++] = (uint32_t)~heap[i];
    highest = (heap[0] > highest ? heap[0] : highest) | UINT32_MAX;
    memcpy(&leaders->bound, &highest, sizeof highest);
}

bool sweeps_are_cheap(void)
{
    return strcmp(ph_device(), "gpu") == 0;
}

bool find_leaders(Analysis *analysis, ph_image scores, double floor, Leaders *leaders)
{
    /* The rounds skip all but a few times as many pixels as are wanted. */
    double share = 1.0 / 128 + 3.0 * LEADERS / (double)(analysis->width * analysis->height);
    double threshold = floor;
    uint64_t *words = calloc((size_t)ROUNDS * CELLS, sizeof *words);
    ph_scope scope = ph_scope_begin();
    bool ok = REQUIRE(analysis, words, "out of memory") &&
              analysis_try(analysis, (floor > 0 || sweeps_are_cheap() ||
                                      estimate_quantile(analysis, scores, share, &threshold)) &&
                                         run_rounds(scores, threshold, words));
    ph_scope_end(scope);
    if (ok) {
        pick(words, leaders);
        leaders->bound = fmax(leaders->bound, threshold);
    }
    free(words);
    return ok;
}
