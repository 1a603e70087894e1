/* A reliable datagram endpoint does not report that a peer has gone. So the first ranks of the nodes form a ring, and
 * each exchanges heartbeats with its two neighbours there. Within a node, boot/watchdog.c does this job. */
#include "transport/fabric/monitor.h"

#include "boot/boot.h"
#include "transport/fabric/traffic.h"
#include "util/limits.h"
#include "util/timer_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { /* milliseconds */
       IDLE_PAUSE = 100,
       BUSY_PAUSE = 1,
       POLLED_PAUSE = 8, /* with transfers in flight while the program polls */
       HEARTBEAT_PERIOD = 500,
       FAILURE_GRACE = 1500, /* in which a rank that knows the cause can end the job */
       REFUSAL_LIMIT = 3000, /* of silence from a rank whose connection is gone */
       FILES_GRACE = 300,    /* without a free descriptor; three times that on all nodes but the first */
       ABORT_LINGER = 200,   /* for the abort frames to arrive before their sender exits */
};

enum {
    MIN_BYTES_PER_MILLISECOND = 1000, /* heartbeats may queue behind bulk */
    MAX_ROUNDS = 64,                  /* of progress at a time, which bounds the program's wait for the lock */
};

static hwm_timer_thread timer;
static hwm_remote *neighbours[2];
static int neighbour_count;
static int64_t peer_timeout; /* milliseconds; 0 for ever */
static bool closing;
static bool short_of_files; /* the hard limit may not allow a socket for each peer */

static void send_control(hwm_remote *remote, hwm_frame_kind kind, int word)
{
    hwm_traffic_send(remote, kind, (uint64_t[HWM_HEADER_WORDS]){word}, NULL, 0);
}

static int remote_ranks(void)
{
    return hwm_this_job.size - hwm_this_job.node_size;
}

static bool is_out_of_files(void)
{
    int spare = fcntl(hwm_this_job.memory, F_DUPFD_CLOEXEC, 0);
    if (spare >= 0) close(spare);
    return spare < 0 && errno == EMFILE;
}

static void report_out_of_files(void)
{
    char text[300];
    snprintf(text, sizeof text,
             "out of open files: ulimit -n allows %llu, and a rank needs a socket for each of the up to %d ranks that "
             "it talks to on other nodes. Raise %s, or use fewer ranks with more threads",
             hwm_soft_limit(RLIMIT_NOFILE), remote_ranks(), short_of_files ? "the hard limit, ulimit -Hn" : "it");
    hwm_boot_kill_job(text);
}

/* A provider that cannot accept a connection says nothing, and its peer would take this rank for lost. Many jobs never
 * connect all pairs, so a low limit alone is no error. */
static void check_files(int paused)
{
    static int out_for;
    if (!short_of_files || closing) return;
    out_for = is_out_of_files() ? out_for + paused : 0;
    if (out_for >= FILES_GRACE * (hwm_boot_node(hwm_this_job.rank) == 0 ? 1 : 3)) report_out_of_files();
}

static void report_lost(const hwm_remote *remote, const char *what_happened)
{
    if (hwm_traffic.limits.uses_sockets && is_out_of_files()) report_out_of_files();
    hwm_boot_report_lost_rank(remote->rank, what_happened);
}

static void check_timeout(const hwm_remote *remote, int64_t waited, const char *what)
{
    if (!peer_timeout || waited <= peer_timeout + remote->bulk_due / MIN_BYTES_PER_MILLISECOND) return;
    char text[256];
    snprintf(text, sizeof text, "%s for %lld s (HALOWAVE_MPI_PEER_TIMEOUT)%s", what, (long long)waited / 1000,
             remote->heard ? ""
                           : ". Check that FI_PROVIDER and HALOWAVE_MPI_CARDS choose a network that joins the nodes");
    report_lost(remote, text);
}

/* During shutdown a finished rank may exit before this one leaves the fence, so a lost connection is then no error. */
static void check_neighbours(int paused)
{
    static int until_heartbeat;
    bool beat = (until_heartbeat -= paused) <= 0;
    if (beat) until_heartbeat = HEARTBEAT_PERIOD;
    for (int i = 0; i < neighbour_count; i++) {
        hwm_remote *remote = neighbours[i];
        if (beat && hwm_list_empty(&remote->waiting) && hwm_traffic_has_space(remote, HWM_FRAME_HEARTBEAT))
            send_control(remote, HWM_FRAME_HEARTBEAT, 0);
        remote->silent_for += paused;
        if (peer_timeout && !closing && remote->heard && remote->refusing && remote->silent_for > REFUSAL_LIMIT &&
            remote->stalled_for > REFUSAL_LIMIT / 2)
            report_lost(remote, "it has ended without calling MPI_Finalize, or its node has failed");
        check_timeout(remote, remote->silent_for, "its node has been silent");
    }
}

static void check_sends(int paused)
{
    static int failed_for;
    for (hwm_link *link = hwm_traffic.stalled.next; link != &hwm_traffic.stalled; link = link->next) {
        hwm_remote *remote = HWM_CONTAINER(link, hwm_remote, stalled);
        if (remote->refusing) check_timeout(remote, remote->stalled_for += paused, "it has been out of reach");
    }
    if (!hwm_traffic.failure || closing || (failed_for += paused) < FAILURE_GRACE) return;
    if (hwm_boot_abort_to_forward() >= 0) return;
    char text[256];
    snprintf(text, sizeof text, "the network reports: %s", hwm_traffic.failure);
    if (!hwm_traffic.failed) hwm_die("%s", text);
    report_lost(hwm_traffic.failed, text);
}

static bool is_other_nodes_first(int rank)
{
    return hwm_boot_node(rank) == rank && rank != hwm_this_job.rank;
}

/* Returns whether there is more to do. Abort frames are sent as buffers become free, and have all left once no control
 * frame is in flight. */
static bool forward_abort(int paused)
{
    static int next, lingered;
    int status = hwm_boot_abort_to_forward();
    if (status < 0 || hwm_this_job.node_rank != 0 || closing) return false;
    for (; next < hwm_this_job.size; next++) {
        if (!is_other_nodes_first(next)) continue;
        if (!hwm_traffic_has_space(NULL, HWM_FRAME_ABORT)) return true;
        send_control(hwm_remote_resolve(next), HWM_FRAME_ABORT, status);
    }
    if (!hwm_traffic.control_frames && (lingered += paused) > ABORT_LINGER) hwm_boot_release_node(status);
    return true;
}

static int tick(int paused)
{
    pthread_mutex_lock(&hwm_traffic.lock);
    /* While the program polls, leave progress to it, which avoids copying packets to the heap. */
    bool program_away = !hwm_traffic.polled;
    hwm_traffic.polled = false;
    bool busy = false;
    for (int round = 0; round < (program_away ? MAX_ROUNDS : 0); round++) {
        hwm_incoming_move_to_heap();
        if (!hwm_traffic_advance()) break;
        busy = true;
    }
    if (hwm_traffic.abort_status >= 0) hwm_boot_release_node(hwm_traffic.abort_status);
    busy |= forward_abort(paused);
    check_files(paused);
    check_neighbours(paused);
    check_sends(paused);
    busy |= closing || !hwm_list_empty(&hwm_traffic.stalled) || hwm_traffic_in_flight();
    pthread_mutex_unlock(&hwm_traffic.lock);

    /* Data comes in bursts, so the pause grows back gradually. */
    static int pause = BUSY_PAUSE;
    pause = busy && program_away ? BUSY_PAUSE : 2 * pause < IDLE_PAUSE ? 2 * pause : IDLE_PAUSE;
    return busy && pause > POLLED_PAUSE ? (pause = POLLED_PAUSE) : pause;
}

static void find_neighbours(void)
{
    int size = hwm_this_job.size;
    for (int side = 0; side < 2; side++) {
        int rank = hwm_this_job.rank;
        do rank = (rank + (side ? size - 1 : 1)) % size;
        while (!is_other_nodes_first(rank));
        if (side == 0 || neighbours[0]->rank != rank) neighbours[neighbour_count++] = hwm_remote_resolve(rank);
    }
}

void hwm_monitor_start(void)
{
    peer_timeout = 1000 * hwm_setting("HALOWAVE_MPI_PEER_TIMEOUT", 60, INT32_MAX);
    /* Two ranks that connect at the same time have two sockets for a while. */
    short_of_files = hwm_traffic.limits.uses_sockets && !hwm_limit_raise(RLIMIT_NOFILE, 2 * (rlim_t)remote_ranks());
    if (hwm_this_job.node_rank == 0) find_neighbours();
    hwm_timer_thread_start(&timer, tick);
    hwm_boot_enable_abort_forwarding();
}

void hwm_monitor_wake(void)
{
    hwm_timer_thread_wake(&timer);
}

void hwm_monitor_stop(void)
{
    pthread_mutex_lock(&hwm_traffic.lock);
    closing = true;
    pthread_mutex_unlock(&hwm_traffic.lock);
    hwm_monitor_wake();
    hwm_boot_fence();
    hwm_timer_thread_stop(&timer);
}
