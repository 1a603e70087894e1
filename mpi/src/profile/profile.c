#include "profile/profile.h"

#include "observe/observer.h"
#include "profile/summary.h"
#include "profile/trace.h"
#include "util/clock.h"

#include <stdlib.h>

enum { DEEPEST = 8 }; /* calls within callbacks within calls */

static bool summing, tracing;
static bool has_trace; /* also in MPI_Finalize, where nothing more is recorded but a rank may yet be stuck */
static int64_t run_start;
static _Thread_local int64_t starts[DEEPEST];

static void enter(const hwm_site *site, int depth)
{
    (void)site;
    if (depth < DEEPEST) starts[depth] = hwm_nanoseconds();
}

/* A nested call's time is part of the outer one's. */
static void leave(const hwm_site *site, int depth, int error)
{
    (void)error;
    if (depth >= DEEPEST) return;
    int64_t end = hwm_nanoseconds();
    if (summing && depth == 0) hwm_summary_add_call(site->name, end - starts[0]);
    if (tracing) hwm_trace_call(site->name, starts[depth], end);
}

static void arrive(const hwm_arrival *message)
{
    if (summing) hwm_summary_add_message(message);
    if (tracing && message->channel == HWM_CHANNEL_USER) hwm_trace_message(message, hwm_nanoseconds());
}

void hwm_profile_start(void)
{
    static hwm_observer observer = {.enter = enter, .leave = leave, .ignores_callers = true};
    const char *path = getenv("HALOWAVE_MPI_TRACE");
    summing = hwm_setting("HALOWAVE_MPI_PROFILE", 0, 1);
    has_trace = tracing = path && *path;
    if (!summing && !tracing) return;
    if (tracing) hwm_trace_open(path);
    hwm_observe(&observer);
    hwm_observe_arrivals(arrive);
    run_start = hwm_nanoseconds();
}

void hwm_profile_stop(void)
{
    bool summed = summing;
    if (tracing) hwm_trace_flush();
    summing = tracing = false;
    if (summed) hwm_summary_report(hwm_nanoseconds() - run_start);
}

void hwm_profile_interrupt(void)
{
    if (!has_trace) return;
    hwm_trace_call(hwm_observed_site().name, starts[0], hwm_nanoseconds());
    hwm_trace_flush();
}
