#include "common.h"
#include "job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

enum {
    /* Between checks for failures that raise no SIGCHLD. */
    LIVENESS_MS = 200,
    /* From a failure to the SIGKILL for the rest. Ranks often fail together, with rank 0 still to say why. */
    GRACE_MS = 200,
};

/* The first failure decides, because the later ones usually follow from it. */
__attribute__((format(printf, 3, 4))) static void fail(job *self, int status, const char *format, ...)
{
    if (self->failed) return;
    self->failed = true;
    self->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->failure_message, sizeof self->failure_message, format, arguments);
    va_end(arguments);
}

static void fail_quietly(job *self, int status)
{
    fail(self, status, "%s", "");
}

static void signal_groups(const job *self, int number)
{
    for (int rank = 0; rank < self->size; rank++) kill(-self->ranks[rank].pid, number);
}

/* The MPI process alone gets the signal, so that a script around it lives to pass on its status. */
static void forward(job *self, int number)
{
    sigaddset(&self->forwarded, number);
    for (int rank = 0; rank < self->size; rank++) {
        pid_t owner = hwm_job_table_slot_owner(self->table_file, rank);
        kill(owner > 0 ? owner : -self->ranks[rank].pid, number);
    }
}

/* The terminal stops only the launcher, since ranks are outside its process group. */
static void suspend(const job *self)
{
    signal_groups(self, SIGSTOP);
    raise(SIGSTOP);
    signal_groups(self, SIGCONT);
}

static void take_signal(job *self, int number)
{
    static int64_t last_time[NSIG];
    bool repeated = sigismember(&self->forwarded, number);
    if (number == SIGTSTP) {
        suspend(self);
    } else if (repeated && milliseconds() - last_time[number] < DEBOUNCE_MS) {
        return;
    } else if (repeated && number == SIGINT) {
        fail(self, EXIT_SIGNALLED + SIGINT, "interrupted twice, so the ranks were killed");
    } else {
        forward(self, number);
    }
    last_time[number] = milliseconds();
}

static void classify_exit(job *self, int rank)
{
    const rank_process *process = &self->ranks[rank];
    const hwm_rank_slot *slot = &self->table->slots[rank];
    const char *name = process->program->command[0];
    /* A shell reports its child's death by a signal as a status. */
    int cause = process->status - EXIT_SIGNALLED;
    bool expected = cause > 0 && cause < NSIG && (cause == SIGPIPE || sigismember(&self->forwarded, cause));
    /* A program that cannot reach MPI_Finalize in time may answer a signal with the status that means "try again". */
    expected |= process->status == EX_TEMPFAIL && !sigisemptyset(&self->forwarded);
    if (!self->failed) self->only_missing_finalize = slot->state == HWM_RANK_JOINED && !process->status;
    if (slot->start_error)
        fail(self, process->status, "cannot run %s: %s", name, strerror(slot->start_error));
    else if (slot->state == HWM_RANK_FINALIZED && (expected || !process->signal))
        return;
    else if (expected)
        fail_quietly(self, process->status);
    else if (process->signal)
        fail(self, process->status, "rank %d (%s) was killed by signal %d (%s)", rank, name, process->signal,
             strsignal(process->signal));
    else if (slot->state == HWM_RANK_JOINED)
        fail(self, process->status ? process->status : EXIT_FAILURE,
             "rank %d (%s) exited with status %d without calling MPI_Finalize or MPI_Session_finalize", rank, name,
             process->status);
    else if (process->status && sigisemptyset(&self->forwarded))
        fail(self, process->status, "rank %d (%s) exited with status %d", rank, name, process->status);
}

static bool has_exited(rank_process *process)
{
    siginfo_t report = {.si_pid = 0};
    if (waitid(P_PID, process->pid, &report, WEXITED | WNOHANG | WNOWAIT) || !report.si_pid) return false;
    process->exited = true;
    process->signal = report.si_code == CLD_EXITED ? 0 : report.si_status;
    process->status = process->signal ? EXIT_SIGNALLED + process->signal : report.si_status;
    return true;
}

static void check_abort(job *self)
{
    if (self->table->abort) fail_quietly(self, self->table->abort & ~HWM_JOB_ABORTED);
}

/* Returns how many ranks still run. */
static int collect_exits(job *self)
{
    int running = 0;
    for (int rank = 0; rank < self->size; rank++) {
        if (self->ranks[rank].exited) continue;
        if (has_exited(&self->ranks[rank])) {
            check_abort(self);
            classify_exit(self, rank);
        } else {
            running++;
        }
    }
    return running;
}

/* Finds ranks that the others would wait for forever: one that never joined them, or one that died inside a wrapper
 * which lives on. The latter must be seen in two checks, by when most wrappers have exited with a more informative
 * status. */
static void check_liveness(job *self)
{
    check_abort(self);
    int absent = -1;
    bool awaited = false;
    for (int rank = 0; rank < self->size; rank++) {
        rank_process *process = &self->ranks[rank];
        const hwm_rank_slot *slot = &self->table->slots[rank];
        if (process->exited && slot->state == HWM_RANK_NOT_JOINED) absent = rank;
        if (slot->state != HWM_RANK_JOINED) continue;
        awaited = true;
        bool mpi_process_gone = hwm_job_table_slot_owner(self->table_file, rank) < 0 && slot->state == HWM_RANK_JOINED;
        if (mpi_process_gone && process->mpi_process_gone)
            fail(self, EXIT_FAILURE,
                 "the MPI program of rank %d (%s) ended without calling MPI_Finalize or MPI_Session_finalize", rank,
                 process->program->command[0]);
        process->mpi_process_gone = mpi_process_gone;
    }
    if (absent < 0 || !awaited) return;
    const rank_process *process = &self->ranks[absent];
    fail(self, process->status ? process->status : EXIT_FAILURE,
         "rank %d (%s) exited without calling MPI_Init, but other ranks wait for it", absent,
         process->program->command[0]);
}

static void kill_ranks(job *self)
{
    forward(self, SIGKILL); /* reaches an MPI process that has left its group */
    signal_groups(self, SIGKILL);
}

void job_supervise(job *self)
{
    int64_t due = milliseconds() + LIVENESS_MS;
    bool ending = false;
    while (collect_exits(self)) {
        int64_t now = milliseconds();
        if (now >= due) {
            (ending ? kill_ranks : check_liveness)(self);
            due = now + LIVENESS_MS;
        }
        if (self->failed && !ending) {
            ending = true;
            due = now + GRACE_MS;
        }
        int number = sigtimedwait(&self->awaited, NULL, &(struct timespec){.tv_nsec = (due - now) * 1000000});
        if (number > 0 && number != SIGCHLD) take_signal(self, number);
    }
    int first_status = 0;
    for (int rank = 0; rank < self->size && !first_status; rank++) first_status = self->ranks[rank].status;
    if (!self->failed || (self->only_missing_finalize && !first_status)) self->status = first_status;
    if (!self->status && self->table->has_findings) self->status = EXIT_FAILURE;
}

void job_destroy(job *self)
{
    kill_ranks(self);
    for (int rank = 0; rank < self->size; rank++) waitpid(self->ranks[rank].pid, NULL, 0);
    free(self->ranks);
}
