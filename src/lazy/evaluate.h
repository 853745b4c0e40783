/* Asking the graph for results, and giving it pixels. */
#ifndef LAZY_EVALUATE_H
#define LAZY_EVALUATE_H

#include "lazy/delivery.h"

/* Computes the nodes in one plan, and keeps them. A uniform node becomes a constant. */
bool evaluate(Node *const *roots, int64_t count, Fault *fault);

/* Computes them in one plan. Each node is replaced by a borrowed one with the same values. */
bool evaluate_deliveries(Delivery *deliveries, int64_t count, Fault *fault);

/* Whether a newly recorded node should be computed without being asked for, to bound memory. */
bool evaluation_is_overdue(const Node *node);

/* Computes a node, and shows all its pixels in the driver's memory for as long as the node lasts. */
bool evaluate_to_view(Node *node, View *view, Fault *fault);

/* The first band's value of a uniform f64 node. */
bool evaluate_to_number(Node *node, double *value, Fault *fault);

/* A borrowed node whose pixels the caller then writes to the view. NULL on failure. */
Node *stored_at_driver(Shape shape, View *view, Fault *fault);

#endif
