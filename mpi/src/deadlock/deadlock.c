#include "deadlock/deadlock.h"

#include "boot/boot.h"
#include "deadlock/testimony.h"
#include "profile/profile.h"
#include "profile/trace.h"
#include "transport/shared.h"

#include <stdlib.h>

/* Made by whichever rank first needs it, so a job that never stalls has none. NULL if there is no memory for it. */
static hwm_testimony *testimonies(void)
{
    static hwm_testimony *mapped;
    if (mapped) return mapped;
    size_t bytes = hwm_this_job.size * sizeof *mapped;
    _Atomic hwm_shared_key *agreed = &hwm_shared_globals()->testimonies;
    hwm_shared_key none = 0;
    if (!*agreed) atomic_compare_exchange_strong(agreed, &none, hwm_shared_create(bytes));
    return mapped = *agreed ? hwm_shared_map(*agreed, bytes, NULL) : NULL;
}

static void testify(int call, const hwm_wants *wants)
{
    hwm_testimony *all = testimonies();
    if (all) hwm_testify(&all[hwm_this_job.rank], call, wants);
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
    const hwm_testimony *all = testimonies();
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

void hwm_deadlock_watch(int thread_level)
{
    static const hwm_stall_handlers handlers = {testify, report};
    if (hwm_setting("HALOWAVE_MPI_DEADLOCK", 1, 1) && hwm_this_job.node_size == hwm_this_job.size)
        hwm_stall_watch(&handlers, thread_level == MPI_THREAD_MULTIPLE);
}
