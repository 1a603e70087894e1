/* Three axes' points make one block, which is run for each point of the fourth. */
#include "quadrature/tensor.h"

#include "quadrature/cell.h"

/* Fewer points do not repay loading the interpreter, which then takes about this many for the effort of one. */
enum { LEAST_POINTS = 24, SPEED_UP = 6 };

_Static_assert(HWI_BLOCK_POINTS >= HWI_MOST_POINTS * HWI_MOST_POINTS * HWI_MOST_POINTS, "three axes fit a block");

typedef struct {
    double coordinates[HWI_AXES][HWI_BLOCK_POINTS], weights[HWI_BLOCK_POINTS];
    unsigned axes;
    int count;
} block;

static double coordinate_of(const hwi_sweep *sweep, int axis, int point)
{
    const double offset = 0.5 + hwi_sweep_rule(sweep, axis)->offsets[point];
    return sweep->box->lo[axis] + offset * (sweep->box->hi[axis] - sweep->box->lo[axis]);
}

/* Repeat the points so far at each point of one more axis. */
static void add_axis(block *self, const hwi_sweep *sweep, int axis)
{
    const int count = self->count, points = sweep->points[axis];
    for (int point = points - 1; point >= 0; point--) {
        const double at = coordinate_of(sweep, axis, point), weight = hwi_sweep_rule(sweep, axis)->weights[point];
        HWI_EACH_AXIS (other, self->axes)
            for (int i = 0; i < count; i++) self->coordinates[other][point * count + i] = self->coordinates[other][i];
        for (int i = 0; i < count; i++) {
            self->coordinates[axis][point * count + i] = at;
            self->weights[point * count + i] = weight * self->weights[i];
        }
    }
    self->axes |= 1U << axis;
    self->count *= points;
}

static double sum_block(const block *self, const double *values, bool positive, double *size)
{
    double sum = 0, sizes = 0, least = INFINITY;
    for (int i = 0; i < self->count; i++) {
        sum += self->weights[i] * values[i];
        sizes += self->weights[i] * fabs(values[i]);
        least = hwi_lesser(values[i], least);
    }
    *size = sizes;
    return isfinite(sizes) && hwi_value_is_allowed(least, positive) ? sum : NAN;
}

double hwi_tensor_mean(const hwi_sweep *sweep, bool positive, double *size)
{
    hwi_workspace *work = sweep->work;
    const hwi_graph *graph = &sweep->survey->graph;
    const unsigned axes = sweep->survey->bound.axes;
    int all = 1;
    HWI_EACH_AXIS (axis, axes) all *= sweep->points[axis];
    if (sweep->survey->surface_count > 0 || sweep->survey->swept_count > 0 || sweep->series >= 0 || all < LEAST_POINTS)
        return NAN;

    block self;
    self.axes = 0;
    self.weights[0] = self.count = 1;
    const int rounds = axes == HWI_ALL_AXES ? sweep->points[HWI_TIME_AXIS] : 1;
    HWI_EACH_AXIS (axis, axes)
        if (axis != HWI_TIME_AXIS || rounds == 1) add_axis(&self, sweep, axis);
    work->out_of_memory |= !hwi_interpreter_load(work->interpreter, graph, self.axes);
    if (work->out_of_memory) return NAN;
    work->effort += (int64_t)graph->count * (LEAST_POINTS + all) / SPEED_UP;
    const double *const coordinates[] = {self.coordinates[0], self.coordinates[1], self.coordinates[2],
                                         self.coordinates[3]};
    hwi_interpreter_set_points(work->interpreter, coordinates, self.count);

    double mean = *size = 0, fixed[HWI_AXES] = {0}, part;
    for (int round = 0; round < rounds; round++) {
        const double weight = rounds > 1 ? hwi_sweep_rule(sweep, HWI_TIME_AXIS)->weights[round] : 1;
        if (rounds > 1) fixed[HWI_TIME_AXIS] = coordinate_of(sweep, HWI_TIME_AXIS, round);
        mean += weight * sum_block(&self, hwi_interpreter_run(work->interpreter, fixed), positive, &part);
        *size += weight * part;
    }
    return mean;
}
