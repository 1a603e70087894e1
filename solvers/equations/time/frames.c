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
    evolution_clock clock = given->now;
    if (chooses && system->steps >= 0 && system->every > 0)
        return run_file_error(system->file, "output.every",
                              "needs time.end or a time.step, as steps that follow the solution end at no known time.");
    if (system->every > 0 && system->end / system->every > MOST_FRAMES) return refuse_frames(system);
    *left = (run_remainder){.frames = !clock.is_framed &&
                                      (clock.steps == 0 || frames_is_end(system, clock.time, clock.steps))};
    while (!frames_is_end(system, clock.time, clock.steps)) {
        const double until = frames_next_time(system, clock.time);
        const step_series series = chooses ? (step_series){0, system->steps >= 0 ? INFINITY : 1, true}
                                           : step_length_divide(given, &clock, given->longest_step, until);
        const double count =
            system->steps >= 0 ? fmin(series.count, (double)(system->steps - clock.steps)) : series.count;
        if (!((double)clock.steps + count <= 0x1p53))
            return run_file_error(system->file, "time.end",
                                  "needs over 2^53 steps of %g. Check the units of the equations and of grid.size.",
                                  series.length);
        clock_set_length(&clock, series.length);
        clock_advance(&clock, series, until, (hw_index)count);
        left->frames += clock.time == until || frames_is_end(system, clock.time, clock.steps);
        if (left->frames > MOST_FRAMES + 1) return refuse_frames(system);
    }
    left->steps = chooses && system->steps < 0 ? -1 : clock.steps - given->now.steps;
    left->end = chooses ? given->horizon : clock.time;
    return HW_OK;
}
