/* What output_prepare tells writer_open. */
#ifndef IO_WRITER_LAYOUT_H
#define IO_WRITER_LAYOUT_H

#include "io/raw.h"

typedef struct {
    RawLayout raw;
    uint64_t inode;
    int64_t table_length;
    int64_t table[]; /* and after it the file's absolute path */
} WriterLayout;

#endif
