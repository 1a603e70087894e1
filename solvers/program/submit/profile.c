#include "program/submit/profile.h"

#include "program/allocate.h"
#include "program/duration.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_COUNT = 4096, LONGEST_WARNING = 65535 /* Slurm's limit */ };

#ifdef OPEN_MPI
#define NATIVE_PMI "pmix"
#else
#define NATIVE_PMI "pmi2"
#endif

const run_key profile_keys[] = {
    {"slurm.partition", NULL, "as sbatch's option of that name", KEY_PLAIN},
    {"slurm.account", NULL, "likewise", KEY_PLAIN},
    {"slurm.qos", NULL, "likewise", KEY_PLAIN},
    {"slurm.constraint", NULL, "likewise", KEY_PLAIN},
    {"slurm.time", NULL, "the limit, unless --time is given", KEY_PLAIN},
    {"slurm.ranks_per_node", NULL, "unless --ranks-per-node or a thread count is given", KEY_PLAIN},
    {"slurm.threads", NULL, "of each rank, likewise", KEY_PLAIN},
    {"slurm.warning", NULL, "how long before the limit to checkpoint (default: a tenth, from 10s to 5m)", KEY_PLAIN},
    {"slurm.options", NULL, "further sbatch options, parted by spaces", KEY_PLAIN},
    {"slurm.pmi", NATIVE_PMI, "the value of srun's --mpi", KEY_PLAIN},
    {"slurm.modules", NULL, "environment modules to load, parted by spaces or commas", KEY_PLAIN},
    {"slurm.setup", NULL, "a line of shell commands to run after that", KEY_PLAIN},
    {0},
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static char *keep_if_there(char *path)
{
    if (access(path, F_OK) == 0) return path;
    free(path);
    return NULL;
}

static char *find_profile(const char *program)
{
    const char *named = variable("HALOWAVE_PROFILE"), *settings = variable("XDG_CONFIG_HOME"), *home = variable("HOME");
    if (named) return allocate_text("%s", named);
    char *path = NULL;
    if (settings || home)
        path = keep_if_there(settings ? allocate_text("%s/halowave/site.ini", settings)
                                      : allocate_text("%s/.config/halowave/site.ini", home));
    const int folder = (int)(strrchr(program, '/') - program);
    return path ? path : keep_if_there(allocate_text("%.*s/../etc/halowave/site.ini", folder, program));
}

static char **split(const char *text, const char *gaps)
{
    char **words = allocate((text ? strlen(text) : 0) + 1, sizeof *words);
    for (int count = 0; text && *(text += strspn(text, gaps)); text += strlen(words[count++]))
        words[count] = allocated(strndup(text, strcspn(text, gaps)));
    return words;
}

static hw_status read_count(const run_file *file, const char *key, int *count)
{
    int64_t value = 0;
    if (run_file_find(file, key)) HW_TRY(run_file_integer(file, key, 1, LARGEST_COUNT, &value));
    *count = (int)value;
    return HW_OK;
}

static hw_status read_time(const run_file *file, const char *key, long *seconds)
{
    const char *text = run_file_find(file, key);
    if (!text || duration_parse_limit(text, seconds)) return HW_OK;
    return run_file_error(file, key, "is not a length of time. %s", duration_limit_advice);
}

static hw_status read_values(profile *self)
{
    const run_file *file = self->file;
    self->partition = run_file_find(file, "slurm.partition");
    self->account = run_file_find(file, "slurm.account");
    self->qos = run_file_find(file, "slurm.qos");
    self->constraint = run_file_find(file, "slurm.constraint");
    self->time = run_file_find(file, "slurm.time");
    self->pmi = run_file_find(file, "slurm.pmi");
    self->setup = run_file_find(file, "slurm.setup");
    self->options = split(run_file_find(file, "slurm.options"), " \t");
    self->modules = split(run_file_find(file, "slurm.modules"), " \t,");
    if (self->options[0] && *self->options[0] != '-')
        return run_file_error(file, "slurm.options", "must start with an option, such as --mem=0.");
    long limit;
    HW_TRY(read_time(file, "slurm.time", &limit));
    HW_TRY(read_time(file, "slurm.warning", &self->warning_seconds));
    if (self->warning_seconds > LONGEST_WARNING)
        return run_file_error(file, "slurm.warning", "is over Slurm's limit of %d seconds.", LONGEST_WARNING);
    HW_TRY(read_count(file, "slurm.ranks_per_node", &self->ranks_per_node));
    return read_count(file, "slurm.threads", &self->threads);
}

hw_status profile_read(const char *path, const char *program, profile *self)
{
    *self = (profile){.path = path ? allocate_text("%s", path) : find_profile(program)};
    char *text = NULL;
    if (self->path && access(self->path, R_OK) != 0)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot read the site profile %s: %s.", self->path, strerror(errno));
    if (self->path) HW_TRY(run_file_read(self->path, &text));
    const hw_status status = run_file_parse(text ? self->path : "", text ? text : "", &self->file);
    free(text);
    HW_TRY(status);
    HW_TRY(run_file_resolve(self->file, (const run_key *const[]){profile_keys, NULL}));
    return read_values(self);
}

static void free_words(char **words)
{
    for (char **word = words; word && *word; word++) free(*word);
    free(words);
}

void profile_release(profile *self)
{
    free_words(self->options);
    free_words(self->modules);
    run_file_destroy(self->file);
    free(self->path);
}
