#include "cli/tiles.h"

#include "core/bytes.h"
#include "core/choice.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    char *path;
    char *stem; /* under the tags being tried; NULL if it is no tile */
} Tile;

typedef ARRAY(Tile) Tiles;

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Anything else counts, since to skip a tile in silence is worse than to refuse a stray file. */
static bool is_companion(const char *name)
{
    static const char extensions[] =
        "aux, csv, db, gfw, hdr, ini, j2w, jgw, json, log, md, md5, msk, ovr, pdf, "
        "pgw, prj, qml, rrd, sta, stx, tfw, tifw, txt, wld, xml";
    const char *dot = strrchr(name, '.');
    int position = 0;
    return name[0] == '.' || (dot && choice_find(extensions, dot + 1, &position));
}

static bool list_tiles(const char *folder, Tiles *tiles, Fault *fault)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL(fault, "cannot read %s: %s", folder, strerror(errno));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
        char *path = string_format("%s%s%s", folder, slash, entry->d_name);
        if (is_companion(entry->d_name) || is_folder(path))
            free(path);
        else
            ARRAY_PUSH(*tiles, (Tile){path, NULL});
    }
    closedir(listing);
    return tiles->count || FAIL(fault, "%s holds no tiles", folder);
}

static bool same_run(char a, char b)
{
    return (isalpha((unsigned char)a) && isalpha((unsigned char)b)) ||
           (isdigit((unsigned char)a) && isdigit((unsigned char)b));
}

/* As a whole word: "red" is in "red07", but not in "tiered"; B1 is not in B10. */
static bool tag_at(const char *name, const char *at, const char *tag)
{
    size_t length = strlen(tag);
    return strncasecmp(at, tag, length) == 0 && !(at > name && same_run(at[-1], at[0])) &&
           !same_run(at[length - 1], at[length]);
}

static char *stem_of(const char *path, const char *tag, const Pairing *pairing)
{
    const char *name = strrchr(path, '/') + 1;
    const char *end = strchr(name, '.') ? strrchr(name, '.') : name + strlen(name);
    Bytes stem = {0};
    bool tagged = false;
    for (const char *at = name; at < end;) {
        bool found = tag && tag_at(name, at, tag);
        bytes_print(&stem, found ? "%s" : "%.1s", found ? pairing->label : at);
        at += found ? strlen(tag) : 1;
        tagged = tagged || found;
    }
    if (tagged || !pairing->tagged_only)
        return stem.data;
    bytes_free(&stem);
    return NULL;
}

/* Those that are no tiles come last. */
static int by_stem(const void *first, const void *second)
{
    const char *a = ((const Tile *)first)->stem;
    const char *b = ((const Tile *)second)->stem;
    return a && b ? strcmp(a, b) : !a - !b;
}

static const Tile *partner_of(const Tile *tile, const Tiles *others)
{
    return tile->stem ? bsearch(tile, others->items, (size_t)others->count, sizeof *tile, by_stem) : NULL;
}

/* Returns the number of pairs. */
static int64_t try_tags(const Pairing *pairing, const Tags *tags, Tiles tiles[2])
{
    for (int side = 0; side < 2; side++) {
        for (Tile *tile = tiles[side].items; tile < tiles[side].items + tiles[side].count; tile++) {
            free(tile->stem);
            tile->stem = stem_of(tile->path, tags->words[side], pairing);
        }
        qsort(tiles[side].items, (size_t)tiles[side].count, sizeof(Tile), by_stem);
    }
    int64_t pairs = 0;
    for (int64_t i = 0; i < tiles[0].count; i++)
        pairs += partner_of(&tiles[0].items[i], &tiles[1]) != NULL;
    return pairs;
}

static bool check_side(const Pairing *pairing, const Tiles tiles[2], int side, Fault *fault)
{
    const Tile *first = tiles[side].items;
    if (!first->stem)
        return FAIL(fault, "no name in %s has the tag %s", pairing->folders[side],
                    pairing->choices->words[side]);
    for (const Tile *tile = first; tile < first + tiles[side].count && tile->stem; tile++) {
        if (tile > first && by_stem(tile - 1, tile) == 0)
            return FAIL(fault, "%s and %s are names of the same tile", tile[-1].path, tile->path);
        if (!partner_of(tile, &tiles[!side]))
            return FAIL(fault, "%s has no partner in %s", tile->path, pairing->folders[!side]);
    }
    return true;
}

static bool pair_up(const Pairing *pairing, Tiles tiles[2], TilePairs *pairs, Fault *fault)
{
    const Tags *best = pairing->choices;
    int64_t most = 0;
    for (int64_t i = 0; i < pairing->choice_count && most < tiles[0].count; i++) {
        int64_t count = try_tags(pairing, &pairing->choices[i], tiles);
        best = count > most ? &pairing->choices[i] : best;
        most = max64(most, count);
    }
    try_tags(pairing, best, tiles);
    if (!check_side(pairing, tiles, 0, fault) || !check_side(pairing, tiles, 1, fault))
        return false;
    for (int64_t i = 0; i < most; i++) { /* both sides now have the same stems, in order */
        const Tile *tile = &tiles[0].items[i];
        ARRAY_PUSH(*pairs, (TilePair){{string_copy(tile->path), string_copy(tiles[1].items[i].path)},
                                      string_copy(tile->stem)});
    }
    return true;
}

bool tiles_pair(const Pairing *pairing, TilePairs *pairs, Fault *fault)
{
    Tiles tiles[2] = {{0}};
    bool ok = list_tiles(pairing->folders[0], &tiles[0], fault) &&
              list_tiles(pairing->folders[1], &tiles[1], fault) && pair_up(pairing, tiles, pairs, fault);
    for (int side = 0; side < 2; side++) {
        for (int64_t i = 0; i < tiles[side].count; i++) {
            free(tiles[side].items[i].path);
            free(tiles[side].items[i].stem);
        }
        ARRAY_FREE(tiles[side]);
    }
    return ok;
}

void tiles_free(TilePairs *pairs)
{
    for (TilePair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        free(pair->paths[0]);
        free(pair->paths[1]);
        free(pair->stem);
    }
    ARRAY_FREE(*pairs);
}
