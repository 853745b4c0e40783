/* Moving many rows between a port and a stored image, on several lanes. */
#ifndef LAZY_MOVE_H
#define LAZY_MOVE_H

#include "lazy/port.h"

bool move_rows(const Port *port, const char *text, const View *view, bool on_device, Range rows,
               Fault *fault);

#endif
