/* This rank's buffers. Each holds one run of rows, in host memory, on the device, or in both. */
#ifndef LAZY_STORE_H
#define LAZY_STORE_H

#include "lazy/plan.h"

/* Room beyond a strip, so that a usual halo arrives without the strip being moved. */
enum { HALO_ROOM = 24 };

typedef enum { SIDE_HOST, SIDE_DEVICE } Side;

/* Where the back end computes. */
Side store_compute_side(void);

bool store_has_copy(int64_t id, Side side);

/* Whether the buffer's only copy is on the device. */
bool store_only_on_device(int64_t id);

/* What is left of the device's budget for images, and what store_view on the device would take of it. */
int64_t store_device_room(void);
int64_t store_bytes_for_device(BufferName name, Range rows_to_write);

/* Moves buffers to the host, but for those listed, until the device has that much room or holds no other. */
bool store_make_room(int64_t bytes, const BufferName *needed, int64_t count, Fault *fault);

/* Brings the buffer to one side, and makes room for `rows_to_write`. Writing drops the other side's copy. */
bool store_view(BufferName name, Side side, Range rows_to_write, View *view, Fault *fault);

/* Before a culled stage first writes to a buffer on the host. A slanted footprint needs only a little of each
 * row, so rows may overlap where it has nothing. If that saves too little, nothing is done. */
void store_pack_footprint(BufferName name, const Work *work);

/* Memory for rows that have no name. */
bool store_allocate(Shape shape, Range rows, Side side, View *view, Fault *fault);
void store_free(View *copy, Side side);

/* A buffer that this rank does not hold is ignored. */
void store_release(int64_t id);
void store_drop_device_copy(int64_t id);
void store_close(void);

#endif
