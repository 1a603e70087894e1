#include "equations/time/frames.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FRAMES = 1000000 };

double frames_next_time(const equation_system *system, double time)
{
    const double end = system->end >= 0 ? system->end : INFINITY;
    if (system->every == 0) return end;
    /* 3 * 0.1 is not the 0.3 that a user will look the frame up by. */
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", (floor(time / system->every * (1 + 1e-13)) + 1) * system->every);
    const double next = strtod(digits, NULL);
    return next < end * (1 - 1e-13) ? next : end;
}

static hw_status refuse_frames(const equation_system *system)
{
    return run_file_error(system->file, "output.every", "makes more frames than the limit, which is a million.");
}

/* It goes through the steps' series as the run will. */
hw_status frames_count(const evolution *given, run_remainder *left)
{
    const equation_system *system = given->system;
    const bool chooses = evolution_chooses_steps(given);
    double time = given->now.time, length = given->now.length, steps = (double)given->now.steps;
    if (chooses && system->steps >= 0 && system->every > 0)
        return run_file_error(system->file, "output.every",
                              "needs time.end or a time.step, as steps that follow the solution end at no known time.");
    if (system->every > 0 && system->end / system->every > MOST_FRAMES) return refuse_frames(system);
    *left = (run_remainder){.frames =
                                !given->now.is_framed && (steps == 0 || frames_is_end(system, time, given->now.steps))};
    while (!frames_is_end(system, time, (int64_t)steps)) {
        const double until = frames_next_time(system, time);
        const step_series series = chooses ? (step_series){until - time, system->steps >= 0 ? INFINITY : 1}
                                           : step_length_divide(given, given->longest_step, length, until - time);
        const double count = system->steps >= 0 ? fmin(series.count, (double)system->steps - steps) : series.count;
        if (!((steps += count) <= 0x1p53))
            return run_file_error(system->file, "time.end",
                                  "needs over 2^53 steps of %g. Check the units of the equations and of grid.size.",
                                  series.length);
        time += count * (length = series.length);
        if (count == series.count && fabs(until - time) <= 1e-5 * length + 1e-12 * until) time = until;
        if ((left->frames += time == until || frames_is_end(system, time, (int64_t)steps)) > MOST_FRAMES + 1)
            return refuse_frames(system);
    }
    left->steps = chooses && system->steps < 0 ? -1 : (hw_index)steps - given->now.steps;
    left->end = chooses ? given->horizon : time;
    return HW_OK;
}
