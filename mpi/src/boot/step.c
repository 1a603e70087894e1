#include "boot/step.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

static FILE *open_in_proc(long pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    return fopen(path, "re");
}

/* Empty if the file cannot be read. */
static char *read_from_proc(long pid, const char *name, char *text, size_t capacity)
{
    FILE *file = open_in_proc(pid, name);
    text[file ? fread(text, 1, capacity - 1, file) : 0] = '\0';
    if (file) fclose(file);
    return text;
}

/* The line starts with "PID (NAME) STATE PARENT". */
static long parent_of(long pid)
{
    char line[128];
    const char *name_end = strrchr(read_from_proc(pid, "stat", line, sizeof line), ')');
    return name_end && strlen(name_end) > strlen(") S") ? strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

/* The process that Slurm started, if it is this one or an ancestor; else 0. */
static long task_pid(void)
{
    long task = number_in("SLURM_TASK_PID"), pid = task ? getpid() : 0;
    while (pid && pid != task) pid = parent_of(pid);
    return pid;
}

/* A step's daemon shows itself as "slurmstepd: [JOB.STEP]". Those that srun did not start have a word for a number. */
long hwm_step_tasks(void)
{
    long tasks = number_in("SLURM_STEP_NUM_TASKS"), task = tasks ? task_pid() : 0;
    char title[128];
    if (!task || !strstr(read_from_proc(parent_of(task), "cmdline", title, sizeof title), "slurmstepd")) return tasks;
    return strstr(title, ".batch") || strstr(title, ".interactive") ? 0 : tasks;
}

bool hwm_step_has_terminal(void)
{
    char path[64], target[sizeof "/dev/pts/"] = "";
    snprintf(path, sizeof path, "/proc/%ld/fd/0", task_pid());
    return readlink(path, target, sizeof target - 1) > 0 && strcmp(target, "/dev/pts/") == 0;
}

static bool task_started_with(const char *name, const char *value)
{
    long task = task_pid();
    FILE *environment = task ? open_in_proc(task, "environ") : NULL;
    if (!environment) return false;
    char *entry = NULL;
    size_t capacity = 0, length = strlen(name);
    bool found = false;
    while (!found && getdelim(&entry, &capacity, '\0', environment) > 0)
        found = strncmp(entry, name, length) == 0 && entry[length] == '=' && strcmp(entry + length + 1, value) == 0;
    free(entry);
    fclose(environment);
    return found;
}

const char *hwm_launcher_variable(const char *name)
{
    const char *value = getenv(name);
    return value && !task_started_with(name, value) ? value : NULL;
}
