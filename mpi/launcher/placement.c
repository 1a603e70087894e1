#include "placement.h"

#include "boot/foreign.h"
#include "boot/job_table.h"
#include "boot/step.h"
#include "common.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef struct {
    int sum, least;
} node_counts;

/* Slurm writes a count for each node as in "4(x2),8". */
static node_counts counts_in(const char *variable)
{
    node_counts counts = {0, 0};
    for (char *text = getenv(variable); text; text = strchr(text, ',')) {
        int count = (int)strtol(text + (*text == ','), &text, 10);
        counts.sum += count * (strncmp(text, "(x", 2) == 0 ? (int)strtol(text + 2, NULL, 10) : 1);
        if (!counts.least || count < counts.least) counts.least = count;
    }
    return counts;
}

allocation allocation_find(void)
{
    bool is_task = hwm_step_tasks() > 0 && !hwm_step_has_terminal();
    if (!number_in("SLURM_JOB_ID") || is_task || hwm_launcher_variable(HWM_JOB_VARIABLE) || hwm_has_foreign_launcher())
        return (allocation){0};
    node_counts cpus = counts_in("SLURM_JOB_CPUS_PER_NODE");
    return (allocation){
        .job = number_in("SLURM_JOB_ID"),
        .nodes = (int)number_in("SLURM_JOB_NUM_NODES"),
        .tasks = counts_in("SLURM_TASKS_PER_NODE").sum,
        .cpus = cpus.sum,
        .least_cpus = cpus.least,
        .has_this_node = getenv("SLURMD_NODENAME"),
    };
}

static bool is_name(const char *host, size_t length, const char *name)
{
    return name && strlen(name) == length && strncasecmp(host, name, length) == 0;
}

/* The first of a list such as "a:2,b" that is not this machine, or NULL. */
static const char *first_other_host(const char *hosts)
{
    char own[256] = "";
    gethostname(own, sizeof own - 1);
    for (const char *host = hosts; *host; host += strcspn(host, ","), host += *host == ',') {
        size_t length = strcspn(host, ":,");
        if (!is_name(host, length, "localhost") && !is_name(host, length, "127.0.0.1") && !is_name(host, length, own) &&
            !is_name(host, length, getenv("SLURMD_NODENAME")))
            return host;
    }
    return NULL;
}

static int count_hosts(const launch_options *options, const char *other)
{
    if (options->host_lists > 1 || strpbrk(options->hosts, ":["))
        die(EXIT_USAGE,
            "cannot start ranks on '%.*s': across nodes, -host takes one list of plain names for the whole job. "
            "-ppn sets the ranks on each",
            (int)strcspn(other, ","), other);
    int count = 1;
    for (const char *letter = options->hosts; *letter; letter++) count += *letter == ',';
    return count;
}

/* How many nodes the job may use; 0 for this machine. */
static int usable_nodes(const allocation *granted, const launch_options *options)
{
    if (!options->hosts) return granted->nodes;
    const char *other = first_other_host(options->hosts);
    if (other && !granted->nodes)
        die(EXIT_USAGE,
            "cannot start ranks on '%.*s': mpiexec runs jobs on this machine only, unless it is started from a "
            "batch script or a shell of a Slurm allocation",
            (int)strcspn(other, ":,"), other);
    return other ? count_hosts(options, other) : 0;
}

static void choose_ranks(const allocation *granted, launch_options *options, int nodes)
{
    if (options->ranks_given || options->application_count > 1) return;
    long ranks = options->ranks_per_node ? (long)options->ranks_per_node * (nodes ? nodes : 1)
                 : options->hosts        ? nodes
                                         : granted->tasks;
    if (ranks > RANK_LIMIT) die(EXIT_USAGE, "the job has more than the limit of %d ranks", RANK_LIMIT);
    if (ranks > 1) options->ranks = options->applications[0].ranks = (int)ranks;
}

static int divide_up(int dividend, int divisor)
{
    return (dividend + divisor - 1) / divisor;
}

placement placement_choose(const allocation *granted, launch_options *options)
{
    int usable = usable_nodes(granted, options), most = usable ? usable : 1;
    choose_ranks(granted, options, usable);
    int ranks = options->ranks, per_node = options->ranks_per_node;
    int nodes = per_node ? divide_up(ranks, per_node) : ranks < most ? ranks : most;
    if (nodes > most)
        die(EXIT_USAGE, "%d ranks at %d a node need %d nodes, but mpiexec has %d", ranks, per_node, nodes, most);
    if (!usable || (nodes == 1 && granted->has_this_node && !options->hosts)) {
        if (ranks > NODE_RANK_LIMIT)
            die(EXIT_USAGE, "the job has more than the limit of %d ranks on one machine", NODE_RANK_LIMIT);
        return (placement){0};
    }
    bool is_even = granted->cpus == granted->nodes * granted->least_cpus && ranks == nodes * per_node;
    if (nodes > 1 && per_node > granted->least_cpus && !is_even)
        die(EXIT_USAGE,
            "%d ranks a node exceed the %d CPUs that the job has on one of them, and Slurm keeps to that only if all "
            "nodes have equal CPUs and ranks. Ask for --ntasks-per-node=%d in the allocation",
            per_node, granted->least_cpus, per_node);
    bool free_layout = !per_node && !options->hosts;
    return (placement){
        .nodes = nodes,
        .overcommit =
            free_layout ? ranks > granted->cpus : (per_node ? per_node : divide_up(ranks, nodes)) > granted->least_cpus,
        .as_allocated = free_layout && ranks == granted->tasks,
    };
}
