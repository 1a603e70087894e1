#include "diffusion/readings/statistic.h"

#include "diffusion/inputs/cells.h"
#include "diffusion/problem/metric.h"
#include "program/allocate.h"

#include <stdlib.h>

/* The fields are the region's volumes and the body's. A sliver of rounding is no part of the region. */
static void survey_row(const void *context, const row *next)
{
    double *volumes = next->values[0];
    const double *whole = next->values[1];
    for (int i = 0; i < next->cells.count; i++) {
        if (!(volumes[i] > 1e-12 * (whole ? whole[i] : 1))) volumes[i] = 0;
        if (volumes[i] > 0) *next->greatest = greater(*next->greatest, volumes[i] / (whole ? whole[i] : 1));
    }
    (void)context;
    hw_sum_add(next->exact, volumes, next->cells.count);
}

static hw_box find_support(const hw_view *volumes)
{
    const hw_box all = volumes->owned;
    hw_box support = {{0}, {0}};
    for (hw_index k = all.lo[2]; k < all.hi[2]; k++)
        for (hw_index j = all.lo[1]; j < all.hi[1]; j++)
            for (hw_index i = all.lo[0]; i < all.hi[0]; i++)
                if (*view_at(volumes, (const hw_index[]){i, j, k}) > 0)
                    support = cells_around_both(support, (hw_box){{i, j, k}, {i + 1, j + 1, k + 1}});
    return support;
}

typedef struct {
    const cell_selection *kept;
    const hw_view *volumes, *whole;
    double least_share;
} cropping;

static void crop_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const cropping *job = context;
    const double *given = span_in(job->volumes, cells), *whole = job->whole->data ? span_in(job->whole, cells) : NULL;
    double *volumes = span_in(&job->kept->volumes, cells), *inside = span_in(&job->kept->inside, cells);
    for (int i = 0; i < cells->count; i++) {
        volumes[i] = given[i];
        inside[i] = given[i] > job->least_share * (whole ? whole[i] : 1);
    }
}

static hw_status crop(const fill_site *site, const cell_array *volumes, double least_share, cell_selection *self)
{
    const axis_order *order = &site->shape->order;
    const hw_box support = find_support(&volumes->view);
    double *values = malloc((2 * hw_box_cells(support) + 1) * sizeof *values);
    if (!values) return hw_error_set(HW_ERR_MEMORY, "out of memory for the cells of a probe's region.");
    self->volumes = axis_order_packed(order, values, support);
    self->inside = axis_order_packed(order, values + hw_box_cells(support), support);
    hw_view whole = {0};
    if (site->volumes) HW_TRY(axis_order_map(order, site->volumes, HW_READ, &whole));
    axis_order_each(order, support, crop_span, &(cropping){self, &volumes->view, &whole, least_share});
    if (site->volumes) hw_field_unmap(site->volumes);
    return HW_OK;
}

static hw_status select_cells(const heat_problem *problem, const fill_site *site, int number, const char *key,
                              const cell_array *volumes, cell_selection *self)
{
    const expression where = number == NO_REGION ? formula_number(problem->pool, 1)
                                                 : regions_uncovered(&problem->regions, problem->pool, number);
    const quantity indicator = quantity_derive(&(quantity){problem->file, .key = key}, where);
    fill_site own = *site;
    if (number == NO_REGION) own.cuts = NULL;
    HW_TRY(fill_density(&own, &indicator, volumes->field, NULL));
    row_totals found;
    HW_TRY(rows_each(&(row_pass){&site->shape->order, survey_row, NULL, 1, {volumes->field, site->volumes}}, &found));
    self->volume = found.exact;
    if (!(self->volume > 0))
        return run_file_error(problem->file, key,
                              "has no cells: its region lies outside the grid, or later ones cover it.");
    const double least_share = number == NO_REGION ? 0 : 0.499 * fmin(*found.greatest, 1);
    return hw_error_agree(hw_grid_comm(site->maps->grid), crop(site, volumes, least_share, self));
}

hw_status selection_create(const heat_problem *problem, const fill_site *site, int number, const char *key,
                           cell_selection *self)
{
    const hw_index *cells = problem->shape.cells;
    *self = (cell_selection){.volumes.owned = geometry_owned(&problem->shape, site->maps->grid),
                             .volume = (double)(cells[0] * cells[1] * cells[2])};
    if (number == NO_REGION && !site->volumes) return HW_OK;
    cell_array volumes;
    hw_status status = cell_array_create(site->maps->grid, &site->shape->order, "a region's volumes", 0, &volumes);
    if (status == HW_OK) status = select_cells(problem, site, number, key, &volumes, self);
    cell_array_release(&volumes);
    return status;
}

void selection_release(cell_selection *self)
{
    free(self->volumes.data);
}

static bool is_sum(const statistic *self)
{
    return self->given->kind == PROBE_MEAN || self->given->kind == PROBE_TOTAL;
}

void statistic_create(const probe_statistic *given, const cell_maps *maps, const cell_selection *cells, int rows,
                      statistic *self)
{
    const bool is_state = hw_expression_equal(given->of.formula, formula_variable(maps->names->shape->pool, STATE));
    *self = (statistic){given, maps, cells, is_state, hw_options_threads(hw_grid_options(maps->grid)), .rows = rows};
    if (is_sum(self))
        self->sums = allocate(self->threads * rows, sizeof *self->sums);
    else
        self->greatest = allocate(self->threads * rows, sizeof *self->greatest);
}

void statistic_release(statistic *self)
{
    free(self->sums);
    free(self->greatest);
}

void statistic_clear(statistic *self, int rows)
{
    for (int thread = 0; thread < self->threads; thread++)
        for (int place = thread * self->rows; place < thread * self->rows + rows; place++) {
            if (self->sums) self->sums[place] = (hw_sum){0};
            if (self->greatest) self->greatest[place] = -INFINITY;
        }
}

typedef struct {
    const statistic *taken;
    const hw_view *u;
    int place;
    double time;
} visit;

static void add_to_sum(const statistic *self, const span *cells, const double *values, hw_sum *sum)
{
    if (!self->cells->volumes.data) return hw_sum_add(sum, values, cells->count);
    const double *volumes = span_in(&self->cells->volumes, cells);
    double weighed[SPAN_CELLS];
    for (int i = 0; i < cells->count; i++) weighed[i] = volumes[i] > 0 ? volumes[i] * values[i] : 0;
    hw_sum_add(sum, weighed, cells->count);
}

/* A NaN counts as infinite. */
static double find_greatest(const statistic *self, const span *cells, const double *values, double most)
{
    const double sign = self->given->kind == PROBE_MAX ? 1 : -1;
    const double *inside = self->cells->volumes.data ? span_in(&self->cells->inside, cells) : NULL;
#pragma omp simd reduction(max : most)
    for (int i = 0; i < cells->count; i++) {
        const double value = isnan(values[i]) ? INFINITY : sign * values[i];
        most = greater(!inside || inside[i] != 0 ? value : -INFINITY, most);
    }
    return most;
}

static void add_span(const void *context, const span *stored, double *unused)
{
    (void)unused;
    const visit *job = context;
    const statistic *self = job->taken;
    const int *from = self->maps->names->shape->order.stored;
    const span cells = {{stored->at[from[0]], stored->at[from[1]], stored->at[from[2]]}, stored->count};
    double evaluated[SPAN_CELLS];
    const double *values = span_in(job->u, &cells);
    if (!self->is_state) {
        maps_evaluate(self->maps, self->given->of.formula, &cells, job->time, values, evaluated);
        values = evaluated;
    }
    if (self->sums)
        add_to_sum(self, &cells, values, &self->sums[job->place]);
    else
        self->greatest[job->place] = find_greatest(self, &cells, values, self->greatest[job->place]);
}

void statistic_add(const statistic *self, int thread, int number, double time, hw_box box, const hw_view *u)
{
    box = cells_in_both(box, self->cells->volumes.owned);
    if (hw_box_cells(box) == 0) return;
    spans_visit(axis_order_stored_box(&self->maps->names->shape->order, box), add_span,
                &(visit){self, u, thread * self->rows + number, time}, NULL);
}

void statistic_finish(statistic *self, int rows, double *values, hw_index stride)
{
    const MPI_Comm comm = hw_grid_comm(self->maps->grid);
    for (int thread = 1; thread < self->threads; thread++)
        for (int number = 0, place = thread * self->rows; number < rows; number++, place++) {
            if (self->sums) hw_sum_merge(&self->sums[number], &self->sums[place]);
            if (self->greatest) self->greatest[number] = greater(self->greatest[number], self->greatest[place]);
        }
    if (self->sums) hw_sum_reduce(comm, self->sums, rows);
    if (self->greatest) MPI_Allreduce(MPI_IN_PLACE, self->greatest, rows, MPI_DOUBLE, MPI_MAX, comm);
    for (int number = 0; number < rows; number++) {
        const double found = self->sums ? hw_sum_value(&self->sums[number]) : self->greatest[number];
        double *value = &values[number * stride];
        switch (self->given->kind) {
        case PROBE_MAX: *value = found + 0; break;
        case PROBE_MIN: *value = 0 - found; break;
        case PROBE_MEAN: *value = found / self->cells->volume; break;
        case PROBE_TOTAL: *value = found * metric_unit_volume(self->maps->names->shape); break;
        }
        if (isinf(*value)) *value = NAN;
    }
}
