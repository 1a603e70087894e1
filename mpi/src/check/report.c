#include "check/report.h"

#include "boot/boot.h"
#include "coll/coll.h"
#include "util/check_mode.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_ERRORS = 8 };

static const char anchor[] = "MPI";
static pid_t *processes; /* kept to the end, since messages match until then */
static int errors;

void hwm_reports_start(void)
{
    if (!hwm_cross_rank_checks) return;
    pid_t own = getpid();
    processes = hwm_allocate(hwm_world.size, sizeof *processes);
    hwm_allgather(&hwm_world, &own, sizeof own, processes);
    hwm_barrier(&hwm_world); /* every rank must have the pids before any can trigger a report */
}

hwm_rank_site hwm_rank_site_here(void)
{
    hwm_site site = hwm_observed_site();
    return (hwm_rank_site){site.caller, (int32_t)((uintptr_t)site.name - (uintptr_t)anchor), hwm_this_job.rank};
}

const char *hwm_rank_site_name(hwm_rank_site site)
{
    return (const char *)((uintptr_t)anchor + site.name);
}

static hwm_report_text location_of(hwm_rank_site site)
{
    return hwm_site_text(site.rank == hwm_this_job.rank ? 0 : processes[site.rank], site.caller);
}

hwm_report_text hwm_rank_site_text(hwm_rank_site site)
{
    hwm_report_text whole;
    int length = site.rank == hwm_this_job.rank ? 0 : sprintf(whole.text, "rank %d's ", site.rank);
    snprintf(whole.text + length, sizeof whole.text - length, "%.40s at %.250s", hwm_rank_site_name(site),
             location_of(site).text);
    return whole;
}

static HWM_PRINTF(3, 0) void print(const char *severity, hwm_rank_site site, const char *format, va_list arguments)
{
    char text[1200];
    vsnprintf(text, sizeof text, format, arguments);
    fprintf(stderr, "MPI rank %d: %s: %s%s: %s\n", site.rank, location_of(site).text, severity,
            hwm_rank_site_name(site), text);
}

#define PRINT(severity)                       \
    va_list arguments;                        \
    va_start(arguments, format);              \
    print(severity, site, format, arguments); \
    va_end(arguments)

void hwm_report_warning(hwm_rank_site site, const char *format, ...)
{
    PRINT("warning: ");
}

void hwm_report_error(hwm_rank_site site, const char *format, ...)
{
    hwm_boot_elect_reporter();
    PRINT("");
    hwm_boot_abort(EXIT_FAILURE);
}

void hwm_report_one_of_many(hwm_rank_site site, const char *format, ...)
{
    hwm_boot_elect_reporter();
    if (++errors > MAX_ERRORS) return;
    PRINT("");
}

void hwm_reports_conclude(void)
{
    if (errors > MAX_ERRORS) fprintf(stderr, "MPI: and %d more like these\n", errors - MAX_ERRORS);
    if (errors) hwm_boot_abort(EXIT_FAILURE);
}
