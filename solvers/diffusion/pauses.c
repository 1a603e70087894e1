#include "diffusion/pauses.h"

#include "program/run/stopping.h"

/* A step is given up for a stop only once it has taken this long. */
static const double patience_seconds = 1;

static bool is_stopping(pauses *self)
{
    const hw_verdict verdict = hw_stop_poll(self->stop);
    self->checkpoint_due |= verdict == HW_CHECKPOINT;
    return verdict == HW_STOP;
}

/* The step is lost, so the wall-time limit lets a sitting's first one finish. */
static bool breaks_step(void *context)
{
    pauses *self = context;
    if (!is_stopping(self)) return false;
    double seconds = MPI_Wtime() - self->started;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, self->comm);
    return seconds > patience_seconds && (stopping_is_urgent(self->stop) || self->has_stepped);
}

/* Conjugate gradients start afresh after a pause. So that they converge under any timer, a checkpoint waits until the
 * attempt has as many iterations as all before it. */
static bool breaks_steady(void *context)
{
    pauses *self = context;
    self->iterations_owed--;
    return is_stopping(self) || (self->checkpoint_due && self->iterations_owed <= 0);
}

interruption *pauses_for_steps(pauses *self, bool has_stepped)
{
    self->pause = (interruption){breaks_step, self, false};
    self->has_stepped = has_stepped;
    self->started = MPI_Wtime();
    return &self->pause;
}

interruption *pauses_for_steady(pauses *self, hw_index iterations)
{
    self->pause = (interruption){breaks_steady, self, false};
    self->iterations_owed = iterations;
    return &self->pause;
}

hw_verdict pauses_verdict(pauses *self)
{
    const hw_verdict verdict = is_stopping(self) ? HW_STOP : self->checkpoint_due ? HW_CHECKPOINT : HW_CONTINUE;
    self->checkpoint_due = false;
    return verdict;
}
