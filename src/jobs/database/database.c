#include "jobs/database/database.h"

#include "core/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>

enum { BUSY_MILLISECONDS = 60000, RETRY_MILLISECONDS = 10 };

struct Rows {
    Database *database;
    sqlite3_stmt *statement;
    char *sql;
    bool in_use;
};

struct Database {
    sqlite3 *connection;
    char *path;
    const char *kind;
    ARRAY(Rows *) compiled;
    bool failed;
    Fault failure;
};

static void refuse_foreign(Database *database)
{
    database->failed = true;
    fault_set(&database->failure, "%s is not a phorus %s", database->path, database->kind);
}

/* Keeps the first failure. */
static bool succeeded(Database *database, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    if (database->failed)
        return false;
    database->failed = true;
    int cause = sqlite3_system_errno(database->connection);
    if (code == SQLITE_NOTADB)
        refuse_foreign(database);
    else
        fault_set(&database->failure, "cannot use the %s %s: %s", database->kind, database->path,
                  cause && (code == SQLITE_CANTOPEN || code == SQLITE_IOERR)
                      ? strerror(cause)
                      : sqlite3_errmsg(database->connection));
    return false;
}

static void run_script(Database *database, const char *sql)
{
    if (!database->failed)
        succeeded(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

bool database_check(Database *database, Fault *fault)
{
    if (!database->failed)
        return true;
    database->failed = false;
    *fault = database->failure;
    return false;
}

void database_begin(Database *database)
{
    database_run(database, "BEGIN IMMEDIATE", NULL, 0);
}

void database_rollback(Database *database)
{
    if (!sqlite3_get_autocommit(database->connection))
        sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
}

bool database_commit(Database *database, Fault *fault)
{
    database_run(database, "COMMIT", NULL, 0);
    database_rollback(database);
    return database_check(database, fault);
}

static Rows *compile(Database *database, const char *sql)
{
    for (int64_t i = 0; i < database->compiled.count; i++) {
        Rows *rows = database->compiled.items[i];
        if (!rows->in_use && strcmp(rows->sql, sql) == 0)
            return rows;
    }
    sqlite3_stmt *statement = NULL;
    if (!succeeded(database, sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL)))
        return NULL;
    Rows *rows = NEW(Rows, 1);
    *rows = (Rows){.database = database, .statement = statement, .sql = string_copy(sql)};
    ARRAY_PUSH(database->compiled, rows);
    return rows;
}

static int bind_value(sqlite3_stmt *statement, int position, SqlValue value)
{
    sqlite3_destructor_type copy = SQLITE_TRANSIENT; // NOLINT(performance-no-int-to-ptr)
    switch (value.type) {
    case SQL_INTEGER:
        return sqlite3_bind_int64(statement, position, value.integer);
    case SQL_REAL:
        return sqlite3_bind_double(statement, position, value.real);
    case SQL_TEXT:
        return sqlite3_bind_text(statement, position, value.bytes, -1, copy);
    case SQL_BLOB:
        return sqlite3_bind_blob64(statement, position, value.bytes, (uint64_t)value.integer, copy);
    default:
        return sqlite3_bind_null(statement, position);
    }
}

Rows *database_query(Database *database, const char *sql, const SqlValue *values, size_t count)
{
    Rows *rows = database->failed ? NULL : compile(database, sql);
    if (!rows)
        return NULL;
    sqlite3_clear_bindings(rows->statement);
    for (size_t i = 0; i < count; i++)
        if (!succeeded(database, bind_value(rows->statement, (int)i + 1, values[i])))
            return NULL;
    rows->in_use = true;
    return rows;
}

int64_t database_run(Database *database, const char *sql, const SqlValue *values, size_t count)
{
    Rows *rows = database_query(database, sql, values, count);
    while (rows_next(rows)) {
    }
    return database->failed ? 0 : sqlite3_changes(database->connection);
}

int64_t database_last_id(Database *database)
{
    return sqlite3_last_insert_rowid(database->connection);
}

bool rows_next(Rows *rows)
{
    if (!rows || !rows->in_use)
        return false;
    int code = sqlite3_step(rows->statement);
    if (code == SQLITE_ROW)
        return true;
    succeeded(rows->database, code);
    rows_stop(rows);
    return false;
}

void rows_stop(Rows *rows)
{
    if (!rows || !rows->in_use)
        return;
    rows->in_use = false;
    succeeded(rows->database, sqlite3_reset(rows->statement));
}

bool rows_is_null(Rows *rows, int column)
{
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL;
}

int64_t rows_integer(Rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

double rows_real(Rows *rows, int column)
{
    return rows_is_null(rows, column) ? NAN : sqlite3_column_double(rows->statement, column);
}

const char *rows_text(Rows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows->statement, column);
}

const void *rows_blob(Rows *rows, int column, size_t *size)
{
    const void *bytes = sqlite3_column_blob(rows->statement, column);
    *size = (size_t)sqlite3_column_bytes(rows->statement, column);
    return bytes;
}

/* 0 for an empty file. One statement reads it all, since another process may be making the tables. */
static int64_t read_version(Database *database, const DatabaseFormat *format)
{
    Rows *rows = database_query(database,
                                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                                "FROM pragma_application_id, pragma_user_version",
                                NULL, 0);
    if (!rows_next(rows))
        return 0;
    int64_t id = rows_integer(rows, 0), version = rows_integer(rows, 1), tables = rows_integer(rows, 2);
    rows_stop(rows);
    if (id == format->application_id ? version < 1 : id || version || tables) {
        refuse_foreign(database);
    } else if (version > format->version) {
        database->failed = true;
        fault_set(&database->failure, "the %s %s " NEWER_FORMAT, format->kind, database->path,
                  (long long)version, (long long)format->version);
    }
    return version;
}

static bool migrate(Database *database, const DatabaseFormat *format, Fault *fault)
{
    database_begin(database);
    for (int64_t step = read_version(database, format); !database->failed && step < format->version; step++)
        run_script(database, format->migrations[step]);
    char *stamp = string_format("PRAGMA application_id = %" PRId32 "; PRAGMA user_version = %" PRId64,
                                format->application_id, format->version);
    run_script(database, stamp);
    free(stamp);
    return database_commit(database, fault);
}

/* SQLite does not wait for the lock that this needs. */
static void start_write_ahead(Database *database)
{
    int code = SQLITE_BUSY;
    for (int waited = 0; code == SQLITE_BUSY && waited < BUSY_MILLISECONDS; waited += RETRY_MILLISECONDS) {
        if (waited)
            sqlite3_sleep(RETRY_MILLISECONDS);
        code = sqlite3_exec(database->connection, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL",
                            NULL, NULL, NULL);
    }
    if (code != SQLITE_READONLY)
        succeeded(database, code);
}

static bool prepare(Database *database, const DatabaseFormat *format, bool create, Fault *fault)
{
    /* Readers too ask to write, so that they can undo what a killed writer left. The "./" keeps a name such
     * as ":memory:" a plain file's. */
    char *name = string_format("%s%s", database->path[0] == '/' ? "" : "./", database->path);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    if (succeeded(database, sqlite3_open_v2(name, &database->connection, flags, NULL)))
        sqlite3_busy_timeout(database->connection, BUSY_MILLISECONDS);
    free(name);
    int64_t version = read_version(database, format);
    if (!database_check(database, fault) || (version < format->version && !migrate(database, format, fault)))
        return false;
    if (format->write_ahead)
        start_write_ahead(database);
    return database_check(database, fault);
}

Database *database_open(const char *path, const DatabaseFormat *format, bool create, Fault *fault)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists ? !S_ISREG(status.st_mode) : !create) {
        fault_set(fault, "cannot open the %s %s: %s", format->kind, path,
                  exists ? "it is not a file" : strerror(errno));
        return NULL;
    }
    Database *database = NEW(Database, 1);
    database->path = string_copy(path);
    database->kind = format->kind;
    if (prepare(database, format, create, fault))
        return database;
    database_close(database);
    return NULL;
}

void database_close(Database *database)
{
    if (!database)
        return;
    for (int64_t i = 0; i < database->compiled.count; i++) {
        sqlite3_finalize(database->compiled.items[i]->statement);
        free(database->compiled.items[i]->sql);
        free(database->compiled.items[i]);
    }
    ARRAY_FREE(database->compiled);
    sqlite3_close(database->connection);
    free(database->path);
    free(database);
}
