#include "diffusion/network/schedule.h"

/* An instant is this share of its time long, and as far from it: beyond the rounding of a jump's time. */
static const double instant = 0x1p-41;

static time_span just_before(double time)
{
    return (time_span){time * (1 - 2 * instant), time * instant, .count = 1};
}

schedule schedule_instant(double time)
{
    return (schedule){time > 0 ? just_before(time) : (time_span){0, 0x1p-100, .count = 1}, .count = 1};
}

int schedule_samples(const schedule *self, time_span samples[MOST_SAMPLES])
{
    samples[0] = self->when;
    if (!self->fractions) return 1;
    const double start = time_span_start(self->when), moment = instant * fmax(start, self->when.length);
    samples[1] = (time_span){start + moment, moment, .count = 1};
    samples[2] = just_before(start + self->when.length);
    return MOST_SAMPLES;
}

double schedule_time(const schedule *self, int number)
{
    const double start = time_span_start(self->when), length = self->when.length;
    if (!self->fractions) return self->when.origin + ((double)(self->when.number + number) + 0.5) * length;
    const double moment = instant * (start + length);
    return fmin(fmax(start + self->fractions[number] * length, start + moment), start + length - moment);
}

void schedule_weigh(const schedule *self, double weights[MOST_SAMPLES][SUBSTEPS])
{
    for (int number = 0; number < self->count; number++) {
        const int slot = schedule_slot(self->first + number);
        const double fraction = self->fractions ? self->fractions[number] : 0;
        const double bump = self->fractions ? fraction * (1 - fraction) / self->bump : 1;
        weights[0][slot] = bump;
        weights[1][slot] = self->fractions ? 1 - fraction - bump / 2 : 0;
        weights[2][slot] = self->fractions ? fraction - bump / 2 : 0;
    }
}

hw_status schedule_trace(const schedule *self, forcing *trace, double values[SUBSTEPS])
{
    for (int number = 0; number < self->count && !self->fractions; number++)
        HW_TRY(forcing_factor(trace, time_span_step(self->when, self->when.number + number),
                              &values[schedule_slot(self->first + number)]));
    if (!self->fractions) return HW_OK;
    time_span samples[MOST_SAMPLES];
    double found[MOST_SAMPLES];
    schedule_samples(self, samples);
    for (int sample = 0; sample < MOST_SAMPLES; sample++)
        HW_TRY(forcing_factor(trace, samples[sample], &found[sample]));
    const double rise = found[2] - found[1], excess = (found[0] - (found[1] + found[2]) / 2) / self->bump;
    for (int number = 0; number < self->count; number++) {
        const double fraction = self->fractions[number];
        values[schedule_slot(self->first + number)] = found[1] + fraction * (rise + (1 - fraction) * excess);
    }
    return HW_OK;
}
