#include "api/runtime.h"

#include "boot/boot.h"
#include "deadlock/deadlock.h"
#include "p2p/buffered.h"
#include "p2p/p2p.h"
#include "p2p/progress.h"
#include "profile/profile.h"
#include "profile/trace.h"
#include "rma/progress_thread.h"

#include <stdlib.h>
#include <unistd.h>

bool hwm_sessions_used;

static enum { UNUSED, STARTING, STARTED, STOPPED } state;

static pid_t process;
static int users, multithreaded_users;
static bool exiting;
static hwm_site last_close;

/* Users know nothing of each other, so two of any level may call from different threads. */
static bool is_concurrent(void)
{
    return multithreaded_users > 0 || users > 1;
}

static void count_user(int thread_level, int change)
{
    bool before = is_concurrent();
    users += change;
    if (thread_level == MPI_THREAD_MULTIPLE) multithreaded_users += change;
    if (is_concurrent() != before) hwm_threaded_count(before ? -1 : 1);
}

static void watch_for_deadlocks(void)
{
    hwm_deadlock_start(is_concurrent() ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED);
}

static void stop(void)
{
    if (hwm_checking) hwm_check_finalize();
    hwm_progress_thread_stop();
    hwm_buffer_drop(&hwm_self.send_buffer);
    hwm_buffer_drop(&hwm_world.send_buffer);
    hwm_buffer_drop(&hwm_process_buffer);
    hwm_profile_stop();
    hwm_p2p_stop();
    hwm_trace_close(hwm_this_job.node_rank == 0);
    hwm_comms_stop();
    hwm_boot_finish();
    state = STOPPED;
}

/* An exit handler of the program may yet close the last user, which then stops the runtime itself. */
static void stop_at_exit(void)
{
    if (process != getpid() || state != STARTED) return;
    hwm_call call = hwm_enter_anytime(last_close);
    exiting = true;
    if (users == 0) {
        hwm_deadlock_note_exit(last_close.caller);
        stop();
    }
    hwm_leave(&call, MPI_SUCCESS);
}

static void start(hwm_site site)
{
    state = STARTING;

    process = getpid();
    hwm_boot_start();
    hwm_checking = hwm_check_is_enabled();
    hwm_profile_start();
    hwm_p2p_start();
    watch_for_deadlocks();
    hwm_comms_start(hwm_this_job.rank, hwm_this_job.size);
    if (hwm_checking) hwm_check_start(site);
    state = STARTED;
    hwm_wake_local_threads();
}

bool hwm_runtime_open(hwm_call *call, int thread_level)
{
    HWM_REQUIRE(call, state != STOPPED, MPI_ERR_OTHER,
                "MPI_Finalize has ended MPI for good; to use sessions afterwards, open one before it");
    if (call->error) return false;
    count_user(thread_level, 1);
    if (state == UNUSED) start(call->site);
    HWM_WAIT_UNTIL(state == STARTED);
    watch_for_deadlocks();
    hwm_library_phase = HWM_RUNNING;
    return true;
}

void hwm_runtime_close(const hwm_call *call, int thread_level, bool keep)
{
    if (!keep || (exiting && users == 1))
        stop();
    else if (!last_close.name)
        atexit(stop_at_exit);
    last_close = call->site;
    count_user(thread_level, -1);
    watch_for_deadlocks();
    if (users == 0) hwm_library_phase = HWM_FINALIZED;
}
