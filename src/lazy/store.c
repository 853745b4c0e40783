#include "lazy/store.h"

#include "comm/comm.h"
#include "core/outline.h"
#include "core/pages.h"
#include "core/spill.h"
#include "lazy/move.h"
#include "lazy/runtime.h"

typedef struct {
    Range rows;
    View copy[2]; /* by Side; `rows` there is the room allocated */
} Buffer;

static ARRAY(Buffer) buffers;
static int64_t bytes_on_device;

Side store_compute_side(void)
{
    return runtime.backend->allocate ? SIDE_DEVICE : SIDE_HOST;
}

bool store_has_copy(int64_t id, Side side)
{
    return id < buffers.count && buffers.items[id].copy[side].data;
}

bool store_only_on_device(int64_t id)
{
    return store_has_copy(id, SIDE_DEVICE) && !store_has_copy(id, SIDE_HOST);
}

int64_t store_device_room(void)
{
    return max64(runtime.device_budget / 4 * 3 - bytes_on_device, 0);
}

int64_t store_bytes_for_device(BufferName name, Range rows_to_write)
{
    const Buffer *buffer =
        name.id != NONE && name.id < buffers.count ? &buffers.items[name.id] : &(Buffer){0};
    Range rows = range_hull(buffer->rows, rows_to_write);
    bool there = buffer->copy[SIDE_DEVICE].data && range_covers(buffer->copy[SIDE_DEVICE].rows, rows);
    return there ? 0 : shape_bytes_in_rows(name.shape, range_length(rows));
}

void store_free(View *copy, Side side)
{
    if (side == SIDE_HOST) {
        pages_release(copy->data);
    } else if (copy->data) {
        runtime.backend->release(copy->data);
        bytes_on_device -= copy->band_pitch * copy->shape.bands;
    }
    copy->data = NULL;
}

bool store_allocate(Shape shape, Range rows, Side side, View *view, Fault *fault)
{
    if (comm_size() > 1)
        rows = range_meet(range_grow(rows, HALO_ROOM), (Range){0, shape.height});
    *view = view_packed(NULL, shape, rows);
    if (side == SIDE_HOST && shape.bands > 1) /* or all of a pixel's bands might compete for one cache set */
        view->band_pitch = spread_pitch(view->band_pitch);
    size_t bytes = (size_t)(view->band_pitch * shape.bands);
    view->data =
        side == SIDE_HOST ? pages_allocate_image(bytes, fault) : runtime.backend->allocate(bytes, fault);
    bytes_on_device += side == SIDE_DEVICE && view->data ? (int64_t)bytes : 0;
    return view->data != NULL;
}

static bool copy_rows(const View *to, Side to_side, const View *from, Side from_side, Range rows,
                      Fault *fault)
{
    enum { WORTH_PINNING = 16 << 20 };
    int64_t bytes = range_length(rows) * to->pitch;
    bool worth_lanes = to_side == from_side ? to_side == SIDE_HOST : bytes * to->shape.bands >= WORTH_PINNING;
    if (worth_lanes) {
        Port host = from_side == SIDE_HOST ? port_of_view(from, false) : port_of_view(to, true);
        return move_rows(&host, NULL, host.writes ? from : to, to_side != from_side, rows, fault);
    }
    if (to_side == SIDE_DEVICE && from_side == SIDE_HOST)
        runtime.effort.bytes_to_device += bytes * to->shape.bands;
    bool ok = true;
    for (int64_t band = 0; ok && band < to->shape.bands; band++)
        ok = runtime.backend->copy(view_row(to, band, rows.begin), view_row(from, band, rows.begin),
                                   (size_t)bytes, fault);
    return ok;
}

static Buffer *buffer_named(BufferName name)
{
    while (buffers.count <= name.id)
        ARRAY_PUSH(buffers, (Buffer){0});
    return &buffers.items[name.id];
}

void store_pack_footprint(BufferName name, const Work *work)
{
    int64_t pixels = outline_least_pitch(&work->footprint, (Area){{0, name.shape.width}, work->rows});
    View view = view_packed(NULL, name.shape, work->rows);
    int64_t pitch = spread_pitch(pixels * type_size(name.shape.type));
    int64_t band_pitch = spread_pitch(pitch * range_length(work->rows) + view.pitch);
    if (4 * band_pitch > 3 * view.band_pitch)
        return;
    Fault reported_by_view;
    char *data = pages_allocate_image((size_t)(band_pitch * name.shape.bands), &reported_by_view);
    if (data && spill_holds(data)) /* which moves whole rows */
        pages_release(data);
    else
        buffer_named(name)->copy[SIDE_HOST] = (View){data, name.shape, work->rows, pitch, band_pitch};
}

bool store_view(BufferName name, Side side, Range rows_to_write, View *view, Fault *fault)
{
    Buffer *buffer = buffer_named(name);
    Side other = side == SIDE_HOST ? SIDE_DEVICE : SIDE_HOST;
    View *copy = &buffer->copy[side];
    Range rows = range_hull(buffer->rows, rows_to_write);
    if (range_empty(rows)) { /* a warp that sees only its constant border */
        *view = (View){.shape = name.shape};
        return true;
    }
    if (!copy->data || !range_covers(copy->rows, rows)) {
        View fresh;
        Side from = copy->data ? side : other;
        if (!store_allocate(name.shape, rows, side, &fresh, fault))
            return false;
        if (!range_empty(buffer->rows) &&
            !copy_rows(&fresh, side, &buffer->copy[from], from, buffer->rows, fault)) {
            store_free(&fresh, side);
            return false;
        }
        store_free(copy, side);
        *copy = fresh;
    }
    if (!range_empty(rows_to_write))
        store_free(&buffer->copy[other], other);
    buffer->rows = rows;
    *view = *copy;
    return true;
}

bool store_make_room(int64_t bytes, const BufferName *needed, int64_t count, Fault *fault)
{
    for (int64_t id = 0; id < buffers.count && store_device_room() < bytes; id++) {
        View view = buffers.items[id].copy[SIDE_DEVICE];
        bool stays = !view.data;
        for (int64_t i = 0; i < count && !stays; i++)
            stays = needed[i].id == id;
        if (stays)
            continue;
        if (!store_view((BufferName){id, view.shape}, SIDE_HOST, (Range){0, 0}, &view, fault))
            return false;
        store_drop_device_copy(id);
    }
    return true;
}

void store_drop_device_copy(int64_t id)
{
    if (id < buffers.count)
        store_free(&buffers.items[id].copy[SIDE_DEVICE], SIDE_DEVICE);
}

void store_release(int64_t id)
{
    if (id >= buffers.count)
        return;
    store_drop_device_copy(id);
    store_free(&buffers.items[id].copy[SIDE_HOST], SIDE_HOST);
    buffers.items[id].rows = (Range){0, 0};
}

void store_close(void)
{
    for (int64_t id = 0; id < buffers.count; id++)
        store_release(id);
    ARRAY_FREE(buffers);
    pages_trim();
}
