/* halowave run and halowave compare: from the command line to a solver's job, and its report. */
#include "program/allocate.h"
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/commands/launch.h"
#include "program/commands/outputs.h"
#include "program/commands/run_sweep.h"
#include "program/commands/solvers.h"
#include "program/run/early_stop.h"
#include "program/run/loop.h"
#include "program/run/memory_limits.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    bool compare;
    int ranks, threads; /* as asked for, or 0 */
    const char *path;
    char **overrides;
    int override_count;
    command_list swept;

    char *text, *resolved, *default_output;
    run_file *file;
    hw_options *options;
    solver_job job;
    char network[128]; /* such as "tcp on eth0", or empty */
} request;

static hw_status read_arguments(request *self, int argc, char **argv)
{
    solver_job *job = &self->job;
    self->swept.words = allocate(argc, sizeof *self->swept.words);
    const command_option options[] = {
        {"ranks", 'n', .count = &self->ranks},
        {"threads", 't', .count = &self->threads},
        {"output", 'o', .text = &job->output},
        {"resume", 0, .flag = &job->resume},
        {"force", 0, .flag = &job->force},
        {"json", 0, .flag = &job->json},
        {"quiet", 'q', .flag = &job->quiet},
        {"sweep", 0, .list = &self->swept},
        {0},
    };
    int operands;
    HW_TRY(arguments_parse(argc, argv, options, &operands));
    if (operands == 0)
        return hw_error_set(HW_ERR_ARGUMENT, "%s needs a run file, as in halowave %s FILE.ini.", argv[0], argv[0]);
    if (self->compare && operands > 1 && strcmp(output_extension(argv[1]), ".h5") == 0)
        return hw_error_set(HW_ERR_ARGUMENT, "compare times the schedules of a run file. For the differences between "
                                             "two outputs, use halowave diff.");
    HW_TRY(arguments_check_threads(self->threads));
    if (self->swept.count && launch_has_happened())
        return hw_error_set(HW_ERR_ARGUMENT, "--sweep starts the ranks of each case itself. Use -n instead of mpiexec "
                                             "or srun, or else halowave submit.");
    self->path = argv[1];
    self->overrides = argv + 2;
    self->override_count = operands - 1;
    if (!job->output) job->output = self->default_output = output_default(self->path);
    return HW_OK;
}

static hw_status load(request *self)
{
    HW_TRY(solver_load(self->path, self->text, self->override_count, self->overrides, &self->file, &self->job.solver));
    if (self->compare) HW_TRY(solver_check_comparable(self->file, self->job.solver));
    HW_TRY(hw_options_create(&self->options));
    HW_TRY(solver_tune(self->file, self->options));
    if (!self->threads) self->threads = solver_tuned_threads(self->file, self->options);
    return solver_check(self->file, self->job.solver);
}

static hw_status check_output(const request *self)
{
    if (self->compare && !self->job.force) HW_TRY(output_spare_run(self->job.output));
    return output_check(self->file, self->job.output, self->job.force || self->job.resume);
}

static void release_run_file(request *self)
{
    hw_options_destroy(self->options);
    run_file_destroy(self->file);
    free(self->text);
}

/* A pipe can be read only once, which is left to rank 0. */
static bool can_preview(const request *self)
{
    struct stat kind;
    return stat(self->path, &kind) != 0 || S_ISREG(kind.st_mode);
}

/* A comparison starts ranks unless told how many. Trials of halos have ranks and threads at once, so those ranks fill
 * the cores. The others set ranks against as many threads. A mistake in the file is reported later. */
static int comparison_ranks(const request *self)
{
    request preview = *self;
    const bool at_once = can_preview(self) && run_sweep_read_text(self->path, &preview.text) == HW_OK &&
                         load(&preview) == HW_OK && preview.job.solver->trial;
    release_run_file(&preview);
    const int cores = omp_get_max_threads();
    if (at_once && preview.threads) return preview.threads < cores ? cores / preview.threads : 1;
    return self->threads ? self->threads : cores;
}

/* Mistakes are found here first, so that no launcher is started only to add its own words to the message. */
static hw_status start_ranks(request *self, char **words)
{
    if (can_preview(self)) {
        HW_TRY(run_sweep_read_text(self->path, &self->text));
        HW_TRY(load(self));
        HW_TRY(check_output(self));
    }
    return launch_ranks(self->ranks, self->threads, words);
}

static hw_status share_text(request *self)
{
    const solver_job *job = &self->job;
    HW_TRY(hw_error_agree(job->comm, job->rank == 0 ? run_sweep_read_text(self->path, &self->text) : HW_OK));
    int length = job->rank == 0 ? (int)strlen(self->text) : 0;
    MPI_Bcast(&length, 1, MPI_INT, 0, job->comm);
    if (job->rank != 0) self->text = allocate(length + 1, 1);
    MPI_Bcast(self->text, length, MPI_CHAR, 0, job->comm);
    return HW_OK;
}

static hw_status set_threads(request *self)
{
    const int share = launch_default_threads(self->job.comm);
    self->job.threads = self->threads ? self->threads : share;
    omp_set_dynamic(false);
    omp_set_num_threads(self->job.threads);
    HW_TRY(memory_limits_start_threads(self->job.threads));
    char text[16];
    snprintf(text, sizeof text, "%d", self->job.threads);
    return hw_options_set(self->options, "threads", text);
}

/* Only the bundled MPI names it, and only across nodes. */
static void find_network(request *self)
{
    MPI_Info info;
    int found;
    MPI_Comm_get_info(self->job.comm, &info);
    MPI_Info_get(info, "halowave_network", sizeof self->network - 1, self->network, &found);
    MPI_Info_free(&info);
}

static void print_json(const request *self, report *result, double compute_seconds)
{
    const solver_job *job = &self->job;
    report *root = report_object(NULL, NULL);
    report_text(root, "solver", job->solver->name);
    report_integer(root, "ranks", job->ranks);
    report_integer(root, "threads", job->threads);
    if (*self->network) report_text(root, "network", self->network);
    report_text(root, "output", job->output);
    report_number(root, "compute_seconds", compute_seconds);
    report_share(self->compare ? root : report_object(root, "result"), result);
    report_print_json(root, stdout);
    report_destroy(root);
}

/* Another thread calls this, so it reads nothing that a solver writes. */
static void announce_early_stop(const void *context, const char *reason)
{
    const request *self = context;
    report *result = report_object(NULL, NULL);
    report_text(result, "stopped_by", reason);
    if (self->job.json)
        print_json(self, result, 0);
    else if (!self->job.quiet)
        printf("Stopped by %s during set-up, before any step. Add --resume to continue.\n", reason);
    fflush(stdout);
    report_destroy(result);
}

static hw_status solve(request *self)
{
    solver_job *job = &self->job;
    if (self->ranks && self->ranks != job->ranks)
        return hw_error_set(HW_ERR_ARGUMENT, "-n asks for %d ranks, but a launcher has started %d. Leave -n out.",
                            self->ranks, job->ranks);
    HW_TRY(share_text(self));
    HW_TRY(hw_error_agree(job->comm, load(self)));
    HW_TRY(hw_error_agree(job->comm, job->rank == 0 ? check_output(self) : HW_OK));
    HW_TRY(hw_error_agree(job->comm, set_threads(self)));
    job->file = self->file;
    job->resolved = self->resolved = run_file_record(self->file);
    job->options = self->options;
    job->result = report_object(NULL, NULL);
    find_network(self);
    if (self->compare || !restart_is_supported(job->solver, self->file)) early_stop_decline();
    if (job->rank == 0) early_stop_announce_with(announce_early_stop, self);
    return self->compare ? job->solver->compare(job) : run_attempt(job);
}

static void print_summary(const request *self)
{
    const solver_job *job = &self->job;
    printf("%s: %.3g s of computing on %d rank%s x %d thread%s\n", job->solver->name, job->compute_seconds, job->ranks,
           job->ranks == 1 ? "" : "s", job->threads, job->threads == 1 ? "" : "s");
    report_print_lines(job->result, stdout);
    if (job->stopped)
        puts("Stopped early. Add --resume to continue.");
    else
        printf("Wrote %s\n", job->output);
}

/* A run goes on when its standard streams are closed. No file may take their descriptors, and so get its messages. */
static void tolerate_closed_streams(void)
{
    signal(SIGPIPE, SIG_IGN);
    int descriptor;
    do descriptor = open("/dev/null", O_RDWR);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0) close(descriptor);
}

/* A closed pipe or a terminal that has hung up does not make a failure of a run whose files are written. */
static hw_status flush_report(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout)) return HW_OK;
    const int cause = errno;
    struct stat kind;
    if (cause == EPIPE || (cause == EIO && fstat(STDOUT_FILENO, &kind) == 0 && S_ISCHR(kind.st_mode))) return HW_OK;
    return hw_error_set(HW_ERR_IO, "cannot write to standard output: %s.", strerror(cause));
}

static hw_status print_report(const request *self)
{
    const solver_job *job = &self->job;
    clearerr(stdout);
    if (job->json) print_json(self, job->result, job->compute_seconds);
    if (!job->json && !job->quiet && !self->compare) print_summary(self);
    return flush_report();
}

/* `status` is that of reading the arguments. Under a launcher even their mistakes need MPI, to be reported once. */
static int run_as_rank(request *self, hw_status status, char **words)
{
    solver_job *job = &self->job;
    int provided;
    if (status == HW_OK && self->threads != 1) launch_with_short_spins(words);
    tolerate_closed_streams();
    early_stop_watch();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    job->comm = MPI_COMM_WORLD;
    MPI_Comm_rank(job->comm, &job->rank);
    MPI_Comm_size(job->comm, &job->ranks);
    status = hw_error_agree(job->comm, status);
    if (status == HW_OK) status = solve(self);
    early_stop_end();
    if (status == HW_OK && job->rank == 0) status = print_report(self);
    const int code = job->rank == 0 ? command_finish(status) : command_status(status);
    MPI_Barrier(job->comm); /* a launcher may end rank 0 as soon as another rank has failed */
    MPI_Finalize();
    return code == EXIT_DONE && job->stopped ? EXIT_STOPPED : code;
}

static int sweep_here(const request *self)
{
    const solver_job *job = &self->job;
    sweep_request asked = {
        .cases = {self->path, self->overrides, self->override_count, self->threads, .compare = self->compare,
                  .force = job->force, .resume = job->resume},
        .swept = self->swept,
        .output = job->output,
        .ranks = self->ranks,
        .json = job->json,
        .quiet = job->quiet,
    };
    tolerate_closed_streams();
    const int code = run_sweep(&asked);
    const hw_status status = flush_report();
    return status == HW_OK ? code : command_finish(status);
}

static int run_or_compare(int argc, char **argv, bool compare)
{
    request self = {.compare = compare};
    char **reordered = memcpy(allocate(argc + 1, sizeof *argv), argv, argc * sizeof *argv);
    const hw_status status = read_arguments(&self, argc, reordered);
    if (status == HW_OK && compare && !self.ranks && !self.swept.count && !launch_has_happened())
        self.ranks = comparison_ranks(&self);
    int code;
    if (status == HW_OK && self.swept.count)
        code = sweep_here(&self);
    else if (launch_has_happened() || (status == HW_OK && self.ranks <= 1))
        code = run_as_rank(&self, status, argv);
    else
        code = command_finish(status == HW_OK ? start_ranks(&self, argv) : status);
    report_destroy(self.job.result);
    release_run_file(&self);
    free(self.default_output);
    free(self.resolved);
    free(self.swept.words);
    free(reordered);
    return code;
}

int command_run(int argc, char **argv)
{
    return run_or_compare(argc, argv, false);
}

int command_compare(int argc, char **argv)
{
    return run_or_compare(argc, argv, true);
}
