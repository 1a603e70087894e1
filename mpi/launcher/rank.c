#include "rank.h"

#include "binding.h"
#include "common.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int thread_count(const char *setting)
{
    long threads = setting ? strtol(setting, NULL, 10) : 1;
    return threads < 1 ? 1 : threads > CPU_SETSIZE ? CPU_SETSIZE : (int)threads;
}

static int max_threads(const launch_options *options)
{
    int most = thread_count(getenv("OMP_NUM_THREADS"));
    for (int i = 0; i < options->application_count; i++)
        for (char **variable = options->applications[i].variables; *variable; variable += 2)
            if (strcmp(*variable, "OMP_NUM_THREADS") == 0 && thread_count(variable[1]) > most)
                most = thread_count(variable[1]);
    return most;
}

cpu_set_t *rank_plan_shares(const launch_options *options, int ranks)
{
    if (!options->bind || ranks == 1) return NULL;
    processor processors[CPU_SETSIZE];
    cpu_set_t *shares = allocate(ranks, sizeof *shares);
    if (binding_divide(processors, binding_list_processors(processors), ranks, max_threads(options), shares))
        return shares;
    free(shares);
    return NULL;
}

static void execute(const application *program)
{
    if (program->directory && chdir(program->directory)) return;
    char *name = program->command[0], *path;
    if (program->directory && (path = getcwd(NULL, 0))) setenv("PWD", path, true);
    execvp(name, program->command);
    /* Like other launchers, look in the working directory too. */
    if (errno != ENOENT && errno != EACCES) return;
    if (!strchr(name, '/') && access(name, F_OK) == 0 && asprintf(&path, "./%s", name) > 0)
        execvp(path, program->command);
}

int rank_execute(const application *program, int rank, const cpu_set_t *share)
{
    set_number("HALOWAVE_MPI_RANK", rank);
    for (char **variable = program->variables; *variable; variable += 2) setenv(variable[0], variable[1], true);
    if (share) sched_setaffinity(0, sizeof *share, share);
    execute(program);
    return errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}
