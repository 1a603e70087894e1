#include "deadlock/deadlock.h"

#include "boot/boot.h"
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
    if (all) hwm_wait_state_record(&all[hwm_this_job.rank], call, dependencies);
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

/* In one write, so that nothing comes between its lines. */
static void report(void)
{
    char *text = NULL;
    size_t length;
    FILE *memory = open_memstream(&text, &length);
    print_report(memory ? memory : stderr);
    if (memory && fclose(memory) == 0) fputs(text, stderr);
    free(text);
    hwm_trace_close(true);
    hwm_boot_abort(EXIT_FAILURE);
}

void hwm_deadlock_start(int thread_level)
{
    static const hwm_quiescence_handlers handlers = {record_wait, report};
    if (hwm_setting("HALOWAVE_MPI_DEADLOCK", 1, 1) && hwm_this_job.node_size == hwm_this_job.size)
        hwm_quiescence_start(&handlers, thread_level == MPI_THREAD_MULTIPLE);
}
