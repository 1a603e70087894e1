#include "boot/srun.h"

#include "boot/foreign.h"
#include "boot/step.h"
#include "boot/watchdog.h"
#include "util/limits.h"
#include "util/timer_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Names the step that this process's ancestor is a rank of. */
#define STEP_VARIABLE "HALOWAVE_MPI_STEP"

/* What each rank publishes through PMI. The files are those of a node's first rank. */
typedef struct business_card {
    int node, version;
    pid_t pid;
    struct {
        int descriptor;
        ino_t inode;
    } table, memory;
} business_card;

hwm_rank_location *hwm_rank_locations;
static cpu_set_t *node_processors;

static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text ? text : "";
}

/* `name` is "JOB.STEP". The parts of a heterogeneous job go by the number of its first. */
static bool is_this_step(const char *name, const char *step)
{
    char first_part[64];
    snprintf(first_part, sizeof first_part, "%s.%s", variable("SLURM_JOB_ID_HET_GROUP_0"), variable("SLURM_STEP_ID"));
    return strcmp(name, step) == 0 || strcmp(name, first_part) == 0;
}

/* Decided from the environment, because libpmi2 also initialises without srun, as rank 0 of 1. Both interfaces name
 * their step, which tells them from what the job has inherited. */
static const hwm_pmi *interface_offered(const char *step)
{
    static const char prefix[] = "slurm.pmix.";
    const char *space = variable("PMIX_NAMESPACE");
    bool has_pmix = strncmp(space, prefix, strlen(prefix)) == 0, has_pmi2 = getenv("PMI_FD") && getenv("PMI_JOBID");
    if (has_pmix && is_this_step(space + strlen(prefix), step)) return &hwm_pmix;
    return has_pmi2 && is_this_step(variable("PMI_JOBID"), step) ? &hwm_pmi2 : NULL;
}

/* PMIx and libfabric give no reason, or a wrong one, if they run out while they start. */
static void reserve_files(void)
{
    enum { LEAST_FILES = 24, OWN_FILES = 64 };
    hwm_limit_raise(RLIMIT_NOFILE, OWN_FILES);
    if (hwm_soft_limit(RLIMIT_NOFILE) < LEAST_FILES)
        hwm_fail_start("SLURM_PROCID", "MPI under srun needs at least %d open files, but ulimit -Hn allows %llu.",
                       LEAST_FILES, hwm_soft_limit(RLIMIT_NOFILE));
}

const hwm_pmi *hwm_srun_connect(void)
{
    long tasks = hwm_step_tasks();
    char step[64];
    snprintf(step, sizeof step, "%s.%s", variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"));
    if (tasks < 2 || strcmp(step, variable(STEP_VARIABLE)) == 0) return NULL;
    const hwm_pmi *pmi = interface_offered(step);
    if (!pmi)
        hwm_fail_start("SLURM_PROCID",
                       "srun started %ld tasks with no PMI to connect them, so each would run alone as rank 0. "
                       "Use srun --mpi=pmi2 or srun --mpi=pmix; srun --mpi=list shows what the site has.",
                       tasks);
    reserve_files();
    sigset_t mask = hwm_signals_block();
    const char *failure = pmi->connect(&hwm_this_job);
    hwm_signals_restore(&mask);
    if (failure)
        hwm_fail_start("SLURM_LOCALID", "cannot start MPI under srun %s: %s. Mend that, or try srun %s.", pmi->flag,
                       failure, (pmi == &hwm_pmi2 ? hwm_pmix : hwm_pmi2).flag);
    setenv(STEP_VARIABLE, step, true);
    return pmi;
}

/* Returns the node's first rank. */
static int count_local_ranks(hwm_job *job)
{
    int first = job->size;
    bool listed = false;
    for (char *text = (char *)variable("SLURM_GTIDS"), *end; *text; text = end + (*end != '\0')) {
        int rank = (int)strtol(text, &end, 10);
        if (rank < first) first = rank;
        job->node_size++;
        job->node_rank += rank < job->rank;
        listed |= rank == job->rank;
    }
    if (!listed) hwm_die("SLURM_GTIDS is '%s', but should list the ranks of this node", variable("SLURM_GTIDS"));
    return first;
}

static ino_t inode_of(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) ? 0 : status.st_ino;
}

/* The node's first rank creates the shared files before the first fence, and the others open them after it. */
static hwm_job_table *create_node_files(business_card *mine)
{
    hwm_job_table *table = hwm_job_table_create(hwm_this_job.node_size, &mine->table.descriptor);
    mine->memory.descriptor = hwm_this_job.memory = memfd_create("halowave-memory", MFD_CLOEXEC);
    if (!table || hwm_this_job.memory < 0) hwm_die("cannot make the node's shared memory: %s", strerror(errno));
    mine->table.inode = inode_of(mine->table.descriptor);
    mine->memory.inode = inode_of(mine->memory.descriptor);
    return table;
}

static int open_file_of(const business_card *host, int descriptor, ino_t inode)
{
    int file = hwm_job_table_reopen(host->pid, descriptor, inode);
    if (file < 0)
        hwm_die("cannot share memory with rank %d through /proc/%d/fd. The ranks of a node must run as one user and "
                "see each other's processes; start containers without a PID namespace",
                host->node, host->pid);
    return file;
}

static hwm_job_table *open_node_files(const business_card *host, int *file)
{
    *file = open_file_of(host, host->table.descriptor, host->table.inode);
    hwm_this_job.memory = open_file_of(host, host->memory.descriptor, host->memory.inode);
    void *table = mmap(NULL, hwm_job_table_bytes(hwm_this_job.node_size), PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0);
    if (table == MAP_FAILED) hwm_die("cannot map the node's shared memory: %s", strerror(errno));
    return table;
}

static business_card business_card_of(const hwm_pmi *pmi, int rank)
{
    business_card theirs;
    if (!pmi->get(rank, "card", &theirs, sizeof theirs) || theirs.version != HWM_JOB_TABLE_VERSION)
        hwm_die("rank %d does not run this version of halowave's MPI", rank);
    return theirs;
}

/* After the job table, its file holds each local rank's CPU set and then the locations of all ranks. Only one rank asks
 * Slurm for the locations, since each query is a round trip to the node's daemon. */
static off_t cores_offset(int node_rank)
{
    return hwm_job_table_bytes(hwm_this_job.node_size) + node_rank * sizeof(cpu_set_t);
}

static void require_whole(ssize_t moved, size_t bytes)
{
    if (moved != (ssize_t)bytes) hwm_die("cannot use the node's shared memory: %s", strerror(errno));
}

static void write_node_info(const hwm_pmi *pmi, int file)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores)) memset(&cores, 0xff, sizeof cores);
    require_whole(pwrite(file, &cores, sizeof cores, cores_offset(hwm_this_job.node_rank)), sizeof cores);
    if (hwm_this_job.node_rank != 0) return;
    int *ranks_on_node = hwm_allocate(hwm_this_job.size, sizeof *ranks_on_node);
    for (int rank = 0; rank < hwm_this_job.size; rank++) {
        int node = business_card_of(pmi, rank).node;
        hwm_rank_locations[rank] = (hwm_rank_location){node, ranks_on_node[node]++};
    }
    free(ranks_on_node);
    size_t bytes = hwm_this_job.size * sizeof *hwm_rank_locations;
    require_whole(pwrite(file, hwm_rank_locations, bytes, cores_offset(hwm_this_job.node_size)), bytes);
}

static void read_node_info(int file)
{
    size_t set_bytes = hwm_this_job.node_size * sizeof *node_processors;
    node_processors = hwm_allocate(set_bytes, 1);
    require_whole(pread(file, node_processors, set_bytes, cores_offset(0)), set_bytes);
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int node_rank = 0; node_rank < hwm_this_job.node_size; node_rank++)
        CPU_OR(&all, &all, &node_processors[node_rank]);
    hwm_this_job.cores = CPU_COUNT(&all);
    size_t bytes = hwm_this_job.size * sizeof *hwm_rank_locations;
    require_whole(pread(file, hwm_rank_locations, bytes, cores_offset(hwm_this_job.node_size)), bytes);
}

const cpu_set_t *hwm_boot_node_processors(void)
{
    return node_processors;
}

hwm_job_table *hwm_srun_join(const hwm_pmi *pmi)
{
    hwm_watchdog_start(pmi);
    business_card mine;
    memset(&mine, 0, sizeof mine); /* the padding is sent too */
    mine.node = count_local_ranks(&hwm_this_job);
    mine.version = HWM_JOB_TABLE_VERSION;
    mine.pid = getpid();
    hwm_job_table *table = hwm_this_job.node_rank == 0 ? create_node_files(&mine) : NULL;
    if (!pmi->put("card", &mine, sizeof mine)) hwm_die("Slurm refuses this rank's address");
    hwm_boot_fence();

    int file = mine.table.descriptor;
    if (!table) {
        business_card host = business_card_of(pmi, mine.node);
        table = open_node_files(&host, &file);
    }
    hwm_job_table_lock_slot(file, hwm_this_job.node_rank);
    hwm_rank_locations = hwm_allocate(hwm_this_job.size, sizeof *hwm_rank_locations);
    write_node_info(pmi, file);
    hwm_boot_fence();
    read_node_info(file);
    hwm_watchdog_monitor(table, file);
    return table;
}
