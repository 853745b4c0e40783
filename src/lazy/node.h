/* The graph of recorded operations. A node holds its inputs, so whatever nobody can reach is freed and
 * never computed; and recording an operation that is already there returns the existing node. */
#ifndef LAZY_NODE_H
#define LAZY_NODE_H

#include "core/ops.h"

typedef struct Node Node;

struct Node {
    Shape shape;
    Node **input; /* ends in NULL, and has at least three places */
    Node *few_inputs[4];
    Node *sibling;    /* a ring of those results of one routine that are still to be computed */
    void *parameters; /* see Op; a Placement for OP_STORED, and a FileBands for OP_FILE */
    Scalar small_parameters;
    uint64_t serial; /* inputs are older than their users */

    /* For finding duplicates. A node is listed with its newest input, which usually has no other user, and
     * only otherwise in a hash table: that keeps recording a long chain out of main memory. */
    Node *anchor, *first_user, *next_in_bucket;
    uint64_t hash;

    int32_t parameter_bytes;
    int32_t references;
    int32_t depth; /* of the longest chain still to compute */
    int32_t entry; /* its place in the plan being made, or NONE */
    uint8_t op;
    uint8_t times_computed;
    bool uniform; /* a number for each band, which fits an image of any size */
    bool cached, read_directly;
    bool has_more_users; /* than first_user, or once had */
};

/* The node is borrowed: it lasts until nodes_release_temporaries unless someone holds it. */
Node *node_record(Op op, Shape shape, Node *const input[3], const void *parameters, size_t parameter_bytes);
Node *node_record_list(Op op, Shape shape, Node *const *input, int64_t inputs, const void *parameters,
                       size_t parameter_bytes);
void nodes_release_temporaries(void);

/* Both accept NULL. */
Node *node_hold(Node *node);
void node_release(Node *node);

/* Replaces a node's recipe by its result, and takes over `parameters`. */
void node_become(Node *node, Op op, void *parameters, size_t parameter_bytes);

/* Whether there is nothing left to compute. An OP_SUMMARY with no input has its results as parameters. */
static inline bool node_is_leaf(const Node *node)
{
    return !node->input[0];
}

#endif
