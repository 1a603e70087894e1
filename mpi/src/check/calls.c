#include "check/calls.h"

#include "boot/boot.h"
#include "check/order.h"
#include "check/parts.h"
#include "check/watch.h"

/* Callbacks can nest calls, of which observers see this many. */
enum { DEEPEST = 8 };

typedef struct call_state {
    hwm_ordering ordering;
    hwm_call_mode mode;
    hwm_footprint *footprint; /* of a blocking operation */
} call_state;

static bool running;
static _Thread_local call_state calls[DEEPEST];
static _Thread_local int current;

hwm_order_key hwm_other_calls_key(void)
{
    return hwm_order_key_of(HWM_KEY_OTHER, 0, 0);
}

static bool synchronises_unseen(const hwm_site *site)
{
    static const char *const prefixes[] = {"MPI_File_", "MPI_Intercomm_create", "MPI_Comm_create_group",
                                           "MPI_Comm_create_from_group"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(site->name, prefixes[i], strlen(prefixes[i])) == 0) return true;
    return false;
}

static void end_operation(call_state *call)
{
    if (call->mode == HWM_BLOCKING) hwm_messages_acquire(call->ordering.acquired);
    if (call->footprint) {
        hwm_footprint_close(call->footprint);
        hwm_footprint_release(call->footprint);
    }
    *call = (call_state){0};
}

hwm_footprint *hwm_operation_begin(hwm_call_mode mode, hwm_footprint *footprint)
{
    bool blocking = mode == HWM_BLOCKING;
    end_operation(&calls[current]);
    calls[current] = (call_state){.mode = mode, .footprint = blocking ? footprint : NULL};
    if (footprint && mode != HWM_PERSISTENT) hwm_footprint_open(footprint, blocking);
    return blocking ? NULL : footprint;
}

void hwm_operation_order(hwm_ordering ordering)
{
    calls[current].ordering = ordering;
    if (calls[current].mode != HWM_PERSISTENT) hwm_order_release(ordering.released);
}

hwm_ordering hwm_take_ordering(void)
{
    hwm_ordering ordering = calls[current].ordering;
    calls[current].ordering = (hwm_ordering){0};
    return ordering;
}

static void on_enter(const hwm_site *site, int depth)
{
    current = depth;
    if (!running) return;
    hwm_order_flush();
    hwm_frames_verify();
    /* Without hooks, the rank may have polled its windows since its last call. */
    if (!hwm_instrumented && hwm_has_windows()) hwm_order_acquire(hwm_flag_key(hwm_this_job.rank));
    if (synchronises_unseen(site)) hwm_order_release(hwm_other_calls_key());
}

static void on_leave(const hwm_site *site, int depth, int error)
{
    (void)error;
    /* Across nodes messages carry no clocks, so any call may have passed on what another thread knew. */
    if (running && !hwm_cross_rank_checks) hwm_team_event(HWM_LOCK_TAKEN);
    if (running && synchronises_unseen(site)) hwm_order_acquire(hwm_other_calls_key());
    if (running) end_operation(&calls[depth]);
    current = depth > 0 ? depth - 1 : 0;
}

void hwm_calls_start(void)
{
    static hwm_observer observer = {.enter = on_enter, .leave = on_leave};
    running = true;
    hwm_observe(&observer);
}

void hwm_calls_stop(void)
{
    running = false;
}
