#include "api/runtime.h"

#include "boot/boot.h"
#include "deadlock/deadlock.h"
#include "p2p/buffered.h"
#include "p2p/p2p.h"
#include "p2p/progress.h"
#include "profile/profile.h"
#include "profile/trace.h"
#include "rma/progress_thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static enum { UNUSED, STARTING, STARTED, ENDING_OR_ENDED } state;
static pid_t process;
static int users, multithreaded_users;
static bool exiting, sessions_used;
static hwm_site last_close;

/* Users know nothing of each other, so two of any level may call from different threads. */
static bool is_concurrent(void)
{
    return multithreaded_users > 0 || users > 1;
}

/* The lock then stays on: a thread that found it off would not see what another had done under it. */
static void count_user(int thread_level, int change)
{
    static bool locking;
    users += change;
    if (thread_level == MPI_THREAD_MULTIPLE) multithreaded_users += change;
    if (is_concurrent() && !locking) hwm_threaded_count(1);
    locking |= is_concurrent();
}

static void drop_buffers(void)
{
    hwm_buffer_drop(&hwm_self.send_buffer);
    hwm_buffer_drop(&hwm_world.send_buffer);
    if (users <= 1) hwm_buffer_drop(&hwm_process_buffer);
}

static void stop(void)
{
    state = ENDING_OR_ENDED;
    if (hwm_checking) hwm_check_finalize();
    hwm_progress_thread_stop();
    drop_buffers();
    hwm_profile_stop();
    hwm_p2p_stop();
    hwm_trace_close(hwm_this_job.node_rank == 0);
    hwm_comms_stop();
    hwm_boot_finish();
}

/* An exit handler of the program may yet close the last user, which then stops the runtime itself. */
static void stop_at_exit(void)
{
    if (process != getpid() || state != STARTED) return;
    hwm_call call = hwm_enter_anytime(last_close);
    exiting = true;
    if (users == 0) {
        fflush(NULL); /* the wait may end in a deadlock report, which kills this process */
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
    hwm_deadlock_start(is_concurrent());
    hwm_comms_start(hwm_this_job.rank, hwm_this_job.size);
    if (hwm_checking) hwm_check_start(site);
    state = STARTED;
    hwm_wake_local_threads();
}

bool hwm_runtime_open(hwm_call *call, hwm_model model, int thread_level)
{
    HWM_REQUIRE(call, state != ENDING_OR_ENDED, MPI_ERR_OTHER, "%s",
                exiting
                    ? "the process is exiting, and has ended MPI; to use it in an exit handler, leave a session open"
                    : "MPI_Finalize has ended MPI for good; to use sessions afterwards, open one before it");
    if (call->error) return false;
    sessions_used |= model == HWM_SESSION_MODEL;
    count_user(thread_level, 1);
    if (state == UNUSED) start(call->site);
    HWM_WAIT_UNTIL(state == STARTED);
    hwm_deadlock_start(is_concurrent());
    hwm_library_phase = HWM_RUNNING;
    return true;
}

/* Other threads run during the vote, so a rank that votes for the end opens no session meanwhile. */
static bool outlasts_world(void)
{
    if (!sessions_used) state = ENDING_OR_ENDED;
    if (!hwm_p2p_any_rank(sessions_used)) return false;
    state = STARTED;
    drop_buffers();
    return true;
}

void hwm_runtime_close(const hwm_call *call, hwm_model model, int thread_level)
{
    if ((model == HWM_WORLD_MODEL && !outlasts_world()) || (exiting && users == 1))
        stop();
    else if (!last_close.name)
        atexit(stop_at_exit);
    last_close = call->site;
    count_user(thread_level, -1);
    hwm_deadlock_start(is_concurrent());
    if (users == 0) hwm_library_phase = HWM_FINALIZED;
}
