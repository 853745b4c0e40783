#include "lazy/cost.h"

#include <math.h>

/* Seconds for MPI to take one message. */
static const double message_overhead = 1e-6;

/* A small image gets memory that has just been used, and a large one pages that are new. */
static double copying_time(int64_t bytes)
{
    return (double)bytes * (bytes < 8 << 20 ? 0.07e-9 : 0.4e-9);
}

static Link link_between(const Machine *machine, int64_t rank, int64_t other)
{
    if (machine->link)
        return *machine->link;
    Link link = topology_link(rank, other);
    HostRates rates = topology_host(rank) == topology_host(other) ? machine->host : (HostRates){1, 1};
    return (Link){link.latency * rates.latency, link.bandwidth / rates.bytes};
}

Link machine_farthest_link(const Machine *machine)
{
    return link_between(machine, 0, machine->ranks - 1);
}

double machine_speed(const Machine *machine)
{
    double sum = 0;
    for (int64_t rank = 0; rank < machine->ranks; rank++)
        sum += machine->speeds[rank];
    return sum;
}

/* Down the tree of the collectives, or up it. Its root has the most children, and serves each in turn. */
static double broadcast_time(const Machine *machine, double bytes)
{
    enum { RADIX = 4 };
    if (machine->ranks == 1)
        return 0;
    Link near = link_between(machine, 0, 1);
    Link far = machine_farthest_link(machine);
    double time = far.latency - near.latency + bytes / far.bandwidth - bytes / near.bandwidth;
    for (int64_t left = machine->ranks; left > 1; left = divide_up(left, RADIX))
        time += near.latency + (double)(min64(left, RADIX) - 1) * (message_overhead + bytes / near.bandwidth);
    return time;
}

static double largest(const double *values, int64_t count)
{
    double most = 0;
    for (int64_t i = 0; i < count; i++)
        most = fmax(most, values[i]);
    return most;
}

/* Each rank, host and cluster has one way out and one way in, and the busiest of them decides. */
static double transfer_time(const Step *step, const Machine *machine)
{
    enum { LEVELS = 3 };
    Shape shape = step->buffers->shape;
    int64_t ways = 2 * LEVELS * machine->ranks;
    double *busy = NEW(double, ways);
    double latency = 0;
    for (const Piece *piece = step->pieces; piece < step->pieces + step->piece_count; piece++) {
        Link link = link_between(machine, piece->from, piece->to);
        double time = (double)shape_bytes_in_rows(shape, range_length(piece->rows)) / link.bandwidth +
                      (double)shape.bands * message_overhead;
        int64_t from[LEVELS] = {piece->from};
        int64_t to[LEVELS] = {piece->to};
        if (!machine->link) {
            from[1] = topology_host(piece->from);
            to[1] = topology_host(piece->to);
            from[2] = topology_cluster(piece->from);
            to[2] = topology_cluster(piece->to);
        }
        for (int64_t level = 0; level < LEVELS && from[level] != to[level]; level++) {
            busy[2 * (LEVELS * from[level] + level)] += time;
            busy[2 * (LEVELS * to[level] + level) + 1] += time;
        }
        latency = fmax(latency, link.latency);
    }
    double time = largest(busy, ways) + latency;
    free(busy);
    return time;
}

Cost cost_of_plan(const Bytes *plan, int64_t bytes_left_out, const Machine *machine)
{
    int64_t ranks = machine->ranks;
    double *busy = NEW(double, 2 * ranks);
    double *work = busy + ranks;
    double meeting = 2 * broadcast_time(machine, 0);
    Cost cost = {.messages =
                     broadcast_time(machine, (double)plan->size + (double)bytes_left_out) + 1.5 * meeting};
    Step step;
    for (size_t offset = 0; plan_next(plan, &offset, &step);) {
        if (step_has_work(&step)) {
            double rate = machine->rates[step_work_kind(&step)];
            step_work(&step, work);
            for (int64_t rank = 0; rank < ranks; rank++)
                busy[rank] += work[rank] * rate / machine->speeds[rank];
        } else if (step.kind == STEP_TRANSFER || step.kind == STEP_COMBINE) {
            cost.work += largest(busy, ranks);
            for (int64_t rank = 0; rank < ranks; rank++)
                busy[rank] = 0;
            Shape shape = step.buffers->shape;
            double exchanging = step.kind == STEP_TRANSFER
                                    ? transfer_time(&step, machine)
                                    : 2 * broadcast_time(machine, (double)shape_bytes(shape));
            cost.exchanging += exchanging;
            cost.messages +=
                meeting + copying_time(shape_bytes_in_rows(shape, step.rows_outgrown)) + exchanging;
        }
    }
    cost.work += largest(busy, ranks);
    free(busy);
    return cost;
}

double cost_of_node(const Node *node, const Machine *machine, double speed)
{
    double working = fmin((double)node_strips(node) / (double)machine->ranks, 1);
    return node_work(node) * machine->rates[node_work_kind(node)] / (speed * working);
}
