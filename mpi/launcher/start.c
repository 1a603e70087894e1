#include "common.h"
#include "input.h"
#include "job.h"
#include "rank.h"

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
    setrlimit(RLIMIT_NOFILE, &setup->open_files);
    sigprocmask(SIG_SETMASK, &setup->blocked, NULL);
    int status = rank_execute(program, rank, setup->shares ? &setup->shares[rank] : NULL);
    self->table->slots[rank].start_error = errno;
    _exit(status);
}

static void start_rank(job *self, const rank_setup *setup, int rank, output *relay)
{
    int ends[2], launcher_pipe[2];
    pid_t pid = output_connect(relay, rank, ends) && pipe2(launcher_pipe, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
        die(EXIT_FAILURE, "cannot start rank %d of %d: %s. Use fewer ranks, or raise ulimit %s.", rank, self->size,
            strerror(errno), errno == EMFILE ? "-Hn" : "-u");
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

/* mpiexec holds up to three pipes for each rank. Returns the limit as it was. */
static struct rlimit raise_file_limit(void)
{
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){before.rlim_max, before.rlim_max});
    return before;
}

void job_start(job *self, const launch_options *options, output *relay)
{
    *self = (job){.size = options->ranks, .ranks = allocate(options->ranks, sizeof *self->ranks)};
    rank_setup setup = {.open_files = raise_file_limit()};
    setup.input = input_open();
    setup.shares = rank_plan_shares(options, self->size);
    setup.no_input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    setup.memory = memfd_create("halowave-memory", 0);
    self->table = setup.memory < 0 ? NULL : hwm_job_table_create(self->size, &self->table_file);
    if (!self->table) die(EXIT_FAILURE, "cannot make the job's shared memory: %s", strerror(errno));
    snprintf(setup.address, sizeof setup.address, "%d %d %llu %d %llu", getpid(), self->table_file,
             inode(self->table_file), setup.memory, inode(setup.memory));
    set_number("HALOWAVE_MPI_SIZE", self->size);
    describe_terminal();
    sigemptyset(&self->forwarded);
    await_signals(&self->awaited, &setup.blocked);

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
