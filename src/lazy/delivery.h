/* A result that is to leave the runtime. */
#ifndef LAZY_DELIVERY_H
#define LAZY_DELIVERY_H

#include "core/bytes.h"
#include "lazy/node.h"
#include "lazy/port.h"

typedef struct {
    Node *node;
    Port port;    /* PORT_NONE: it is kept, whole, at the driver */
    Bytes layout; /* of a file */
    bool shared;  /* every rank can write its own rows to the port */
} Delivery;

#endif
