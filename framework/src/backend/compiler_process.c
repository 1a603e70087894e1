#include "backend/compiler_process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_withheld(const char *variable)
{
    static const char *const names[] = {"LD_PRELOAD=", "LD_AUDIT=", "TMPDIR=", "LC_ALL="};
    for (size_t which = 0; which < sizeof names / sizeof *names; which++)
        if (strncmp(variable, names[which], strlen(names[which])) == 0) return true;
    return false;
}

/* For free(). It points into the caller's environment. */
static char **child_environment(char *tmpdir_variable)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count]) count++;
    char **variables = calloc(count + 3, sizeof *variables);
    if (!variables) return NULL;
    for (size_t which = 0; which < count; which++)
        if (!is_withheld(environ[which])) variables[kept++] = environ[which];
    variables[kept++] = tmpdir_variable;
    variables[kept] = "LC_ALL=C";
    return variables;
}

/* A launcher waits for the last holder of its pipes and sockets, so the child gets none of them. */
static int redirect(posix_spawn_file_actions_t *actions, int output)
{
    int error = posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO);
    if (!error) error = posix_spawn_file_actions_adddup2(actions, output, STDERR_FILENO);
    if (!error) error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files) return error;
    for (const struct dirent *entry; (entry = readdir(open_files));) {
        const int file = atoi(entry->d_name);
        if (file > STDERR_FILENO) posix_spawn_file_actions_addclose(actions, file);
    }
    closedir(open_files);
    return error;
}

/* In a process group of its own it misses the signals meant for the run, and can be killed with its children. */
static void isolate(posix_spawnattr_t *attributes)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setpgroup(attributes, 0);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
}

/* Returns an errno. */
static int start(char *const arguments[], const char *folder, int output, pid_t *child)
{
    char tmpdir_variable[PATH_MAX + sizeof "TMPDIR="];
    snprintf(tmpdir_variable, sizeof tmpdir_variable, "TMPDIR=%s", folder);
    char **variables = child_environment(tmpdir_variable);
    if (!variables) return ENOMEM;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    isolate(&attributes);
    int error = redirect(&actions, output);
    if (!error) error = posix_spawnp(child, arguments[0], &actions, &attributes, arguments, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(variables);
    return error;
}

/* Wait a moment for output, and keep what fits. Once the pipe has ended it only waits. */
static void collect(struct pollfd *pipe_end, int milliseconds, hwi_process_result *result)
{
    if (poll(pipe_end, 1, milliseconds) <= 0) return;
    char text[4096];
    const ssize_t count = read(pipe_end->fd, text, sizeof text);
    if (count == 0) pipe_end->fd = -1;
    const size_t used = strlen(result->output);
    if (count > 0) snprintf(result->output + used, sizeof result->output - used, "%.*s", (int)count, text);
}

static void await(pid_t child, int output, double seconds, hwi_process_result *result)
{
    const double deadline = omp_get_wtime() + seconds;
    struct pollfd pipe_end = {.fd = output, .events = POLLIN};
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (omp_get_wtime() > deadline) {
            kill(-child, SIGKILL);
            while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
            }
            result->ending = HWI_PROCESS_TIMED_OUT;
            return;
        }
        collect(&pipe_end, pipe_end.fd < 0 ? 1 : 20, result);
    }
    collect(&pipe_end, 0, result);
    result->ending = WIFSIGNALED(status) ? HWI_PROCESS_KILLED : HWI_PROCESS_EXITED;
    result->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

hwi_process_result hwi_process_run(char *const arguments[], const char *folder, double seconds)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return (hwi_process_result){.ending = HWI_PROCESS_NOT_STARTED, .code = errno};
    pid_t child = 0;
    hwi_process_result result = {.ending = HWI_PROCESS_NOT_STARTED, .code = start(arguments, folder, ends[1], &child)};
    close(ends[1]);
    if (result.code == 0) await(child, ends[0], seconds, &result);
    close(ends[0]);
    return result;
}
