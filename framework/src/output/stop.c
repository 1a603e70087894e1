#include "core/core.h"

#include <halowave/stop.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

/* In rising order of urgency, so that the ranks agree by taking the maximum. */
enum { NOTHING, TIMER, WALL_TIME, FIRST_SIGNAL, SIGNALS = 4 };

static const int signal_numbers[SIGNALS] = {SIGUSR1, SIGTERM, SIGINT, SIGHUP};
static const char *const reasons[] = {NULL, NULL, "the wall-time limit", "SIGUSR1", "SIGTERM", "SIGINT", "SIGHUP"};

struct hw_stop {
    MPI_Comm comm;
    hw_stop_desc desc;
    double started, work_started;
    int event;
    struct sigaction previous[SIGNALS];
    sigset_t previous_mask;
};

/* Atomic because any thread may take the signal. */
static atomic_int caught;
static bool in_use;

static void note_signal(int number)
{
    for (int which = 0; which < SIGNALS; which++)
        if (signal_numbers[which] == number) atomic_store(&caught, FIRST_SIGNAL + which);
}

static hw_status set_up(hw_stop *stop, const hw_stop_desc *desc)
{
    if (!stop) return hwi_out_of_memory("an hw_stop");
    if (in_use) return hw_error_set(HW_ERR_STATE, "a process has one hw_stop at a time.");
    HW_TRY(hwi_read_descriptor("hw_stop_desc", desc, &stop->desc, sizeof stop->desc));
    if (stop->desc.wall_seconds >= 0 && stop->desc.checkpoint_seconds >= 0) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "the times in an hw_stop_desc must be 0 or positive.");
}

hw_status hw_stop_create(MPI_Comm comm, const hw_stop_desc *desc, hw_stop **stop)
{
    *stop = NULL;
    HW_TRY(hwi_require_mpi());
    hw_stop *made = calloc(1, sizeof *made);
    const hw_status status = hw_error_agree(comm, set_up(made, desc));
    if (status != HW_OK) {
        free(made);
        return status;
    }
    in_use = true;
    atomic_store(&caught, NOTHING);
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigset_t awaited;
    sigemptyset(&awaited);
    for (int which = 0; which < SIGNALS; which++) {
        sigaction(signal_numbers[which], NULL, &made->previous[which]);
        if (signal_numbers[which] == SIGHUP && made->previous[which].sa_handler == SIG_IGN) continue; /* nohup */
        sigaction(signal_numbers[which], &action, NULL);
        sigaddset(&awaited, signal_numbers[which]);
    }
    pthread_sigmask(SIG_UNBLOCK, &awaited, &made->previous_mask);
    MPI_Comm_dup(comm, &made->comm);
    made->started = made->work_started = MPI_Wtime();
    *stop = made;
    return HW_OK;
}

void hw_stop_destroy(hw_stop *stop)
{
    if (!stop) return;
    pthread_sigmask(SIG_BLOCK, &stop->previous_mask, NULL);
    for (int which = 0; which < SIGNALS && stop->event < WALL_TIME; which++)
        sigaction(signal_numbers[which], &stop->previous[which], NULL);
    in_use = false;
    MPI_Comm_free(&stop->comm);
    free(stop);
}

static bool has_passed(double limit, double elapsed)
{
    return limit > 0 && elapsed >= limit;
}

hw_verdict hw_stop_poll(hw_stop *stop)
{
    if (stop->event >= FIRST_SIGNAL) return HW_STOP;
    const double now = MPI_Wtime();
    /* The timer starts again after the checkpoint, so that slow checkpoints cannot crowd out the work. */
    if (stop->event == TIMER) stop->work_started = now;
    int event = atomic_load(&caught);
    if (event == NOTHING && has_passed(stop->desc.wall_seconds, now - stop->started)) event = WALL_TIME;
    if (event == NOTHING && has_passed(stop->desc.checkpoint_seconds, now - stop->work_started)) event = TIMER;
    MPI_Allreduce(&event, &stop->event, 1, MPI_INT, MPI_MAX, stop->comm);
    return stop->event >= WALL_TIME ? HW_STOP : stop->event == TIMER ? HW_CHECKPOINT : HW_CONTINUE;
}

const char *hw_stop_reason(const hw_stop *stop)
{
    return reasons[stop->event];
}
