/* SQLite files that know their kind and version.
 *
 * Statements need no check each. The first failure is kept, and later statements do nothing, until
 * database_commit or database_check reports it:
 *
 *     database_begin(database);
 *     DATABASE_RUN(database, "INSERT INTO runs VALUES (?, ?)", sql_text(name), sql_real(seconds));
 *     return database_commit(database, fault);
 *
 *     Rows *rows = DATABASE_QUERY(database, "SELECT seconds FROM runs WHERE name = ?", sql_text(name));
 *     while (rows_next(rows))
 *         total += rows_real(rows, 0);
 *     return database_check(database, fault);
 *
 * One thread uses a Database at a time, and a forked child leaves it alone. */
#ifndef JOBS_DATABASE_DATABASE_H
#define JOBS_DATABASE_DATABASE_H

#include "core/fault.h"

#include <stddef.h>
#include <stdint.h>

/* Follows the name of what is refused, and takes its version and ours. */
#define NEWER_FORMAT "has format version %lld, but this phorus knows only up to %lld: use a newer phorus"

typedef struct Database Database;
typedef struct Rows Rows;

typedef struct {
    const char *kind;       /* for messages, as in "is not a phorus catalogue" */
    int32_t application_id; /* marks the file */

    /* migrations[n] is the SQL that takes version n to n + 1, so the first makes the tables, and their count
     * is the version. Never change one that has been released. */
    const char *const *migrations;
    int64_t version;

    /* Commits then need no flush: they survive a killed process, but the last may not survive a power cut.
     * All who use such a file at one time must be on one host. */
    bool write_ahead;
} DatabaseFormat;

/* Migrates an older file. Refuses a newer or a foreign one, and leaves it as it was. */
Database *database_open(const char *path, const DatabaseFormat *format, bool create, Fault *fault);

/* Accepts NULL. What was not committed is undone. */
void database_close(Database *database);

/* Takes the write lock, and waits up to a minute for it. */
void database_begin(Database *database);

/* Undoes the whole transaction if any part of it failed. */
bool database_commit(Database *database, Fault *fault);
void database_rollback(Database *database);

/* Reports the first failure since the last report, if there was one. */
bool database_check(Database *database, Fault *fault);

typedef enum { SQL_NULL, SQL_INTEGER, SQL_REAL, SQL_TEXT, SQL_BLOB } SqlType;

typedef struct {
    SqlType type;
    int64_t integer; /* or a blob's size */
    double real;
    const void *bytes;
} SqlValue;

static inline SqlValue sql_null(void)
{
    return (SqlValue){.type = SQL_NULL};
}

static inline SqlValue sql_integer(int64_t value)
{
    return (SqlValue){.type = SQL_INTEGER, .integer = value};
}

/* NaN is stored as NULL, as is a NULL pointer by the next two. */
static inline SqlValue sql_real(double value)
{
    return (SqlValue){.type = SQL_REAL, .real = value};
}

static inline SqlValue sql_text(const char *text)
{
    return (SqlValue){.type = SQL_TEXT, .bytes = text};
}

static inline SqlValue sql_blob(const void *bytes, size_t size)
{
    return (SqlValue){.type = SQL_BLOB, .integer = (int64_t)size, .bytes = bytes};
}

/* One statement, with a value for each `?`. It is compiled once, and the values are copied. Read its rows to
 * their end, or call rows_stop: until then it holds a read lock. */
Rows *database_query(Database *database, const char *sql, const SqlValue *values, size_t count);

/* For a statement without results. Returns how many rows an INSERT, UPDATE or DELETE changed. */
int64_t database_run(Database *database, const char *sql, const SqlValue *values, size_t count);

#define SQL_VALUES(...) (const SqlValue[]){__VA_ARGS__}, sizeof((SqlValue[]){__VA_ARGS__}) / sizeof(SqlValue)
#define DATABASE_QUERY(database, sql, ...) database_query(database, sql, SQL_VALUES(__VA_ARGS__))
#define DATABASE_RUN(database, sql, ...) database_run(database, sql, SQL_VALUES(__VA_ARGS__))

/* The row id that the latest INSERT gave. */
int64_t database_last_id(Database *database);

/* These two accept the NULL that a failed query returns. */
bool rows_next(Rows *rows);
void rows_stop(Rows *rows);

/* Columns count from 0. NULL reads as 0, NaN or NULL. Pointers last until the next row. */
bool rows_is_null(Rows *rows, int column);
int64_t rows_integer(Rows *rows, int column);
double rows_real(Rows *rows, int column);
const char *rows_text(Rows *rows, int column);
const void *rows_blob(Rows *rows, int column, size_t *size);

#endif
