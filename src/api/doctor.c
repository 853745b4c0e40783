/* ph_doctor */
#include "api/call.h"
#include "comm/device_links.h"
#include "core/json.h"
#include "lazy/checkup.h"
#include "lazy/runtime.h"
#include "lazy/transfer.h"

#include <errno.h>
#include <inttypes.h>
#include <phorus/doctor.h>
#include <string.h>

typedef ARRAY(char *) Warnings;

static Range ranks_of_host(int64_t rank)
{
    return (Range){topology_host_start(topology_host(rank)), topology_host_start(topology_host(rank) + 1)};
}

/* It has several threads, or would have if it could use its share of the host. */
static bool is_confined(const Checkup *checkup, int64_t rank)
{
    const RankCheckup *own = &checkup->ranks[rank];
    return comm_library() && own->cores == 1 && own->host_cores > 1 &&
           (own->threads > 1 || own->host_cores >= 2 * range_length(ranks_of_host(rank)));
}

static bool is_crowded(const Checkup *checkup, int64_t rank)
{
    int64_t threads = 0;
    Range ranks = ranks_of_host(rank);
    for (int64_t other = ranks.begin; other < ranks.end; other++)
        threads += checkup->ranks[other].threads;
    /* Slurm may give each rank a cgroup of its own, and then the host's cores are not known. */
    bool apart = strcmp(checkup->ranks[ranks.begin].binding, checkup->ranks[ranks.end - 1].binding) != 0;
    const RankCheckup *own = &checkup->ranks[rank];
    return apart && own->cores == own->host_cores ? own->threads > own->cores : threads > own->host_cores;
}

/* The description starts with the instruction set. */
static bool rounds_differently(const Checkup *checkup, int64_t rank)
{
    const char *first = checkup->ranks[0].description;
    return strcmp(checkup->ranks[0].device, "cpu") == 0 &&
           strncmp(first, checkup->ranks[rank].description, strcspn(first, ",") + 1) != 0;
}

static Warnings find_warnings(const Checkup *checkup)
{
    static const struct {
        bool (*applies)(const Checkup *checkup, int64_t rank);
        const char *advice;
    } rules[] = {
        {is_confined,
         "bound to one core, so threads cannot help; give mpirun --bind-to none or --map-by slot:PE=N"},
        {is_crowded, "the host has more threads than cores; start fewer ranks, or lower PHORUS_THREADS"},
        {rounds_differently, "the instruction set is not rank 0's, so last bits may differ; set PHORUS_SIMD"},
    };
    Warnings warnings = {0};
    for (int i = 0; i < COUNT_OF(rules); i++) {
        int64_t first = 0;
        int64_t count = 0;
        for (int64_t rank = 0; rank < comm_size(); rank++)
            if (rules[i].applies(checkup, rank) && !count++)
                first = rank;
        char more[40] = "";
        if (count > 1)
            snprintf(more, sizeof more, " and %" PRId64 " more", count - 1);
        if (count)
            ARRAY_PUSH(warnings,
                       string_format("%s%s: %s", topology_rank_name(first).text, more, rules[i].advice));
    }
    return warnings;
}

static const char *link_kind(const TimedLink *timed)
{
    return topology_host(timed->rank) == topology_host(timed->other)         ? "within a host"
           : topology_cluster(timed->rank) == topology_cluster(timed->other) ? "within a cluster"
                                                                             : "between clusters";
}

static Json *rank_as_json(const RankCheckup *own, int64_t rank)
{
    Json *object = json_new_object();
    json_put(object, "rank", json_new_integer(topology_launched_as(rank)));
    json_put(object, "host", json_new_text(topology_host_name(rank)));
    json_put(object, "cluster", json_new_integer(topology_cluster(rank)));
    json_put(object, "cores", json_new_integer(own->cores));
    json_put(object, "host_cores", json_new_integer(own->host_cores));
    json_put(object, "binding", json_new_text(own->binding));
    json_put(object, "threads", json_new_integer(own->threads));
    json_put(object, "memory", json_new_integer(own->memory));
    json_put(object, "device", json_new_text(own->device));
    json_put(object, "description", json_new_text(own->description));
    json_put(object, "gpu", json_new_text(own->gpu));
    return object;
}

static Json *link_as_json(const TimedLink *timed)
{
    Json *object = json_new_object();
    json_put(object, "from", json_new_integer(topology_launched_as(timed->rank)));
    json_put(object, "to", json_new_integer(topology_launched_as(timed->other)));
    json_put(object, "kind", json_new_text(link_kind(timed)));
    json_put(object, "latency", json_new_number(timed->link.latency));
    json_put(object, "bandwidth", json_new_number(timed->link.bandwidth));
    return object;
}

static Json *as_json(const Checkup *checkup, const Warnings *warnings)
{
    Json *object = json_new_object();
    Json *ranks = json_new_array();
    Json *links = json_new_array();
    Json *texts = json_new_array();
    for (int64_t rank = 0; rank < comm_size(); rank++)
        json_push(ranks, rank_as_json(&checkup->ranks[rank], rank));
    for (int64_t i = 0; i < checkup->links.count; i++)
        json_push(links, link_as_json(&checkup->links.items[i]));
    for (int64_t i = 0; i < warnings->count; i++)
        json_push(texts, json_new_text(warnings->items[i]));
    json_put(object, "version", json_new_text(PH_VERSION));
    json_put(object, "hosts", json_new_integer(topology_host_count()));
    json_put(object, "clusters", json_new_integer(topology_cluster_count()));
    json_put(object, "transport", json_new_text(transfer_transport()));
    json_put(object, "mpi", json_new_text(comm_library() ? comm_library() : "not started"));
    json_put(object, "timeout", json_new_number(comm_timeout()));
    json_put(object, "ranks", ranks);
    json_put(object, "links", links);
    json_put(object, "warnings", texts);
    return object;
}

static void print_count(FILE *file, int64_t count, const char *noun, const char *then)
{
    fprintf(file, "%" PRId64 " %s%s%s", count, noun, count == 1 ? "" : "s", then);
}

static void print_overview(const Checkup *checkup, FILE *file)
{
    fprintf(file, "phorus %s: ", PH_VERSION);
    print_count(file, comm_size(), "rank", " on ");
    print_count(file, topology_host_count(), "host", " in ");
    print_count(file, topology_cluster_count(), "cluster", topology_is_stated() ? ", as stated\n" : "\n");
    fprintf(file, "Transport: %s (%s)\n", transfer_transport(),
            comm_library() ? comm_library() : "no launcher started this process");
    if (device_links_note())
        fprintf(file, "NCCL is not used: %s\n", device_links_note());
    if (comm_timeout() > 0)
        fprintf(file, "A rank that is silent for %g s ends the job.\n", comm_timeout());
    for (int64_t rank = 0; rank < comm_size(); rank++)
        if (rank == 0 || strcmp(checkup->ranks[rank].gpu, checkup->ranks[rank - 1].gpu) != 0)
            fprintf(file, "GPU%s%s: %s\n", rank ? ", from " : "", rank ? topology_rank_name(rank).text : "",
                    checkup->ranks[rank].gpu);
}

static void print_tables(const Checkup *checkup, FILE *file)
{
    int width = 4;
    for (int64_t rank = 0; rank < comm_size(); rank++)
        width = (int)max64(width, (int64_t)strlen(topology_host_name(rank)));
    fprintf(file, "\nrank  %-*s  cluster  cores       binding     threads     memory  device\n", width,
            "host");
    for (int64_t rank = 0; rank < comm_size(); rank++) {
        const RankCheckup *own = &checkup->ranks[rank];
        char cores[48];
        snprintf(cores, sizeof cores, "%" PRId64 " of %" PRId64, own->cores, own->host_cores);
        fprintf(file, "%4" PRId64 "  %-*s  %7" PRId64 "  %-10s  %-10s  %7" PRId64 "  %5.0f MiB  %s (%s)\n",
                topology_launched_as(rank), width, topology_host_name(rank), topology_cluster(rank), cores,
                own->binding, own->threads, (double)own->memory / (1 << 20), own->device, own->description);
    }
    if (checkup->links.count)
        fputs("\nlink                 latency      bandwidth\n", file);
    for (const TimedLink *timed = checkup->links.items; timed < checkup->links.items + checkup->links.count;
         timed++)
        fprintf(file, "%-16s  %7.3f ms  %8.1f MB/s  %s to %s\n", link_kind(timed), 1e3 * timed->link.latency,
                timed->link.bandwidth / 1e6, topology_rank_name(timed->rank).text,
                topology_rank_name(timed->other).text);
}

static bool print_text(const Checkup *checkup, const Warnings *warnings, FILE *file)
{
    print_overview(checkup, file);
    print_tables(checkup, file);
    for (int64_t i = 0; i < warnings->count; i++)
        fprintf(file, "%swarning: %s\n", i ? "" : "\n", warnings->items[i]);
    return fflush(file) == 0 && !ferror(file);
}

int ph_doctor(FILE *file, bool json)
{
    if (!call_begin("ph_doctor") || !call_check(file, "the file is NULL"))
        return call_status();
    runtime_summon(ERRAND_CHECKUP);
    Checkup checkup = checkup_run();
    Warnings warnings = find_warnings(&checkup);
    bool ok = json ? json_print(as_json(&checkup, &warnings), file) : print_text(&checkup, &warnings, file);
    (void)call_check(ok, "cannot write the report: %s", strerror(errno));
    for (int64_t i = 0; i < warnings.count; i++)
        free(warnings.items[i]);
    ARRAY_FREE(warnings);
    checkup_free(&checkup);
    return call_status();
}
