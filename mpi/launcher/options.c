#include "options.h"

#include "common.h"
#include "util/check_kinds.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "Usage: mpiexec [OPTIONS] PROGRAM [ARGUMENTS] [: [OPTIONS] PROGRAM [ARGUMENTS]]...\n"
    "Runs an MPI job on this machine, or on the nodes of the Slurm allocation that it is started in.\n"
    "\n"
    "For the program that follows:\n"
    "  -n, -np RANKS      how many copies to start (default: 1, or the allocation's tasks)\n"
    "  -env NAME VALUE    set a variable\n"
    "  -wdir FOLDER       run in this folder\n"
    "For the whole job:\n"
    "  -l                 start each line of output with [RANK]\n"
    "  --check            look for mistakes in the program's use of MPI\n"
    "  --check-skip KINDS the same, but not for these kinds of finding, as in buffering,leak\n"
    "  --profile          print where the time in MPI went, and who sent what to whom\n"
    "  --trace FILE       write a timeline of all MPI calls, for Perfetto\n"
    "  -genv NAME VALUE   set a variable; so does -x NAME=VALUE\n"
    "  --bind-to none     let ranks run on any core (default: each gets its share, if they fit)\n"
    "In an allocation:\n"
    "  -ppn RANKS         put this many on each node\n"
    "  --map-by node      deal the ranks out to the nodes in turn\n"
    "  -host NAME,...     use only these nodes; localhost keeps the job here\n"
    "\n"
    "  --help, --version\n"
    "\n"
    "Running as root or with more ranks than cores needs no option.\n";

typedef enum {
    RANKS,
    RANKS_PER_NODE,
    MAP,
    LABEL,
    CHECK,
    CHECK_SKIP,
    PROFILE,
    TRACE,
    EXPORT,
    GLOBAL,
    LOCAL,
    DIRECTORY,
    BIND,
    HOSTS,
    HOST_FILE,
    HELP,
    VERSION,
    IGNORED
} option_kind;

/* Each takes one dash or two. The ignored ones ask other launchers for what this one does anyway, or tune parts that
 * it does not have. */
static const struct {
    const char *names;
    option_kind kind;
    int values;
} known[] = {
    {"n np c", RANKS, 1},
    {"ppn npernode N", RANKS_PER_NODE, 1},
    {"map-by", MAP, 1},
    {"l label prepend-rank tag-output", LABEL, 0},
    {"check", CHECK, 0},
    {"check-skip", CHECK_SKIP, 1},
    {"profile", PROFILE, 0},
    {"trace", TRACE, 1},
    {"x", EXPORT, 1},
    {"genv", GLOBAL, 2},
    {"env", LOCAL, 2},
    {"wdir wd", DIRECTORY, 1},
    {"bind-to", BIND, 1},
    {"H host hosts", HOSTS, 1},
    {"f hostfile machinefile", HOST_FILE, 1},
    {"h help", HELP, 0},
    {"V version", VERSION, 0},
    {"oversubscribe allow-run-as-root use-hwthread-cpus genvall envall q quiet", IGNORED, 0},
    {"mca gmca", IGNORED, 2},
};

static bool is_listed(const char *names, const char *name, size_t length)
{
    for (; *names; names += strspn(names, " ")) {
        size_t span = strcspn(names, " ");
        if (span == length && strncmp(names, name, length) == 0) return true;
        names += span;
    }
    return false;
}

static size_t find_option(const char *word)
{
    const char *name = word + (word[1] == '-' ? 2 : 1);
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (is_listed(known[i].names, name, strcspn(name, "="))) return i;
    die(EXIT_USAGE, "unknown option %s; mpiexec --help lists the options", word);
}

static int rank_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > RANK_LIMIT)
        die(EXIT_USAGE, "the number of ranks is '%s', but must be a whole number from 1 to %d", text, RANK_LIMIT);
    return (int)count;
}

static const char *folder(const char *path)
{
    struct stat status;
    if (stat(path, &status) || access(path, X_OK)) die(EXIT_USAGE, "-wdir %s: %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode)) die(EXIT_USAGE, "-wdir %s: %s", path, strerror(ENOTDIR));
    return path;
}

/* By its whole path, since ranks may run in other folders. */
static void ask_for_trace(const char *file)
{
    if (!*file || *file == '-') die(EXIT_USAGE, "--trace needs the name of a file, as in --trace run.json");
    char *here = *file == '/' ? NULL : getcwd(NULL, 0);
    char *path = text_of("%s%s%s", here ? here : "", here ? "/" : "", file);
    setenv("HALOWAVE_MPI_TRACE", path, true);
    free(path);
    free(here);
}

/* Adds to those that the variable or an earlier option names. */
static void skip_checks(const char *names)
{
    hwm_kind_list list = hwm_kind_list_parse(names);
    if (*list.error) die(EXIT_USAGE, "--check-skip: %s", list.error);
    const char *earlier = getenv("HALOWAVE_MPI_CHECK_SKIP");
    char *all = text_of("%s%s%s", earlier ? earlier : "", earlier ? "," : "", names);
    setenv("HALOWAVE_MPI_CHECK_SKIP", all, true);
    setenv("HALOWAVE_MPI_CHECK", "1", true);
    free(all);
}

static void add_hosts(launch_options *options, const char *hosts)
{
    char *earlier = options->hosts;
    options->hosts = text_of("%s%s%s", earlier ? earlier : "", earlier ? "," : "", hosts);
    options->host_lists++;
    free(earlier);
}

/* Only what concerns nodes counts, as in "node" and "ppr:4:node", whatever follows. */
static void map_by(launch_options *options, char *policy)
{
    const char *first = strsep(&policy, ":"), *count = strsep(&policy, ":"), *unit = strsep(&policy, ":");
    options->cyclic = strcasecmp(first, "node") == 0;
    if (unit && strcasecmp(first, "ppr") == 0 && strcasecmp(unit, "node") == 0)
        options->ranks_per_node = rank_count(count);
}

/* Splits NAME=VALUE in place. Returns the value, or NULL if there is only a name. */
static char *split_assignment(char *word)
{
    if (*word == '=' || !*word) die(EXIT_USAGE, "'%s' does not start with the name of a variable", word);
    char *value = word;
    strsep(&value, "=");
    return value;
}

typedef struct {
    char **next;     /* word of the command line */
    char **variable; /* next free entry of `words` */
    launch_options options;
} parser;

static char *take_value(parser *state, const char *option)
{
    if (!*state->next) die(EXIT_USAGE, "%s needs a value", option);
    return *state->next++;
}

static void parse_option(parser *state, application *program)
{
    char *word = *state->next++, *attached = strchr(word, '=');
    size_t index = find_option(word);
    option_kind kind = known[index].kind;
    if (attached && !known[index].values) die(EXIT_USAGE, "%s: this option takes no value", word);
    char *first = attached ? attached + 1 : known[index].values ? take_value(state, word) : "";
    char *second = kind == EXPORT || kind == GLOBAL || kind == LOCAL ? split_assignment(first) : NULL;
    if (!second && known[index].values == 2) second = take_value(state, word);
    switch (kind) {
    case RANKS:
        program->ranks = rank_count(first);
        state->options.ranks_given = true;
        break;
    case RANKS_PER_NODE: state->options.ranks_per_node = rank_count(first); break;
    case MAP: map_by(&state->options, first); break;
    case LABEL: state->options.label = true; break;
    case CHECK: setenv("HALOWAVE_MPI_CHECK", "1", true); break;
    case CHECK_SKIP: skip_checks(first); break;
    case PROFILE: setenv("HALOWAVE_MPI_PROFILE", "1", true); break;
    case TRACE: ask_for_trace(first); break;
    case EXPORT:
    case GLOBAL:
        if (second) setenv(first, second, true);
        break;
    case LOCAL:
        *state->variable++ = first;
        *state->variable++ = second;
        break;
    case DIRECTORY: program->directory = folder(first); break;
    case BIND: state->options.bind = strcasecmp(first, "none") != 0; break;
    case HOSTS: add_hosts(&state->options, first); break;
    case HOST_FILE:
        die(EXIT_USAGE,
            "%s: mpiexec reads no host file. It uses this machine, or its Slurm allocation; give the ranks with -n",
            word);
    case HELP: fputs(usage, stdout); exit(EXIT_SUCCESS);
    case VERSION: puts("mpiexec (halowave) " HALOWAVE_VERSION); exit(EXIT_SUCCESS);
    case IGNORED: break;
    }
}

/* Returns whether another application follows. */
static bool parse_application(parser *state, application *program)
{
    *program = (application){.ranks = 1, .variables = state->variable};
    while (*state->next && **state->next == '-' && strcmp(*state->next, "--") != 0) parse_option(state, program);
    if (*state->next && strcmp(*state->next, "--") == 0) state->next++;
    *state->variable++ = NULL;
    program->command = state->next;
    while (*state->next && strcmp(*state->next, ":") != 0) state->next++;
    if (state->next == program->command) die(EXIT_USAGE, "no program to run; try mpiexec -n 2 ./program");
    if (!*state->next) return false;
    *state->next++ = NULL;
    return true;
}

launch_options options_parse(char **argv)
{
    size_t count = count_words(argv);
    parser state = {.next = argv + 1, .options.bind = true};
    launch_options *options = &state.options;
    options->applications = allocate(count, sizeof *options->applications);
    options->words = state.variable = allocate(2 * count, sizeof *options->words);
    for (bool more = true; more;) {
        application *program = &options->applications[options->application_count++];
        more = parse_application(&state, program);
        options->ranks += program->ranks;
        if (options->ranks > RANK_LIMIT) die(EXIT_USAGE, "the job has more than the limit of %d ranks", RANK_LIMIT);
    }
    return *options;
}

void options_free(launch_options *options)
{
    free(options->applications);
    free(options->words);
    free(options->hosts);
}
