#include "program/run/batch.h"

#include <math.h>

/* `wanted` steps rounded up to whole strides, unless even one stride would keep a stop waiting. */
static hw_index round_to_strides(const batch_size *self, double wanted, double step_seconds)
{
    const double stride = (double)self->stride, affordable = floor(self->longest_seconds / step_seconds);
    return (hw_index)(affordable < stride ? fmax(1, affordable) : stride * ceil(wanted / stride));
}

/* Time tiling gains most on grids so large that a whole stride takes seconds, and those have long checkpoints too. */
batch_size batch_first(hw_index stride, double step_seconds, double checkpoint_bytes)
{
    const double least_seconds = 2, disk_bytes_a_second = 5e8;
    batch_size self = {0, stride, fmax(least_seconds, checkpoint_bytes / disk_bytes_a_second)};
    self.steps = round_to_strides(&self, 1, step_seconds);
    return self;
}

hw_index batch_steps(const batch_size *self, hw_index left)
{
    return left < self->steps + self->steps / 2 ? left : self->steps;
}

/* A quick batch that a frame cut short says little about a full one. */
void batch_resize(batch_size *self, hw_index steps, double seconds)
{
    const double most_growth = 16, wanted = (double)steps * fmin(BATCH_SECONDS / seconds, most_growth);
    if (steps >= self->steps || seconds > BATCH_SECONDS)
        self->steps = round_to_strides(self, wanted, seconds / (double)steps);
}
