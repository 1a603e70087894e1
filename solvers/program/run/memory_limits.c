#include "program/run/memory_limits.h"

#include <ctype.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static double limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? (double)limit.rlim_cur : INFINITY;
}

/* A number and a unit, which is KiB unless given. 0 if the variable has no such value. */
static double bytes_in(const char *variable)
{
    static const char units[] = "BKMG";
    const char *text = getenv(variable);
    double number;
    char letter = 'K';
    if (!text || sscanf(text, "%lf %c", &number, &letter) < 1) return 0;
    const char *unit = strchr(units, toupper((unsigned char)letter));
    return unit ? ldexp(number, 10 * (int)(unit - units)) : 0;
}

/* With its guard page, and what OpenMP allocates for the thread. */
static double stack_bytes(void)
{
    size_t usual = 0;
    pthread_attr_t attributes;
    if (pthread_getattr_default_np(&attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &usual);
        pthread_attr_destroy(&attributes);
    }
    const double asked = fmax(bytes_in("OMP_STACKSIZE"), bytes_in("GOMP_STACKSIZE"));
    return (asked > 0 ? asked : (double)usual) + 2 * (double)sysconf(_SC_PAGESIZE);
}

/* glibc sets 64 MiB of addresses aside for each thread that calls malloc. They may take a sixteenth of the limit. */
static void limit_arenas(double addresses, int threads)
{
    const double arenas = fmax(1, addresses / 0x1p30);
    if (arenas < threads) mallopt(M_ARENA_MAX, (int)arenas);
}

hw_status memory_limits_start_threads(int threads)
{
    if (threads == 1 || (isinf(limit_of(RLIMIT_AS)) && isinf(limit_of(RLIMIT_DATA)))) return HW_OK;
    char what[64];
    snprintf(what, sizeof what, "the stacks of %d threads", threads);
    HW_TRY(hw_memory_check_process((threads - 1) * stack_bytes() + HW_MEMORY_RESERVE, what));
    limit_arenas(limit_of(RLIMIT_AS), threads);
#pragma omp parallel num_threads(threads)
    {
#pragma omp barrier /* an empty region would be optimised away */
    }
    return HW_OK;
}
