/* Turning a stage into CUDA source and a block of arguments. The source holds only the stage's structure:
 * sizes, numbers and taps are arguments, so that changing them needs no compiler. */
#ifndef GPU_EMIT_H
#define GPU_EMIT_H

#include "core/backend.h"
#include "core/bytes.h"
#include "gpu/device/arguments.h"

typedef struct {
    const Stage *stage;
    const Work *work;
    const View *buffers;
    int64_t band;
    uint64_t summary;     /* its address on the device */
    int64_t shared_limit; /* the bytes of shared memory that a block may have */
    int64_t multiprocessors;
} Task;

typedef struct {
    Bytes source, arguments;
    int64_t blocks, threads, shared_bytes;
    bool arguments_by_value; /* else the kernel takes their address on the device */

    char entry[ROUTINE_NAME_CAPACITY + 8]; /* a routine's is named after it, for profilers */

    /* For banks. */
    int64_t filters, kernel_spectra_bytes, slot_bytes_per_block;
} Kernel;

/* The most that every supported GPU takes as kernel parameters, where reading is free. */
enum { PARAMETER_BYTES = 4096 };

/* The stages that it takes. */
extern const StageLimits emit_limits;

Kernel emit_stage(const Task *task);
void kernel_free(Kernel *kernel);

/* The program with a bank's forward transforms, and the shared memory that they need. */
Kernel emit_spectra(int64_t shared_limit);
bool exchange_fits(int64_t shared_limit);

enum { FFT_TWIDDLE_BYTES = FFT_SIZE * 8, FFT_EXCHANGE_BYTES = FFT_SIZE * EXCHANGE_PITCH * 8 };

/* The rest is for the emitters themselves. Generated code computes each value as an array over the N
 * pixels that a thread has in hand, at x[i] and y[i]; live[i] says whether a pixel is a result. */

typedef struct {
    const Task *task;
    Kernel *kernel;
    Bytes *text;
    size_t argument_base; /* what the code's offsets count from */
    int32_t *names;       /* by instruction: value v<name> of the current block, or NONE */
    int32_t names_used;
    int run; /* the pixels come in aligned runs of this many, side by side */
} Emitter;

size_t emit_argument(Emitter *emitter, const void *data, size_t size);
size_t emit_plane(Emitter *emitter, const Instruction *instruction);
Plane plane_of(const Task *task, const Instruction *instruction);

/* The run in which the instruction can read or write its plane: 1 unless that is aligned. */
int run_for_plane(const Emitter *emitter, const Instruction *instruction);

/* Declares an instruction's array, and returns its name. */
int32_t emit_declare(Emitter *emitter, int64_t index);

/* A pixel operation, constant, generator, load, store or summary, whose operands have names. */
void emit_simple(Emitter *emitter, int64_t index);

/* Wraps the body of a stage that is not a bank in its kernel, with the start and the end of any summary. */
void emit_kernel(const Emitter *emitter, const char *header, const Bytes *body);

void emit_tiled(Emitter *emitter);
void emit_bank(Emitter *emitter);

#endif
