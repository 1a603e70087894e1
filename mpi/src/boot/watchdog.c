#include "boot/watchdog.h"

#include "boot/srun.h"
#include "util/timer_thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 100, TICKS_TO_FORWARD = 50 };

static const hwm_pmi *process_manager;
static hwm_job_table *_Atomic table;
static int table_file;
static int64_t start_limit, starting_for; /* milliseconds */
static atomic_bool forwarding_aborts;
static hwm_timer_thread timer;

static bool is_first_to_abort(int status)
{
    int none = 0;
    return atomic_compare_exchange_strong(&table->abort, &none, HWM_JOB_ABORTED | status);
}

static _Noreturn void kill_job(const hwm_pmi *pmi, int status)
{
    usleep(TICK_MILLISECONDS * 1000); /* for Slurm to forward this rank's output */
    pmi->kill_job(status);
    _exit(status);
}

static void exit_if_released(void)
{
    int abort = table->abort;
    if (abort & HWM_JOB_RELEASED) _exit(abort & 0xff);
}

void hwm_boot_kill_job(const char *reason)
{
    if (!is_first_to_abort(EXIT_FAILURE)) return;
    /* Not through the stream, which another thread may hold for ever. */
    dprintf(STDERR_FILENO, "MPI rank %d: %s. Ending the job\n", hwm_this_job.rank, reason);
    kill_job(process_manager, EXIT_FAILURE);
}

void hwm_boot_report_lost_rank(int rank, const char *what_happened)
{
    char reason[400];
    snprintf(reason, sizeof reason, "lost rank %d: %s", rank, what_happened);
    hwm_boot_kill_job(reason);
}

static void check_next_rank(void)
{
    int slot = (hwm_this_job.node_rank + 1) % hwm_this_job.node_size;
    if (slot == hwm_this_job.node_rank || hwm_job_table_slot_owner(table_file, slot) >= 0) return;
    if (table->slots[slot].state == HWM_RANK_FINALIZED) return;
    int rank = 0;
    while (hwm_boot_node_rank(rank) != slot) rank++;
    hwm_boot_report_lost_rank(rank, "it ended without calling MPI_Finalize or MPI_Session_finalize");
}

static int tick(int paused)
{
    if (table) {
        exit_if_released();
        check_next_rank();
    } else if (start_limit && (starting_for += paused) > start_limit * (hwm_this_job.rank ? 2 : 1)) {
        hwm_die("not all %d ranks have called MPI_Init after %lld s. If none has failed, raise "
                "HALOWAVE_MPI_START_TIMEOUT",
                hwm_this_job.size, (long long)starting_for / 1000);
    }
    return TICK_MILLISECONDS;
}

void hwm_watchdog_start(const hwm_pmi *pmi)
{
    process_manager = pmi;
    start_limit = 1000 * hwm_setting("HALOWAVE_MPI_START_TIMEOUT", 300, INT32_MAX);
    hwm_timer_thread_start(&timer, tick);
}

void hwm_watchdog_monitor(hwm_job_table *node_table, int descriptor)
{
    table_file = descriptor;
    table = node_table;
}

void hwm_watchdog_stop(void)
{
    hwm_timer_thread_stop(&timer);
}

void hwm_boot_enable_abort_forwarding(void)
{
    forwarding_aborts = true;
}

int hwm_boot_abort_to_forward(void)
{
    int abort = table->abort;
    return abort && !(abort & HWM_JOB_RELEASED) ? abort & 0xff : -1;
}

void hwm_boot_release_node(int status)
{
    is_first_to_abort(status);
    table->abort |= HWM_JOB_RELEASED;
}

/* After a kill srun may report the signal, so every rank exits with the status instead. A kill is the last resort. */
void hwm_watchdog_abort(const hwm_pmi *pmi, int status)
{
    bool one_node = hwm_this_job.node_size == hwm_this_job.size;
    if (!table || !(one_node || forwarding_aborts)) kill_job(pmi, status);
    if (one_node) hwm_boot_release_node(status);
    for (int ticks = 0; ticks < TICKS_TO_FORWARD; ticks++) {
        exit_if_released();
        usleep(TICK_MILLISECONDS * 1000);
    }
    kill_job(pmi, status);
}
