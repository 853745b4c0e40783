/* The public calls on a catalogue. They do not hold the runtime's lock while they wait for a database. */
#include "api/sized.h"
#include "core/bytes.h"
#include "core/module.h"
#include "io/raster.h"
#include "jobs/catalog/search.h"
#include "jobs/workflow/failure.h"

#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct ph_catalog {
    SceneStore *store;
    pthread_mutex_t lock;
    uint64_t revision;           /* the latest that it gave out */
    ARRAY(char *) known_systems; /* checking one takes longer than storing a scene */
};

static bool enter(ph_catalog *catalog, Fault *fault)
{
    if (catalog)
        pthread_mutex_lock(&catalog->lock);
    return catalog || FAIL(fault, "the catalogue is NULL: it was not opened");
}

static int leave(ph_catalog *catalog, const char *name, bool ok, const Fault *fault)
{
    if (catalog)
        pthread_mutex_unlock(&catalog->lock);
    return ok ? 0 : jobs_fail(name, fault);
}

/* No message repeats an address that is not a file's, as it may hold a password. */
static SceneStore *open_store(const char *address, bool create, Fault *fault)
{
    if (!address || !*address) {
        fault_set(fault, "no catalogue was named");
        return NULL;
    }
    const char *start = address + strspn(address, " \t\"'");
    if (strncasecmp(start, "mongodb:", 8) != 0 && !strstr(address, "://"))
        return sqlite_store_open(address, create, fault);
    if (strncasecmp(address, "mongodb", 7) != 0) {
        fault_set(fault, "a catalogue's address is a file's name, or starts with mongodb://");
        return NULL;
    }
#ifdef MONGODB_MODULE
    OpenMongoStore *open = (OpenMongoStore *)module_symbol(MONGODB_MODULE, OPEN_MONGO_STORE_SYMBOL, fault);
    return open ? open(PH_VERSION, address, create, fault) : NULL;
#else
    fault_set(fault, "phorus was built without MongoDB: install libmongoc, and build it again");
    return NULL;
#endif
}

ph_catalog *ph_catalog_open(const char *address, const ph_catalog_options *options)
{
    Fault fault;
    ph_catalog_options chosen = {0};
    SceneStore *store = jobs_read_options(&chosen, sizeof chosen, options, &fault)
                            ? open_store(address, chosen.create, &fault)
                            : NULL;
    if (!store) {
        jobs_fail("ph_catalog_open", &fault);
        return NULL;
    }
    ph_catalog *catalog = NEW(ph_catalog, 1);
    catalog->store = store;
    pthread_mutex_init(&catalog->lock, NULL);
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    catalog->revision = hash_bytes(hash_word((uintptr_t)catalog, (uint64_t)getpid()), &now, sizeof now);
    return catalog;
}

void ph_catalog_close(ph_catalog *catalog)
{
    if (!catalog)
        return;
    catalog->store->close(catalog->store);
    pthread_mutex_destroy(&catalog->lock);
    for (int64_t i = 0; i < catalog->known_systems.count; i++)
        free(catalog->known_systems.items[i]);
    ARRAY_FREE(catalog->known_systems);
    free(catalog);
}

static bool check_system(ph_catalog *catalog, const char *crs, Fault *fault)
{
    enum { MOST_REMEMBERED = 512 };
    for (int64_t i = 0; i < catalog->known_systems.count; i++)
        if (strcmp(crs, catalog->known_systems.items[i]) == 0)
            return true;
    char *wkt = crs_as_wkt(crs);
    if (!wkt)
        return FAIL(fault, "the reference system is \"%.80s\", but must be WKT or a known EPSG:code", crs);
    free(wkt);
    if (catalog->known_systems.count < MOST_REMEMBERED)
        ARRAY_PUSH(catalog->known_systems, string_copy(crs));
    return true;
}

static bool blame(const char *path, Fault *fault)
{
    Fault cause = *fault;
    return FAIL(fault, "%s: %s", path, cause.message);
}

/* On success the caller frees the record's path. */
static bool take_scene(ph_catalog *catalog, const void *given, SceneRecord *record, Fault *fault)
{
    ph_scene scene = {0};
    if (!jobs_read_options(&scene, sizeof scene, given, fault))
        return false;
    if (!scene.path || !*scene.path)
        return FAIL(fault, "a scene has no path");
    if (!scene_to_record(&scene, record, fault) ||
        (record->texts[SCENE_CRS] && !check_system(catalog, record->texts[SCENE_CRS], fault)))
        return blame(scene.path, fault);
    record->texts[SCENE_PATH] = scene_path(scene.path);
    record->revision = (int64_t)++catalog->revision;
    return true;
}

static bool add(ph_catalog *catalog, const ph_scene *scenes, size_t count, Fault *fault)
{
    if (!count || !scenes)
        return !count || FAIL(fault, "the scenes are NULL");
    SceneRecord *records = NEW(SceneRecord, (int64_t)count);
    size_t taken = 0;
    bool ok = true;
    while (ok && taken < count &&
           (ok = take_scene(catalog, sized_item(scenes, taken), &records[taken], fault))) {
        const SceneRecord *record = &records[taken++];
        ok = scene_record_check(record, fault) || blame(record->texts[SCENE_PATH], fault);
    }
    ok = ok && catalog->store->put(catalog->store, records, count, fault);
    for (size_t i = 0; i < taken; i++)
        free((char *)records[i].texts[SCENE_PATH]);
    free(records);
    return ok;
}

int ph_catalog_add(ph_catalog *catalog, const ph_scene *scenes, size_t count)
{
    Fault fault;
    return leave(catalog, "ph_catalog_add", enter(catalog, &fault) && add(catalog, scenes, count, &fault),
                 &fault);
}

/* All zeros until a record is kept in it. */
typedef struct {
    SceneRecord record;
    char *texts[SCENE_TEXTS];
} KeptRecord;

static bool keep_record(void *visitor, const SceneRecord *record)
{
    KeptRecord *kept = visitor;
    kept->record = *record;
    for (int i = 0; i < SCENE_TEXTS; i++)
        kept->record.texts[i] = kept->texts[i] = string_copy(record->texts[i]);
    return false;
}

static void forget_record(KeptRecord *kept)
{
    for (int i = 0; i < SCENE_TEXTS; i++)
        free(kept->texts[i]);
}

static bool look_up(SceneStore *store, const char *path, KeptRecord *kept, Fault *fault)
{
    return store->scan(store, &(ph_scene_query){.path = path}, keep_record, kept, fault) &&
           (kept->texts[SCENE_PATH] || FAIL(fault, "%s is not in the catalogue %s", path, store->name));
}

/* It starts again if another process has changed the scene meanwhile, so that neither change is lost. */
static bool update(ph_catalog *catalog, const ph_scene *changes, Fault *fault)
{
    SceneRecord given;
    if (!take_scene(catalog, changes, &given, fault))
        return false;
    SceneStore *store = catalog->store;
    const char *path = given.texts[SCENE_PATH];
    bool ok = true;
    for (bool swapped = false; ok && !swapped;) {
        KeptRecord older = {0};
        SceneRecord record = given;
        ok = look_up(store, path, &older, fault);
        scene_record_complete(&record, &older.record);
        ok = ok && (scene_record_check(&record, fault) || blame(path, fault)) &&
             store->swap(store, &record, older.record.revision, &swapped, fault);
        forget_record(&older);
    }
    free((char *)path);
    return ok;
}

int ph_catalog_update(ph_catalog *catalog, const ph_scene *changes)
{
    Fault fault;
    return leave(catalog, "ph_catalog_update", enter(catalog, &fault) && update(catalog, changes, &fault),
                 &fault);
}

static bool remove_all(SceneStore *store, const char *const *paths, size_t count, Fault *fault)
{
    char **stored = NEW(char *, (int64_t)count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        KeptRecord kept = {0};
        stored[i] = paths && paths[i] && *paths[i] ? scene_path(paths[i]) : NULL;
        ok = stored[i] ? look_up(store, stored[i], &kept, fault) : FAIL(fault, "a path to remove is empty");
        forget_record(&kept);
    }
    ok = ok && (!count || store->remove(store, (const char *const *)stored, count, fault));
    for (size_t i = 0; i < count; i++)
        free(stored[i]);
    free(stored);
    return ok;
}

int ph_catalog_remove(ph_catalog *catalog, const char *const *paths, size_t count)
{
    Fault fault;
    bool ok = enter(catalog, &fault) && remove_all(catalog->store, paths, count, &fault);
    return leave(catalog, "ph_catalog_remove", ok, &fault);
}

ph_scenes *ph_catalog_find(ph_catalog *catalog, const ph_scene_query *query)
{
    Fault fault;
    ph_scene_query chosen = {0};
    ph_scenes *found = enter(catalog, &fault) && jobs_read_options(&chosen, sizeof chosen, query, &fault)
                           ? search_scenes(catalog->store, chosen, &fault)
                           : NULL;
    leave(catalog, "ph_catalog_find", found != NULL, &fault);
    return found;
}
