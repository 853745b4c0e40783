/* Writing rows straight into an uncompressed file that output_prepare has made. Any rank that sees the file
 * may write, and several threads may share a writer. */
#ifndef IO_WRITER_H
#define IO_WRITER_H

#include "core/stage.h"

typedef struct Writer Writer;

/* `layout` is from output_prepare: plain bytes, aligned to 8, which must outlast the writer. Fails if this
 * process does not see that very file. */
Writer *writer_open(const void *layout, Fault *fault);

/* All bands of `rows`. */
bool writer_write(Writer *writer, const View *view, Range rows, Fault *fault);

/* Frees the writer in any case. */
bool writer_close(Writer *writer, Fault *fault);

#endif
