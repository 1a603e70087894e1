#include "srun.h"

#include "boot/job_table.h"
#include "common.h"
#include "input.h"
#include "rank.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_SRUN_WORDS = 20 };

typedef struct {
    long job;
    char name[32]; /* by which squeue finds it */
    pid_t srun;
} step;

/* Every Slurm has PMI-2, whereas PMIx is an option of its build. */
static const char *choose_pmi(void)
{
    const char *asked = getenv("SLURM_MPI_TYPE");
    if (asked && strncmp(asked, "pmi", strlen("pmi")) == 0) return asked;
    return dlopen("libpmi2.so.0", RTLD_LAZY) ? "pmi2" : "pmix";
}

/* srun reads the allocation's shape from these, and refuses or ignores a number of tasks that does not fit it. */
static void forget_allocated_shape(void)
{
    static const char *const names[] = {"SLURM_NTASKS_PER_NODE", "SLURM_NTASKS_PER_SOCKET", "SLURM_NTASKS_PER_CORE",
                                        "SLURM_CPUS_PER_TASK",   "SRUN_CPUS_PER_TASK",      "SLURM_TRES_PER_TASK"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) unsetenv(names[i]);
}

static char **srun_command(const step *self, const placement *place, const launch_options *options, char **words)
{
    char *mpiexec = realpath("/proc/self/exe", NULL);
    if (!mpiexec) die(EXIT_FAILURE, "cannot find this program's own file: %s", strerror(errno));
    size_t count = count_words(words);
    char **command = allocate(MAX_SRUN_WORDS + count, sizeof *command), **next = command;
    *next++ = "srun";
    *next++ = text_of("--mpi=%s", choose_pmi());
    *next++ = text_of("--job-name=%s", self->name);
    *next++ = text_of("--nodes=%d", place->nodes);
    *next++ = text_of("--ntasks=%d", options->ranks);
    *next++ = "--quiet";
    *next++ = "--export=ALL";
    *next++ = "--input=0";
    *next++ = "--kill-on-bad-exit=0"; /* a rank may fail after MPI_Finalize while another still writes */
    if (options->hosts) *next++ = text_of("--nodelist=%s", options->hosts);
    /* srun ignores --ntasks-per-node unless the last node is full too. */
    int per_node = options->ranks_per_node, rest = per_node ? options->ranks % per_node : 0;
    if (per_node && !rest) *next++ = text_of("--ntasks-per-node=%d", per_node);
    if (options->cyclic)
        *next++ = "--distribution=cyclic";
    else if (rest)
        *next++ = text_of("--distribution=plane=%d", per_node);
    if (!options->bind) *next++ = "--cpu-bind=none";
    if (options->label) *next++ = "--label";
    if (place->overcommit) *next++ = "--overcommit";
    *next++ = mpiexec;
    *next++ = TASK_OPTION;
    /* Each word gets a first letter for the task to drop, because srun would take a ":" for its own. */
    for (size_t i = 1; i < count; i++) *next++ = text_of("+%s", words[i]);
    return command;
}

/* In a process group of its own, so that the terminal's signals reach only mpiexec. */
static _Noreturn void become_srun(const step *self, const placement *place, const launch_options *options, char **words)
{
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (!place->as_allocated) forget_allocated_shape();
    setenv("SLURM_OVERLAP", "1", true); /* with an interactive step, or another mpiexec; old versions lack --overlap */
    execvp("srun", srun_command(self, place, options, words));
    die(EXIT_NOT_FOUND, "cannot run srun to reach the nodes of Slurm job %ld: %s. -host localhost keeps the ranks here",
        self->job, strerror(errno));
}

/* srun itself answers SIGTERM by killing the ranks, so signals go through Slurm. False if the step is not running. */
static bool signal_ranks(const step *self, int number)
{
    char *command = text_of("squeue --noheader --steps --jobs=%ld --format='%%i %%j' | { while read -r id name; do "
                            "test \"$name\" != %s || exec scancel --signal=%d \"$id\"; done; false; }",
                            self->job, self->name, number);
    bool sent = system(command) == 0;
    free(command);
    return sent;
}

static void take_signal(const step *self, int number)
{
    static int64_t last_time[NSIG];
    if (number == SIGTSTP)
        raise(SIGSTOP);
    else if (last_time[number] && milliseconds() - last_time[number] < DEBOUNCE_MS)
        return;
    else if ((last_time[number] && number == SIGINT) || !signal_ranks(self, number))
        kill(self->srun, SIGTERM);
    last_time[number] = milliseconds();
}

int srun_run(const allocation *granted, const placement *place, const launch_options *options, char **words)
{
    step self = {.job = granted->job};
    snprintf(self.name, sizeof self.name, "mpiexec.%d", getpid());
    sigset_t awaited, before;
    await_signals(&awaited, &before);
    int input = input_open(), status;
    self.srun = fork();
    if (self.srun < 0) die(EXIT_FAILURE, "cannot start srun: %s", strerror(errno));
    if (self.srun == 0) {
        dup2(input, STDIN_FILENO);
        become_srun(&self, place, options, words);
    }
    close(input);
    input_start();
    while (waitpid(self.srun, &status, WNOHANG) != self.srun) {
        int number = sigwaitinfo(&awaited, NULL);
        if (number > 0 && number != SIGCHLD) take_signal(&self, number);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALLED + WTERMSIG(status);
}

static int ranks_on_this_node(void)
{
    int count = 1;
    for (const char *letter = getenv("SLURM_GTIDS"); letter && *letter; letter++) count += *letter == ',';
    return count;
}

static bool is_bound_by_slurm(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) || CPU_COUNT(&allowed) < number_in("SLURM_CPUS_ON_NODE");
}

void srun_become_rank(char **argv)
{
    for (char **word = argv + 1; *word; word++) *word += **word == '+';
    launch_options options = options_parse(argv);
    int rank = (int)number_in("SLURM_PROCID"), index = 0, first = 0;
    while (index + 1 < options.application_count && rank >= first + options.applications[index].ranks)
        first += options.applications[index++].ranks;
    set_number(HWM_APPLICATION_VARIABLE, index);
    set_number("HALOWAVE_MPI_SIZE", (int)number_in("SLURM_STEP_NUM_TASKS"));
    const application *program = &options.applications[index];
    int neighbours = ranks_on_this_node(), node_rank = (int)number_in("SLURM_LOCALID");
    cpu_set_t *shares = is_bound_by_slurm() ? NULL : rank_plan_shares(&options, neighbours);
    int status = rank_execute(program, rank, shares && node_rank < neighbours ? &shares[node_rank] : NULL);
    if (rank != first && node_rank != 0) _exit(status);
    die(status, "cannot run %s: %s", program->command[0], strerror(errno));
}
