/* Looking steps and frames up in a plan. */
#include "diffusion/inputs/plan.h"

#include <stdio.h>
#include <stdlib.h>

void plan_release(time_plan *plan)
{
    free(plan->segments);
    free(plan->frame_steps);
}

static const time_segment *find_segment(const time_plan *plan, hw_index step)
{
    hw_index found = 0;
    for (hw_index beyond = plan->segment_count; beyond - found > 1;) {
        const hw_index middle = (found + beyond) / 2;
        *(plan->segments[middle].first <= step ? &found : &beyond) = middle;
    }
    return &plan->segments[found];
}

double plan_time(const time_plan *plan, hw_index steps)
{
    if (steps == plan->split_step) return plan->split_time;
    if (steps >= plan->steps) return plan->end;
    const time_segment *found = find_segment(plan, steps);
    return found->start + (double)(steps - found->first) * found->length;
}

time_span plan_span(const time_plan *plan, hw_index step)
{
    if (step == plan->split_step)
        return (time_span){plan->split_time, plan_time(plan, step + 1) - plan->split_time, .count = 1};
    const time_segment *found = find_segment(plan, step);
    const hw_index beyond = found + 1 < plan->segments + plan->segment_count ? found[1].first : plan->steps;
    return (time_span){found->start, found->length, step - found->first, beyond - found->first, NULL};
}

bool plan_resume_at(time_plan *plan, double time, hw_index *step)
{
    *step = 0;
    for (hw_index beyond = plan->steps + 1; beyond - *step > 1;) {
        const hw_index middle = (*step + beyond) / 2;
        *(plan_time(plan, middle) <= time ? step : &beyond) = middle;
    }
    const double past = time - plan_time(plan, *step), slack = PLAN_ROUNDING * time;
    if (*step == plan->steps || past == 0) return past <= slack;
    if (plan_time(plan, *step + 1) - time <= slack) {
        ++*step;
    } else if (past > slack) {
        plan->split_step = *step;
        plan->split_time = time;
    }
    return true;
}

hw_index plan_frame_step(const time_plan *plan, hw_index frame)
{
    return frame < plan->frames ? plan->frame_steps[frame] : plan->steps;
}

double plan_frame_time(const time_plan *plan, hw_index frame)
{
    if (frame == plan->frames - 1) return plan->end;
    /* 3 * 0.1 is not the 0.3 that a user will look the frame up by. */
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", (double)frame * plan->period);
    return strtod(digits, NULL);
}
