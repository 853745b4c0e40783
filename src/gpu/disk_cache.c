#include "gpu/disk_cache.h"

#include "core/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An entry is its source, a zero byte, the machine code, and a checksum of that. */

static char *cache_folder(void)
{
    const char *chosen = getenv("PHORUS_CACHE");
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen && *chosen)
        return string_copy(chosen);
    if (caches && *caches)
        return string_format("%s/phorus", caches);
    return home && *home ? string_format("%s/.cache/phorus", home) : NULL;
}

/* NULL unless the folder is ours alone to write: its contents get run. */
static char *entry_path(uint64_t context, const char *source)
{
    char *folder = cache_folder();
    if (!folder)
        return NULL;
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, 0700);
        *slash = '/';
    }
    mkdir(folder, 0700);
    struct stat status;
    bool private =
        stat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
    char *path = private ? string_format("%s/%016" PRIx64 ".kernel", folder,
                                         hash_bytes(context, source, strlen(source)))
                         : NULL;
    free(folder);
    return path;
}

bool disk_cache_read(uint64_t context, const char *source, Bytes *cubin)
{
    char *path = entry_path(context, source);
    FILE *file = path ? fopen(path, "rbe") : NULL;
    free(path);
    if (!file)
        return false;
    size_t source_size = strlen(source) + 1;
    uint64_t checksum = 0;
    struct stat status;
    bool ok = fstat(fileno(file), &status) == 0 && (size_t)status.st_size > source_size + sizeof checksum &&
              status.st_size < 1 << 30;
    size_t size = ok ? (size_t)status.st_size - sizeof checksum : 0;
    char *entry = NEW(char, (int64_t)size);
    ok = ok && fread(entry, size, 1, file) == 1 && fread(&checksum, sizeof checksum, 1, file) == 1 &&
         memcmp(entry, source, source_size) == 0 &&
         hash_bytes(context, entry + source_size, size - source_size) == checksum;
    if (ok)
        bytes_append(cubin, entry + source_size, size - source_size);
    free(entry);
    fclose(file);
    return ok;
}

void disk_cache_write(uint64_t context, const char *source, const Bytes *cubin)
{
    char *path = entry_path(context, source);
    if (!path)
        return;
    char *draft = string_format("%s.XXXXXX", path);
    int descriptor = mkstemp(draft);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    uint64_t checksum = hash_bytes(context, cubin->data, cubin->size);
    bool ok = file && fwrite(source, strlen(source) + 1, 1, file) == 1 &&
              fwrite(cubin->data, cubin->size, 1, file) == 1 &&
              fwrite(&checksum, sizeof checksum, 1, file) == 1;
    ok = file && fclose(file) == 0 && ok;
    if (descriptor >= 0 && !(ok && rename(draft, path) == 0)) /* by rename, since ranks write at once */
        unlink(draft);
    free(draft);
    free(path);
}
