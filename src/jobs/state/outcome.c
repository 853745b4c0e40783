#include "jobs/state/outcome.h"

#include "core/memory.h"
#include "jobs/state/logs.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
    int64_t version;
    Outcome outcome;
} Receipt;

static char *receipt_path(const char *folder, int64_t attempt)
{
    return string_format("%s/" LOG_FOLDER "/.%" PRId64 ".receipt", folder, attempt);
}

static int open_receipt(const char *folder, int64_t attempt, int flags)
{
    char *path = receipt_path(folder, attempt);
    int file = open(path, flags | O_CLOEXEC, 0666);
    free(path);
    return file;
}

void receipt_write(const char *folder, const Outcome *outcome)
{
    Receipt receipt = {RECEIPT_VERSION, *outcome};
    int file = open_receipt(folder, outcome->attempt, O_WRONLY | O_CREAT | O_TRUNC);
    if (file < 0)
        return;
    if (write(file, &receipt, sizeof receipt) != sizeof receipt)
        receipt_remove(folder, outcome->attempt);
    close(file);
}

bool receipt_read(const char *folder, int64_t attempt, Outcome *outcome)
{
    Receipt receipt;
    int file = open_receipt(folder, attempt, O_RDONLY);
    if (file < 0)
        return false;
    bool whole = read(file, &receipt, sizeof receipt) == sizeof receipt &&
                 receipt.version == RECEIPT_VERSION && receipt.outcome.attempt == attempt;
    close(file);
    if (whole)
        *outcome = receipt.outcome;
    return whole;
}

void receipt_remove(const char *folder, int64_t attempt)
{
    char *path = receipt_path(folder, attempt);
    unlink(path);
    free(path);
}

void receipts_remove_all(const char *folder)
{
    char *path = string_format("%s/" LOG_FOLDER, folder);
    DIR *logs = opendir(path);
    free(path);
    if (!logs)
        return;
    for (const struct dirent *entry; (entry = readdir(logs));)
        if (fnmatch(RECEIPT_PATTERN, entry->d_name, 0) == 0)
            unlinkat(dirfd(logs), entry->d_name, 0);
    closedir(logs);
}
