#include "boot/foreign.h"

#include "boot/step.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct launcher {
    const char *name, *size, *rank;
} launchers[] = {
    {"Open MPI's mpiexec", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
    {"the mpiexec of MPICH or Intel MPI", "MPI_LOCALNRANKS", "PMI_RANK"},
    {"a PMI launcher", "PMI_SIZE", "PMI_RANK"},
};

static long variable(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

/* The other ranks delay their exit, because an exit would get rank 0 killed before it prints the message. */
void hwm_fail_start(const char *rank_variable, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (variable(rank_variable) == 0)
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
    else
        usleep(500000);
    exit(EXIT_FAILURE);
}

static const struct launcher *find_launcher(long least_size)
{
    /* Only Slurm sets PMI_JOBID. Other launchers may run inside one of its steps. */
    bool is_slurms_pmi = getenv("PMI_JOBID") && getenv("SLURM_STEP_NUM_TASKS");
    for (const struct launcher *one = launchers; one < launchers + sizeof launchers / sizeof *launchers; one++) {
        if (variable(one->size) < least_size || (is_slurms_pmi && strcmp(one->size, "PMI_SIZE") == 0)) continue;
        /* The size alone may equal an inherited one by chance. */
        if (hwm_launcher_variable(one->size) || hwm_launcher_variable(one->rank)) return one;
    }
    return NULL;
}

bool hwm_has_foreign_launcher(void)
{
    return find_launcher(1);
}

void hwm_refuse_foreign_launcher(void)
{
    const struct launcher *other = find_launcher(2);
    if (!other) return;
    hwm_fail_start(other->rank,
                   "started by another MPI's launcher, %s (%s=%ld), but it uses halowave's MPI, so every copy "
                   "would run alone as rank 0. Start it with halowave's own mpiexec (installed as "
                   "halowave-mpiexec), or rebuild it with the other MPI.",
                   other->name, other->size, variable(other->size));
}
