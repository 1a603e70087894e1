#include "binding.h"
#include "common.h"
#include "input.h"
#include "job.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* What all ranks start from. */
typedef struct {
    char address[96]; /* HWM_JOB_VARIABLE without the rank */
    int memory;
    int input, no_input;
    cpu_set_t *shares; /* by rank, or NULL */
    /* As the user had them, before mpiexec changed its own. */
    sigset_t blocked;
    struct rlimit open_files;
} rank_setup;

static void set_number(const char *name, int value)
{
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    setenv(name, text, true);
}

static void describe_terminal(void)
{
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0)
        set_number("HALOWAVE_MPI_TERMINAL", window.ws_col ? window.ws_col : 80);
    else
        unsetenv("HALOWAVE_MPI_TERMINAL");
}

static unsigned long long inode(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) ? 0 : status.st_ino;
}

static int thread_count(const char *setting)
{
    long threads = setting ? strtol(setting, NULL, 10) : 1;
    return threads < 1 ? 1 : threads > CPU_SETSIZE ? CPU_SETSIZE : (int)threads;
}

static int max_threads(const launch_options *options)
{
    int most = thread_count(getenv("OMP_NUM_THREADS"));
    for (int i = 0; i < options->application_count; i++)
        for (char **variable = options->applications[i].variables; *variable; variable += 2)
            if (strcmp(*variable, "OMP_NUM_THREADS") == 0 && thread_count(variable[1]) > most)
                most = thread_count(variable[1]);
    return most;
}

static cpu_set_t *plan_shares(const launch_options *options)
{
    if (!options->bind || options->ranks == 1) return NULL;
    processor processors[CPU_SETSIZE];
    cpu_set_t *shares = allocate(options->ranks, sizeof *shares);
    if (binding_divide(processors, binding_list_processors(processors), options->ranks, max_threads(options), shares))
        return shares;
    free(shares);
    return NULL;
}

/* A signal that the user has set to be ignored, as nohup does, stays so. */
static void await_signals(job *self, sigset_t *before)
{
    static const int forwarded[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGTSTP};
    sigemptyset(&self->forwarded);
    sigemptyset(&self->awaited);
    for (size_t i = 0; i < sizeof forwarded / sizeof *forwarded; i++) {
        struct sigaction action;
        sigaction(forwarded[i], NULL, &action);
        /* A script's `&` ignores SIGINT without the user having asked, and ranks may well catch it. */
        if (action.sa_handler == SIG_IGN && forwarded[i] != SIGINT) continue;
        sigaddset(&self->awaited, forwarded[i]);
    }
    sigaddset(&self->awaited, SIGCHLD);
    sigset_t blocked = self->awaited;
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, before);
    signal(SIGINT, SIG_DFL);
    signal(SIGCHLD, SIG_DFL);
}

/* Only the launcher holds the pipe's other end. When that closes, even through SIGKILL, the kernel itself kills the
 * rank's whole process group. The parent-death signal covers a rank that has closed its descriptors. */
static void tie_to_launcher(int launcher_pipe)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    fcntl(launcher_pipe, F_SETOWN, -getpid());
    fcntl(launcher_pipe, F_SETSIG, SIGKILL);
    fcntl(launcher_pipe, F_SETFL, O_ASYNC);
    fcntl(launcher_pipe, F_SETFD, 0);
}

static void execute(const application *program)
{
    if (program->directory && chdir(program->directory)) return;
    char *name = program->command[0], *path;
    if (program->directory && (path = getcwd(NULL, 0))) setenv("PWD", path, true);
    execvp(name, program->command);
    /* Like other launchers, look in the working directory too. */
    if (errno != ENOENT && errno != EACCES) return;
    if (!strchr(name, '/') && access(name, F_OK) == 0 && asprintf(&path, "./%s", name) > 0)
        execvp(path, program->command);
}

static _Noreturn void become_rank(const job *self, const rank_setup *setup, int rank, const int ends[2])
{
    const application *program = self->ranks[rank].program;
    dup2(rank == 0 ? setup->input : setup->no_input, STDIN_FILENO);
    dup2(ends[0], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    fcntl(self->table_file, F_SETFD, 0);
    char address[sizeof setup->address + 16];
    snprintf(address, sizeof address, "%s %d", setup->address, rank);
    setenv(HWM_JOB_VARIABLE, address, true);
    set_number("HALOWAVE_MPI_RANK", rank);
    for (char **variable = program->variables; *variable; variable += 2) setenv(variable[0], variable[1], true);
    if (setup->shares) sched_setaffinity(0, sizeof *setup->shares, &setup->shares[rank]);
    setrlimit(RLIMIT_NOFILE, &setup->open_files);
    sigprocmask(SIG_SETMASK, &setup->blocked, NULL);
    execute(program);
    self->table->slots[rank].start_error = errno;
    _exit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

static void start_rank(job *self, const rank_setup *setup, int rank, output *relay)
{
    int ends[2], launcher_pipe[2];
    pid_t pid = output_connect(relay, rank, ends) && pipe2(launcher_pipe, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
        die(EXIT_FAILURE, "cannot start rank %d of %d: %s. Use fewer ranks, or raise ulimit %s.", rank, self->size,
            strerror(errno), errno == EMFILE ? "-n" : "-u");
    if (pid == 0) {
        tie_to_launcher(launcher_pipe[0]);
        become_rank(self, setup, rank, ends);
    }
    setpgid(pid, pid); /* here too, so that the group exists whichever process runs first */
    self->ranks[rank].pid = pid;
    close(ends[0]);
    close(ends[1]);
    close(launcher_pipe[0]);
}

void job_start(job *self, const launch_options *options, output *relay)
{
    *self = (job){.size = options->ranks, .ranks = allocate(options->ranks, sizeof *self->ranks)};
    rank_setup setup = {.input = input_open(), .shares = plan_shares(options)};
    setup.no_input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    setup.memory = memfd_create("halowave-memory", 0);
    self->table = setup.memory < 0 ? NULL : hwm_job_table_create(self->size, &self->table_file);
    if (!self->table) die(EXIT_FAILURE, "cannot make the job's shared memory: %s", strerror(errno));
    snprintf(setup.address, sizeof setup.address, "%d %d %llu %d %llu", getpid(), self->table_file,
             inode(self->table_file), setup.memory, inode(setup.memory));
    set_number("HALOWAVE_MPI_SIZE", self->size);
    describe_terminal();
    await_signals(self, &setup.blocked);
    getrlimit(RLIMIT_NOFILE, &setup.open_files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){setup.open_files.rlim_max, setup.open_files.rlim_max});

    for (int index = 0, rank = 0; index < options->application_count; index++) {
        for (int copy = 0; copy < options->applications[index].ranks; copy++, rank++) {
            self->ranks[rank].program = &options->applications[index];
            self->table->slots[rank].application = index;
            start_rank(self, &setup, rank, relay);
        }
    }
    close(setup.input);
    close(setup.no_input);
    free(setup.shares);
}
