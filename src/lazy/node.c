#include "lazy/node.h"

#include "core/bytes.h"
#include "core/stage.h"
#include "lazy/file_source.h"
#include "lazy/placement.h"

#include <string.h>

static struct {
    Node **buckets;
    int64_t bucket_count, listed;
    uint64_t serial;
    ARRAY(Node *) temporaries;
    ARRAY(Node *) dying;
} graph;

static bool same_recipe(const Node *a, const Node *b)
{
    return a->op == b->op && a->shape.type == b->shape.type && shape_same_grid(a->shape, b->shape) &&
           a->parameter_bytes == b->parameter_bytes &&
           (!a->parameter_bytes || memcmp(a->parameters, b->parameters, (size_t)a->parameter_bytes) == 0);
}

/* Constants are not shared, so as inputs they are compared by value. */
static bool duplicates(const Node *a, const Node *b)
{
    if (a->hash != b->hash || !same_recipe(a, b))
        return false;
    for (int k = 0; a->input[k] || b->input[k]; k++) {
        const Node *x = a->input[k];
        const Node *y = b->input[k];
        if (x != y && !(x && y && x->op == OP_CONSTANT && x->uniform == y->uniform && same_recipe(x, y)))
            return false;
    }
    return true;
}

static void identify(Node *node)
{
    node->hash =
        hash_bytes(node->op * 16U + node->shape.type, node->parameters, (size_t)node->parameter_bytes);
    for (int k = 0; node->input[k]; k++) {
        Node *input = node->input[k];
        if (input->op == OP_CONSTANT) {
            node->hash = hash_bytes(node->hash, input->parameters, (size_t)input->parameter_bytes);
            continue;
        }
        node->hash = hash_word(node->hash, input->serial);
        if (!node->anchor || input->serial > node->anchor->serial)
            node->anchor = input;
    }
}

static Node **bucket_of(const Node *node)
{
    return &graph.buckets[node->hash & (uint64_t)(graph.bucket_count - 1)];
}

static void put_in_bucket(Node *node)
{
    node->next_in_bucket = *bucket_of(node);
    *bucket_of(node) = node;
}

static Node *find_duplicate(const Node *node)
{
    Node *first = node->anchor ? node->anchor->first_user : NULL;
    if (first && duplicates(first, node))
        return first;
    if (!node->anchor || !node->anchor->has_more_users)
        return NULL;
    for (Node *other = *bucket_of(node); other; other = other->next_in_bucket)
        if (duplicates(other, node))
            return other;
    return NULL;
}

static void list(Node *node)
{
    if (!node->anchor->first_user) {
        node->anchor->first_user = node;
        return;
    }
    node->anchor->has_more_users = true;
    if (graph.listed++ == graph.bucket_count) {
        Node **old = graph.buckets;
        int64_t old_count = graph.bucket_count;
        graph.bucket_count = max64(4 * old_count, 1024);
        graph.buckets = NEW(Node *, graph.bucket_count);
        for (int64_t i = 0; i < old_count; i++)
            for (Node *moved = old[i], *next = NULL; moved; moved = next) {
                next = moved->next_in_bucket;
                put_in_bucket(moved);
            }
        free((void *)old);
    }
    put_in_bucket(node);
}

static void unlist(Node *node)
{
    if (node->anchor->first_user == node) {
        node->anchor->first_user = NULL;
    } else {
        Node **link = bucket_of(node);
        while (*link != node)
            link = &(*link)->next_in_bucket;
        *link = node->next_in_bucket;
        graph.listed--;
    }
    node->anchor = NULL;
}

Node *node_record(Op op, Shape shape, Node *const input[3], const void *parameters, size_t parameter_bytes)
{
    return node_record_list(op, shape, input, input ? 3 : 0, parameters, parameter_bytes);
}

Node *node_record_list(Op op, Shape shape, Node *const *input, int64_t inputs, const void *parameters,
                       size_t parameter_bytes)
{
    Node wanted = {.shape = shape,
                   .parameters = (void *)parameters,
                   .parameter_bytes = (int32_t)parameter_bytes,
                   .entry = NONE,
                   .op = (uint8_t)op};
    Node **many = inputs < COUNT_OF(wanted.few_inputs) ? NULL : NEW(Node *, inputs + 1);
    wanted.input = many ? many : wanted.few_inputs;
    Node *node = NULL;
    if (inputs) {
        memcpy((void *)wanted.input, (const void *)input, (size_t)inputs * sizeof(Node *));
        identify(&wanted);
        node = find_duplicate(&wanted);
    }
    if (node) {
        free((void *)many);
    } else {
        node = memory_copy(&wanted, sizeof wanted);
        node->input = many ? many : node->few_inputs;
        node->sibling = node;
        node->serial = ++graph.serial;
        if (parameter_bytes > sizeof(Scalar))
            node->parameters = memory_copy(parameters, parameter_bytes);
        else if (parameter_bytes)
            node->parameters = memcpy(&node->small_parameters, parameters, parameter_bytes);
        for (int k = 0; node->input[k]; k++)
            node->depth = (int32_t)max64(node->depth, node_hold(node->input[k])->depth + 1);
        if (node->anchor)
            list(node);
    }
    ARRAY_PUSH(graph.temporaries, node_hold(node));
    return node;
}

void nodes_release_temporaries(void)
{
    while (graph.temporaries.count)
        node_release(graph.temporaries.items[--graph.temporaries.count]);
}

Node *node_hold(Node *node)
{
    if (node)
        node->references++;
    return node;
}

/* Inputs that lose their last holder go on a list: recursion would overflow on a long chain. */
static void forget_recipe(Node *node)
{
    if (node->anchor)
        unlist(node);
    if (node->op == OP_FILE)
        file_source_forget(node);
    if (node->op == OP_STORED)
        placement_release(node->parameters);
    else if (node->parameters != &node->small_parameters)
        free(node->parameters);
    for (int k = 0; node->input[k]; k++) {
        if (--node->input[k]->references == 0)
            ARRAY_PUSH(graph.dying, node->input[k]);
        node->input[k] = NULL;
    }
    if (node->input != node->few_inputs)
        free((void *)node->input);
    node->input = node->few_inputs;
    Node *before = node;
    while (before->sibling != node)
        before = before->sibling;
    before->sibling = node->sibling;
    node->sibling = node;
}

static void free_dying(void)
{
    while (graph.dying.count) {
        Node *node = graph.dying.items[--graph.dying.count];
        forget_recipe(node);
        free(node);
    }
}

void node_release(Node *node)
{
    if (!node || --node->references > 0)
        return;
    ARRAY_PUSH(graph.dying, node);
    free_dying();
}

void node_become(Node *node, Op op, void *parameters, size_t parameter_bytes)
{
    forget_recipe(node);
    node->op = (uint8_t)op;
    node->parameters = parameters;
    node->parameter_bytes = (int32_t)parameter_bytes;
    node->depth = 0;
    free_dying();
}
