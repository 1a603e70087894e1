#include "program/submit/script.h"

#include "program/submit/directives.h"
#include "program/submit/quote.h"

#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

static void print_word(FILE *stream, const char *before, const char *word, const char *after)
{
    fputs(before, stream);
    quote_shell(stream, word);
    fputs(after, stream);
}

/* Without a trap USR1 ends the script, so this comes before anything that takes time, such as loading modules. */
static const char run_warning_text[] =
    "# USR1 warns of the time limit. If it comes before the ranks start, they take one batch of steps and stop.\n"
    "step='' warned=()\n"
    "trap 'warned=(restart.wall_time=1e-9); [[ $step ]] && kill -USR1 $step' USR1\n\n";

/* A program that takes its signals with sigwait only blocks them. Others do that too while they start, so it counts
 * only after a while. Ignoring the signal for the program instead would keep a shell script from trapping it. */
static_assert(SIGUSR1 == 10, "the pattern below finds this bit in a hexadecimal mask");
static const char program_warning_text[] =
    "# USR1 warns of the time limit. It would end a program that does not catch it, so it is passed on only\n"
    "# once the ranks of this node do. $ranks lists their files in /proc.\n"
    "pass_on_warning() {\n"
    "    local masks=SigCgt seconds=0\n"
    "    while kill -0 \"$step\" 2>/dev/null; do\n"
    "        if [[ -s $ranks && ! $(xargs grep -sLE \"^($masks):.*[2367abef]..$\" <\"$ranks\") ]]; then\n"
    "            ((seconds || SECONDS - launched < 2)) && sleep 1 # for the other nodes\n"
    "            kill -USR1 \"$step\"\n"
    "            return\n"
    "        fi\n"
    "        ((++seconds == 5)) && masks='SigCgt|SigBlk'\n"
    "        ((seconds == 7)) && echo 'The time limit is near, but the program does not catch SIGUSR1. It runs on.' "
    ">&2\n"
    "        sleep 1\n"
    "    done\n"
    "}\n"
    "step='' warned=''\n"
    "trap 'warned=yes; if [[ $step ]]; then pass_on_warning & fi' USR1\n\n";

/* The job finds the code that submit has compiled through these, and --export may keep them from it. */
static void print_cache_variables(FILE *stream)
{
    static const char *const names[] = {"HALOWAVE_CC", "HALOWAVE_CACHE", "XDG_CACHE_HOME"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        if (!value) continue;
        fprintf(stream, "export %s=", names[i]);
        print_word(stream, "", value, "\n");
    }
}

/* `module` is a function of the login shell, which a job has only if it was exported. */
static void print_site_setup(const profile *site, FILE *stream)
{
    if (*site->modules) fputs("type module &>/dev/null || . /etc/profile\n", stream);
    for (char **module = site->modules; *module; module++)
        print_word(stream, module == site->modules ? "module load " : " ", *module, module[1] ? "" : " || exit\n");
    if (site->setup) fprintf(stream, "%s\n", site->setup);
}

static void print_sweep(const batch_job *job, FILE *stream)
{
    const sweep *cases = job->cases;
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

/* A forced job may be requeued before it has replaced the old run's files, finished or not. */
static bool needs_stamp(const batch_job *job)
{
    return job->force && !job->resume && job->resumable;
}

static const char stamp_text[] = "stamp=$name.$job.started # a .part file is this job's own only if it is newer\n"
                                 "((SLURM_RESTART_COUNT)) && [[ -e $stamp ]] || touch \"$stamp\" || exit\n"
                                 "((SLURM_RESTART_COUNT)) && [[ $output.part -nt $stamp ]] && start=(--resume)\n";

/* Only a requeued job resumes unasked, so an output that appeared while the job waited is refused like any other. */
static void print_names(const batch_job *job, FILE *stream)
{
    const bool swept = job->cases->axis_count > 0;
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
    if (needs_stamp(job)) fputs(stamp_text, stream);
    if (!job->resume && !job->force) fputs("((SLURM_RESTART_COUNT)) && start=(--resume)\n", stream);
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

static void print_command(const batch_job *job, FILE *stream)
{
    print_word(stream, "cd ", job->folder, " || exit\n");
    print_word(stream, "command=(", job->program, "");
    for (char *const *word = job->arguments; *word; word++) print_word(stream, " ", *word, "");
    fputs(")\n"
          "job=$SLURM_JOB_ID\n"
          "[[ $SLURM_ARRAY_JOB_ID ]] && job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID\n"
          "ranks=$(mktemp) || exit\n",
          stream);
}

static const char whole_nodes_text[] =
    "threads=${SLURM_CPUS_PER_TASK:-$((SLURM_CPUS_ON_NODE / SLURM_NTASKS_PER_NODE))}\n"
    "if [[ ! $SLURM_CPUS_PER_TASK && $SLURM_JOB_CPUS_PER_NODE == *,* ]]; then # the nodes differ in size\n"
    "    least=$(tr , '\\n' <<<\"$SLURM_JOB_CPUS_PER_NODE\" | sort -n | grep -om1 '^[0-9]*')\n";

/* Bash evaluates the sum anew wherever arithmetic names it. */
static void print_fitting(const char *indent, FILE *stream)
{
    fprintf(stream,
            "%s# The ranks that fit, as a sum: Slurm's 72(x2),36 becomes +72/threads*(2)+36/threads.\n"
            "%sfitting=$(sed -E 's#(^|,)([0-9]+)#+\\2/threads#g; s/\\(x/*(/g' <<<\"$SLURM_JOB_CPUS_PER_NODE\")\n",
            indent, indent);
}

static const char by_size_text[] =
    "    cpus=$((threads = 1, fitting))\n"
    "    # Ranks get equal work, so they are equal: the largest that leave at most an eighth of the CPUs idle.\n"
    "    threads=$((least / SLURM_NTASKS_PER_NODE))\n"
    "    while ((8 * threads * fitting < 7 * cpus)); do ((threads--)); done\n"
    "    export SLURM_NTASKS=$((fitting)) && unset SLURM_NTASKS_PER_NODE\n";

static void print_shape(node_use use, FILE *stream)
{
    const bool by_node = use == NODES_ONE_RANK || use == NODES_BY_SIZE;
    fprintf(stream, "\n%s", by_node ? whole_nodes_text : "threads=${SLURM_CPUS_PER_TASK:-1}\n");
    if (use == NODES_BY_SIZE || use == NODES_RANK_A_CPU) print_fitting(by_node ? "    " : "", stream);
    if (use == NODES_ONE_RANK) fputs("    threads=$((least / SLURM_NTASKS_PER_NODE))\n", stream);
    if (use == NODES_BY_SIZE) fputs(by_size_text, stream);
    if (use == NODES_RANK_A_CPU) fputs("export SLURM_NTASKS=$((fitting)) && unset SLURM_NTASKS_PER_NODE\n", stream);
    if (by_node) fputs("fi\n", stream);
}

/* Where Slurm does not bind, all ranks of a node would put their threads on the same cores. Since Slurm 22.05 srun
 * does not inherit --cpus-per-task, but it does inherit sbatch's --export, which would hide what the script has set.
 * A site's KillOnBadExit would turn the status of a stop into that of a kill. halowave's ranks end together, and
 * another program's need not. */
static void print_srun(const batch_job *job, FILE *stream)
{
    print_shape(job->use, stream);
    fputs("export OMP_NUM_THREADS=$threads\n"
          "scontrol show config | grep -q '^TaskPlugin .*affinity' && export OMP_PLACES=cores OMP_PROC_BIND=close\n",
          stream);
    if (job->kind == JOB_PROGRAM)
        fputs("# Each word travels behind a +, because srun would take a lone : for its own.\n"
              "# shellcheck disable=SC2016 # the rank expands them\n",
              stream);
    print_word(stream, "srun --mpi=", job->site.pmi, " --cpus-per-task=\"$threads\" --cpu-bind=cores --export=ALL");
    fprintf(stream, " --kill-on-bad-exit=0 --wait=%d \\\n    ", job->kind == JOB_PROGRAM ? 0 : 60);
}

static const char program_step_text[] =
    "bash -c '[[ $SLURMD_NODENAME = \"$0\" ]] && echo /proc/$$/status >>\"$1\"; shift; exec -- \"${@#+}\"' \\\n"
    "    \"$SLURMD_NODENAME\" \"$ranks\" \"${command[@]/#/+}\" &\n"
    "launched=$SECONDS step=$!\n"
    "if [[ $warned ]]; then pass_on_warning & fi\n";

/* A trap ends `wait` early. */
static const char wait_text[] =
    "\n# TERM comes with pre-emption, to the ranks too. As on USR1, they checkpoint and exit with 75.\n"
    "trap : TERM\n"
    "while kill -0 $step 2>/dev/null; do wait $step; done\n"
    "wait $step\n";

static void print_step(const batch_job *job, FILE *stream)
{
    print_srun(job, stream);
    if (job->kind == JOB_PROGRAM)
        fputs(program_step_text, stream);
    else
        fprintf(stream, "\"$halowave\" %s \"$run_file\" %s-o \"$output\" \"${start[@]}\"%s\n",
                job->kind == JOB_COMPARE ? "compare" : "run", job->cases->axis_count ? "\"${values[@]}\" " : "",
                job->resumable ? " \"${warned[@]}\" &\nstep=$!" : "");
    if (job->resumable) fputs(wait_text, stream);
    fputs("status=$?\n", stream);
    fputs(job->kind == JOB_PROGRAM ? "rm \"$ranks\"" : "((status == 0)) && rm \"$run_file\"", stream);
    fputs(needs_stamp(job) ? " \"$stamp\"\n" : "\n", stream);
}

/* scancel makes the ranks stop with 75 too, and scontrol would bring that job back. A running job shows as SIGNALING
 * until all its nodes have acknowledged a signal.
 *
 * During a grace time only the ranks get TERM, and the job counts as running. Before 24.05, Slurm forgets the
 * pre-emption of a job that ends then. A QOS's mode is in the accounting database, which nodes may not reach. */
static const char preemption_text[] =
    "((status)) && [[ $(squeue -h -j \"$job\" -o %T) =~ RUNNING|SIGNALING ]] || exit $status\n"
    "\nrequeue() { echo 'Requeueing to resume.' && scontrol requeue \"$job\"; }\n"
    "if [[ $(squeue -h -j \"$job\" -O PreemptTime) == *[0-9]* ]]; then # pre-empted, with a grace time\n"
    "    if scontrol show config | grep -q '^PreemptType .*qos'; then\n"
    "        echo 'Pre-empted. Slurm requeues or cancels the job, as its QOS says.'\n"
    "        scontrol --version | grep -qE ' (1.|2[0-3])[.]' && sleep infinity # until it does\n"
    "    elif scontrol show partition \"$SLURM_JOB_PARTITION\" --all | grep -q 'PreemptMode=[A-Z,]*REQUEUE'; then\n"
    "        requeue\n"
    "    else\n"
    "        echo 'Not requeued: pre-emption cancels the jobs of this partition.' >&2\n"
    "    fi\n";

static const char progress_text[] =
    "elif ((status == 75)) && [[ $run_file -nt $output.part && $run_file -nt $output.checkpoint ]]; then\n"
    "    echo 'Not requeued: the run saved no progress. Give it a longer time limit.' >&2\n";

static void print_ending(const batch_job *job, FILE *stream)
{
    fputs(preemption_text, stream);
    if (job->resumable && job->kind == JOB_RUN) fputs(progress_text, stream);
    if (job->resumable) fputs("elif ((status == 75)); then\n    requeue\n", stream);
    fputs("fi\nexit $status\n", stream);
}

void script_print(const batch_job *job, FILE *stream)
{
    fputs("#!/bin/bash\n", stream);
    directives_print(job, stream);
    fputc('\n', stream);
    if (job->kind == JOB_PROGRAM) {
        fputs(program_warning_text, stream);
        print_site_setup(&job->site, stream);
        print_command(job, stream);
    } else {
        if (job->resumable) fputs(run_warning_text, stream);
        print_cache_variables(stream);
        print_site_setup(&job->site, stream);
        print_names(job, stream);
        print_run_file(job, stream);
    }
    print_step(job, stream);
    print_ending(job, stream);
}
