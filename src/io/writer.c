#include "io/writer.h"

#include "io/writer_layout.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct Writer {
    RawFile file;
    const char *path;
};

/* Names the destination, not the hidden folder beside it. */
static bool refuse(const char *path, int error, Fault *fault)
{
    const char *name = strrchr(path, '/');
    const char *hidden = memrchr(path, '/', (size_t)(name - path));
    return FAIL(fault, "cannot write %.*s%s: %s", (int)(hidden - path), path, name, strerror(error));
}

Writer *writer_open(const void *layout, Fault *fault)
{
    const WriterLayout *given = layout;
    const char *path = (const char *)(given->table + given->table_length);
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    struct stat status;
    int error = descriptor < 0 || fstat(descriptor, &status) != 0 ? errno
                : status.st_ino != given->inode                   ? ESTALE
                                                                  : 0;
    if (error) {
        if (descriptor >= 0)
            close(descriptor);
        refuse(path, error, fault);
        return NULL;
    }
    Writer *writer = NEW(Writer, 1);
    *writer = (Writer){{.layout = &given->raw, .table = given->table, .descriptor = descriptor}, path};
    return writer;
}

bool writer_write(Writer *writer, const View *view, Range rows, Fault *fault)
{
    int error = raw_write(&writer->file, view, rows);
    return !error || refuse(writer->path, error, fault);
}

bool writer_close(Writer *writer, Fault *fault)
{
    /* On a network, a full disk may show only now. */
    bool ok = close(writer->file.descriptor) == 0 || refuse(writer->path, errno, fault);
    free(writer);
    return ok;
}
