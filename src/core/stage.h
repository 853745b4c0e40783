/* A stage: fused operations over one grid of pixels. The planner writes it and a back end runs it. */
#ifndef CORE_STAGE_H
#define CORE_STAGE_H

#include "core/ops.h"
#include "core/routine.h"
#include "core/summary.h"

enum { NONE = -1 };

/* Instructions come in the order that they run, and name their operands by position.
 *
 * OP_LOAD, OP_STORE, OP_WARP and OP_FFT_CONVOLVE use a buffer. OP_EXTEND uses a buffer or an operand, and
 * the operand of a window is always an OP_EXTEND. */
typedef struct {
    uint8_t op, type;
    uint8_t per_band; /* a constant that has a value for each band */
    int32_t operand[3];
    int32_t buffer;
    int32_t band;               /* of the buffer; NONE for the band being computed */
    int32_t margin_x, margin_y; /* how far around a result's pixel later filters need this value */
    uint32_t parameters;        /* offset in the stage's constants */
} Instruction;

typedef struct {
    Shape grid;
    /* Not 0 in a bank: a stage of FFT convolutions, all of one buffer, and of pixel operations.
     * It starts with a convolution. */
    int64_t fft_margin;
    const Instruction *code;
    int64_t length;
    const char *constants;

    /* Not NULL in a routine's stage, whose constants are its Launch, and whose code is an OP_INPUT for each
     * input and then an OP_OUTPUT for each output. */
    const Routine *routine;
} Stage;

static inline const Launch *stage_launch(const Stage *stage)
{
    return (const Launch *)stage->constants;
}

static inline bool instruction_writes(const Instruction *instruction)
{
    return instruction->op == OP_STORE || instruction->op == OP_OUTPUT;
}

/* Its work must be cut at multiples of this many rows. */
int64_t stage_granule(const Stage *stage);

/* How the instruction's buffer is combined, if it is. */
Combine stage_combines(const Stage *stage, const Instruction *instruction);

static inline const void *stage_parameters(const Stage *stage, const Instruction *instruction)
{
    return stage->constants + instruction->parameters;
}

static inline const Scalar *stage_constant(const Stage *stage, const Instruction *instruction, int64_t band)
{
    return (const Scalar *)stage_parameters(stage, instruction) + (instruction->per_band ? band : 0);
}

static inline int64_t instruction_band(const Instruction *instruction, int64_t band)
{
    return instruction->band == NONE ? band : instruction->band;
}

/* One rank's part of a stage. In a bank the rows start on a tile. */
typedef struct {
    Range rows;
    int64_t culled; /* only the pixels within `footprint` will be read */
    Footprint footprint;
} Work;

/* The rows of an image that a rank holds, band after band, in host or device memory. */
typedef struct {
    char *data;
    Shape shape;
    Range rows;
    int64_t pitch, band_pitch;
} View;

static inline char *view_row(const View *view, int64_t band, int64_t y)
{
    return view->data + band * view->band_pitch + (y - view->rows.begin) * view->pitch;
}

/* From its first to its last, with the padding of rows and bands. */
static inline int64_t view_samples(const View *view)
{
    return view->band_pitch * view->shape.bands / type_size(view->shape.type);
}

/* With the pitch of a stored image. */
View view_packed(char *data, Shape shape, Range rows);
ph_kernel_image view_as_image(const View *view);

/* A routine's inputs and then its outputs. The caller frees the array. */
ph_kernel_image *stage_images(const Stage *stage, const View *buffers);

/* The rows of its buffer that an instruction reads or writes for that work. */
Range stage_rows_used(const Stage *stage, const Instruction *instruction, const Work *work,
                      int64_t buffer_height);

/* Whether any few rows of the stage use only a few rows of the instruction's buffer, so that it can stream.
 */
bool stage_is_local(const Stage *stage, const Instruction *instruction, int64_t buffer_height);

/* For each instruction, the last one that reads it, or itself. The caller frees the array. */
int32_t *stage_last_uses(const Stage *stage);

#endif
