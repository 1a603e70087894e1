#include "program/submit/sbatch.h"

#include "program/allocate.h"
#include "program/submit/directives.h"
#include "program/submit/environment.h"
#include "program/submit/quote.h"
#include "program/submit/script.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

hw_status sbatch_check_options(char *const *options)
{
    for (char *const *word = options; *word; word++) {
        const bool is_value = word > options && *word[-1] == '-' && !strchr(word[-1], '=');
        if ((**word != '-' && !is_value) || strcmp(*word, "--") == 0)
            return hw_error_set(HW_ERR_ARGUMENT, "'%s' is not an option of sbatch. Only those may follow --.", *word);
    }
    return HW_OK;
}

const char *sbatch_option(char *const *options, const char *name, char letter)
{
    const char *value = NULL;
    for (; *options; options++) {
        const char *word = *options;
        if (letter && word[0] == '-' && word[1] == letter) value = word[2] ? word + 2 : options[1];
        if (strncmp(word, "--", 2) != 0 || strncmp(word + 2, name, strlen(name)) != 0) continue;
        const char *rest = word + 2 + strlen(name);
        if (*rest == '=' || !*rest) value = *rest ? rest + 1 : options[1];
    }
    return value;
}

/* sbatch's command line outranks its variables, and those the script, which has the profile's options. */
static const char *setting(const batch_job *job, const char *name, char letter, const char *variable)
{
    const char *value = sbatch_option(job->options, name, letter);
    if (!value) value = getenv(variable);
    return value ? value : sbatch_option(job->site.options, name, letter);
}

/* Of a list such as 1,4-12:3%2. sbatch is the judge of its form. */
static long last_task(const char *list)
{
    long greatest = 0;
    for (char *end;; list = end + 1) {
        const long first = strtol(list, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        const long step = *end == ':' ? strtol(end + 1, &end, 10) : 1;
        if (first < 0 || last < first || step < 1) return greatest;
        if (last - (last - first) % step > greatest) greatest = last - (last - first) % step;
        if (*end != ',') return greatest;
    }
}

hw_status sbatch_check_array(const batch_job *job)
{
    const char *list = setting(job, "array", 'a', "SBATCH_ARRAY_INX");
    if (!list || job->kind == JOB_PROGRAM) return HW_OK;
    if (job->cases->axis_count == 0)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "all tasks of --array=%s would write the same output. --sweep makes an array with an "
                            "output for each case.",
                            list);
    if (last_task(list) < job->cases->cases) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "--array=%s has task %ld, but the sweep's cases are numbered from 0 to %d.",
                        list, last_task(list), job->cases->cases - 1);
}

/* An earlier script may have been edited, so it is never replaced. */
static hw_status save_script(const batch_job *job, char **path)
{
    *path = allocate_text("%s.sbatch", job->stem);
    FILE *stream;
    for (int number = 2; !(stream = fopen(*path, "wx")) && errno == EEXIST; number++) {
        free(*path);
        *path = allocate_text("%s-%d.sbatch", job->stem, number);
    }
    if (!stream) return hw_error_set(HW_ERR_IO, "cannot write %s: %s.", *path, strerror(errno));
    script_print(job, stream);
    if (!(ferror(stream) | fclose(stream))) return HW_OK;
    const hw_status status = hw_error_set(HW_ERR_IO, "cannot write %s: %s.", *path, strerror(errno));
    unlink(*path);
    return status;
}

/* The user's options are in the script already. Here they also outrank SBATCH_ variables, as they would by hand. */
static hw_status start_sbatch(const batch_job *job, char *script, int output, pid_t *child)
{
    int count = 0;
    while (job->options[count]) count++;
    char **words = allocate(count + 4, sizeof *words);
    words[0] = "sbatch";
    memcpy(words + 1, job->options, count * sizeof *words);
    words[count + 1] = "--parsable";
    words[count + 2] = script;
    environment_leave_job();

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    const int error = posix_spawnp(child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(words);
    if (error == 0) return HW_OK;
    if (error != ENOENT) return hw_error_set(HW_ERR_FAILED, "cannot start Slurm's sbatch: %s.", strerror(error));
    return hw_error_set(HW_ERR_FAILED, "Slurm was not found: there is no sbatch on the PATH. Submit from a cluster's "
                                       "login node, see the script with --dry-run, or solve here with halowave run.");
}

static const char *shorten(const batch_job *job, const char *path)
{
    const size_t length = strlen(job->folder);
    return strncmp(path, job->folder, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

/* A * stands for each of Slurm's fields but the job's id. */
static void print_log_pattern(const char *pattern, long id, bool is_array)
{
    for (const char *letter = pattern; *letter; letter++) {
        const size_t digits = strspn(letter + 1, "0123456789");
        if (*letter != '%' || !letter[1 + digits]) {
            putchar(*letter);
            continue;
        }
        letter += 1 + digits;
        if (digits == 0 && *letter == (is_array ? 'A' : 'j'))
            printf("%ld", id);
        else
            putchar(*letter == '%' ? '%' : '*');
    }
}

static void print_log(const batch_job *job, long id)
{
    const char *pattern = setting(job, "output", 'o', "SBATCH_OUTPUT");
    char *stem = directives_log_stem(job);
    fputs("  log     ", stdout);
    if (pattern)
        print_log_pattern(pattern, id, job->cases->axis_count || setting(job, "array", 'a', "SBATCH_ARRAY_INX"));
    else
        printf("%s.%ld%s.log", shorten(job, stem), id, job->cases->axis_count ? "_*" : "");
    putchar('\n');
    free(stem);
}

/* It shows an option that was meant for submit, but came after the program's name. */
static void print_command(const batch_job *job)
{
    fputs("  command ", stdout);
    quote_shell(stdout, job->program);
    for (char *const *word = job->arguments; *word; word++) {
        putchar(' ');
        quote_shell(stdout, *word);
    }
    putchar('\n');
}

static void announce(const batch_job *job, const char *script, long id)
{
    const sweep *cases = job->cases;
    printf("Submitted batch job %ld\n  script  %s\n", id, shorten(job, script));
    print_log(job, id);
    if (job->kind == JOB_PROGRAM) print_command(job);
    for (int which = 0; which < cases->cases; which++) {
        char *output = sweep_output(cases, job->stem, job->extension, which);
        printf("  output  %s", shorten(job, output));
        sweep_print_choices(cases, which, stdout);
        free(output);
    }
    if (job->kind == JOB_COMPARE) puts("The table will be in the log, and the charts beside the output.");
    if (!job->resumable) puts("This run keeps no checkpoints, so it must fit its time limit.");
    if (job->kind == JOB_RUN && cases->axis_count)
        sweep_print_table_advice(cases, shorten(job, job->stem), job->extension, stdout);
    fflush(stdout);
}

/* The job id, or 0. It is announced at once, because under --wait sbatch stays. A site's wrapper may print more. */
static long read_reply(const batch_job *job, const char *script, FILE *reply)
{
    static const char wordy[] = "Submitted batch job ";
    long id = 0;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, reply) >= 0;) {
        char *end;
        const long number = strtol(line + (strncmp(line, wordy, strlen(wordy)) == 0 ? strlen(wordy) : 0), &end, 10);
        if (id == 0 && number > 0 && strchr(";\n", *end))
            announce(job, script, id = number);
        else
            fputs(line, stderr);
    }
    free(line);
    return id;
}

static hw_status run_sbatch(const batch_job *job, char *script, long *id)
{
    int ends[2], ending = 0;
    if (pipe2(ends, O_CLOEXEC) != 0) return hw_error_set(HW_ERR_FAILED, "cannot make a pipe: %s.", strerror(errno));
    pid_t child;
    const hw_status status = start_sbatch(job, script, ends[1], &child);
    close(ends[1]);
    FILE *reply = allocated(fdopen(ends[0], "r"));
    *id = read_reply(job, script, reply);
    fclose(reply);
    HW_TRY(status);
    waitpid(child, &ending, 0);
    if (ending == 0) return HW_OK;
    if (*id) return hw_error_set(HW_ERR_FAILED, "sbatch reports that job %ld failed. See its log.", *id);
    return hw_error_set(HW_ERR_FAILED, "sbatch refused the job, for the reason above. --dry-run shows the script.");
}

hw_status sbatch_submit(const batch_job *job)
{
    char *script;
    long id = 0;
    hw_status status = save_script(job, &script);
    if (status == HW_OK) {
        status = run_sbatch(job, script, &id);
        if (id == 0) unlink(script);
    }
    free(script);
    return status;
}
