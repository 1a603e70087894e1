#include "program/submit/directives.h"

#include "program/allocate.h"
#include "program/submit/quote.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

/* Sites pass a job's name on to mail subjects and accounting tables, so it is kept simple. */
static char *job_name(const batch_job *job)
{
    char *name = allocated(strndup(strrchr(job->stem, '/') + 1, LONGEST_NAME));
    for (char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("-+.", *letter)) *letter = '_';
    return name;
}

/* A backslash anywhere in the path makes Slurm leave %j as it is. */
char *directives_log_stem(const batch_job *job)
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
    const char *ending = job->cases->axis_count ? ".%A_%a.log" : ".%j.log";
    char *stem = directives_log_stem(job), *pattern = allocate(2 * strlen(stem) + strlen(ending) + 1, 1),
         *end = pattern;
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

void directives_print(const batch_job *job, FILE *stream)
{
    char *name = job_name(job);
    print_directive(stream, "job-name", name);
    free(name);
    print_count(stream, "nodes", job->nodes);
    print_count(stream, "ntasks-per-node", job->ranks_per_node);
    print_count(stream, "cpus-per-task", job->threads);
    if (job->use != NODES_AS_ASKED) fputs("#SBATCH --exclusive\n", stream);
    print_directive(stream, "time", job->time);
    if (job->cases->axis_count) fprintf(stream, "#SBATCH --array=0-%d\n", job->cases->cases - 1);
    print_directive(stream, "partition", job->site.partition);
    print_directive(stream, "account", job->site.account);
    print_directive(stream, "qos", job->site.qos);
    print_directive(stream, "constraint", job->site.constraint);
    print_log(job, stream);
    fputs("#SBATCH --requeue\n", stream);
    if (job->resumable) fprintf(stream, "#SBATCH --signal=B:USR1@%ld\n", job->warning_seconds);
    print_options(stream, job->site.options);
    print_options(stream, job->options);
}
