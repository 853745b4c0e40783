/* A turn reads a little of many rows of its source. If that has spilled, the system would map far more than
 * is touched, so the rectangle that a piece of work needs is copied out instead. */
#ifndef CPU_EXCERPT_H
#define CPU_EXCERPT_H

#include "core/stage.h"

/* Pieces of about this side read little more than they need. */
enum { EXCERPT_SIDE = 512 };

typedef struct {
    View *buffers; /* to use in place of the stage's, for that piece */
    ARRAY(void *) blocks;
} Excerpts;

bool stage_wants_excerpts(const Stage *stage, const View *buffers);

/* Where a copy would be large or cannot be made, the buffer stands as it was. */
Excerpts excerpts_take(const Stage *stage, const View *buffers, int64_t band, Area piece);
void excerpts_free(Excerpts *excerpts);

#endif
