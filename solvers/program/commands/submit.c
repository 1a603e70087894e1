/* halowave submit: check the run file's cases or the user's program, size the allocation, and hand a script to Slurm.
 */
#include "program/allocate.h"
#include "program/commands/cases.h"
#include "program/commands/commands.h"
#include "program/commands/outputs.h"
#include "program/duration.h"
#include "program/submit/program.h"
#include "program/submit/sbatch.h"
#include "program/submit/script.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *output, *time, *profile;
    bool dry_run;
    command_list swept;
    const char *command; /* of --exec, as typed */
    char *halowave;
    case_list cases;
    batch_job job;
} request;

/* All that follows --exec is the program's, so sbatch's options end there. Returns the count of words before it. */
static int split_off_command(request *self, int argc, char **argv)
{
    int own = 1;
    while (own < argc && !arguments_is_exec(argv[own])) own++;
    if (own == argc) return argc;
    const char *joined = strchr(argv[own], '=');
    self->job.kind = JOB_PROGRAM;
    self->command = joined ? joined + 1 : argv[own + 1];
    self->job.arguments = argv + own + (joined || !self->command ? 1 : 2);
    argv[own] = NULL;
    return own;
}

static hw_status check_command(const request *self, int operands, char **argv)
{
    if (!self->command || !*self->command || *self->command == '-')
        return hw_error_set(HW_ERR_ARGUMENT, "--exec needs a program, as in halowave submit -N 2 --exec ./solver 100. "
                                             "Put submit's options before it.");
    const case_list *cases = &self->cases;
    const char *unfit = operands            ? argv[1]
                        : self->swept.count ? "--sweep"
                        : self->output      ? "--output"
                        : cases->compare    ? "--compare"
                        : cases->force      ? "--force"
                        : cases->resume     ? "--resume"
                                            : NULL;
    if (!unfit) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%s does not go with --exec. Put the program's own arguments after its name.",
                        unfit);
}

/* In `submit compare FILE.ini`, the second word is no override, so the first cannot be a run file. */
static hw_status read_operands(request *self, int operands, char **argv)
{
    case_list *cases = &self->cases;
    const bool named = operands > 0 && strcmp(argv[1], "compare") == 0 &&
                       (access(argv[1], F_OK) != 0 || (operands > 1 && !strchr(argv[2], '=')));
    if (operands == named)
        return hw_error_set(HW_ERR_ARGUMENT, "submit needs a run file, as in halowave submit FILE.ini, or --exec.");
    cases->compare |= named;
    cases->path = argv[1 + named];
    if (strcmp(output_extension(cases->path), ".ini") != 0 && program_is_at(cases->path))
        return hw_error_set(HW_ERR_ARGUMENT, "%s is a program, not a run file. Queue it with --exec %s.", cases->path,
                            cases->path);
    cases->overrides = argv + 2 + named;
    cases->override_count = operands - 1 - named;
    cases->threads = self->job.threads;
    self->job.kind = cases->compare ? JOB_COMPARE : JOB_RUN;
    return HW_OK;
}

static hw_status read_arguments(request *self, int argc, char **argv)
{
    batch_job *job = &self->job;
    case_list *cases = &self->cases;
    const int end = split_off_command(self, argc, argv);
    int own = 0, ranks = 0, operands = 0;
    while (own < end && strcmp(argv[own], "--") != 0) own++;
    job->options = argv + own + (own < end);
    self->swept.words = allocate(argc, sizeof *self->swept.words);
    const command_option options[] = {
        {"nodes", 'N', .count = &job->nodes},
        {"ranks-per-node", 0, .count = &job->ranks_per_node},
        {"ranks", 'n', .count = &ranks},
        {"threads", 't', .count = &job->threads},
        {"time", 0, .text = &self->time},
        {"output", 'o', .text = &self->output},
        {"sweep", 0, .list = &self->swept},
        {"profile", 0, .text = &self->profile},
        {"resume", 0, .flag = &cases->resume},
        {"force", 0, .flag = &cases->force},
        {"compare", 0, .flag = &cases->compare},
        {"dry-run", 0, .flag = &self->dry_run},
        {.advice = "Those of sbatch go after --, as in -- --partition=long, but give ranks with --ranks-per-node and "
                   "their CPUs with -t."},
    };
    HW_TRY(arguments_parse(own, argv, options, &operands));
    if (ranks)
        return hw_error_set(HW_ERR_ARGUMENT, "submit takes its ranks from --nodes and --ranks-per-node, not -n.");
    HW_TRY(arguments_check_threads(job->threads));
    HW_TRY(job->kind == JOB_PROGRAM ? check_command(self, operands, argv) : read_operands(self, operands, argv));
    return sbatch_check_options(job->options);
}

/* An output that is a link is written at its target, so that is where the job looks for progress. */
static hw_status locate_outputs(request *self)
{
    char *given = self->output ? allocate_text("%s", self->output) : output_default(self->cases.path);
    char *path = self->cases.sweep.axis_count ? NULL : realpath(given, NULL);
    if (!path) path = *given == '/' ? allocate_text("%s", given) : allocate_text("%s/%s", self->job.folder, given);
    cases_name_outputs(&self->cases, path);
    const hw_status status = cases_check_folder(&self->cases, given, !self->dry_run);
    free(path);
    free(given);
    return status;
}

static hw_status spare_profile(const request *self, int which)
{
    const char *profile_path = self->job.site.path;
    char *output = cases_output(&self->cases, which);
    hw_status status = HW_OK;
    if (profile_path && output_replaces(output, profile_path))
        status =
            hw_error_set(HW_ERR_ARGUMENT, "the output %s would overwrite the site profile %s. Give -o another name.",
                         output, profile_path);
    free(output);
    return status;
}

/* Cases with threads of their own do not follow the allocation, so it must hold them. */
static hw_status check_room_for_threads(const request *self)
{
    const char *cpus = sbatch_option(self->job.options, "cpus-per-task", 'c');
    if (!cpus) cpus = sbatch_option(self->job.site.options, "cpus-per-task", 'c');
    const int threads = self->cases.most_threads;
    if (!cpus || !cases_have_own_threads(&self->cases) || strtol(cpus, NULL, 10) >= threads) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "a case has tuning.threads = %d, but --cpus-per-task is %s. Leave that out.",
                        threads, cpus);
}

static hw_status prepare_cases(request *self)
{
    batch_job *job = &self->job;
    case_list *cases = &self->cases;
    HW_TRY(cases_read(cases, &self->swept));
    HW_TRY(locate_outputs(self));
    for (int which = 0; which < cases->sweep.cases; which++) {
        HW_TRY(cases_check(cases, which));
        HW_TRY(spare_profile(self, which));
    }
    HW_TRY(check_room_for_threads(self));
    job->program = allocate_text("%s", self->halowave);
    job->extension = cases->extension;
    job->resumable = cases->resumable;
    job->force = cases->force;
    job->resume = cases->resume;
    if (!job->threads) job->threads = cases->most_threads;
    return cases_format(cases, &job->run_text);
}

/* The script and the log are named after the program. */
static hw_status prepare_program(request *self)
{
    batch_job *job = &self->job;
    HW_TRY(program_find(self->command, job->folder, &job->site, &job->program));
    const char *name = basename(job->program);
    self->cases.stem = allocate_text("%s/%.*s", job->folder, (int)(output_extension(name) - name), name);
    job->resumable = true;
    return HW_OK;
}

/* A program's ranks are its author's choice, and a layout is for a certain count of them. */
static node_use whole_node_use(const request *self)
{
    if (self->job.kind == JOB_PROGRAM || self->cases.has_layout) return NODES_ONE_RANK;
    return self->job.kind == JOB_COMPARE ? NODES_RANK_A_CPU : NODES_BY_SIZE;
}

/* What sbatch is told elsewhere is left to it. With nothing said at all, a job is on each node what its command is on
 * a laptop: one rank with all the cores, or for a comparison a rank on each. */
static void choose_shape(request *self)
{
    batch_job *job = &self->job;
    const bool tasks_given = sbatch_option(job->options, "ntasks", 'n');
    if (!job->threads && !job->ranks_per_node && !tasks_given && !sbatch_option(job->options, "cpus-per-task", 'c') &&
        !sbatch_option(job->options, "ntasks-per-node", 0)) {
        job->ranks_per_node = job->site.ranks_per_node;
        job->threads = job->site.threads;
        if (!job->threads && !job->ranks_per_node) job->use = whole_node_use(self);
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
    self->halowave = realpath("/proc/self/exe", NULL);
    job->folder = getcwd(NULL, 0);
    if (!self->halowave || !job->folder)
        return hw_error_set(HW_ERR_FAILED, "cannot find this program or the working directory: %s.", strerror(errno));
    HW_TRY(profile_read(self->profile, self->halowave, &job->site));
    HW_TRY(choose_time(self));
    HW_TRY(job->kind == JOB_PROGRAM ? prepare_program(self) : prepare_cases(self));
    job->stem = self->cases.stem;
    job->cases = &self->cases.sweep;
    HW_TRY(sbatch_check_array(job));
    choose_shape(self);
    if (self->dry_run) {
        script_print(job, stdout);
        return HW_OK;
    }
    HW_TRY(cases_compile(&self->cases));
    return sbatch_submit(job);
}

int command_submit(int argc, char **argv)
{
    request self = {0};
    const hw_status status = submit(&self, argc, argv);
    batch_job *job = &self.job;
    cases_release(&self.cases);
    profile_release(&job->site);
    char *texts[] = {self.halowave, job->program, job->folder, job->run_text, job->time};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) free(texts[i]);
    free(self.swept.words);
    return command_finish(status);
}
