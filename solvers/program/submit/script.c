#include "program/submit/script.h"

#include "program/allocate.h"
#include "program/submit/quote.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 64, LINE_WIDTH = 100 };

char *script_output(const batch_job *job, int which)
{
    if (job->cases.axis_count == 0) return allocate_text("%s%s", job->stem, job->extension);
    return allocate_text("%s_%d%s", job->stem, which, job->extension);
}

/* Sites pass a job's name on to mail subjects and accounting tables, so it is kept simple. */
static char *job_name(const batch_job *job)
{
    char *name = allocated(strndup(strrchr(job->stem, '/') + 1, LONGEST_NAME));
    for (char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("-+.", *letter)) *letter = '_';
    return name;
}

/* A backslash anywhere in the path makes Slurm leave %j as it is. */
char *script_log_stem(const batch_job *job)
{
    return quote_fits_directive(job->stem) && !strchr(job->stem, '\\') ? allocate_text("%s", job->stem) : job_name(job);
}

static void print_directive(FILE *stream, const char *name, const char *value)
{
    if (!value) return;
    char *word = allocate_text("--%s=%s", name, value);
    fputs("#SBATCH ", stream);
    quote_directive(stream, word);
    fputc('\n', stream);
    free(word);
}

static void print_count(FILE *stream, const char *name, int count)
{
    if (count > 0) fprintf(stream, "#SBATCH --%s=%d\n", name, count);
}

static void print_log(const batch_job *job, FILE *stream)
{
    const char *ending = job->cases.axis_count ? ".%A_%a.log" : ".%j.log";
    char *stem = script_log_stem(job), *pattern = allocate(2 * strlen(stem) + strlen(ending) + 1, 1), *end = pattern;
    for (const char *letter = stem; *letter; letter++) {
        if (*letter == '%') *end++ = '%';
        *end++ = *letter;
    }
    stpcpy(end, ending);
    print_directive(stream, "output", pattern);
    fputs("#SBATCH --open-mode=append\n", stream);
    free(pattern);
    free(stem);
}

/* One line for each option, with its value if that is a word of its own. */
static void print_options(FILE *stream, char *const *words)
{
    while (*words) {
        int count = 1;
        bool fits = quote_fits_directive(words[0]);
        for (; words[count] && *words[count] != '-'; count++) fits &= quote_fits_directive(words[count]);
        fputs(fits ? "#SBATCH" : "# On sbatch's command line only:", stream);
        for (; count > 0; count--) {
            fputc(' ', stream);
            (fits ? quote_directive : quote_shell)(stream, *words++);
        }
        fputc('\n', stream);
    }
}

static void print_header(const batch_job *job, FILE *stream)
{
    char *name = job_name(job);
    fputs("#!/bin/bash\n", stream);
    print_directive(stream, "job-name", name);
    free(name);
    print_count(stream, "nodes", job->nodes);
    print_count(stream, "ntasks-per-node", job->ranks_per_node);
    print_count(stream, "cpus-per-task", job->threads);
    if (job->whole_nodes) fputs("#SBATCH --exclusive\n", stream);
    print_directive(stream, "time", job->time);
    if (job->cases.axis_count) fprintf(stream, "#SBATCH --array=0-%d\n", job->cases.cases - 1);
    print_directive(stream, "partition", job->site.partition);
    print_directive(stream, "account", job->site.account);
    print_directive(stream, "qos", job->site.qos);
    print_directive(stream, "constraint", job->site.constraint);
    print_log(job, stream);
    fputs("#SBATCH --requeue\n", stream);
    if (job->resumable) fprintf(stream, "#SBATCH --signal=B:USR1@%ld\n", job->warning_seconds);
    print_options(stream, job->site.options);
    print_options(stream, job->options);
    fputc('\n', stream);
}

static void print_word(FILE *stream, const char *before, const char *word, const char *after)
{
    fputs(before, stream);
    quote_shell(stream, word);
    fputs(after, stream);
}

static void print_site_setup(const profile *site, FILE *stream)
{
    for (char **module = site->modules; *module; module++)
        print_word(stream, module == site->modules ? "module load " : " ", *module, module[1] ? "" : " || exit\n");
    if (site->setup) fprintf(stream, "%s\n", site->setup);
}

static void print_sweep(const batch_job *job, FILE *stream)
{
    const sweep *cases = &job->cases;
    print_word(stream, "cd ", job->folder, " || exit\n");
    for (int axis = 0; axis < cases->axis_count; axis++) {
        const sweep_axis *along = &cases->axes[axis];
        int column = fprintf(stream, "sweep%d=(", axis + 1);
        for (int i = 0; i < along->count; i++) {
            const int width = (int)strlen(along->assignments[i]) + 1;
            const bool wraps = i > 0 && column + width > LINE_WIDTH;
            column = (wraps ? 4 : column) + width;
            print_word(stream, wraps ? "\n    " : i > 0 ? " " : "", along->assignments[i], "");
        }
        fputs(")\n", stream);
    }
    fputs("task=$SLURM_ARRAY_TASK_ID\nvalues=(", stream);
    for (int axis = 0; axis < cases->axis_count; axis++) {
        const sweep_axis *along = &cases->axes[axis];
        fprintf(stream, "%s\"${sweep%d[task", axis > 0 ? " " : "", axis + 1);
        if (along->stride > 1) fprintf(stream, " / %d", along->stride);
        if (axis > 0) fprintf(stream, " %% %d", along->count);
        fputs("]}\"", stream);
    }
    /* To squeue and scontrol, the last task's SLURM_JOB_ID means the whole array. */
    fputs(")\njob=${SLURM_ARRAY_JOB_ID}_$task\n", stream);
}

/* Only a requeued job resumes unasked, so an output that appeared while the job waited is refused like any other.
 * Under --force, a finished output is the old one until this job has replaced it. */
static void print_names(const batch_job *job, FILE *stream)
{
    const bool swept = job->cases.axis_count > 0;
    print_word(stream, "halowave=", job->program, "\n");
    print_word(stream, "name=", job->stem, "\n");
    if (swept)
        print_sweep(job, stream);
    else
        fputs("job=$SLURM_JOB_ID\n", stream);
    fputs(swept ? "output=${name}_$task" : "output=$name", stream);
    if (*job->extension) quote_shell(stream, job->extension);
    fprintf(stream, "\nstart=(%s) # --resume continues an earlier output, and --force replaces it\n",
            job->resume  ? "--resume"
            : job->force ? "--force"
                         : "");
    if (job->resume || (job->force && !job->resumable)) return;
    fprintf(stream, "((SLURM_RESTART_COUNT)) && %sstart=(--resume)\n", job->force ? "[[ -e $output.part ]] && " : "");
}

/* Every line of the text is blank or has a '[' or an '=', so none can end the here-document. */
static void print_run_file(const batch_job *job, FILE *stream)
{
    fprintf(stream,
            "\n# The run file as it was submitted.\n"
            "run_file=$name.$job.ini\n"
            "cat >\"$run_file\" <<'END' || exit\n%sEND\n",
            job->run_text);
}

/* Where Slurm does not bind, all ranks of a node would put their threads on the same cores. Since Slurm 22.05 srun
 * does not inherit --cpus-per-task. A site's KillOnBadExit would turn the status of a stop into that of a kill. */
static void print_launch(const batch_job *job, FILE *stream)
{
    fprintf(stream,
            "\nexport OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-%s}\n"
            "scontrol show config | grep -q '^TaskPlugin .*affinity' && export OMP_PLACES=cores OMP_PROC_BIND=close\n",
            job->whole_nodes ? "$((SLURM_CPUS_ON_NODE / SLURM_NTASKS_PER_NODE))" : "1");
    print_word(stream, "srun --mpi=", job->site.pmi,
               " --cpus-per-task=\"$OMP_NUM_THREADS\" --cpu-bind=cores --kill-on-bad-exit=0 --wait=60 \\\n");
    fprintf(stream, "    \"$halowave\" run \"$run_file\" %s-o \"$output\" \"${start[@]}\"%s\n",
            job->cases.axis_count ? "\"${values[@]}\" " : "",
            job->resumable ? " \"${warned[@]}\" &" : " && rm \"$run_file\"");
}

/* A trap ends `wait` early. scancel makes the ranks stop with 75 too, and scontrol would bring that job back.
 * A running job shows as SIGNALING until all its nodes have acknowledged a signal. */
static const char requeue_text[] =
    "step=$!\n"
    "\n# TERM comes with pre-emption, to the ranks too. As on USR1, they checkpoint and exit with 75.\n"
    "trap : TERM\n"
    "while kill -0 $step 2>/dev/null; do wait $step; done\n"
    "wait $step\n"
    "status=$?\n"
    "((status == 0)) && rm \"$run_file\"\n"
    "if ((status == 75)) && [[ $(squeue -h -j \"$job\" -o %T) =~ RUNNING|SIGNALING ]]; then\n"
    "    if [[ $run_file -nt $output.part && $run_file -nt $output.checkpoint ]]; then\n"
    "        echo 'Not requeued: the run saved no progress. Give it a longer time limit.' >&2\n"
    "    else\n"
    "        echo 'Requeueing to resume.'\n"
    "        scontrol requeue \"$job\"\n"
    "    fi\n"
    "fi\n"
    "exit $status\n";

/* Without a trap USR1 ends the script, so this comes before anything that takes time, such as loading modules. */
static const char warning_text[] =
    "# USR1 warns of the time limit. If it comes before the ranks start, they take one batch of steps and stop.\n"
    "step='' warned=()\n"
    "trap 'warned=(restart.wall_time=1e-9); [[ $step ]] && kill -USR1 $step' USR1\n\n";

void script_print(const batch_job *job, FILE *stream)
{
    print_header(job, stream);
    if (job->resumable) fputs(warning_text, stream);
    print_site_setup(&job->site, stream);
    print_names(job, stream);
    print_run_file(job, stream);
    print_launch(job, stream);
    if (job->resumable) fputs(requeue_text, stream);
}
