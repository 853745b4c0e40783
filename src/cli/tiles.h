/* Pairing the tiles of two folders, which hold two bands. */
#ifndef CLI_TILES_H
#define CLI_TILES_H

#include "core/fault.h"
#include "core/memory.h"

/* The words by which the names of a pair differ. With NULL, the names are the same. */
typedef struct {
    const char *words[2];
} Tags;

typedef struct {
    char *paths[2];
    char *stem; /* the name that they share, with no extension, and with the label in place of the tag */
} TilePair;

typedef ARRAY(TilePair) TilePairs;

typedef struct {
    const char *folders[2];
    const Tags *choices; /* of which the first that pairs the most tiles is used */
    int64_t choice_count;
    bool tagged_only; /* a file without its folder's tag is no tile */
    const char *label;
} Pairing;

/* In order of name. Fails if a tile has no partner. Free the pairs in any case. */
bool tiles_pair(const Pairing *pairing, TilePairs *pairs, Fault *fault);
void tiles_free(TilePairs *pairs);

bool is_folder(const char *path);

#endif
