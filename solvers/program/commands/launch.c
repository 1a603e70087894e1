#include "program/commands/launch.h"

#include "program/allocate.h"
#include "program/run/early_stop.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Stops a launcher that sets none of the known variables from being started again by each of its ranks. */
static const char launched_mark[] = "HALOWAVE_LAUNCHED";

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

static void set_number(const char *variable, int value)
{
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    setenv(variable, text, true);
}

/* Empty if the file cannot be read. */
static char *read_process_file(long process, const char *name, char *text, int room)
{
    char *path = allocate_text("/proc/%ld/%s", process, name);
    FILE *file = fopen(path, "r");
    if (!file || !fgets(text, room, file)) *text = '\0';
    if (file) fclose(file);
    free(path);
    return text;
}

/* A batch script has the variables of any step that it was submitted from. Only its parent's title tells them apart. */
static bool is_in_batch_script(void)
{
    char text[128];
    const char *name_end = strrchr(read_process_file(number_in("SLURM_TASK_PID"), "stat", text, sizeof text), ')');
    const long parent = name_end && strlen(name_end) > 3 ? strtol(name_end + 3, NULL, 10) : 0; /* after its state */
    return fnmatch("slurmstepd: *.batch*", read_process_file(parent, "cmdline", text, sizeof text), 0) == 0;
}

bool launch_has_happened(void)
{
    /* A step of one task is often an interactive shell, from which ranks may still be started. */
    const long tasks = number_in("SLURM_STEP_NUM_TASKS");
    return getenv(launched_mark) || getenv("HALOWAVE_MPI_JOB") || getenv("OMPI_COMM_WORLD_SIZE") ||
           getenv("MPI_LOCALNRANKS") || (tasks > 1 && !is_in_batch_script()) ||
           (tasks == 0 && (getenv("PMI_RANK") || getenv("PMIX_RANK")));
}

/* Under OMP_PROC_BIND or OMP_PLACES, OpenMP has tied this thread to one place before main starts. */
static cpu_set_t given_processors(void)
{
    cpu_set_t given;
    CPU_ZERO(&given);
    if (sched_getaffinity(0, sizeof given, &given) != 0)
        for (int processor = 0; processor < omp_get_num_procs(); processor++) CPU_SET(processor, &given);
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        int *numbers = allocate(count, sizeof *numbers);
        omp_get_place_proc_ids(place, numbers);
        for (int i = 0; i < count; i++) CPU_SET(numbers[i], &given);
        free(numbers);
    }
    return given;
}

#ifdef HALOWAVE_SITE_MPIEXEC
static char *find_launcher(const char *program)
{
    (void)program;
    /* By default Open MPI gives each rank one core, whatever its threads, and refuses more ranks than cores. It also
     * refuses root, who is the only user in many containers. */
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", false);
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", false);
    setenv("OMPI_MCA_hwloc_base_binding_policy", "none", false);
    setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", false);
    setenv("PRTE_MCA_hwloc_default_binding_policy", "none", false);
    setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe", false);
    return allocate_text("%s", HALOWAVE_SITE_MPIEXEC);
}
#else
/* The install layout comes first, because an mpiexec in PREFIX/bin is the site's. */
static char *find_launcher(const char *program)
{
    static const char *const places[] = {"halowave-mpiexec", "../lib/halowave/mpi/bin/mpiexec", "mpiexec"};
    const int folder = (int)(strrchr(program, '/') - program);
    for (size_t i = 0;; i++) {
        char *path = allocate_text("%.*s/%s", folder, program, places[i]);
        if (access(path, X_OK) == 0 || i + 1 == sizeof places / sizeof *places) return path;
        free(path);
    }
}
#endif

/* Become the `count` words of `start` followed by `words`, on all the given processors. Returns only on failure. */
static void become(char *const *start, int count, char *const *words)
{
    int more = 0;
    while (words[more]) more++;
    char **command = allocate(count + more + 1, sizeof *command);
    memcpy(command, start, count * sizeof *command);
    memcpy(command + count, words, more * sizeof *words);
    const cpu_set_t given = given_processors();
    sched_setaffinity(0, sizeof given, &given);
    execvp(command[0], command);
    free(command);
}

/* GCC's OpenMP lets a waiting thread spin 300000 times, which is several time slices. Where other processes share the
 * cores, it then keeps the awaited thread off its core at every barrier. This many still cover an even team's waits. */
static bool choose_spinning(void)
{
    if (getenv("OMP_WAIT_POLICY") || getenv("GOMP_SPINCOUNT")) return false;
    return setenv("GOMP_SPINCOUNT", "3000", false) == 0;
}

void launch_again(char *const *words)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (program) become(&program, 1, words);
    free(program);
}

void launch_with_short_spins(char *const *words)
{
    if (choose_spinning()) launch_again(words);
}

hw_status launch_ranks(int ranks, int threads, char *const *words)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program) return hw_error_set(HW_ERR_FAILED, "cannot find this program's own file: %s.", strerror(errno));
    char ranks_text[16], *command[] = {find_launcher(program), "-n", ranks_text, program};
    snprintf(ranks_text, sizeof ranks_text, "%d", ranks);
    set_number(launched_mark, 1);
    if (threads > 0) set_number("OMP_NUM_THREADS", threads);
    choose_spinning();
#ifdef HALOWAVE_SITE_MPIEXEC
    early_stop_unhold(); /* only the bundled launcher is known to take signals that are held */
#endif
    become(command, 4, words);
    const hw_status status = hw_error_set(
        HW_ERR_FAILED, "cannot start %s: %s. Start the ranks yourself, as in mpiexec -n %d halowave %s ...", command[0],
        strerror(errno), ranks, words[0]);
    free(command[0]);
    free(program);
    return status;
}

static double number_in_file(const char *path, int position)
{
    double numbers[2] = {NAN, NAN};
    FILE *file = fopen(path, "r");
    if (!file) return NAN;
    const int count = fscanf(file, "%lf %lf", &numbers[0], &numbers[1]);
    fclose(file);
    return position < count ? numbers[position] : NAN;
}

/* A container may see every core and yet be given the time of a few. */
static double container_cores(void)
{
    const double second_version =
        number_in_file("/sys/fs/cgroup/cpu.max", 0) / number_in_file("/sys/fs/cgroup/cpu.max", 1);
    const double first_version = number_in_file("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", 0) /
                                 number_in_file("/sys/fs/cgroup/cpu/cpu.cfs_period_us", 0);
    return second_version > 0 ? ceil(second_version) : first_version > 0 ? ceil(first_version) : INFINITY;
}

int launch_node_cores(MPI_Comm node)
{
    cpu_set_t given = given_processors();
    MPI_Allreduce(MPI_IN_PLACE, &given, sizeof given, MPI_BYTE, MPI_BOR, node);
    return (int)fmin(CPU_COUNT(&given), container_cores());
}

int launch_default_threads(MPI_Comm comm)
{
    const cpu_set_t given = given_processors();
    int users[CPU_SETSIZE], neighbours;
    for (int processor = 0; processor < CPU_SETSIZE; processor++) users[processor] = CPU_ISSET(processor, &given) != 0;
    MPI_Comm node;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
    MPI_Comm_free(&node);
    if (number_in("OMP_NUM_THREADS") > 0) return omp_get_max_threads();

    double share = 1e-9; /* so that three thirds make a whole */
    for (int processor = 0; processor < CPU_SETSIZE; processor++)
        if (CPU_ISSET(processor, &given)) share += 1.0 / users[processor];
    share = fmin(share, container_cores() / neighbours);
    if (number_in("SLURM_STEP_NUM_TASKS") > 1 && number_in("SLURM_CPUS_PER_TASK") > 0)
        share = fmin(share, (double)number_in("SLURM_CPUS_PER_TASK"));
    return share < 1 ? 1 : (int)share;
}
