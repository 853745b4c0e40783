/* Reordering the samples of one row. */
#ifndef IO_SAMPLES_H
#define IO_SAMPLES_H

#include <stdint.h>

/* A row of each of `count` bands, `pitch` bytes apart. */
typedef struct {
    char *data;
    int64_t pitch, count, width, size;
} Planes;

/* A pixel of `mixed` has `stride` samples, of which the planes take the first. */
void samples_separate(const char *mixed, int64_t stride, const Planes *planes);
void samples_interleave(const Planes *planes, char *mixed);

/* Reverses the bytes of each sample. */
void samples_swap(char *samples, int64_t count, int64_t size);

#endif
