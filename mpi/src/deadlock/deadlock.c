#include "deadlock/deadlock.h"

#include "boot/boot.h"
#include "check/buffering.h"
#include "deadlock/wait_state.h"
#include "profile/profile.h"
#include "profile/trace.h"
#include "transport/shared.h"

#include <stdlib.h>

/* Made by whichever rank first needs it, so a job that never stalls has none. NULL if there is no memory for it. */
static hwm_wait_state *wait_states(void)
{
    static hwm_wait_state *mapped;
    if (mapped) return mapped;
    size_t bytes = hwm_this_job.size * sizeof *mapped;
    _Atomic hwm_shared_key *agreed = &hwm_shared_globals()->wait_states;
    hwm_shared_key none = 0;
    if (!*agreed) atomic_compare_exchange_strong(agreed, &none, hwm_shared_create(bytes));
    return mapped = *agreed ? hwm_shared_map(*agreed, bytes, NULL) : NULL;
}

static void record_wait(int call, const hwm_dependencies *dependencies)
{
    hwm_wait_state *all = wait_states();
    if (all) {
        hwm_wait_state_record(&all[hwm_this_job.rank], call, dependencies);
        all[hwm_this_job.rank].holds = hwm_awaited_holds();
    }
    hwm_profile_interrupt();
    /* This rank is about to be killed. Another thread may hold the stream for ever. */
    if (ftrylockfile(stdout)) return;
    fflush(stdout);
    funlockfile(stdout);
}

static void print_report(FILE *out)
{
    int size = hwm_this_job.size;
    if (size == 1)
        fputs("MPI deadlock: the only rank is blocked for good.\n", out);
    else
        fprintf(out, "MPI deadlock: all %d ranks are blocked for good.\n", size);
    const hwm_wait_state *all = wait_states();
    if (!all) return;
    hwm_print_calls(out, all, size);
    hwm_print_causes(out, all, size);
}

/* Returns whether any rank on a cycle had a hold of this kind. */
static bool release_holds(hwm_hold_kind kind)
{
    const hwm_wait_state *all = wait_states();
    bool any = false;
    for (int rank = 0; all && rank < hwm_this_job.size; rank++) {
        if (!(all[rank].holds & kind) || !hwm_waits_for_itself(all, hwm_this_job.size, rank)) continue;
        hwm_release_holds(rank, kind);
        any = true;
    }
    return any;
}

/* In one write, so that nothing comes between its lines. */
static void report(void)
{
    if (release_holds(HWM_HOLD_SEND) || release_holds(HWM_HOLD_COLLECTIVE)) return;
    char *text = NULL;
    size_t length;
    FILE *memory = open_memstream(&text, &length);
    print_report(memory ? memory : stderr);
    if (memory && fclose(memory) == 0) fputs(text, stderr);
    free(text);
    hwm_trace_close(true);
    hwm_boot_abort(EXIT_FAILURE);
}

void hwm_deadlock_note_exit(const void *caller)
{
    hwm_exit_site = (hwm_site){HWM_EXIT_CALL, caller};
}

void hwm_deadlock_start(bool concurrent)
{
    static const hwm_quiescence_handlers handlers = {record_wait, report};
    if (hwm_setting("HALOWAVE_MPI_DEADLOCK", 1, 1) && hwm_this_job.node_size == hwm_this_job.size)
        hwm_quiescence_start(&handlers, concurrent);
}
