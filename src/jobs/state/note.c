#include "jobs/state/note.h"

#include "core/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int64_t version;
    Note note;
} StoredNote;

char *job_file(const char *folder, const char *ticket, const char *ending)
{
    return string_format("%s/" JOB_FOLDER "/%s%s", folder, ticket, ending);
}

bool job_is_wanted(const char *folder, const char *ticket)
{
    char *script = job_file(folder, ticket, ".sh");
    bool wanted = access(script, F_OK) == 0;
    free(script);
    return wanted;
}

bool note_write(const char *folder, const char *ticket, const Note *note, Fault *fault)
{
    char *draft = job_file(folder, ticket, ".draft");
    char *path = job_file(folder, ticket, ".note");
    bool ok = write_file(draft, &(StoredNote){NOTE_VERSION, *note}, sizeof(StoredNote), fault) &&
              (rename(draft, path) == 0 || FAIL(fault, "cannot write %s: %s", path, strerror(errno)));
    free(draft);
    free(path);
    return ok;
}

bool note_read(const char *folder, const char *ticket, Note *note)
{
    char *path = job_file(folder, ticket, ".note");
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return false;
    StoredNote stored;
    bool whole = fread(&stored, sizeof stored, 1, file) == 1 && stored.version == NOTE_VERSION &&
                 stored.note.outcome.status >= PH_TASK_RUNNING &&
                 stored.note.outcome.status <= PH_TASK_INTERRUPTED;
    fclose(file);
    if (!whole)
        return false;
    *note = stored.note;
    note->host[sizeof note->host - 1] = note->processor[sizeof note->processor - 1] = '\0';
    note->outcome.message[sizeof note->outcome.message - 1] = '\0';
    return true;
}
