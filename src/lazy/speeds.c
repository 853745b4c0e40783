#include "lazy/speeds.h"

#include <math.h>

/* Seconds of work after which a measurement counts 1/e as much. */
static const double speed_memory = 10, rate_memory = 0.5;

/* A core of a shared host swings by half within a second. Longer measurements average that out. */
static const double swing = 0.55, least_swing = 0.1, least_evidence = 0.08;

typedef struct {
    double work, seconds;
} Tally;

typedef struct {
    double presumed;
    Tally tally; /* its work is in seconds at a speed of 1 */
} Rank;

static struct {
    Machine machine;
    Rank *ranks;
    double *speeds;
    Tally kinds[WORK_KINDS], latency, bytes;
    double rates[WORK_KINDS], latest_rates[WORK_KINDS];
    double evidence;
    double busiest, exchanging; /* the longest of any rank in the last plan */
    bool stated;
} known;

static void tally_add(Tally *tally, Tally more, double kept)
{
    *tally = (Tally){tally->work * kept + more.work, tally->seconds * kept + more.seconds};
}

void speeds_start(const double *presumed, int64_t ranks, bool stated, double rate)
{
    const double trust = 1e-3; /* seconds */
    known.ranks = NEW(Rank, ranks);
    known.speeds = memory_copy(presumed, (size_t)ranks * sizeof *presumed);
    known.machine = (Machine){ranks, known.speeds, known.rates, NULL, {1, 1}};
    known.latency = known.bytes = (Tally){10 * trust, 10 * trust};
    known.evidence = 0;
    known.stated = stated;
    for (int64_t rank = 0; rank < ranks; rank++)
        known.ranks[rank] = (Rank){presumed[rank], {trust * presumed[rank], trust}};
    for (int64_t kind = 0; kind < WORK_KINDS; kind++) {
        known.rates[kind] = known.latest_rates[kind] = rate;
        known.kinds[kind] = (Tally){trust / rate, trust};
    }
}

void speeds_stop(void)
{
    free(known.ranks);
    free(known.speeds);
    known.ranks = NULL;
    known.speeds = NULL;
}

/* Reading and writing files says little of a rank's speed. */
static Tally computing(const Timing *work, const Timing *timing)
{
    Tally sum = {0, 0};
    for (int64_t kind = 0; kind < WORK_KINDS; kind++)
        if (kind != WORK_READ && kind != WORK_WRITE && work->by_kind[kind] > 0)
            tally_add(&sum, (Tally){work->by_kind[kind] * known.rates[kind], timing->by_kind[kind]}, 1);
    return sum;
}

/* The ranks are compared within the plan, so that an error in its rate favours none of them. */
static void compare_ranks(const Timing *work, const Timing *timings)
{
    Tally all = {0, 0};
    double slowest = 0;
    int64_t working = 0;
    for (int64_t rank = 0; rank < known.machine.ranks; rank++) {
        Tally its = computing(&work[rank], &timings[rank]);
        Tally past = known.ranks[rank].tally;
        tally_add(&all, (Tally){its.work * past.seconds / past.work, its.seconds}, 1);
        slowest = fmax(slowest, its.seconds);
        working += its.work > 0;
    }
    if (working < 2)
        return;
    double kept = exp(-slowest / speed_memory);
    known.evidence = known.evidence * kept + slowest;
    for (int64_t rank = 0; rank < known.machine.ranks; rank++) {
        Tally its = computing(&work[rank], &timings[rank]);
        its.work *= all.seconds / all.work;
        if (its.work > 0)
            tally_add(&known.ranks[rank].tally, its, kept);
    }
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double excess(const Rank *rank)
{
    return rank->tally.work / rank->tally.seconds / rank->presumed;
}

/* A rank is as fast as was presumed, unless it differs from the median rank by more than noise. To come back
 * it must differ by less, so that it does not flap. All wait for a rank that is thought faster than it is, so
 * at first a fast one is credited only with what a swing cannot explain. */
static void judge_speeds(void)
{
    int64_t ranks = known.machine.ranks;
    double *sorted = NEW(double, ranks);
    for (int64_t rank = 0; rank < ranks; rank++)
        sorted[rank] = excess(&known.ranks[rank]);
    qsort(sorted, (size_t)ranks, sizeof *sorted, compare_numbers);
    for (int64_t i = 0; i < ranks; i++) {
        const Rank *rank = &known.ranks[i];
        double ratio = excess(rank) / sorted[ranks / 2];
        double noise = fmax(swing / sqrt(fmax(rank->tally.seconds, 1)), least_swing);
        bool differs = fmax(ratio, 1 / ratio) > 1 + (known.speeds[i] == rank->presumed ? noise : noise / 2);
        double credited = fmin(ratio, fmax(ratio / (1 + swing / fmax(rank->tally.seconds, 1)), 1));
        known.speeds[i] = rank->presumed * (differs ? credited : 1);
    }
    free(sorted);
}

static void update_rate(int64_t kind, const Timing *work, const Timing *timings)
{
    Tally sum = {0, 0};
    double slowest = 0;
    for (int64_t rank = 0; rank < known.machine.ranks; rank++)
        if (work[rank].by_kind[kind] > 0) {
            double seconds = timings[rank].by_kind[kind];
            tally_add(&sum, (Tally){work[rank].by_kind[kind], seconds * known.speeds[rank]}, 1);
            slowest = fmax(slowest, seconds);
        }
    if (!(sum.seconds > 0))
        return;
    tally_add(&known.kinds[kind], sum, exp(-slowest / rate_memory));
    known.rates[kind] = known.kinds[kind].seconds / known.kinds[kind].work;
    known.latest_rates[kind] = sum.seconds / sum.work;
}

void speeds_learn(const Bytes *plan, const Timing *timings)
{
    int64_t ranks = known.machine.ranks;
    Timing *work = NEW(Timing, ranks);
    double *in_step = NEW(double, ranks);
    Step step;
    for (size_t offset = 0; plan_next(plan, &offset, &step);) {
        if (!step_has_work(&step))
            continue;
        int64_t kind = step_work_kind(&step);
        step_work(&step, in_step);
        for (int64_t rank = 0; rank < ranks; rank++)
            work[rank].by_kind[kind] += in_step[rank];
    }
    known.busiest = known.exchanging = 0;
    for (int64_t rank = 0; rank < ranks; rank++) {
        double busy = 0;
        for (int64_t kind = 0; kind < WORK_KINDS; kind++)
            busy += timings[rank].by_kind[kind];
        known.busiest = fmax(known.busiest, busy);
        known.exchanging = fmax(known.exchanging, timings[rank].exchanging);
    }
    if (!known.stated)
        compare_ranks(work, timings);
    if (known.evidence >= least_evidence)
        judge_speeds();
    for (int64_t kind = 0; kind < WORK_KINDS; kind++)
        update_rate(kind, work, timings);
    free(in_step);
    free(work);
}

static Cost cost_at(const Bytes *plan, HostRates rates)
{
    Machine machine = known.machine;
    machine.host = rates;
    return cost_of_plan(plan, 0, &machine);
}

static double between_exchanges(Cost cost)
{
    return cost.messages - cost.exchanging;
}

/* A rank that is late for any other reason looks like a slow link, so the rate has bounds. */
static double learn_host_rate(Tally *tally, Tally more, double seconds)
{
    const double widest = 4;
    tally_add(tally, more, exp(-seconds / rate_memory));
    return fmin(fmax(tally->seconds / tally->work, 1 / widest), widest);
}

/* Bytes are timed in the transfers themselves. Latency is what is left, so only a plan that is mostly
 * messages can tell it. Neither can be told apart from the links between hosts. */
void speeds_learn_messages(const Bytes *plan, double seconds)
{
    const double shortest = 1e-4;
    if (known.machine.ranks == 1 || topology_host_count() > 1)
        return;
    Cost presumed = cost_at(plan, (HostRates){1, 1});
    if (presumed.messages < shortest)
        return;
    HostRates *rates = &known.machine.host;
    double bytes = cost_at(plan, (HostRates){1, 2}).exchanging - presumed.exchanging;
    if (bytes >= shortest) {
        double rest = cost_at(plan, (HostRates){rates->latency, 1}).exchanging - bytes;
        rates->bytes = learn_host_rate(&known.bytes, (Tally){bytes, known.exchanging - rest}, seconds);
    }
    if (2 * presumed.messages >= known.busiest) {
        double latency = between_exchanges(cost_at(plan, (HostRates){2, 1})) - between_exchanges(presumed);
        double rest = between_exchanges(cost_at(plan, (HostRates){1, rates->bytes})) - latency;
        Tally more = {latency, seconds - known.busiest - known.exchanging - rest};
        rates->latency = learn_host_rate(&known.latency, more, seconds);
    }
}

const Machine *speeds_machine(void)
{
    return &known.machine;
}

const double *speeds_latest_rates(void)
{
    return known.latest_rates;
}

double speeds_evidence(void)
{
    return known.evidence;
}
