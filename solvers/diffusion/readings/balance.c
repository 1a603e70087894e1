#include "diffusion/readings/balance.h"

#include "span.h"

#include <omp.h>

const char *const balance_names[BALANCE_MOST] = {"stored", "source", "error", "xmin", "xmax",
                                                 "ymin",   "ymax",   "zmin",  "zmax"};

void heat_totals_add(heat_totals *self, MPI_Comm comm, hw_sum increments[INFLOWS])
{
    hw_sum_reduce(comm, increments, INFLOWS);
    for (int inflow = 0; inflow < INFLOWS; inflow++) {
        double *parts = self->inflows[inflow];
        hw_sum_add(&increments[inflow], parts, 3);
        for (int part = 0; part < 3; part++) {
            parts[part] = hw_sum_value(&increments[inflow]);
            hw_sum_add(&increments[inflow], &(double){-parts[part]}, 1);
        }
        increments[inflow] = (hw_sum){0};
    }
}

hw_status balance_source_total(const heat_problem *problem, const grid_material *material, double uniform,
                               double *total)
{
    const hw_index *cells = problem->shape.cells;
    hw_summary summary = {.sum = uniform * (double)(cells[0] * cells[1] * cells[2])};
    if (material->source.field) HW_TRY(hw_field_summarise(material->source.field, &summary));
    *total = summary.sum;
    return HW_OK;
}

hw_status balance_create(const heat_problem *problem, const grid_material *material, balance *self)
{
    *self = (balance){problem, material, .count = BALANCE_FACES + 2 * problem->shape.dimensions};
    if (problem->source.uses[TIME]) return HW_OK;
    return balance_source_total(problem, material, material->source.least, &self->steady_source);
}

typedef struct {
    hw_view u, reciprocal;
    hw_sum *sum;
} weighing;

static void weigh_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const weighing *job = context;
    const double *u = span_in(&job->u, cells), *reciprocal = span_in(&job->reciprocal, cells);
    double heat[SPAN_CELLS];
    for (int i = 0; i < cells->count; i++) heat[i] = u[i] / reciprocal[i];
    hw_sum_add(job->sum, heat, cells->count);
}

/* The explicit scheme keeps only the reciprocals of the capacities. */
static hw_status weigh_by_reciprocals(hw_field *u, hw_field *reciprocals, double *content)
{
    hw_sum total = {0};
    weighing shared = {0};
    HW_TRY(hw_field_map(u, HW_READ, &shared.u));
    HW_TRY(hw_field_map(reciprocals, HW_READ, &shared.reciprocal));
#pragma omp parallel if (hw_box_cells(shared.u.owned) >= THREADED_CELLS)
    {
        hw_sum mine = {0};
        const hw_box share = box_for_thread(shared.u.owned, omp_get_num_threads(), omp_get_thread_num());
        spans_visit(share, weigh_span, &(weighing){shared.u, shared.reciprocal, &mine}, NULL);
#pragma omp critical
        hw_sum_merge(&total, &mine);
    }
    hw_field_unmap(u);
    hw_field_unmap(reciprocals);
    hw_sum_reduce(hw_grid_comm(hw_field_grid(u)), &total, 1);
    *content = hw_sum_value(&total);
    return HW_OK;
}

hw_status balance_content(const balance *self, hw_field *u, double sum, double *content)
{
    const coefficient *capacity = &self->material->capacity;
    *content = capacity->least * sum;
    if (!capacity->field) return HW_OK;
    return self->problem->scheme == SCHEME_EXPLICIT ? weigh_by_reciprocals(u, capacity->field, content)
                                                    : hw_field_dot(u, capacity->field, content);
}

hw_status balance_measure(balance *self, heat_totals *totals, hw_field *u, double sum, double time)
{
    const geometry *shape = &self->problem->shape;
    double content, volume = 1, *values = self->values;
    HW_TRY(balance_content(self, u, sum, &content));
    if (time == 0) totals->initial_heat = content;

    for (int axis = 0; axis < shape->dimensions; axis++) volume *= shape->spacing[axis];
    const double duration = self->problem->scheme == SCHEME_STEADY ? 1 : time;
    values[BALANCE_STORED] = volume * (content - totals->initial_heat);
    values[BALANCE_SOURCE] = volume * (totals->inflows[INFLOW_SOURCE][0] + duration * self->steady_source);
    values[BALANCE_ERROR] = values[BALANCE_STORED] - values[BALANCE_SOURCE];
    for (int face = 0; face < 2 * shape->dimensions; face++) {
        values[BALANCE_FACES + face] = volume * totals->inflows[face][0];
        values[BALANCE_ERROR] -= values[BALANCE_FACES + face];
    }
    return HW_OK;
}

void balance_report(const balance *self, report *result)
{
    report *object = report_object(result, "balance");
    for (int entry = 0; entry < self->count; entry++)
        if (entry != BALANCE_ERROR) report_number(object, balance_names[entry], self->values[entry]);
    report_number(object, balance_names[BALANCE_ERROR], self->values[BALANCE_ERROR]);
}
