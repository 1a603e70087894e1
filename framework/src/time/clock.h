/* What all steppers ask of their clock and of a run. Local. */
#ifndef HWI_TIME_CLOCK_H
#define HWI_TIME_CLOCK_H

#include "core/core.h"

#include <halowave/stepper.h>

/** Fails unless the clock's times are finite, its step is positive, and the steps have numbers from 0 to 2^53. */
hw_status hwi_clock_check_run(const hw_clock *clock, hw_index first, hw_index steps);

#endif
