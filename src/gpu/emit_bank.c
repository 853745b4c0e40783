/* A bank's kernel loops over a table of filters. The pixel operations between one filter and the next are
 * a segment, and segments with the same text are compiled once. See device/bank.cuh. */
#include "gpu/emit.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Emitter *emitter;
    const Stage *stage;
    int32_t *last_use;
    int32_t *slot_of;       /* by instruction */
    ARRAY(int32_t) holders; /* by slot: the instruction whose value is there */
    int64_t entry_bytes;
    ARRAY(Bytes) segments;
} BankEmitter;

bool exchange_fits(int64_t shared_limit)
{
    return FFT_TWIDDLE_BYTES + FFT_EXCHANGE_BYTES + 64 <= shared_limit;
}

static Kernel fft_kernel(Kernel kernel, int64_t shared_limit)
{
    bool fits = exchange_fits(shared_limit);
    kernel.threads = FFT_THREADS;
    kernel.shared_bytes = FFT_TWIDDLE_BYTES + (fits ? FFT_EXCHANGE_BYTES : 0);
    bytes_print(&kernel.source, "#define SHARED_EXCHANGE %d\n", fits);
    return kernel;
}

Kernel emit_spectra(int64_t shared_limit)
{
    Kernel kernel = fft_kernel((Kernel){0}, shared_limit);
    bytes_print(&kernel.source,
                "#define LARGEST_VALUE %af\n#define DWARFED_BELOW %af\n#define DWARFED_ONE_IN %d\n#include "
                "\"spectra.cuh\"\n",
                FFT_LARGEST_VALUE, FFT_DWARFED_BELOW, FFT_DWARFED_ONE_IN);
    return kernel;
}

/* A program that keeps many values alive would otherwise have a segment for each, and take long to compile.
 */
enum { FIXED_SLOTS = 5 };

static void print_slot(BankEmitter *bank, int32_t value)
{
    const char *type = type_name(bank->stage->code[value].type);
    int32_t slot = bank->slot_of[value];
    if (slot < FIXED_SLOTS)
        bytes_print(bank->emitter->text, "slot<%s, true>(batch, %d, chunk, i)", type, slot);
    else
        bytes_print(bank->emitter->text, "slot<%s, false>(batch, ARGUMENT(int, %zu), chunk, i)", type,
                    emit_argument(bank->emitter, &slot, sizeof slot));
}

/* Fetched before any arithmetic, so that the reads overlap. */
static void fetch_earlier_values(BankEmitter *bank, Range segment)
{
    Emitter *emitter = bank->emitter;
    for (int pass = 0; pass < 2; pass++)
        for (int64_t i = segment.begin; i < segment.end; i++)
            for (int k = 0; k < 3 && bank->stage->code[i].operand[k] != NONE; k++) {
                int32_t operand = bank->stage->code[i].operand[k];
                if (pass == 0)
                    emitter->names[operand] = NONE;
                if (pass == 0 || operand >= segment.begin || emitter->names[operand] != NONE)
                    continue;
                if (bank->stage->code[operand].op == OP_LOAD) {
                    emit_simple(emitter, operand);
                    continue;
                }
                bytes_print(emitter->text, "EACH v%d[i] = ", emit_declare(emitter, operand));
                print_slot(bank, operand);
                bytes_print(emitter->text, ";\n");
            }
}

/* The lowest free slot is taken, so a regular loop of filters gives the same few segments again and again. */
static void save_later_values(BankEmitter *bank, Range segment)
{
    for (int32_t i = (int32_t)segment.begin; i < segment.end; i++) {
        const Instruction *instruction = &bank->stage->code[i];
        if (bank->last_use[i] < segment.end || instruction->op == OP_LOAD)
            continue;
        int32_t slot = 0;
        while (slot < bank->holders.count && bank->last_use[bank->holders.items[slot]] >= segment.end)
            slot++;
        if (slot == bank->holders.count)
            ARRAY_PUSH(bank->holders, i);
        bank->holders.items[slot] = i;
        bank->slot_of[i] = slot;
        bank->entry_bytes = max64(bank->entry_bytes, type_size(instruction->type));
        bytes_print(bank->emitter->text, "EACH ");
        print_slot(bank, i);
        bytes_print(bank->emitter->text, " = v%d[i];\n", bank->emitter->names[i]);
    }
}

/* The segment starts with its filter. Returns its number. */
static int emit_segment(BankEmitter *bank, Range segment)
{
    Emitter *emitter = bank->emitter;
    Bytes text = {0};
    emitter->text = &text;
    emitter->names_used = 0;
    fetch_earlier_values(bank, segment);
    bytes_print(&text, "EACH v%d[i] = z[half * N + i].x;\n", emit_declare(emitter, segment.begin));
    for (int64_t i = segment.begin + 1; i < segment.end; i++)
        emit_simple(emitter, i);
    save_later_values(bank, segment);
    emitter->text = NULL;
    for (int number = 0; number < bank->segments.count; number++)
        if (strcmp(bank->segments.items[number].data, text.data) == 0) {
            bytes_free(&text);
            return number;
        }
    ARRAY_PUSH(bank->segments, text);
    return (int)bank->segments.count - 1;
}

static void emit_source(BankEmitter *bank)
{
    Kernel *kernel = bank->emitter->kernel;
    int64_t limit = bank->emitter->task->shared_limit;
    int64_t step = fft_step(bank->stage->fft_margin);
    int64_t slot_bytes = 2 * divide_up(step, 4) * 4 * round_up(step, 32) * bank->entry_bytes;
    *kernel = fft_kernel(*kernel, limit);
    int64_t shared_slots = exchange_fits(limit) ? min64((limit - kernel->shared_bytes) / slot_bytes,
                                                        min64(bank->holders.count, FIXED_SLOTS))
                                                : 0;
    kernel->shared_bytes += shared_slots * slot_bytes;
    kernel->slot_bytes_per_block = bank->holders.count * slot_bytes;
    bytes_print(&kernel->source,
                "#define STEP %" PRId64 "\n#define SLOTS %" PRId64 "\n#define SHARED_SLOTS %" PRId64
                "\n#define SLOT_ENTRY_BYTES %" PRId64 "\n#include \"bank.cuh\"\n"
                "INLINE void run_segment(int segment, float2 (&z)[32], const char *arguments, "
                "const Frame &frame, const Batch &batch, int2 corner)\n{\nswitch (segment) {\n",
                step, bank->holders.count, shared_slots, bank->entry_bytes);
    for (int number = 0; number < bank->segments.count; number++) {
        bytes_print(
            &kernel->source,
            "case %d: EACH_CHUNK {\n"
            "int x[N], y[N]; bool live[N]; locate(frame, corner, tile, half, x, y, live);\n%s} break;\n",
            number, bank->segments.items[number].data);
        bytes_free(&bank->segments.items[number]);
    }
    bytes_print(&kernel->source, "}\n}\n");
}

void emit_bank(Emitter *emitter)
{
    const Stage *stage = emitter->task->stage;
    Kernel *kernel = emitter->kernel;
    BankEmitter bank = {.emitter = emitter,
                        .stage = stage,
                        .last_use = stage_last_uses(stage),
                        .slot_of = NEW(int32_t, stage->length),
                        .entry_bytes = 4};
    for (int64_t i = 0; i < stage->length; i++)
        kernel->filters += stage->code[i].op == OP_FFT_CONVOLVE;
    const Border *border = stage_parameters(stage, stage->code); /* a bank starts with a filter */
    Bank header = {plane_of(emitter->task, stage->code), (int)border->mode, border->value.f32,
                   (int)stage->fft_margin, (int)kernel->filters};
    emit_argument(emitter, &header, sizeof header);
    size_t table = emit_argument(emitter, NULL, (size_t)kernel->filters * sizeof(BankFilter));
    for (Range segment = {0, 1}; segment.begin < stage->length;
         segment = (Range){segment.end, segment.end + 1}) {
        while (segment.end < stage->length && stage->code[segment.end].op != OP_FFT_CONVOLVE)
            segment.end++;
        const Filter *filter = stage_parameters(stage, &stage->code[segment.begin]);
        size_t taps = bytes_append(&kernel->arguments, filter_taps(filter),
                                   (size_t)filter->width * (size_t)filter->height * 4);
        emitter->argument_base = bytes_append(&kernel->arguments, NULL, 0);
        BankFilter entry = {filter->width,
                            filter->height,
                            filter->left,
                            filter->top,
                            filter->symmetric,
                            filter->nonnegative,
                            emit_segment(&bank, segment),
                            (unsigned)taps,
                            (unsigned)emitter->argument_base,
                            (uint64_t)kernel->kernel_spectra_bytes};
        kernel->kernel_spectra_bytes += (int64_t)FFT_SIZE * FFT_SIZE * (filter->symmetric ? 4 : 8);
        memcpy(kernel->arguments.data + table, &entry, sizeof entry);
        table += sizeof entry;
    }
    emit_source(&bank);
    ARRAY_FREE(bank.segments);
    ARRAY_FREE(bank.holders);
    free(bank.slot_of);
    free(bank.last_use);
}
