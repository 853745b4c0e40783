/* A catalogue on a MongoDB server. This is a module, so that other programs need not load libmongoc. */
#include "core/memory.h"
#include "jobs/catalog/module/documents.h"
#include "jobs/database/database.h"

#include <mongoc/mongoc.h>
#include <pthread.h>

#define DEFAULT_DATABASE "phorus"
#define SCENES "phorus_scenes"
#define FORMATS "phorus_formats"

enum { FORMAT_VERSION = 1, CONNECT_MILLISECONDS = 3000, WRITES_AT_ONCE = 10000 };

typedef struct {
    SceneStore store;
    mongoc_client_t *client;
    mongoc_collection_t *scenes;
} MongoStore;

static mongoc_collection_t *scenes_of(SceneStore *store)
{
    return ((MongoStore *)store)->scenes;
}

static bool succeeded(const SceneStore *store, bool ok, const bson_error_t *error, Fault *fault)
{
    return ok || FAIL(fault, "cannot %s the catalogue %s: %s",
                      error->domain == MONGOC_ERROR_SERVER_SELECTION ? "reach" : "use", store->name,
                      error->message);
}

typedef enum { INSERT, REPLACE, REMOVE } Write;

static bool queue_write(mongoc_bulk_operation_t *bulk, Write write, const SceneRecord *record,
                        bson_error_t *error)
{
    bson_t key = BSON_INITIALIZER, document = BSON_INITIALIZER, upsert = BSON_INITIALIZER;
    document_put_text(&key, "_id", record->texts[SCENE_PATH]);
    BSON_APPEND_BOOL(&upsert, "upsert", true);
    if (write != REMOVE)
        document_from_record(record, &document);
    bool ok = write == INSERT ? mongoc_bulk_operation_insert_with_opts(bulk, &document, NULL, error)
              : write == REPLACE
                  ? mongoc_bulk_operation_replace_one_with_opts(bulk, &key, &document, &upsert, error)
                  : mongoc_bulk_operation_remove_one_with_opts(bulk, &key, NULL, error);
    bson_destroy(&upsert);
    bson_destroy(&document);
    bson_destroy(&key);
    return ok;
}

static bool write_all(SceneStore *store, Write write, const SceneRecord *records, size_t count,
                      bson_error_t *error)
{
    mongoc_bulk_operation_t *bulk = mongoc_collection_create_bulk_operation_with_opts(scenes_of(store), NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = queue_write(bulk, write, &records[i], error);
    ok = ok && mongoc_bulk_operation_execute(bulk, NULL, error);
    mongoc_bulk_operation_destroy(bulk);
    return ok;
}

/* Most scenes are new, and inserting is several times as fast as replacing. */
static bool put(SceneStore *store, const SceneRecord *records, size_t count, Fault *fault)
{
    bson_error_t error = {0};
    bool ok = true;
    for (size_t done = 0; ok && done < count; done += WRITES_AT_ONCE) {
        size_t batch = count - done < WRITES_AT_ONCE ? count - done : WRITES_AT_ONCE;
        ok = write_all(store, INSERT, records + done, batch, &error) ||
             (error.code == MONGOC_ERROR_DUPLICATE_KEY &&
              write_all(store, REPLACE, records + done, batch, &error));
    }
    return succeeded(store, ok, &error, fault);
}

static bool remove_all(SceneStore *store, const char *const *paths, size_t count, Fault *fault)
{
    bson_error_t error = {0};
    SceneRecord *records = NEW(SceneRecord, (int64_t)count);
    for (size_t i = 0; i < count; i++)
        records[i].texts[SCENE_PATH] = paths[i];
    bool ok = write_all(store, REMOVE, records, count, &error);
    free(records);
    return succeeded(store, ok, &error, fault);
}

static int64_t integer_in(const bson_t *document, const char *key)
{
    bson_iter_t field;
    return bson_iter_init_find(&field, document, key) ? bson_iter_as_int64(&field) : 0;
}

static bool swap(SceneStore *store, const SceneRecord *record, int64_t revision, bool *swapped, Fault *fault)
{
    bson_t key = BSON_INITIALIZER, document = BSON_INITIALIZER, reply;
    bson_error_t error;
    document_put_text(&key, "_id", record->texts[SCENE_PATH]);
    if (revision) /* a scene that another tool wrote may have none */
        BSON_APPEND_INT64(&key, "revision", revision);
    document_from_record(record, &document);
    bool ok = mongoc_collection_replace_one(scenes_of(store), &key, &document, NULL, &reply, &error);
    *swapped = integer_in(&reply, "matchedCount") > 0;
    bson_destroy(&reply);
    bson_destroy(&document);
    bson_destroy(&key);
    return succeeded(store, ok, &error, fault);
}

static bool end_cursor(const SceneStore *store, mongoc_cursor_t *cursor, Fault *fault)
{
    bson_error_t error;
    bool ok = !mongoc_cursor_error(cursor, &error);
    mongoc_cursor_destroy(cursor);
    return succeeded(store, ok, &error, fault);
}

static bool scan(SceneStore *store, const ph_scene_query *query, VisitScene *visit, void *visitor,
                 Fault *fault)
{
    bson_t filter = BSON_INITIALIZER, options = BSON_INITIALIZER;
    documents_of_query(query, &filter, &options);
    mongoc_cursor_t *cursor = mongoc_collection_find_with_opts(scenes_of(store), &filter, &options, NULL);
    const bson_t *document = NULL;
    while (mongoc_cursor_next(cursor, &document) && document_visit(document, visit, visitor)) {
    }
    bson_destroy(&filter);
    bson_destroy(&options);
    return end_cursor(store, cursor, fault);
}

static void close_store(SceneStore *store)
{
    mongoc_collection_destroy(scenes_of(store));
    mongoc_client_destroy(((MongoStore *)store)->client);
    free(store->name);
    free(store);
}

/* The version comes last, so that a catalogue that has one is complete. */
static bool make_catalogue(SceneStore *store, mongoc_collection_t *formats, const bson_t *key, Fault *fault)
{
    bson_error_t error;
    bson_t *indexes = document_of_indexes(SCENES);
    bson_t *stamp = BCON_NEW("$setOnInsert", "{", "version", BCON_INT32(FORMAT_VERSION), "}");
    bson_t *upsert = BCON_NEW("upsert", BCON_BOOL(true));
    bool ok = mongoc_collection_write_command_with_opts(scenes_of(store), indexes, NULL, NULL, &error) &&
              mongoc_collection_update_one(formats, key, stamp, upsert, NULL, &error);
    bson_destroy(upsert);
    bson_destroy(stamp);
    bson_destroy(indexes);
    return succeeded(store, ok, &error, fault);
}

static bool check_format(SceneStore *store, mongoc_collection_t *formats, bool create, Fault *fault)
{
    bson_t *key = BCON_NEW("_id", "catalog");
    mongoc_cursor_t *cursor = mongoc_collection_find_with_opts(formats, key, NULL, NULL);
    const bson_t *document = NULL;
    int64_t version = mongoc_cursor_next(cursor, &document) ? integer_in(document, "version") : 0;
    bool ok = end_cursor(store, cursor, fault);
    if (ok && version > FORMAT_VERSION)
        ok = FAIL(fault, "the catalogue %s " NEWER_FORMAT, store->name, (long long)version,
                  (long long)FORMAT_VERSION);
    if (ok && version < 1)
        ok = create
                 ? make_catalogue(store, formats, key, fault)
                 : FAIL(fault, "cannot open the catalogue %s: the server has none by that name", store->name);
    bson_destroy(key);
    return ok;
}

/* libmongoc's own messages quote the address, and an unescaped password could pass for a host's name. */
static mongoc_uri_t *parse_address(const char *address, Fault *fault)
{
    const char *start = strstr(address, "://"), *at = strchr(address, '@');
    bool plain =
        start && (!at || (at > start && at == start + 3 + strcspn(start + 3, "@/?") && !strchr(at + 1, '@')));
    bson_error_t ignored;
    mongoc_uri_t *uri = plain ? mongoc_uri_new_with_error(address, &ignored) : NULL;
    if (!uri) {
        fault_set(fault,
                  "the catalogue's address is not mongodb://[USER:PASSWORD@]HOST[:PORT][/DATABASE][?OPTIONS];"
                  " in a password or an option, write @ : / ? and %% as %%40 %%3A %%2F %%3F and %%25");
    } else if (!mongoc_write_concern_is_acknowledged(mongoc_uri_get_write_concern(uri))) {
        fault_set(fault, "the catalogue's address has w=0, under which a lost write would go unnoticed");
        mongoc_uri_destroy(uri);
        return NULL;
    } else if (!mongoc_uri_get_option_as_int32(uri, MONGOC_URI_CONNECTTIMEOUTMS, 0)) {
        mongoc_uri_set_option_as_int32(uri, MONGOC_URI_CONNECTTIMEOUTMS, CONNECT_MILLISECONDS);
    }
    return uri;
}

static MongoStore *connect_to(const mongoc_uri_t *uri, bool create, Fault *fault)
{
    const char *database = mongoc_uri_get_database(uri);
    database = database && *database ? database : DEFAULT_DATABASE;
    const mongoc_host_list_t *host = mongoc_uri_get_hosts(uri);
    char *name =
        host ? string_format("mongodb://%s/%s", host->host_and_port, database) : string_copy(database);
    MongoStore *opened = NEW(MongoStore, 1);
    *opened = (MongoStore){.store = {name, put, swap, remove_all, scan, close_store},
                           .client = mongoc_client_new_from_uri(uri)};
    bool ok =
        opened->client || FAIL(fault, "cannot use the catalogue %s: libmongoc refuses its options", name);
    if (ok) {
        mongoc_client_set_error_api(opened->client, MONGOC_ERROR_API_VERSION_2);
        opened->scenes = mongoc_client_get_collection(opened->client, database, SCENES);
        mongoc_collection_t *formats = mongoc_client_get_collection(opened->client, database, FORMATS);
        ok = check_format(&opened->store, formats, create, fault);
        mongoc_collection_destroy(formats);
    }
    if (!ok)
        close_store(&opened->store);
    return ok ? opened : NULL;
}

static void start_driver(void)
{
    mongoc_init();
    mongoc_log_set_handler(NULL, NULL); /* its warnings quote the address too */
}

__attribute__((visibility("default"))) OpenMongoStore phorus_open_mongo_store;

SceneStore *phorus_open_mongo_store(const char *version, const char *address, bool create, Fault *fault)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    if (strcmp(version, PH_VERSION) != 0) {
        fault_set(fault, "the MongoDB module is of phorus " PH_VERSION ", but the library of %s", version);
        return NULL;
    }
    pthread_once(&started, start_driver);
    mongoc_uri_t *uri = parse_address(address, fault);
    MongoStore *opened = uri ? connect_to(uri, create, fault) : NULL;
    mongoc_uri_destroy(uri);
    return opened ? &opened->store : NULL;
}
