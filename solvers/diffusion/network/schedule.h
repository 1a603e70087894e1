/* When a run of substeps takes its inputs. All calls are local.
 *
 * Steps of one stage take the inputs' means. Within a step of several stages, an input follows the parabola that has
 * its true values at both ends, and whose sum by the method's weights is its true mean. So every scheme delivers an
 * input's true total, and a wall's value is right at the end of each step. */
#ifndef SOLVERS_DIFFUSION_NETWORK_SCHEDULE_H
#define SOLVERS_DIFFUSION_NETWORK_SCHEDULE_H

#include "diffusion/inputs/forcing.h"

/** Tables by substep have this many slots, and substep n has slot n modulo that. */
enum { SUBSTEPS = 512, MOST_SAMPLES = 3 };

typedef struct {
    time_span when;
    hw_index first; /**< The number of the first substep. */
    int count;
    /** NULL if the substeps are `when` and the steps after it. Otherwise they are stages at these shares of `when`. */
    const double *fractions;
    double bump; /**< With stages: the sum over them of weight * fraction * (1 - fraction). */
} schedule;

static inline int schedule_slot(hw_index substep)
{
    return (int)(substep % SUBSTEPS);
}

/** One substep, with the inputs as they are just before a time, or at 0 just after it. */
schedule schedule_instant(double time);

/** The time of a substep, for the laws that use it. */
double schedule_time(const schedule *self, int number);

/** The intervals over which an input is sampled, and their count. Without stages that is for one step. */
int schedule_samples(const schedule *self, time_span samples[MOST_SAMPLES]);

/** Each sample's weight in each substep. */
void schedule_weigh(const schedule *self, double weights[MOST_SAMPLES][SUBSTEPS]);

/** The value of a uniform forcing in each substep. */
hw_status schedule_trace(const schedule *self, forcing *trace, double values[SUBSTEPS]);

#endif
