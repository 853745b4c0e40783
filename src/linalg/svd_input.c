#include "linalg/svd_input.h"

#include "comm/comm.h"
#include "core/pages.h"
#include "linalg/crew.h"
#include "linalg/nonfinite.h"

#include <math.h>
#include <string.h>

/* Not finite if any value is not. As integers the loop vectorises. */
static double largest_of(const double *values, int64_t count)
{
    int64_t largest = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        largest = max64(largest, bits & INT64_MAX);
    }
    double value = 0;
    memcpy(&value, &largest, sizeof value);
    return value;
}

/* Sums of products must neither overflow nor underflow. A power of two changes no digit. */
static void bring_near_one(SvdInput *input, double largest)
{
    enum { NEAR = 40 };
    double *all = NEW(double, comm_size());
    comm_gather_to_all(&largest, all, sizeof largest);
    largest = largest_of(all, comm_size());
    free(all);
    int exponent = largest > 0 ? ilogb(largest) : 0;
    if (abs(exponent) < NEAR)
        return;
    const Sheet *sheet = &input->sheet;
    double half = ldexp(1, -exponent / 2); /* the whole factor may not be a number */
    double rest = ldexp(1, exponent / 2 - exponent);
    for (int64_t i = sheet_rows(sheet, comm_rank(), 0).count * sheet->pitch - 1; i >= 0; i--)
        sheet->data[i] = sheet->data[i] * half * rest;
    input->exponent += exponent;
}

/* An f32 row is read into the second half of its place, and widened from there. */
static bool read_rows(const CollectiveCall *call, Range rows, double *to, double *largest, Fault *fault)
{
    Shape shape = call->inputs->shape;
    bool narrow = shape.type == PH_F32;
    int64_t pitch = shape.width * (int64_t)sizeof *to;
    View view = {(char *)to + (narrow ? pitch / 2 : 0), shape, rows, pitch, pitch * range_length(rows)};
    if (!range_empty(rows) && !call->read(call, 0, &view, false, fault))
        return false;
    for (int64_t y = rows.begin; y < rows.end; y++, to += shape.width) {
        for (int64_t x = 0; narrow && x < shape.width; x++) {
            float value = 0;
            memcpy(&value, view_row(&view, 0, y) + x * (int64_t)sizeof value, sizeof value);
            to[x] = value;
        }
        double in_row = largest_of(to, shape.width);
        for (int64_t x = 0; !isfinite(in_row) && x < shape.width; x++)
            if (!isfinite(to[x]))
                return refuse_nonfinite("the matrix", y, x, isnan(to[x]), fault);
        *largest = fmax(*largest, in_row);
    }
    return true;
}

static Range batch_of(int64_t height, int64_t rank, int64_t done, int64_t batch)
{
    Range share = collective_share(height, rank, comm_size());
    return (Range){share.begin + done, min64(share.begin + done + batch, share.end)};
}

/* Each rank reads its strip a batch at a time, and deals it out. One that has failed still takes its turns.
 */
bool svd_input_read(SvdInput *input, const CollectiveCall *call, const Parcels *parcels, Fault *fault)
{
    enum { BATCHES = 16, SMALL = 64 << 10 };
    Shape shape = call->inputs->shape;
    int64_t tallest = divide_up(shape.height, comm_size());
    int64_t batch = min64(max64(divide_up(tallest, BATCHES), SMALL / shape.width), tallest);
    *input = (SvdInput){.transposed = shape.width > shape.height};
    double *rows = numbers_new(batch * shape.width, fault);
    bool ok = rows && sheet_new(&input->sheet, (Range){0, max64(shape.width, shape.height)},
                                (Range){0, min64(shape.width, shape.height)}, comm_size(), fault);
    bool begun = comm_agree(ok, fault) && ok;
    double largest = 0;
    for (int64_t done = 0; begun && done < tallest; done += batch) {
        ok = ok && read_rows(call, batch_of(shape.height, comm_rank(), done, batch), rows, &largest, fault);
        Spread read = spread_new(rows, shape.width);
        for (int64_t rank = 0; rank < comm_size(); rank++)
            read.patches[rank] =
                (Patch){series_of(batch_of(shape.height, rank, done, batch)), {0, 1, shape.width}};
        spread_move(input->transposed ? spread_transposed(read) : read, sheet_spread(&input->sheet, 0, 0),
                    comm_size(), parcels);
    }
    pages_release(rows);
    pages_trim();
    if (!begun || !comm_agree(ok, fault))
        return false;
    bring_near_one(input, largest);
    return true;
}

/* The second round takes away what rounding left of the mean in the first. */
void svd_input_centre(SvdInput *input, double *means, const Parcels *parcels)
{
    const Sheet *sheet = &input->sheet;
    Series rows = sheet_rows(sheet, comm_rank(), 0);
    int64_t features = input->transposed ? sheet->rows.end : sheet->columns.end;
    int64_t samples = input->transposed ? sheet->columns.end : sheet->rows.end;
    double *sums = parcels->sent;
    Series places = input->transposed ? rows : (Series){0}; /* of the sums of each row's first entry */
    int64_t across = !input->transposed;
    for (int round = 0; round < 2; round++) {
        memset(sums, 0, (size_t)features * sizeof *sums);
        for (int64_t y = 0; y < rows.count; y++)
            for (int64_t x = 0; x < sheet->columns.end; x++)
                sums[places.first + y * places.step + x * across] += sheet->data[y * sheet->pitch + x];
        crew_sum(comm_size(), sums, features, parcels->received);
        for (int64_t i = 0; i < features; i++) {
            sums[i] /= (double)samples;
            means[i] += ldexp(sums[i], input->exponent);
        }
        for (int64_t y = 0; y < rows.count; y++)
            for (int64_t x = 0; x < sheet->columns.end; x++)
                sheet->data[y * sheet->pitch + x] -= sums[places.first + y * places.step + x * across];
    }
    bring_near_one(input, largest_of(sheet->data, rows.count * sheet->pitch));
}
