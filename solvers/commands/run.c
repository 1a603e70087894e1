/* halowave run and halowave compare: from the command line to a solver's job, and its report. */
#include "commands/arguments.h"
#include "commands/commands.h"
#include "commands/launch.h"
#include "commands/outputs.h"
#include "commands/solvers.h"
#include "common/allocate.h"
#include "common/memory_limits.h"

#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    bool compare;
    int ranks, threads; /* as asked for, or 0 */
    const char *path;
    char **overrides;
    int override_count;

    char *text, *resolved, *default_output;
    run_file *file;
    hw_options *options;
    const solver *solver;
    solver_job job;
} request;

static hw_status read_arguments(request *self, int argc, char **argv)
{
    solver_job *job = &self->job;
    const command_option options[] = {
        {"ranks", 'n', .count = &self->ranks}, {"threads", 't', .count = &self->threads},
        {"output", 'o', .text = &job->output}, {"resume", 0, .flag = &job->resume},
        {"force", 0, .flag = &job->force},     {"json", 0, .flag = &job->json},
        {"quiet", 'q', .flag = &job->quiet},   {0},
    };
    int operands;
    HW_TRY(arguments_parse(argc, argv, options, &operands));
    if (operands == 0)
        return hw_error_set(HW_ERR_ARGUMENT, "%s needs a run file, as in halowave %s FILE.ini.", argv[0], argv[0]);
    HW_TRY(arguments_check_threads(self->threads));
    self->path = argv[1];
    self->overrides = argv + 2;
    self->override_count = operands - 1;
    if (!job->output) job->output = self->default_output = output_default(self->path);
    return HW_OK;
}

static hw_status load(request *self)
{
    HW_TRY(solver_load(self->path, self->text, self->override_count, self->overrides, &self->file, &self->solver));
    if (self->compare && !self->solver->compare)
        return run_file_error(self->file, "run.solver", "has no schedules to compare. Use halowave run.");
    HW_TRY(hw_options_create(&self->options));
    HW_TRY(solver_tune(self->file, self->options));
    if (!self->threads) self->threads = solver_tuned_threads(self->file, self->options);
    return solver_check(self->file, self->solver);
}

static hw_status check_output(const request *self)
{
    return output_check(self->file, self->job.output, self->job.force || self->job.resume);
}

/* Mistakes are found here first, so that no launcher is started only to add its own words to the message. A pipe
 * can be read only once, which is left to rank 0. */
static hw_status start_ranks(request *self, char **words)
{
    struct stat kind;
    if (stat(self->path, &kind) != 0 || S_ISREG(kind.st_mode)) {
        HW_TRY(run_file_read(self->path, &self->text));
        HW_TRY(load(self));
        HW_TRY(check_output(self));
    }
    return launch_ranks(self->ranks, self->threads, words);
}

static hw_status share_text(request *self)
{
    const solver_job *job = &self->job;
    HW_TRY(hw_error_agree(job->comm, job->rank == 0 ? run_file_read(self->path, &self->text) : HW_OK));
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
    return self->compare ? self->solver->compare(job) : self->solver->run(job);
}

static void print_json(const request *self)
{
    const solver_job *job = &self->job;
    report *root = report_object(NULL, NULL);
    report_text(root, "solver", self->solver->name);
    report_integer(root, "ranks", job->ranks);
    report_integer(root, "threads", job->threads);
    report_text(root, "output", job->output);
    report_number(root, "compute_seconds", job->compute_seconds);
    report_move(self->compare ? root : report_object(root, "result"), job->result);
    report_print_json(root, stdout);
    report_destroy(root);
}

static void print_summary(const request *self)
{
    const solver_job *job = &self->job;
    printf("%s: %.3g s of computing on %d rank%s x %d thread%s\n", self->solver->name, job->compute_seconds, job->ranks,
           job->ranks == 1 ? "" : "s", job->threads, job->threads == 1 ? "" : "s");
    report_print_lines(job->result, stdout);
    if (job->stopped)
        puts("Stopped early. Add --resume to continue.");
    else
        printf("Wrote %s\n", job->output);
}

/* A scheduler's warning may come at any moment. It waits until a solver listens with hw_stop, and a solver that cannot
 * stop runs on. */
static void hold_warnings(void)
{
    sigset_t warning;
    sigemptyset(&warning);
    sigaddset(&warning, SIGUSR1);
    signal(SIGUSR1, SIG_IGN); /* for threads that start while a solver listens */
    pthread_sigmask(SIG_BLOCK, &warning, NULL);
}

/* `status` is that of reading the arguments. Under a launcher even their mistakes need MPI, to be reported once. */
static int be_rank(request *self, hw_status status, char **words)
{
    solver_job *job = &self->job;
    int provided;
    hold_warnings();
    if (status == HW_OK && self->threads != 1) launch_with_short_spins(words);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    job->comm = MPI_COMM_WORLD;
    MPI_Comm_rank(job->comm, &job->rank);
    MPI_Comm_size(job->comm, &job->ranks);
    status = hw_error_agree(job->comm, status);
    if (status == HW_OK) status = solve(self);
    if (status == HW_OK && job->rank == 0 && job->json) print_json(self);
    if (status == HW_OK && job->rank == 0 && !job->json && !job->quiet && !self->compare) print_summary(self);
    const int code = job->rank == 0 ? command_finish(status) : command_status(status);
    MPI_Barrier(job->comm); /* a launcher may end rank 0 as soon as another rank has failed */
    MPI_Finalize();
    return code == EXIT_DONE && job->stopped ? EXIT_STOPPED : code;
}

static int run_or_compare(int argc, char **argv, bool compare)
{
    request self = {.compare = compare};
    char **reordered = memcpy(allocate(argc + 1, sizeof *argv), argv, argc * sizeof *argv);
    const hw_status status = read_arguments(&self, argc, reordered);
    /* A comparison is on ranks as well as on threads, so it starts some unless told how many. */
    if (compare && !self.ranks && !launch_has_happened())
        self.ranks = self.threads ? self.threads : omp_get_max_threads();
    int code;
    if (launch_has_happened() || (status == HW_OK && self.ranks <= 1))
        code = be_rank(&self, status, argv);
    else
        code = command_finish(status == HW_OK ? start_ranks(&self, argv) : status);
    report_destroy(self.job.result);
    hw_options_destroy(self.options);
    run_file_destroy(self.file);
    free(self.default_output);
    free(self.resolved);
    free(self.text);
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
