#include "time/clock.h"

#include <inttypes.h>
#include <math.h>

hw_status hwi_clock_check_run(const hw_clock *clock, hw_index first, hw_index steps)
{
    const hw_index most = INT64_C(1) << 53;
    if (!isfinite(clock->start) || clock->first < -most || clock->first > most)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "hw_clock.start = %g must be finite, and first = %" PRId64 " within 2^53 of 0.",
                            clock->start, clock->first);
    if (!(clock->step > 0 && isfinite(clock->step)))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_clock.step = %g must be finite and greater than 0.", clock->step);
    if (first < 0 || steps < 0 || first > most - steps)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "cannot take %" PRId64 " steps from step %" PRId64 ". Their numbers go from 0 to 2^53.",
                            steps, first);
    return HW_OK;
}
