#include "io/output.h"

#include "io/encode.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct Output {
    char *folder, *name; /* of the destination */
    char *staging;
    char **files; /* in `staging`: the raster, and any header or other companion */
};

static bool check_place(const char *path, Fault *fault)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(fault, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
    const char *folder = CPLGetDirname(path);
    if (access(folder, W_OK | X_OK) != 0)
        return FAIL(fault, "its folder, %s: %s", folder, strerror(errno));
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return FAIL(fault, "%s", strerror(errno));
    return true;
}

static GDALDriverH checked_driver(const Destination *destination, Shape shape, Fault *fault)
{
    GDALDriverH driver =
        check_place(destination->path, fault) ? encode_driver(destination, shape, fault) : NULL;
    if (!driver)
        fault_set(fault, "cannot write %s: %s", destination->path, fault->message);
    return driver;
}

bool output_check(const Destination *destination, Shape shape, Fault *fault)
{
    gdal_enter();
    bool ok = checked_driver(destination, shape, fault) != NULL;
    gdal_leave();
    return ok;
}

static bool write_staged(Output *output, const Destination *destination, const Picture *picture, Fault *fault)
{
    GDALDriverH driver = checked_driver(destination, picture->pixels.shape, fault);
    if (!driver)
        return false;
    char *staging = string_format("%s/.phorus-XXXXXX", output->folder);
    if (!mkdtemp(staging)) {
        free(staging);
        return FAIL(fault, "cannot write %s: %s", destination->path, strerror(errno));
    }
    output->staging = staging;
    char *path = string_format("%s/%s", staging, output->name);
    bool ok = encode(driver, path, destination->creation_options, picture) ||
              FAIL(fault, "cannot write %s: %s", destination->path, gdal_reason());
    free(path);
    char **entries = VSIReadDir(staging);
    for (char **entry = entries; entry && *entry; entry++)
        if (strcmp(*entry, ".") != 0 && strcmp(*entry, "..") != 0 && strcmp(*entry, output->name) != 0)
            output->files = CSLAddString(output->files, *entry);
    output->files = CSLAddString(output->files, output->name); /* last, so that it appears with its header */
    CSLDestroy(entries);
    return ok;
}

Output *output_write(const Destination *destination, const Picture *picture, Fault *fault)
{
    Output *output = NEW(Output, 1);
    gdal_enter();
    output->folder = string_copy(CPLGetDirname(destination->path));
    output->name = string_copy(CPLGetFilename(destination->path));
    bool ok = write_staged(output, destination, picture, fault);
    gdal_leave();
    if (ok)
        return output;
    output_free(output);
    return NULL;
}

bool output_replaces(const Output *output, const Raster *raster)
{
    bool replaces = false;
    for (char **file = output->files; *file; file++) {
        char *path = string_format("%s/%s", output->folder, *file);
        struct stat status;
        if (stat(path, &status) == 0)
            for (const FileId *id = raster->files.items; id < raster->files.items + raster->files.count; id++)
                replaces = replaces || (id->device == status.st_dev && id->inode == status.st_ino);
        free(path);
    }
    return replaces;
}

/* GDAL would apply an earlier output's statistics, overviews or mask to the new one. */
static void remove_stale_companions(const Output *output)
{
    static const char *const endings[] = {".aux.xml", ".ovr", ".msk"};
    for (int i = 0; i < COUNT_OF(endings); i++) {
        char *path = string_format("%s/%s%s", output->folder, output->name, endings[i]);
        if (CSLFindStringCaseSensitive(output->files, CPLGetFilename(path)) < 0)
            unlink(path);
        free(path);
    }
}

bool output_publish(Output *output, Fault *fault)
{
    bool ok = true;
    for (char **file = output->files; ok && *file; file++) {
        char *from = string_format("%s/%s", output->staging, *file);
        char *to = string_format("%s/%s", output->folder, *file);
        ok = rename(from, to) == 0 || FAIL(fault, "cannot write %s: %s", to, strerror(errno));
        free(from);
        free(to);
    }
    if (ok)
        remove_stale_companions(output);
    return ok;
}

void output_free(Output *output)
{
    if (!output)
        return;
    if (output->staging)
        VSIRmdirRecursive(output->staging);
    CSLDestroy(output->files);
    free(output->staging);
    free(output->folder);
    free(output->name);
    free(output);
}
