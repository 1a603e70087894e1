/** From the numbers of steps to times, for the steppers and for text stages. */
#ifndef HALOWAVE_CLOCK_H
#define HALOWAVE_CLOCK_H

#include <halowave/base.h>

/** Step number n starts at `start + (n - first) * step`. Steppers and stages keep a pointer to their clock, so you may
 *  set these three between runs to go on with another length of step. */
typedef struct hw_clock {
    double start, step;
    hw_index first;

    /* Set by an explicit stepper. Without one, a substep is a whole step. */
    hw_index substeps;   /**< How often a step evaluates the right-hand side. */
    const double *nodes; /**< The time of each evaluation, as a share of the step. */
} hw_clock;

/** The step that a substep belongs to. Kernels get the substep's number as HW_STEP, and walls as their `step`. Local.
 */
HW_INLINE hw_index hw_clock_step(const hw_clock *clock, hw_index substep)
{
    return clock->substeps > 1 ? substep / clock->substeps : substep;
}

/** The time of a substep. Local. */
HW_INLINE double hw_clock_time(const hw_clock *clock, hw_index substep)
{
    const double share = clock->substeps > 1 ? clock->nodes[substep % clock->substeps] : 0;
    return clock->start + ((double)(hw_clock_step(clock, substep) - clock->first) + share) * clock->step;
}

#endif
