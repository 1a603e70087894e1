/* halowave submit: check every case as `run` would, size the allocation, and hand a script to Slurm. */
#include "program/allocate.h"
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/commands/outputs.h"
#include "program/commands/solvers.h"
#include "program/commands/sweep_outputs.h"
#include "program/duration.h"
#include "program/run/stop_requests.h"
#include "program/submit/sbatch.h"

#include <errno.h>
#include <halowave/compiler.h>
#include <halowave/output.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *path, *output, *time, *profile;
    bool dry_run;
    char **overrides; /* with room for one case's choices after them */
    int override_count;
    int tuned_threads; /* the most that any case's [tuning] asks for */
    char *text;
    batch_job job;
    sweep_outputs *existing;
} request;

static hw_status read_operands(request *self, int operands, char **argv)
{
    if (operands == 0) return hw_error_set(HW_ERR_ARGUMENT, "submit needs a run file, as in halowave submit FILE.ini.");
    self->path = argv[1];
    for (int i = 2; i <= operands; i++) self->overrides[self->override_count++] = argv[i];
    /* -t outranks the run file, as it does in `run`. The job's threads come from its allocation. */
    if (self->job.threads) self->overrides[self->override_count++] = "tuning.threads=";
    for (int i = 2; i <= operands; i++)
        if (sweep_find(&self->job.cases, argv[i]))
            return hw_error_set(HW_ERR_ARGUMENT, "%s sets a key that is swept. Give each value its own --sweep.",
                                argv[i]);
    return sbatch_check_options(self->job.options);
}

static hw_status read_arguments(request *self, int argc, char **argv)
{
    batch_job *job = &self->job;
    int own = 0, ranks = 0, operands = 0;
    while (own < argc && strcmp(argv[own], "--") != 0) own++;
    job->options = argv + own + (own < argc);
    self->overrides = allocate(argc + 1, sizeof *self->overrides);
    command_list swept = {allocate(argc, sizeof *swept.words), 0};
    const command_option options[] = {
        {"nodes", 'N', .count = &job->nodes},   {"ranks-per-node", 0, .count = &job->ranks_per_node},
        {"ranks", 'n', .count = &ranks},        {"threads", 't', .count = &job->threads},
        {"time", 0, .text = &self->time},       {"output", 'o', .text = &self->output},
        {"sweep", 0, .list = &swept},           {"profile", 0, .text = &self->profile},
        {"resume", 0, .flag = &job->resume},    {"force", 0, .flag = &job->force},
        {"dry-run", 0, .flag = &self->dry_run}, {0},
    };
    hw_status status = arguments_parse(own, argv, options, &operands);
    if (status == HW_OK) status = sweep_create(swept.count, swept.words, &job->cases);
    free(swept.words);
    HW_TRY(status);
    if (ranks)
        return hw_error_set(HW_ERR_ARGUMENT, "submit takes its ranks from --nodes and --ranks-per-node, not -n.");
    HW_TRY(arguments_check_threads(job->threads));
    return read_operands(self, operands, argv);
}

/* An output that is a link is written at its target, so that is where the job looks for progress. */
static hw_status locate(request *self)
{
    batch_job *job = &self->job;
    job->program = realpath("/proc/self/exe", NULL);
    job->folder = getcwd(NULL, 0);
    if (!job->program || !job->folder)
        return hw_error_set(HW_ERR_FAILED, "cannot find this program or the working directory: %s.", strerror(errno));
    char *given = self->output ? allocate_text("%s", self->output) : output_default(self->path);
    char *path = job->cases.axis_count ? NULL : realpath(given, NULL);
    if (!path) path = *given == '/' ? allocate_text("%s", given) : allocate_text("%s/%s", job->folder, given);
    job->extension = allocate_text("%s", output_extension(path));
    job->stem = allocated(strndup(path, strlen(path) - strlen(job->extension)));
    *strrchr(path, '/') = '\0';
    hw_status status = HW_OK;
    char *folder = allocate_text("%s/.", path);
    if (!*basename(given))
        status = hw_error_set(HW_ERR_ARGUMENT, "the output %s is a folder. Give -o a file's name.", given);
    else if (!self->dry_run && access(folder, W_OK) != 0)
        status = hw_error_set(HW_ERR_IO, "cannot write %s: %s.", given, strerror(errno));
    free(folder);
    free(path);
    free(given);
    return status;
}

static hw_status check_no_unfinished_run(const char *output)
{
    hw_status status = HW_OK;
    for (hw_output_file which = HW_FILE_PART; which <= HW_FILE_CHECKPOINT && status == HW_OK; which++) {
        char *path = allocated(hw_output_file_path(output, which));
        if (access(path, F_OK) == 0)
            status = hw_error_set(HW_ERR_ARGUMENT,
                                  "%s holds an unfinished run. Unless a job is still at work on it, continue it with "
                                  "--resume or start again with --force.",
                                  path);
        free(path);
    }
    return status;
}

static hw_status check_output(const batch_job *job, const run_file *file, int which)
{
    char *output = script_output(job, which);
    const bool may_exist = job->force || job->resume;
    hw_status status = output_check(file, output, may_exist);
    if (status == HW_OK && job->site.path && output_replaces(output, job->site.path))
        status =
            hw_error_set(HW_ERR_ARGUMENT, "the output %s would overwrite the site profile %s. Give -o another name.",
                         output, job->site.path);
    if (status == HW_OK && !may_exist) status = check_no_unfinished_run(output);
    free(output);
    return status;
}

static hw_status check_tuning(request *self, const run_file *file)
{
    hw_options *options;
    HW_TRY(hw_options_create(&options));
    const hw_status status = solver_tune(file, options);
    const int threads = status == HW_OK ? solver_tuned_threads(file, options) : 0;
    if (threads > self->tuned_threads) self->tuned_threads = threads;
    hw_options_destroy(options);
    return status;
}

/* The caller destroys `*file`, after a failure too. */
static hw_status load_case(request *self, int which, run_file **file, const solver **chosen)
{
    const sweep *cases = &self->job.cases;
    for (int axis = 0; axis < cases->axis_count; axis++)
        self->overrides[self->override_count + axis] = sweep_choice(cases, axis, which);
    return solver_load(self->path, self->text, self->override_count + cases->axis_count, self->overrides, file, chosen);
}

static hw_status check_case(request *self, int which)
{
    batch_job *job = &self->job;
    run_file *file = NULL;
    const solver *chosen;
    hw_status status = load_case(self, which, &file, &chosen);
    if (status == HW_OK) status = run_file_check_inputs(file);
    if (status == HW_OK) status = check_tuning(self, file);
    if (status == HW_OK) status = solver_check(file, chosen);
    if (status == HW_OK) status = check_output(job, file, which);
    if (status == HW_OK) status = sweep_outputs_spare_inputs(self->existing, file);
    if (status == HW_OK) job->resumable |= restart_is_supported(chosen, file);
    run_file_destroy(file);
    return status;
}

static hw_status compile_case(const run_file *file, const solver *chosen)
{
    hw_options *options;
    HW_TRY(hw_options_create(&options));
    hw_status status = solver_tune(file, options);
    if (status == HW_OK) status = chosen->compile(file, options);
    hw_options_destroy(options);
    return status;
}

/* The cache is keyed by the generated source, so cases that share theirs compile it once. */
static hw_status compile_cases(request *self)
{
    hw_status status = HW_OK;
    for (int which = 0; which < self->job.cases.cases && status == HW_OK && !hw_compiler_notice(); which++) {
        run_file *file = NULL;
        const solver *chosen;
        status = load_case(self, which, &file, &chosen);
        if (status == HW_OK && chosen->compile) status = compile_case(file, chosen);
        run_file_destroy(file);
    }
    if (hw_compiler_notice()) fprintf(stderr, "halowave: %s\n", hw_compiler_notice());
    return status;
}

static hw_status keep_run_file(request *self)
{
    run_file *file = NULL;
    const solver *chosen;
    const hw_status status = solver_load(self->path, self->text, self->override_count, self->overrides, &file, &chosen);
    if (status == HW_OK) self->job.run_text = run_file_format(file);
    run_file_destroy(file);
    return status;
}

/* What sbatch is told elsewhere is left to it. With nothing said at all, a job is what `run` is on a laptop: one rank
 * with all the cores, on each node. */
static void choose_shape(request *self)
{
    batch_job *job = &self->job;
    const bool tasks_given = sbatch_option(job->options, "ntasks", 'n');
    if (!job->threads) job->threads = self->tuned_threads;
    if (!job->threads && !job->ranks_per_node && !tasks_given && !sbatch_option(job->options, "cpus-per-task", 'c') &&
        !sbatch_option(job->options, "ntasks-per-node", 0)) {
        job->ranks_per_node = job->site.ranks_per_node;
        job->threads = job->site.threads;
        job->whole_nodes = !job->threads && !job->ranks_per_node;
    }
    if (!job->nodes && !tasks_given) job->nodes = 1;
    if (!job->ranks_per_node && !tasks_given) job->ranks_per_node = 1;
}

/* How many seconds before a limit, which is 0 if unknown, the ranks are told to checkpoint. Slurm looks at the clock
 * every 30 seconds or so and signals early, so even the shortest warning leaves time for that. */
static long default_warning(long seconds)
{
    enum { SHORTEST = 10, LONGEST = 300, UNKNOWN = 120 };
    const long tenth = seconds / 10;
    return seconds == 0 ? UNKNOWN : tenth < SHORTEST ? SHORTEST : tenth > LONGEST ? LONGEST : tenth;
}

static hw_status choose_time(request *self)
{
    batch_job *job = &self->job;
    const char *text = self->time ? self->time : job->site.time, *passed = sbatch_option(job->options, "time", 't');
    long seconds = 0;
    if (text && !duration_parse_limit(text, &seconds))
        return hw_error_set(HW_ERR_ARGUMENT, "'%s' is not valid for --time. %s", text, duration_limit_advice);
    if (text) job->time = allocate_text("%s", duration_format_limit(seconds).text);
    if (passed) duration_parse_limit(passed, &seconds); /* sbatch is the judge of its own options */
    /* A site's warning is meant for long jobs, and would leave a short one no time to work. */
    const long asked = job->site.warning_seconds;
    job->warning_seconds = asked && (seconds == 0 || asked <= seconds / 2) ? asked : default_warning(seconds);
    return HW_OK;
}

static hw_status submit(request *self, int argc, char **argv)
{
    batch_job *job = &self->job;
    HW_TRY(read_arguments(self, argc, argv));
    HW_TRY(run_file_read(self->path, &self->text));
    HW_TRY(locate(self));
    HW_TRY(profile_read(self->profile, job->program, &job->site));
    HW_TRY(choose_time(self));
    self->existing = sweep_outputs_find(job);
    for (int which = 0; which < job->cases.cases; which++) HW_TRY(check_case(self, which));
    HW_TRY(keep_run_file(self));
    choose_shape(self);
    if (self->dry_run) {
        script_print(job, stdout);
        return HW_OK;
    }
    HW_TRY(compile_cases(self));
    return sbatch_submit(job);
}

int command_submit(int argc, char **argv)
{
    request self = {0};
    const hw_status status = submit(&self, argc, argv);
    batch_job *job = &self.job;
    sweep_outputs_destroy(self.existing);
    profile_release(&job->site);
    sweep_release(&job->cases);
    char *texts[] = {job->program, job->folder, job->stem, job->extension, job->run_text, job->time, self.text};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) free(texts[i]);
    free(self.overrides);
    return command_finish(status);
}
