#include "integral/batch.h"

#include "core/core.h"
#include "integral/missed_jumps.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct {
    const hwi_sampler *sampler;
    hwi_batch_worker *worker;
    hw_index first, count;
    hw_index first_cell, cells, fuller; /* The first `fuller` of its cells have one sample more. */
    hw_index end_probes;                /* points after the samples, for hwi_cell_row */
    double ends[2];
    const double *x[HW_INTEGRAL_MAX_DIMENSIONS];
} batch;

/* Each cell has a stratum of its own, so a loop over its two or three samples would cost more than they do. */
static void move_into_small_cells(const batch *self, hw_index strata, hw_index stratum, double *x)
{
    const double width = 1 / (double)strata;
    for (hw_index cell = 0; cell < self->cells; cell++, x += 2) {
        x[0] = ((double)stratum + x[0]) * width;
        x[1] = ((double)stratum + x[1]) * width;
        if (cell < self->fuller) {
            x[2] = ((double)stratum + x[2]) * width;
            x++;
        }
        if (++stratum == strata) stratum = 0;
    }
}

/* `stride` is the number of consecutive cells that share a stratum of this axis. */
static void move_into_cells(const batch *self, hw_index strata, hw_index stride, double *x)
{
    const double width = 1 / (double)strata;
    hw_index stratum = self->first_cell / stride % strata;
    if (stride == 1 && self->sampler->round.each == 2) {
        move_into_small_cells(self, strata, stratum, x);
        return;
    }
    for (hw_index cell = 0, run = stride - self->first_cell % stride; cell < self->cells; cell += run, run = stride) {
        run = hwi_min(run, self->cells - cell);
        const hw_index count = run * self->sampler->round.each + hwi_clamp(self->fuller - cell, 0, run);
        for (hw_index i = 0; i < count; i++) x[i] = ((double)stratum + x[i]) * width;
        x += count;
        if (++stratum == strata) stratum = 0;
    }
}

/* Rounding could put a point on the surface, where many integrands are singular. */
static void move_into_box(double lower, double upper, hw_index count, double *x)
{
    const double width = upper - lower, least = nextafter(lower, upper), most = nextafter(upper, lower);
#pragma omp simd
    for (hw_index i = 0; i < count; i++) {
        const double place = lower + width * x[i], above = place > least ? place : least;
        x[i] = above < most ? above : most;
    }
}

/* In one dimension, from a place in cells after the batch's first face. */
static double in_unit_interval(const batch *self, double place)
{
    const double share = ((double)self->first_cell + place) / (double)self->sampler->round.cells;
    return share < 1 ? share : 1 - DBL_EPSILON / 2;
}

static void place_points(batch *self)
{
    const hwi_sampler *sampler = self->sampler;
    const hw_integral_desc *desc = &sampler->desc;
    const hwi_round *round = &sampler->round;
    hwi_batch_worker *worker = self->worker;
    const hw_index skipped = self->first % HWI_GROUP, groups = (skipped + self->count + HWI_GROUP - 1) / HWI_GROUP;
    const hw_index points = self->count + self->end_probes;
    for (hw_index i = 0; sampler->maps && i < points; i++) worker->jacobians[i] = 1;
    hw_index stride = 1;
    for (int axis = 0; axis < desc->dimensions; stride *= round->strata[axis++]) {
        hwi_draw(sampler->kernels, desc->seed, axis, self->first / HWI_GROUP, groups, worker->axes[axis].x);
        double *x = worker->axes[axis].x + skipped;
        if (round->strata[axis] > 1) move_into_cells(self, round->strata[axis], stride, x);
        for (int end = 0; end < self->end_probes; end++)
            x[self->count + end] =
                in_unit_interval(self, (double)(end * self->cells) + ldexp(1 - 2 * end, -HWI_FACE_PROBES));
        if (sampler->maps)
            hwi_vegas_map_apply(&sampler->maps[axis], round->bins[axis], points, x, worker->axes[axis].bin_of,
                                worker->jacobians);
        if (self->cells > 0 || desc->lower[axis] != 0 || desc->upper[axis] != 1)
            move_into_box(desc->lower[axis], desc->upper[axis], points, x);
        self->x[axis] = x;
    }
}

static hw_index group_count(const batch *self)
{
    return (self->count + HWI_GROUP - 1) / HWI_GROUP;
}

static void call_integrand(const hw_integral_desc *desc, const double *const *x, hw_index count, double *values)
{
    if (desc->batch) {
        desc->batch(desc->context, x, count, values);
        return;
    }
    for (hw_index i = 0; i < count; i++) {
        double point[HW_INTEGRAL_MAX_DIMENSIONS];
        for (int axis = 0; axis < desc->dimensions; axis++) point[axis] = x[axis][i];
        values[i] = desc->point(desc->context, point);
    }
}

/* Zeros fill the last group of values. */
static void evaluate(batch *self)
{
    double *values = self->worker->values;
    call_integrand(&self->sampler->desc, self->x, self->count + self->end_probes, values);
    for (int end = 0; end < self->end_probes; end++) self->ends[end] = values[self->count + end];
    for (hw_index i = self->count; i < group_count(self) * HWI_GROUP; i++) values[i] = 0;
}

static void probe_face(const void *context, double *places, double *values)
{
    const batch *self = context;
    const hwi_sampler *sampler = self->sampler;
    double jacobians[HWI_FACE_PROBES] = {0};
    uint8_t bins[HWI_FACE_PROBES];
    for (int i = 0; i < HWI_FACE_PROBES; i++) places[i] = in_unit_interval(self, places[i]);
    if (sampler->maps)
        hwi_vegas_map_apply(sampler->maps, *sampler->round.bins, HWI_FACE_PROBES, places, bins, jacobians);
    move_into_box(*sampler->desc.lower, *sampler->desc.upper, HWI_FACE_PROBES, places);
    call_integrand(&sampler->desc, (const double *[HW_INTEGRAL_MAX_DIMENSIONS]){places}, HWI_FACE_PROBES, values);
}

static hw_status check_finite(const batch *self)
{
    const double *values = self->worker->values;
    if (self->sampler->kernels->all_finite(values, group_count(self))) return HW_OK;

    hw_index bad = 0;
    while (isfinite(values[bad])) bad++;
    char point[HW_INTEGRAL_MAX_DIMENSIONS * 32];
    for (int axis = 0, length = 0; axis < self->sampler->desc.dimensions; axis++)
        length += snprintf(point + length, sizeof point - length, "%s%.17g", axis ? ", " : "", self->x[axis][bad]);
    const char *infinity = values[bad] > 0 ? "infinity" : "-infinity";
    return hw_error_set(HW_ERR_FAILED, "the integrand is %s at the point (%s), which is sample %" PRId64 ".",
                        isnan(values[bad]) ? "NaN" : infinity, point, self->first + bad);
}

/* An integrand that is zero or one constant, as when a volume is measured, needs only counting. */
static bool add_as_hits(const batch *self, hwi_batch_variance *variance, double factor)
{
    const double *values = self->worker->values;
    double hit = 0;
    for (hw_index i = 0; i < self->count && hit == 0; i++) hit = values[i];
    if (hit == 0) return true;
    if (!(fabs(hit) < DBL_MAX / HWI_LONGEST_BATCH)) return false;
    const hw_index hits = self->sampler->kernels->count_hits(values, group_count(self), hit);
    if (hits < 0) return false;

    const double product = (double)hits * hit, exact[2] = {product, fma((double)hits, hit, -product)};
    hw_sum_add(&self->worker->totals.values[0], exact, 1 + (exact[1] != 0));
    hwi_batch_variance_add_hits(variance, hit, hits, self->count, factor);
    return true;
}

/* The variance of the sum is measured within each batch, which costs one degree of freedom in 512. */
static hw_status add_plain(const batch *self, hwi_batch_variance *variance)
{
    const double factor = (double)self->count / (double)(self->count - 1);
    if (add_as_hits(self, variance, factor)) return HW_OK;
    HW_TRY(check_finite(self));
    hw_sum_add(&self->worker->totals.values[0], self->worker->values, self->count);
    hwi_batch_variance_add(variance, self->worker->values, 1, self->count, factor, NULL);
    return HW_OK;
}

static void add_to_histograms(const batch *self, hw_index first, hw_index count, double spread)
{
    hwi_batch_worker *worker = self->worker;
    const hw_index dimensions = self->sampler->desc.dimensions;
    const hwi_square_term variance = hwi_square_term_of(spread);
    for (int axis = 0; axis < dimensions; axis++)
        hwi_mean_square_add(&worker->axes[axis].histogram.spreads[worker->axes[axis].bin_of[first]], variance);
    for (hw_index i = first; i < first + count; i++) {
        const hwi_square_term square = hwi_square_term_of(worker->values[i]);
        for (int axis = 0; axis < dimensions; axis++)
            hwi_mean_square_add(&worker->axes[axis].histogram.values[worker->axes[axis].bin_of[i]], square);
    }
}

/* `cells` cells of `count` samples each, from the batch's sample number `first`. */
static void add_equal_cells(const batch *self, hwi_batch_variance *variance, hw_index first, hw_index cells,
                            hw_index count)
{
    const bool adapts = self->sampler->maps && !self->sampler->round.last;
    double roots[HWI_BATCH / 2];
    hwi_batch_variance_add(variance, self->worker->values + first, cells, count, 1 / (double)(count * (count - 1)),
                           adapts ? roots : NULL);
    for (hw_index cell = 0; adapts && cell < cells; cell++)
        add_to_histograms(self, first + cell * count, count, roots[cell] / sqrt((double)(count - 1)));
}

/* The variance is that of the sum of the cells' means. */
static hw_status add_cells(const batch *self, hwi_batch_variance *variance)
{
    const hwi_sampler *sampler = self->sampler;
    hwi_batch_worker *worker = self->worker;
    HW_TRY(check_finite(self));
    if (self->end_probes)
        hwi_missed_jumps_add(&(hwi_cell_row){worker->values,
                                             sampler->maps ? worker->jacobians : NULL,
                                             self->cells,
                                             sampler->round.each,
                                             self->fuller,
                                             {self->ends[0], self->ends[1]},
                                             probe_face,
                                             self},
                             variance);
    for (hw_index i = 0; sampler->maps && i < self->count; i++) worker->values[i] *= worker->jacobians[i];
    const hw_index in_fuller = self->fuller * (sampler->round.each + 1);
    hw_sum_add(&worker->totals.values[1], worker->values, in_fuller);
    hw_sum_add(&worker->totals.values[0], worker->values + in_fuller, self->count - in_fuller);
    add_equal_cells(self, variance, 0, self->fuller, sampler->round.each + 1);
    add_equal_cells(self, variance, in_fuller, self->cells - self->fuller, sampler->round.each);
    return HW_OK;
}

hw_status hwi_batch_run(const hwi_sampler *sampler, hwi_batch_worker *worker, hw_index number)
{
    const hwi_round *round = &sampler->round;
    batch self;
    self.sampler = sampler;
    self.worker = worker;
    self.first = hwi_round_batch_start(round, number);
    self.count = hwi_round_batch_start(round, number + 1) - self.first;
    self.first_cell = number * round->cells_a_batch;
    self.cells = hwi_min(round->cells_a_batch, round->cells - self.first_cell);
    self.fuller = hwi_clamp(round->fuller - self.first_cell, 0, self.cells);
    self.end_probes = self.cells > 0 && sampler->desc.dimensions == 1 ? 2 : 0;

    place_points(&self);
    evaluate(&self);
    hwi_batch_variance variance = {0};
    HW_TRY(self.cells > 0 ? add_cells(&self, &variance) : add_plain(&self, &variance));
    hwi_totals_add_variance(&worker->totals, &variance);
    return HW_OK;
}
