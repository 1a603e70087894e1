#include "program/run/stop_requests.h"

#include "program/duration.h"

#include <math.h>
#include <string.h>

/* A step is given up for a stop only once its batch has taken this long. */
static const double abandon_seconds = 1;

static hw_status read_duration(const run_file *file, const char *key, double *seconds)
{
    const char *text;
    HW_TRY(run_file_text(file, key, &text));
    if (run_file_is(file, key, "never")) return HW_OK;
    *seconds = duration_parse(text);
    if (!(*seconds > 0) && run_file_constant(file, key, text, seconds) != HW_OK) *seconds = NAN;
    if (*seconds > 0 && isfinite(*seconds)) return HW_OK;
    return run_file_error(file, key, "is not a length of time. %s", duration_advice);
}

bool restart_is_supported(const solver *chosen, const run_file *file)
{
    return run_file_find(file, "restart.wall_time") && (!chosen->restarts || chosen->restarts(file));
}

hw_status restart_read(const solver *chosen, const run_file *file, hw_stop_desc *desc)
{
    *desc = (hw_stop_desc){.size = sizeof *desc};
    if (!run_file_find(file, "restart.wall_time")) return HW_OK;
    if (!restart_is_supported(chosen, file) && !run_file_is(file, "restart.wall_time", "never"))
        return run_file_error(file, "restart.wall_time",
                              "cannot be kept: this run has no point at which to stop and resume.");
    HW_TRY(read_duration(file, "restart.wall_time", &desc->wall_seconds));
    return read_duration(file, "restart.checkpoint_every", &desc->checkpoint_seconds);
}

static bool is_requested(stop_requests *self)
{
    const hw_verdict verdict = hw_stop_poll(self->stop);
    self->checkpoint_due |= verdict == HW_CHECKPOINT;
    return verdict == HW_STOP;
}

static bool must_stop(stop_requests *self)
{
    return is_requested(self) && (self->progressed || strncmp(hw_stop_reason(self->stop), "SIG", 3) == 0);
}

hw_verdict stop_requests_poll(stop_requests *self)
{
    const hw_verdict verdict = must_stop(self) ? HW_STOP : self->checkpoint_due ? HW_CHECKPOINT : HW_CONTINUE;
    self->checkpoint_due = false;
    return verdict;
}

bool stop_requests_abandon_step(void *context)
{
    stop_requests *self = context;
    if (!must_stop(self)) return false;
    double seconds = MPI_Wtime() - self->batch_started;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, self->comm);
    return seconds > abandon_seconds;
}

bool stop_requests_interrupt_solve(void *context)
{
    stop_requests *self = context;
    self->iterations_owed--;
    return is_requested(self) || (self->checkpoint_due && self->iterations_owed <= 0);
}
