#include "jobs/state/folder.h"

#include "core/memory.h"
#include "jobs/state/logs.h"
#include "jobs/state/note.h"
#include "jobs/state/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

/* A status is a ph_task_status. A task that the latest workflow lacks has no position, and is kept in case it
 * returns. `recipe`, `inputs` and `outputs` are hashes. A job has the number of its attempt. */
static const char *const migrations[] = {
    "CREATE TABLE runs (number INTEGER PRIMARY KEY, start REAL, finish REAL, host TEXT, process INTEGER);"
    "CREATE TABLE tasks (id TEXT PRIMARY KEY, dag TEXT, type TEXT, position INTEGER, status INTEGER,"
    " attempt INTEGER, planned_worker INTEGER, planned_start REAL, planned_finish REAL) WITHOUT ROWID;"
    "CREATE TABLE attempts (number INTEGER PRIMARY KEY, task TEXT, run INTEGER, status INTEGER, message TEXT,"
    " worker INTEGER, host TEXT, cores INTEGER, gpus INTEGER, planned_start REAL, planned_finish REAL,"
    " start REAL, finish REAL, cpu_seconds REAL, peak_memory INTEGER,"
    " recipe INTEGER, inputs INTEGER, outputs INTEGER);"
    "CREATE TABLE jobs (number INTEGER PRIMARY KEY, system INTEGER, ticket TEXT, job TEXT, work REAL,"
    " memory INTEGER, seconds REAL, guessed INTEGER);"
    "CREATE TABLE setbacks (task TEXT PRIMARY KEY, failures INTEGER, outgrown INTEGER, outlasted INTEGER);",
};

/* A write-ahead log is much faster, but needs memory that all its users share. */
static bool is_on_local_disk(const char *folder)
{
    enum { ZFS_MAGIC = 0x2fc12fc1 };
    static const uint32_t local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC,
                                     ZFS_MAGIC};
    struct statfs system;
    if (statfs(folder, &system) != 0)
        return false;
    for (int i = 0; i < COUNT_OF(local); i++)
        if ((uint32_t)system.f_type == local[i])
            return true;
    return false;
}

bool folder_has_database(const char *folder)
{
    char *path = string_format("%s/phorus-run.sqlite", folder);
    bool absent = access(path, F_OK) != 0 && errno == ENOENT;
    free(path);
    return !absent;
}

/* From its first 8 bytes. 0 if it is gone, or too damaged to tell. */
static int64_t version_of(DIR *files, const char *name)
{
    int64_t version = 0;
    int file = openat(dirfd(files), name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    bool whole = read(file, &version, sizeof version) == sizeof version;
    close(file);
    return whole && version <= UINT16_MAX ? version : 0;
}

/* A newer keeper may have written them. They would pass for missing, and finished work would be lost. */
static bool knows_files(const char *folder, const char *part, const char *pattern, int64_t known,
                        Fault *fault)
{
    char *path = string_format("%s/%s", folder, part);
    DIR *files = opendir(path);
    bool ok = true;
    for (const struct dirent *entry; ok && files && (entry = readdir(files));) {
        int64_t version = fnmatch(pattern, entry->d_name, 0) == 0 ? version_of(files, entry->d_name) : 0;
        ok = version <= known ||
             FAIL(fault, "%s/%s " NEWER_FORMAT, path, entry->d_name, (long long)version, (long long)known);
    }
    if (files)
        closedir(files);
    free(path);
    return ok;
}

Database *folder_open_database(const char *folder, bool owner, Fault *fault)
{
    DatabaseFormat format = {.kind = "run state",
                             .application_id = 0x70685253, /* "phRS" */
                             .migrations = migrations,
                             .version = COUNT_OF(migrations),
                             .write_ahead = owner && is_on_local_disk(folder)};
    char *path = string_format("%s/phorus-run.sqlite", folder);
    Database *database = NULL;
    if (!owner && !folder_has_database(folder))
        fault_set(fault, "no run has been recorded in %s", folder);
    else if (knows_files(folder, LOG_FOLDER, RECEIPT_PATTERN, RECEIPT_VERSION, fault) &&
             knows_files(folder, JOB_FOLDER, "*.note", NOTE_VERSION, fault))
        database = database_open(path, &format, owner, fault);
    free(path);
    return database;
}

/* A local disk may be another host's network disk. This fails only while somebody else has the file open. */
void folder_share_database(Database *database)
{
    Fault ignored;
    database_rollback(database);
    database_run(database, "PRAGMA journal_mode = DELETE", NULL, 0);
    database_check(database, &ignored);
}

static int open_lock(const char *folder, int flags)
{
    char *path = string_format("%s/phorus-run.lock", folder);
    int file = open(path, flags | O_CLOEXEC, 0666);
    free(path);
    return file;
}

int folder_lock(const char *folder, Fault *fault)
{
    const double patience = 2; /* the ranks of a killed mpirun last a second longer */
    int file = open_lock(folder, O_RDWR | O_CREAT);
    struct flock lock = {.l_type = F_WRLCK};
    int cause = errno;
    for (double start = clock_seconds(); file >= 0; sleep_seconds(0.01)) {
        if (fcntl(file, F_OFD_SETLK, &lock) == 0)
            return file;
        cause = errno == EACCES ? EAGAIN : errno;
        if (cause != EAGAIN || clock_seconds() - start > patience)
            break;
    }
    if (cause == EAGAIN)
        fault_set(fault, "another run is using %s", folder);
    else
        fault_set(fault, "cannot lock the folder %s: %s", folder, strerror(cause));
    if (file >= 0)
        close(file);
    return -1;
}

bool folder_is_locked(const char *folder)
{
    int file = open_lock(folder, O_RDONLY);
    if (file < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK};
    bool locked = fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(file);
    return locked;
}
