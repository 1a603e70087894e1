#include "diffusion/readings/balance.h"

#include "diffusion/problem/metric.h"

enum { STORED, SOURCE, ERROR, FIRST_WALL };

static void add_to_account(double parts[3], hw_sum *increment)
{
    hw_sum_add(increment, parts, 3);
    for (int part = 0; part < 3; part++) {
        parts[part] = hw_sum_value(increment);
        hw_sum_add(increment, &(double){-parts[part]}, 1);
    }
    *increment = (hw_sum){0};
}

void heat_totals_add(heat_totals *self, MPI_Comm comm, hw_sum *increments, int count)
{
    hw_sum_reduce(comm, increments, count);
    for (int account = 0; account < count; account++) add_to_account(self->inflows[account], &increments[account]);
}

void heat_totals_enter(heat_totals *self, int account, double heat)
{
    if (heat == 0) return;
    hw_sum increment = {0};
    hw_sum_add(&increment, &heat, 1);
    add_to_account(self->inflows[account], &increment);
}

static void add_entry(balance *self, const char *name, int account)
{
    self->accounts[self->count] = account;
    self->names[self->count++] = name;
}

void balance_create(const heat_problem *problem, balance *self)
{
    *self = (balance){FIRST_WALL, .names = {"stored", "source", "error"}};
    for (int face = 0; face < 2 * problem->shape.dimensions; face++) add_entry(self, wall_face_names[face], face);
    for (const region *next = problem->regions.list; next < problem->regions.list + problem->regions.count; next++)
        if (next->account != NO_REGION) add_entry(self, next->name, FIRST_REGION_ACCOUNT + next->account);
}

void balance_measure(balance *self, const heat_problem *problem, heat_totals *totals, double content,
                     double source_rate, double time)
{
    if (time == 0) totals->initial_heat = content;
    const double volume = metric_unit_volume(&problem->shape), duration = problem->scheme == SCHEME_STEADY ? 1 : time;
    double *values = self->values;
    values[STORED] = volume * (content - totals->initial_heat + totals->inflows[STORED_BY_STEPS][0]);
    values[SOURCE] = volume * (totals->inflows[INFLOW_SOURCE][0] + duration * source_rate);
    values[ERROR] = values[STORED] - values[SOURCE];
    for (int entry = FIRST_WALL; entry < self->count; entry++) {
        values[entry] = volume * totals->inflows[self->accounts[entry]][0];
        values[ERROR] -= values[entry];
    }
}

void balance_report(const balance *self, report *result)
{
    report *object = report_object(result, "balance");
    for (int entry = 0; entry < self->count; entry++)
        if (entry != ERROR) report_number(object, self->names[entry], self->values[entry]);
    report_number(object, self->names[ERROR], self->values[ERROR]);
}

hw_status balance_refuse_net_inflow(const heat_problem *problem, const hw_solve_report *found, bool has_parts)
{
    const geometry *shape = &problem->shape;
    hw_index cell[3];
    for (int axis = 0; axis < 3; axis++) cell[axis] = found->cell[shape->order.stored[axis]];
    char part[320] = "no face is fixed or convective";
    if (has_parts)
        snprintf(part, sizeof part,
                 "the part of the body at %s touches no fixed or convective wall, or a conductivity of 0 cuts it off,",
                 geometry_name(shape, geometry_centre(shape, cell, 0), false).text);
    return run_file_error(
        problem->file, "time.scheme",
        "cannot be met: no solution exists, as %s and the fluxes and sources leave a net inflow of %g "
        "(%.2g of their total). Balance them, or %s.",
        part, metric_unit_volume(shape) * found->net_input, fabs(found->net_input) / found->gross_input,
        has_parts ? "keep them out of that part, or join it to a fixed or convective wall"
                  : "give one face a fixed or convection condition");
}
